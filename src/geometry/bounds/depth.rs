//! Proofs that two convex cores overlap by at least some depth: their difference holds a ball about the origin.
//!
//! A cylinder or a polytope inside the difference is chosen in floats, and the distances of its faces are enclosed.

use super::body::Spot;
use super::features::Meeting;
use super::moving::{Direction, Moving, across, centre_of, fixed, highest, inner, length, minus};
use crate::geometry::nearest::epa::{Face, Polytope};
use crate::geometry::nearest::gjk::Simplex;
use crate::geometry::shapes::polygon::turn;
use crate::geometry::space::{Vector, greatest, norm, piercing, scale};
use crate::math::Taylor;

/// Two discs count as one if the sine between them is below this. The tilt is paid for in the bound.
const MOST_TILT: f64 = 0.01;
/// A rim rolls only if its turn is known this well. Otherwise it is tighter held still.
const MOST_ROLL_REMAINDER: f64 = 1e-3;
/// The most that a polytope may fall short of a curved difference, as a share of the depth.
const COARSE: f64 = 0.1;
/// The shortfall to aim at, as a share of what the motion over the box loses anyway.
const FINE: f64 = 0.01;
/// The least shortfall, as a share of the size, since a box may have no width.
const FINEST: f64 = 1e-12;
/// The same on a second try, which must keep clear of very thin faces.
const FINEST_AFRESH: f64 = 1e-7;
/// A face within this many drifts of the depth may become the nearest, so it is refined too.
const RIVAL_DRIFTS: f64 = 3.0;
/// Shrinks a turn by more than its rounding can stretch it.
const INSIDE: f64 = 1.0 - 8.0 * f64::EPSILON;

impl Meeting<'_> {
    /// Negative terms whose greatest is at least the gap of the cores.
    pub fn depth(&self) -> Option<Vec<Taylor>> {
        match self.in_cylinder() {
            Some(terms) if self.is_close_above(&terms, self.found.gap) => Some(terms),
            terms => greatest(terms.into_iter().chain(self.fine_or_coarse_polytope()), |terms| -highest(terms)),
        }
    }

    /// A segment of the difference, swept by the discs, is a leaning cylinder.
    fn in_cylinder(&self) -> Option<Vec<Taylor>> {
        let still_axis = self.difference.disc_axis()?;
        let mut discs = self.sides.iter().filter(|side| side.core.rim.is_some());
        let first = discs.next()?;
        let (axis, mut radius) = (&first.body.frame.axes[2], first.piece.disc.clone());
        let mut error = 0.0;
        if let Some(second) = discs.next() {
            // A tilted disc stays this close to a parallel one.
            let tilt = length(&across(axis, &second.body.frame.axes[2])).magnitude();
            if tilt < MOST_TILT {
                (radius, error) = (&radius + &second.piece.disc, 2.0 * tilt * second.piece.disc.magnitude());
            }
        }
        let mut terms = Vec::new();
        for sign in [1.0, -1.0] {
            let spots = self.difference.lowest(scale(sign, still_axis)).spots;
            let [from, to] = [0, 1].map(|side| self.sides[side].spot(Spot { rim: [0.0; 2], ..spots[side] }));
            let end = minus(&to, &from);
            terms.extend([inner(axis, &end).scale(sign), &length(&across(axis, &end)) - &radius]);
        }
        Some(terms.into_iter().map(|term| term.widen(error)).collect::<Vec<_>>()).filter(|terms| highest(terms) < 0.0)
    }

    /// For each side with a rim that rolls, the cosine and sine of its turn since the centre of the box.
    fn rolls(&self) -> [Option<[Taylor; 2]>; 2] {
        let normal = self.difference.is_curved().then(|| self.normal(&self.edges)).flatten();
        [0, 1].map(|side| {
            self.sides[side].core.rim.filter(|_| !self.face_on[side])?;
            let now = self.facing_rim(side, normal.as_ref()?.along())?;
            let start = [now[0].centre(), -now[1].centre(), 0.0];
            let is_smooth = now.iter().all(|part| part.remainder() < MOST_ROLL_REMAINDER);
            is_smooth.then(|| rotated(&now, scale(1.0 / norm(start), start)))
        })
    }

    fn fine_or_coarse_polytope(&self) -> Option<Vec<Taylor>> {
        let (rolls, size, coarse) = (self.rolls(), self.difference.size(), -COARSE * self.found.gap);
        // A held rim loses the square of the drift, and one that rolls its fourth power.
        let power = if rolls.iter().any(Option::is_some) { 4 } else { 2 };
        let fine = (FINE * size * (self.difference.drift() / size).powi(power)).min(coarse) + FINEST * size;
        // Very thin faces can spoil a polytope, and the simplex may be one.
        let afresh = |slack: f64| {
            let seed = Simplex::of_point(self.difference.lowest(self.found.normal));
            self.within_polytope(&seed, &[None, None], slack)
        };
        let within_polytope = self
            .within_polytope(&self.found.simplex, &rolls, fine)
            .or_else(|| afresh(fine.max(FINEST_AFRESH * size).min(coarse)));
        within_polytope.or_else(|| self.difference.is_curved().then(|| afresh(coarse))?)
    }

    /// Minus the distances of the faces of a polytope.
    ///
    /// The polytope winds round the origin at the centre of the box, and no face ever touches it, so it always does.
    fn within_polytope(&self, seed: &Simplex, rolls: &[Option<[Taylor; 2]>; 2], slack: f64) -> Option<Vec<Taylor>> {
        let (difference, depth) = (self.difference, -self.found.gap);
        let (drift, behind) = (difference.drift(), difference.lowest(scale(-1.0, self.found.normal)));
        let mut polytope = Polytope::new(difference, seed, behind);
        polytope.fill(depth, RIVAL_DRIFTS * drift + difference.noise(), slack);
        let point = |side: usize, Spot { index, rim }: Spot| match &rolls[side] {
            Some(roll) => self.sides[side].point(index, &rotated(roll, [rim[0], rim[1], 0.0])),
            None => self.sides[side].spot(Spot { index, rim }),
        };
        let corners =
            Vec::from_iter(polytope.corners.iter().map(|c| minus(&point(1, c.spots[1]), &point(0, c.spots[0]))));
        let still = |face: &Face, k: usize| centre_of(&corners[face.corners()[k]]);
        let crossings = polytope.faces.iter().map(|face| match face.corners().len() {
            2 => crossing(still(face, 0), still(face, 1)),
            _ => piercing([0, 1, 2].map(|k| still(face, k)), [0.0; 3]),
        });
        if crossings.sum::<i32>() == 0 {
            return None;
        }
        let mut terms = Vec::new();
        for face in &polytope.faces {
            let corners: smallvec::SmallVec<[&Moving; 3]> = face.corners().iter().map(|&i| &corners[i]).collect();
            let depths = face_terms(&corners, face.outward, depth + drift)?;
            terms.extend(Some(depths).filter(|depths| highest(depths) < 0.0)?);
        }
        Some(terms)
    }
}

/// A point of the unit disc, turned by the angle of another and kept inside whatever the rounding.
fn rotated([x, y]: &[Taylor; 2], by: Vector) -> [Taylor; 2] {
    let [cos, sin, _] = scale(INSIDE, by);
    [&x.scale(cos) - &y.scale(sin), &x.scale(sin) + &y.scale(cos)]
}

/// Terms whose greatest is at least minus the distance of a face. Beyond `far`, a rough answer does.
fn face_terms(corners: &[&Moving], outward: Vector, far: f64) -> Option<Vec<Taylor>> {
    let along = |inward: &Moving| {
        let inward = Direction::near(inward)?;
        Some(corners.iter().map(|corner| inward.measure(inner(inward.along(), corner))).collect::<Vec<_>>())
    };
    let held = along(&fixed(scale(-1.0, outward)))?;
    if highest(&held) < -far {
        return Some(held);
    }
    let first = minus(corners[1], corners[0]);
    let inward = match corners.get(2) {
        Some(third) => across(&minus(third, corners[0]), &first),
        None => [-&first[1], first[0].clone(), Taylor::constant(0.0)],
    };
    greatest(along(&inward).into_iter().chain([held]), |terms| -highest(terms))
}

/// How a segment crosses the positive x axis: 1 upward, −1 downward, 0 not at all.
fn crossing([ax, ay, _]: Vector, [bx, by, _]: Vector) -> i32 {
    let sense = turn([ax, ay], [bx, by], [0.0; 2]);
    i32::from(ay <= 0.0 && by > 0.0 && sense > 0.0) - i32::from(by <= 0.0 && ay > 0.0 && sense < 0.0)
}
