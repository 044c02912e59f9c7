//! Tolerances that keep within a disc or a ball. A bound takes each by its support, so none needs splitting.

use smallvec::SmallVec;

use super::arithmetic::{Interval, Taylor, down, up};
use super::region::{Region, intersection, where_at_most};

/// Covers the rounding of a norm, and of a few operations on it.
const PAD: f64 = 1e-12;
/// A witness may lie this share of the radius outside, which is the rounding of its coordinates.
const RIM: f64 = 1e-8;

/// Only poses count in which the vector of the offsets is no longer than the radius.
pub struct Disc {
    /// Each with the axis that it mainly follows. That only guides the bound.
    pub offsets: SmallVec<[(usize, Taylor); 3]>,
    pub radius: f64,
}

/// A disc, and what a term gains by each of its offsets.
pub struct Lean {
    disc: usize,
    weights: SmallVec<[f64; 3]>,
}

fn norm(parts: impl Iterator<Item = f64>) -> f64 {
    parts.map(|part| part * part).sum::<f64>().sqrt()
}

impl Disc {
    /// Whether every pose of the scene is in it, but for rounding.
    pub fn holds_all(&self) -> bool {
        norm(self.offsets.iter().map(|it| it.1.range().magnitude())) <= self.radius * (1.0 + RIM)
    }

    /// Whether it is certain that none is.
    pub fn holds_none(&self) -> bool {
        norm(self.offsets.iter().map(|it| it.1.range().nearest(0.0))) > self.radius * (1.0 + PAD)
    }
}

/// `term`, with its slope over each disc replaced by the least that this slope gives there. Inside all the discs, the
/// result is at most `term`, since `w·x ≥ −‖w‖·r` for any `w`.
pub fn supported(mut term: Taylor, discs: &[Disc]) -> (Taylor, Vec<Lean>) {
    let mut leans = Vec::new();
    for (index, disc) in discs.iter().enumerate().filter(|(_, disc)| !disc.holds_all()) {
        let weight = |(axis, offset): &(usize, Taylor)| {
            Some(term.slope(*axis) / offset.slope(*axis)).filter(|it| it.is_finite())
        };
        let weights: SmallVec<[f64; 3]> = disc.offsets.iter().map(|it| weight(it).unwrap_or(0.0)).collect();
        let size = norm(weights.iter().copied());
        if (1e-100..1e100).contains(&size) {
            weights.iter().zip(&disc.offsets).for_each(|(&weight, (_, offset))| term.add_scaled(-weight, offset));
            term = term.offset(-size * disc.radius * (1.0 + PAD));
            leans.push(Lean { disc: index, weights });
        }
    }
    (term, leans)
}

/// The part of `region` that holds every point of the discs at which the term is at most `room` above what
/// [`supported`] gave. Such a point lies in a cap of each disc, whose depth is `room / ‖w‖`.
pub fn within_caps(region: Region, discs: &[Disc], leans: &[Lean], room: f64) -> Option<Region> {
    leans.iter().try_fold(region, |mut region, Lean { disc, weights }| {
        let (Disc { offsets, radius }, size) = (&discs[*disc], norm(weights.iter().copied()));
        let depth = room.max(0.0) / size * (1.0 + PAD) + PAD * radius;
        for (&weight, (_, offset)) in weights.iter().zip(offsets).filter(|_| depth < *radius) {
            let along = weight / size;
            let reach = (2.0 * radius * depth * (1.0 + PAD - along * along)).sqrt() + depth * along.abs();
            let cap = Interval::point(-along * radius).widen(reach * (1.0 + PAD) + PAD * radius);
            region = intersection(&region, &where_at_most(offset, up(cap.hi), region.len())?)?;
            region = intersection(&region, &where_at_most(&-offset, -down(cap.lo), region.len())?)?;
        }
        Some(region)
    })
}

#[cfg(test)]
mod tests {
    use super::super::arithmetic::Basis;
    use super::super::arithmetic::tests::Record;
    use super::super::region::UNIT;
    use super::*;

    #[test]
    fn the_support_is_a_floor_and_the_caps_lose_no_low_point() {
        let (mut random, basis) = (fastrand::Rng::with_seed(7), Basis::get(0, 4));
        let mut draw = move || 2.0 * random.f64() - 1.0;
        let (mut kept, mut narrowed, mut record) = (0, 0, Record::default());
        for _ in 0..300 {
            let axes = [0, 1, 2, 3].map(|axis| Taylor::variable(basis, axis, Interval::point(0.3 * draw()).widen(1.0)));
            let disc = |first: usize| Disc {
                offsets: (first..first + 2).map(|it| (it, axes[it].clone())).collect(),
                radius: 0.9,
            };
            let (discs, mut term) = ([disc(0), disc(2)], (&axes[0] * &axes[3]).scale(0.05 * draw()));
            axes.iter().for_each(|axis| term.add_scaled(draw(), axis));
            let (floor, leans) = supported(term.clone(), &discs);
            let room = 0.4 * draw().abs();
            let caps = within_caps([UNIT; 4].into_iter().collect(), &discs, &leans, room);
            narrowed += usize::from(caps.as_ref().is_some_and(|caps| caps.iter().any(|&it| it != UNIT)));
            record.note_ranges(&[caps.as_deref().unwrap_or_default(), &[floor.range()]].concat());
            for _ in 0..400 {
                let point = [(); 4].map(|()| draw());
                if discs.iter().all(|disc| norm(disc.offsets.iter().map(|it| it.1.value_at(&point))) <= disc.radius) {
                    assert!(term.value_at(&point) >= floor.range().lo);
                    let is_low = term.value_at(&point) <= floor.range().lo + room;
                    assert!(!is_low || caps.as_ref().unwrap().iter().zip(point).all(|(cap, at)| cap.contains(at)));
                    kept += usize::from(is_low);
                }
            }
        }
        assert!(kept > 100 && narrowed > 100, "{kept} {narrowed}");
        record.assert_is(0xDD0F_945A);
    }

    #[test]
    fn the_corner_of_a_square_is_outside() {
        let at = |x: f64, y: f64| Disc {
            offsets: [(0, Taylor::ball(x, 0.01)), (1, Taylor::ball(y, 0.01))].into_iter().collect(),
            radius: 1.0,
        };
        let found = [at(0.6, 0.7), at(0.6, 0.8), at(0.8, 0.8)].map(|disc| [disc.holds_all(), disc.holds_none()]);
        assert_eq!(found, [[true, false], [false, false], [false, true]]);
        let out = |by: f64| Disc { offsets: [(0, Taylor::constant(2.0 + by))].into_iter().collect(), radius: 2.0 };
        let found = [1e-13, 1e-9, 1e-7].map(out).map(|disc| [disc.holds_all(), disc.holds_none()]);
        assert_eq!(found, [[true, false], [true, true], [false, true]]);
    }
}
