//! Encloses the dead centre that ends a motion.
//!
//! Its place is first read off a polynomial. The drive's derivative is then enclosed a little to each side, by the
//! implicit function theorem in interval arithmetic. If the signs differ, the true dead centre lies between.

use crate::math::{Interval, Taylor, Var, up};
use crate::prove::cell::{Cell, Origin};
use crate::prove::kernel::region::UNIT;
use crate::solve::{Block, largest};

/// How far to each side the signs are tried, scaled. The widest is a tenth of the resolution.
const BRACKETS: [f64; 3] = [1e-10, 1e-9, 1e-8];

impl Cell {
    /// Stretches the end of the domain at which the drive is highest, or lowest, until it surely holds the dead centre
    /// there. False if that cannot be shown.
    pub fn enclose_turn(&mut self, drive: Var, is_top: bool) -> bool {
        let (domain, radius) = (self.domain[0], self.patch.extent[0].radius());
        let (end, way) = if is_top == self.is_rising { (domain.hi, 1.0) } else { (domain.lo, -1.0) };
        let outward = Interval::point(if is_top { way } else { -way });
        let progress = |at: f64| Some(self.slope_of(drive, UNIT.contains(at).then_some(at)?)? * outward);
        let beyond = BRACKETS.into_iter().map(|bracket| way * bracket / radius).find(|&shift| {
            progress(end - shift).is_some_and(|it| it.lo > 0.0) && progress(end + shift).is_some_and(|it| it.hi < 0.0)
        });
        beyond.inspect(|shift| self.domain[0] = domain.hull(Interval::point(end + shift))).is_some()
    }

    /// Encloses the derivative of a variable by the cell's one axis, at a coordinate.
    fn slope_of(&self, var: Var, at: f64) -> Option<Interval> {
        let Origin::Verified(chart) = &self.origin else { return None };
        let (pose, mut rates) = (self.pinpoint(&[at]), vec![Interval::point(0.0); self.values.len()]);
        rates[self.patch.axes[0].index()] = Interval::point(1.0);
        for block in &chart.plan.blocks()[..=chart.plan.owner(var)?.0] {
            let found = enclose_rates(block, &pose, &rates)?;
            block.unknowns.iter().zip(found).for_each(|(unknown, rate)| rates[unknown.index()] = rate);
        }
        Some(rates[var.index()])
    }
}

/// Solves `A·x = b` for a block's rates. With `R` near the inverse of `A`, and any `y`, the error of `y` is at most
/// `‖R·(b − A·y)‖ / (1 − ‖I − R·A‖)`.
fn enclose_rates(block: &Block, pose: &[Interval], rates: &[Interval]) -> Option<Vec<Interval>> {
    let (size, point) = (block.unknowns.len(), Interval::point);
    let slopes: Vec<Interval> =
        block.slopes.evaluate(|var| Taylor::within(pose[var.index()])).iter().map(Taylor::range).collect();
    let inverse = block.own_slopes(&slopes.iter().map(|slope| slope.mid()).collect::<Vec<_>>()).inverse()?;
    let entries = || block.entries.iter().zip(&slopes);
    let mut misses = vec![point(0.0); size];
    for (entry, &slope) in entries().filter(|(entry, _)| entry.column.is_none()) {
        misses[entry.row] = misses[entry.row] - slope * rates[entry.var.index()];
    }
    let guess = inverse.times(&misses.iter().map(|miss| miss.mid()).collect::<Vec<_>>(), |entry| entry);
    let mut leak: Vec<Vec<Interval>> =
        (0..size).map(|row| (0..size).map(|column| point(f64::from(row == column))).collect()).collect();
    for (entry, column, slope) in entries().filter_map(|(entry, &slope)| Some((entry, entry.column?, slope))) {
        misses[entry.row] = misses[entry.row] - slope * point(guess[column]);
        for (row, leak) in leak.iter_mut().enumerate() {
            leak[column] = leak[column] - point(inverse[(row, entry.row)]) * slope;
        }
    }
    let leak = largest(leak.iter().map(|row| row.iter().fold(0.0, |sum, entry| up(sum + entry.magnitude()))));
    let step = |row: usize| (0..size).fold(point(0.0), |sum, k| sum + point(inverse[(row, k)]) * misses[k]);
    // With a leak of at most a half, the error is at most twice the step.
    let error = 2.0 * largest((0..size).map(|row| step(row).magnitude()));
    (leak <= 0.5 && error.is_finite()).then(|| guess.iter().map(|&rate| point(rate).widen(error)).collect())
}
