//! Frames and lists of terms, in Taylor models.

use crate::geometry::frames::WORLD;
use crate::math::{Frame, Interval, Taylor, Vec3};
pub use crate::prove::kernel::moving::{
    Direction, Moving, Number, across, add_times, centre_of, fixed, inner, length, minus, times,
};
pub use crate::prove::kernel::terms::{bound, highest, lowest};

/// A direction of the outer frame, as seen in `frame`.
pub fn seen_in<T: Number>(frame: &Frame<T>, direction: &Vec3<T>) -> Vec3<T> {
    frame.axes.each_ref().map(|axis| inner(axis, direction))
}

/// `frame` as seen in `base`.
pub fn relative<T: Number>(base: &Frame<T>, frame: &Frame<T>) -> Frame<T> {
    let origin = seen_in(base, &minus(&frame.origin, &base.origin));
    Frame { origin, axes: frame.axes.each_ref().map(|axis| seen_in(base, axis)) }
}

pub fn identity<T: Number>() -> Frame<T> {
    WORLD.map(|&entry| T::constant(entry))
}

/// A constant in place of terms that it beats. It keeps their remainder, which tells a search to solve afresh.
pub fn or_crude(terms: &[Taylor], crude: f64) -> Vec<Taylor> {
    let noise = terms.iter().map(Taylor::remainder).filter(|noise| noise.is_finite()).fold(0.0, f64::max);
    vec![if noise > 0.0 { Taylor::within(Interval::new(crude, crude + 2.0 * noise)) } else { bound(crude) }]
}

/// Drops the terms that cannot be the least, and merges those that agree to within their remainders.
pub fn keep_least(terms: &mut Vec<Taylor>) {
    /// Comparing every pair would be quadratic.
    const RIVALS: usize = 12;
    if terms.len() < 2 {
        return;
    }
    let mut ranked: Vec<_> = terms.drain(..).map(|term| (term.range(), term)).collect();
    ranked.sort_by(|a, b| a.0.lo.total_cmp(&b.0.lo));
    let cutoff = ranked.iter().map(|(range, _)| range.hi).fold(f64::INFINITY, f64::min);
    for (_, term) in ranked.into_iter().take_while(|(range, _)| range.lo <= cutoff) {
        if !terms.iter_mut().take(RIVALS).any(|rival| absorbs(rival, &term)) {
            terms.push(term);
        }
    }
}

pub fn keep_greatest(terms: &mut Vec<Taylor>) {
    terms.iter_mut().for_each(|term| *term = -&*term);
    keep_least(terms);
    terms.iter_mut().for_each(|term| *term = -&*term);
}

/// Makes `rival` enclose the lesser of itself and `term`, if that costs next to nothing.
fn absorbs(rival: &mut Taylor, term: &Taylor) -> bool {
    let undercut = -(term - &rival.clone().polynomial()).range().lo - rival.remainder();
    let allowed = 2.0 * rival.remainder() + 1e-14 * rival.centre().abs();
    if undercut <= allowed {
        *rival = rival.clone().widen(undercut.max(0.0));
    }
    undercut <= allowed || !rival.is_known()
}
