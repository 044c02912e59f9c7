//! The resolution of a measure: the miss that may pass in it.

use super::evaluator::Evaluator;
use crate::lower::{Opaque, RESOLUTION, Role};
use crate::math::Expr;
use crate::prove::Cell;
use crate::units::Dim;

/// A length that belongs to no part has its own size. Below the first share of the drawing, whose rounding it may carry,
/// it has none, and takes the second, or its own stroke if that is less.
const LEAST_SHARE: [f64; 2] = [1e-6, 1e-3];
/// A typical value below this share of the natural one is zero but for rounding, and so has no size of its own.
const NOISE: f64 = 1e-9;
/// The share of the natural size that such a measure takes instead.
const SHARE_OF_NOTHING: f64 = 1e-2;

impl Evaluator<'_> {
    /// For a quantity of this dimension, which is compared with, or is, these measures.
    pub fn resolution(&self, dim: Dim, measures: &[Expr]) -> f64 {
        let graph = &self.system().graph;
        let natural = || match dim {
            Dim { mass: 0, time: 0, length, .. } if length != 0 => self.size(measures, length).powi(length.into()),
            _ => 1.0,
        };
        if dim == Dim::LENGTH || dim == Dim::ANGLE {
            return RESOLUTION * natural();
        }
        let stated = measures.iter().filter_map(|&measure| graph.value(measure)).map(f64::abs).fold(0.0, f64::max);
        if stated > 0.0 {
            return RESOLUTION * stated;
        }
        let (typical, natural) = (measures.iter().map(|&it| self.typical(it)).fold(0.0, f64::max), natural());
        RESOLUTION * if typical > NOISE * natural { typical } else { SHARE_OF_NOTHING * natural }
    }

    /// The sizes of a measure in a few poses, in rising order.
    pub fn magnitudes(&self, measure: Expr) -> Vec<f64> {
        let (inquiry, objective) = (self.everywhere(), self.objective(measure));
        let values = self.samples().iter().map(|state| inquiry.estimate(&objective, &Cell::of_state(state)));
        let mut sizes: Vec<f64> = values.map(f64::abs).filter(|size| size.is_finite()).collect();
        sizes.sort_by(f64::total_cmp);
        sizes
    }

    fn typical(&self, measure: Expr) -> f64 {
        let sizes = self.magnitudes(measure);
        sizes.get(sizes.len() / 2).copied().unwrap_or(0.0)
    }

    /// How much the size of a measure changes over a few poses.
    fn stroke(&self, measure: Expr) -> f64 {
        let sizes = self.magnitudes(measure);
        sizes.last().map_or(0.0, |most| most - sizes[0])
    }

    /// The size of the moving parts that some measures are worked out from; if none moves, of the smallest thing
    /// measured. The measures are lengths to the given power.
    fn size(&self, measures: &[Expr], power: i8) -> f64 {
        if let Some(&known) = self.sizes.borrow().get(measures) {
            return known;
        }
        let (system, solids) = (self.system(), &self.prover.solids);
        let (mut written, mut posewise, mut things) = (measures.to_vec(), Vec::new(), Vec::new());
        for (_, opaque) in measures.iter().flat_map(|&measure| self.opaques(measure)) {
            match *opaque {
                Opaque::Lowest(inner) => written.push(inner),
                Opaque::SweptArea(body) => posewise.extend(system.poses[body.0].entries()),
                Opaque::Clearance(query) => {
                    let pairs = solids.pairs(query);
                    things.extend(pairs.first.iter().chain(pairs.second.iter().flatten()).map(|&it| solids.owner(it)));
                }
                Opaque::Overlap(a, b) => things.extend([a, b]),
                Opaque::Extent(solid, _) => things.push(solid),
                Opaque::Distance { point, .. } => posewise.extend(point),
                _ => {}
            }
        }
        posewise.extend(&written);
        posewise.retain(|&measure| system.graph.value(measure).is_none());
        // A drive is worked out from nothing, and stands for the measure that it drives.
        let driven = |var| if let Role::Drive(measure) = *system.role(var) { Some(measure) } else { None };
        posewise.extend(system.graph.variables(&posewise).into_iter().filter_map(driven));
        let unknowns: Vec<_> = system.vars().filter(|&var| system.role(var).moves()).collect();
        let mut is_needed = vec![false; system.variables.len()];
        let needs = posewise.into_iter().flat_map(|measure| self.prover.among(&self.objective(measure), &unknowns));
        needs.for_each(|var| is_needed[var.index()] = true);
        let as_drawn = || {
            let sides = measures.iter().map(|&it| system.value(it, &system.drawn).abs().powf(1.0 / f64::from(power)));
            let strokes = system.drives.iter().zip(&self.prover.motion.ranges).filter_map(|(&var, range)| {
                let drive = system.variable(var);
                (is_needed[var.index()] && drive.dim == Dim::LENGTH).then(|| range.width() * drive.unit)
            });
            let largest = sides.chain(strokes).filter(|side| side.is_finite()).fold(0.0, f64::max);
            let overall = system.sizes.overall;
            if largest > LEAST_SHARE[0] * overall {
                return largest.min(overall);
            }
            let strokes = written.iter().filter(|_| power > 0).map(|&it| self.stroke(it));
            let strokes = strokes.filter(|&stroke| stroke > NOISE * overall.powi(power.into()));
            strokes.map(|stroke| stroke.powf(1.0 / f64::from(power))).fold(LEAST_SHARE[1] * overall, f64::min)
        };
        let size = system.size_of_parts(|var| is_needed[var.index()]).or_else(|| system.sizes.of_smallest(things));
        let size = size.unwrap_or_else(as_drawn);
        self.sizes.borrow_mut().insert(measures.to_vec(), size);
        size
    }
}
