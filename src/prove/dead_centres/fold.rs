//! Ranges of several drives that just touch a dead centre, as where a corner of a workspace is at full reach.
//!
//! Cells shrink toward the touch. The last one is solved with a stand-in for one drive, and holds the poses on both sides
//! of the dead centre, so it is as wide as the root of its range: about 1e-5 of a link.

use crate::math::{Interval, Var};
use crate::prove::cell::{Cell, Origin};
use crate::prove::chart::Chart;
use crate::prove::continuation::midpoints;
use crate::prove::kernel::{Anchor, Patch};
use crate::prove::tiling::{Tiling, rates};

/// The half widths, scaled, that are tried for the stand-in. The last moves a drive by about the resolution.
const RADII: [f64; 7] = [5e-6, 1e-5, 2e-5, 4e-5, 8e-5, 16e-5, 32e-5];

/// With more such cells than this, the ranges run along a dead centre, and no number of them would do.
const MOST_FOLDS: usize = 32;

impl Tiling<'_> {
    /// Covers a patch that is too narrow to halve, and that `chart` cannot enclose.
    pub fn fold(&mut self, chart: &Chart, patch: &Patch, anchor: &Anchor) -> Option<()> {
        let (system, here) = (self.atlas.system(), midpoints(anchor));
        (self.cells.iter().filter(|it| matches!(it.origin, Origin::Folded)).count() < MOST_FOLDS).then_some(())?;
        let moves = |axis: usize| (axis, rates(chart, &here, patch.axes[axis], 1.0));
        let (axis, rates) =
            (0..patch.wide).map(moves).max_by(|a, b| system.top_speed(&a.1).total_cmp(&system.top_speed(&b.1)))?;
        let free = system.vars().filter(|var| system.role(*var).moves() && !patch.axes.contains(var));
        let stand_in = free.max_by(|a, b| rates[a.index()].abs().total_cmp(&rates[b.index()].abs()))?;
        let cell = self.folded(patch, (axis, stand_in), anchor)?;
        // The cells beyond need an anchor that tells the two sides apart.
        let (mut face, first) = (patch.clone(), self.cells.len());
        face.extent[axis] = Interval::point(here[patch.axes[axis].index()]);
        self.cells.push(cell);
        if patch.extent[axis].width() > 0.0 && self.fill(&chart.given, face, anchor).is_err() {
            self.cells.truncate(first + 1);
        }
        Some(())
    }

    fn folded(&self, patch: &Patch, (axis, stand_in): (usize, Var), anchor: &Anchor) -> Option<Cell> {
        let (drive, here, mut across) = (patch.axes[axis], midpoints(anchor), patch.clone());
        across.axes[axis] = stand_in;
        let chart = self.atlas.chart(&across.axes[..patch.wide], &here)?;
        let around = |middle: f64, radius: f64| {
            let mut across = across.clone();
            across.extent[axis] = Interval::point(middle).widen(radius);
            Cell::enclose(&chart, across, here.clone(), Some(anchor), None).ok()
        };
        // With the dead centre in the middle, the cell's polynomial is the pose there.
        let (start, wide) = (here[stand_in.index()], RADII[RADII.len() - 1]);
        let parabola = around(start, wide)?.values[drive.index()].clone();
        let turn = start - wide * 0.5 * parabola.slope(axis) / parabola.curvature(axis);
        let mut radii = RADII.into_iter().filter(|&radius| radius > (turn - start).abs());
        let enclosure = radii.find_map(|radius| around(turn, radius)?.folded(axis, drive, patch.extent[axis]))?;
        Some(Cell::new(enclosure, Origin::Folded))
    }
}
