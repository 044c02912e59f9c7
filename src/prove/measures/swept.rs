//! The area that a planar body covers.

use super::objective::Filter;
use super::scene::{Fact, Inquiry, Prover, Scene};
use crate::geometry::swept_area;
use crate::math::Interval;
use crate::model::{BodyId, Solid};

/// How far apart the bounds on an area may be, as a share of it.
const AREA_GAP: f64 = 1e-3;
/// A profile is followed to this share of its size. The cost of its union grows with the cube of its corners.
const PROFILE_SHARE: f64 = 1e-3;

impl Prover<'_> {
    pub fn swept_area(&self, body: BodyId) -> Fact {
        let (inquiry, items) = (Inquiry::new(self, Filter::default()), self.solids.items(Solid::Body(body)));
        let is_exact = std::cell::Cell::new(true);
        let shapes = |cell: &std::rc::Rc<crate::prove::Cell>| {
            let scene = Scene::new(&inquiry, cell, &cell.domain);
            let outlines = items.iter().map(|&item| scene.posed(item).outline(PROFILE_SHARE));
            let outlines = outlines.inspect(|it| is_exact.set(is_exact.get() && it.2));
            outlines.map(|(frame, form, _)| (frame, form)).collect()
        };
        let cells: Vec<Vec<_>> = self.motion.cells.iter().map(shapes).collect();
        let area = swept_area(&cells, self.system().drives.len(), AREA_GAP);
        // Where builds turn back at different places, the cells reach past the limits of some.
        let is_exact = is_exact.get() && self.motion.cells.iter().all(|cell| cell.guard().is_none());
        Fact { estimate: area.estimate, bounds: Interval::new(if is_exact { area.lower } else { 0.0 }, area.upper) }
    }
}
