//! An overlap is deepest where two ways out are equally long. The gap is at least any mean of their two bounds, and one
//! such mean is level across that ridge.

use super::moving::lowest;
use crate::geometry::space::greatest;
use crate::math::Taylor;

/// A mean has a term for each pair of terms, and more than this cost more than they gain.
const MOST_TERMS: usize = 16;

/// The corner of the box at which the least of some terms is about lowest, unless they are constant.
pub fn worst_corner(terms: &[Taylor]) -> Option<Vec<f64>> {
    let worst = greatest(terms, |term| -term.range().lo).filter(|term| term.variables() > 0)?;
    Some((0..worst.variables()).map(|index| -worst.slope(index).signum()).collect())
}

/// The best mean of two lower bounds, if it is better than the first alone.
pub fn level_mean(own: &[Taylor], other: &[Taylor]) -> Option<Vec<Taylor>> {
    (own.len() * other.len() <= MOST_TERMS).then_some(())?;
    let mean = |share: f64| -> Vec<Taylor> {
        let pairs = own.iter().flat_map(|own| other.iter().map(move |other| (own, other)));
        pairs.map(|(own, other)| own + &(other - own).scale(share)).collect()
    };
    // The bound is concave in the share, and has its corners where a slope vanishes.
    let (first, rival) = (greatest(own, |term| -term.centre())?, greatest(other, |term| -term.centre())?);
    let levels = (0..first.variables()).map(|index| first.slope(index) / (first.slope(index) - rival.slope(index)));
    let means = levels.filter(|share| (0.0..1.0).contains(share)).chain([1.0]).map(mean);
    greatest(means, |terms| lowest(terms)).filter(|terms| lowest(terms) > lowest(own))
}
