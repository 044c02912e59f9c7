//! Lower bounds as lists of terms: at each point of a box, the least of the terms is at most the function.
//!
//! A Taylor model of `min(a, b)` is only first-order where they meet. Kept apart, each keeps its full order.

use smallvec::{SmallVec, smallvec};

use super::arithmetic::Taylor;

pub type Terms = SmallVec<[Taylor; 2]>;

/// A constant term, or an unknown one if the bound is lost.
pub fn bound(value: f64) -> Taylor {
    if value.is_finite() { Taylor::constant(value) } else { Taylor::unknown() }
}

/// The lower end of the least term.
pub fn lowest(terms: &[Taylor]) -> f64 {
    terms.iter().map(|term| term.range().lo).fold(f64::INFINITY, f64::min)
}

/// The upper end of the greatest term.
pub fn highest(terms: &[Taylor]) -> f64 {
    terms.iter().map(|term| term.range().hi).fold(f64::NEG_INFINITY, f64::max)
}

/// A floor under the greatest of several parts: the best of them, or a blend of two where they cross.
pub fn greatest(mut parts: Vec<Terms>) -> Terms {
    // One part that may be undefined makes the whole so.
    if parts.is_empty() || parts.iter().flatten().any(|term| !term.is_known()) {
        return smallvec![Taylor::unknown()];
    }
    let centre = |terms: &Terms| terms.iter().map(Taylor::centre).fold(f64::INFINITY, f64::min);
    parts.sort_by(|a, b| centre(b).total_cmp(&centre(a)));
    if let [first, second, ..] = &parts[..]
        && let ([a], [b]) = (&first[..], &second[..])
    {
        parts.push(smallvec![blend(a, b)]);
    }
    parts.into_iter().rev().max_by(|a, b| lowest(a).total_cmp(&lowest(b))).unwrap_or_default()
}

/// The multiple of `b` that best cancels the slopes of `a`.
fn cancelling(a: &Taylor, b: &Taylor) -> f64 {
    let axes = 0..a.variables().max(b.variables());
    let (across, own) =
        axes.fold((0.0, 0.0), |(across, own), i| (across + a.slope(i) * b.slope(i), own + b.slope(i) * b.slope(i)));
    Some(across / own).filter(|multiple: &f64| multiple.is_finite()).unwrap_or(0.0)
}

/// A mean of two functions, weighted to be as flat as it can. It is nowhere above their greater.
fn blend(a: &Taylor, b: &Taylor) -> Taylor {
    let excess = a - b;
    let mut mean = a.clone();
    mean.add_scaled(-cancelling(a, &excess).clamp(0.0, 1.0), &excess);
    mean
}

/// `term` less multiples of margins, chosen to raise its lower bound. Wherever each margin is at least `-slack`, or
/// within `slack` of zero if its flag says so, this is at most `term`.
pub fn relaxed(term: &Taylor, margins: &[(Taylor, bool)], slack: f64) -> Taylor {
    let mut best = term.clone();
    for (margin, is_equality) in margins {
        // The best multiple for a linear bound cancels one slope exactly.
        let mut multiples: SmallVec<[f64; 8]> = smallvec![cancelling(&best, margin)];
        multiples.extend(
            (0..margin.variables())
                .filter(|_| margin.variables() > 1)
                .map(|axis| best.slope(axis) / margin.slope(axis)),
        );
        let base = best.clone();
        for multiple in
            multiples.into_iter().filter(|multiple| multiple.is_normal() && (*is_equality || *multiple > 0.0))
        {
            let mut trial = base.clone();
            trial.add_scaled(-multiple, margin);
            let trial = trial.widen(multiple.abs() * slack);
            if trial.range().lo > best.range().lo {
                best = trial;
            }
        }
    }
    best
}
