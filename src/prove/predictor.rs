//! Proposes solutions to the kernel: by Newton's method at the centre of a box, and by formula where there is one.

use smallvec::SmallVec;

use super::kernel::{Centre, Predictor};
use crate::math::Taylor;
use crate::solve::{Block, Column, Square, State};

/// A root whose remainder is more than half of its variation, and of this share of its value, is a bare interval.
const LEAST_VARIATION: f64 = 1e-3;

/// Starts from this state, and refines it block by block.
pub struct Newton(pub State);

impl Predictor<Block> for Newton {
    fn centre(&mut self, block: &Block) -> Option<Centre> {
        block.solve(&mut self.0).then_some(())?;
        let slopes = block.slopes_at(&self.0);
        let unknowns = block.unknowns.iter().map(|var| self.0[var.index()]).collect();
        Some(Centre { unknowns, inverse: block.own_slopes(&slopes).inverse()?, slopes })
    }

    fn closed_form(&self, block: &Block, values: &[Taylor], slots: &mut Vec<Taylor>) -> Option<[Taylor; 2]> {
        let tape = block.dyad.as_ref().or(block.on_line.as_ref())?;
        let parts: SmallVec<[&Taylor; 5]> = tape.run(slots, |var| values[var.index()].clone()).collect();
        let offset =
            |axis: usize| (self.0[block.unknowns[axis].index()] - parts[axis].centre()) * parts[2 + axis].centre();
        let height = parts[4].sqrt();
        (height.deviation().max(LEAST_VARIATION * height.centre()) > 2.0 * height.remainder()).then(|| {
            let height = height.scale((offset(0) + offset(1)).signum());
            [0, 1].map(|axis| parts[axis] + &(&height * parts[2 + axis]))
        })
    }

    fn solve(&self, matrix: &Square, right: &[f64]) -> Option<Column> {
        matrix.solve(right)
    }
}
