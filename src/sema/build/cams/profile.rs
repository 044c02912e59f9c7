//! The profile of a cam as a polygon, with a bound on how far the true outline of any build is from that.
//!
//! Each piece is covered by Taylor models. A chord of a polynomial strays from it by at most an eighth of its second
//! derivative times the square of its step. The polygon, rounded by the bound, holds the cam. Each corner is linear in
//! the tolerances. The bound is well within the resolution, but for what those do beyond first order.

use std::sync::Arc;

use super::follower::Tip;
use super::pieces::{Formulas, Piece};
use super::{Cam, SAME};
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::{self, Form, PolygonFault, Rim, convex_pieces};
use crate::math::{Expr, Interval, Taylor, Var, Vec3, up};
use crate::model::Profile;
use crate::sema::build::shapes::restore_straight_corners;
use crate::sema::checker::Checker;

/// The bound that is aimed at, as a share of the profile's diagonal.
const OF_SIZE: f64 = 2e-8;
/// The same for the coarse polygon, and as a share of the most that tolerances move a point.
const COARSE: f64 = 1e-5;
const OF_TOLERANCES: f64 = 0.01;
/// The same for what is drawn and cut, in metres.
const CUT_TOLERANCE: f64 = 1e-6;
/// The share of the bound that is left for the remainders of the models.
const OF_REMAINDERS: f64 = 0.05;
/// A model is not halved beyond this share of its piece, nor past the second once that has stopped helping.
const NARROWEST: f64 = 1e-9;
const NARROW: f64 = 0.3;
const MOST_CORNERS: usize = 100_000;

/// A line through corners, and how far from it the true one may be.
struct Line {
    corners: Vec<[f64; 2]>,
    /// Each tolerance that varies, and how far it moves each corner from its middle to its top.
    shifts: Vec<(Var, Interval, Vec<[f64; 2]>)>,
    error: f64,
}

impl Line {
    /// The range of each tolerance that a piece reads: all of it, or its nominal value.
    fn builds(&self, piece: &Formulas) -> Vec<Interval> {
        let own = |&(_, range, nominal): &(Var, Interval, f64)| {
            if self.shifts.is_empty() { Interval::point(nominal) } else { range }
        };
        piece.axes[1..].iter().map(own).collect()
    }

    /// Adds the terms of first order of a corner, and gives a bound on the rest.
    fn push(&mut self, piece: &Formulas, corner: &[Taylor; 2]) -> f64 {
        self.corners.push(corner.each_ref().map(Taylor::centre));
        for (var, _, line) in &mut self.shifts {
            let axis = piece.axes.iter().position(|axis| axis.0 == *var);
            line.push(corner.each_ref().map(|model| axis.map_or(0.0, |axis| model.slope(axis))));
        }
        up(nonlinear(&corner[0]).hypot(nonlinear(&corner[1])))
    }

    /// Adds the corners of one piece, but for the last. `None` if they are too many, or it has no value.
    fn follow(&mut self, piece: &Formulas, aim: f64) -> Option<()> {
        let builds = &self.builds(piece)[..];
        let mut waiting = vec![(Interval::new(0.0, 1.0), f64::INFINITY)];
        while let Some((range, before)) = waiting.pop() {
            let ranges = [&[range], builds].concat();
            let models = piece.over(&ranges);
            let length = |part: &dyn Fn(&Taylor) -> f64| up(part(&models[0]).hypot(part(&models[1])));
            let (remainder, bend) = (length(&Taylor::remainder), length(&|model| model.greatest_bend(0)));
            let has_stalled = range.width() < NARROW
                && remainder > 0.7 * before
                && remainder.is_finite()
                && builds.iter().any(|it| it.width() > 0.0);
            if remainder > OF_REMAINDERS * aim && range.width() > NARROWEST && !has_stalled {
                waiting.extend(range.halves().into_iter().rev().map(|half| (half, remainder)));
                continue;
            }
            let chords = (bend / (2.0 * ((1.0 - 3.0 * OF_REMAINDERS) * aim).max(remainder))).sqrt().ceil().max(1.0);
            (self.corners.len() as f64 + chords < MOST_CORNERS as f64 && remainder.is_finite()).then_some(())?;
            let mut part = vec![(0.0, 1.0); ranges.len()];
            let mut worst = remainder;
            for step in 0..chords as usize {
                part[0] = (2.0 * step as f64 / chords - 1.0, 0.0);
                worst = worst.max(self.push(piece, &[0, 1].map(|axis| models[axis].restrict(&part))));
            }
            // Its last chord ends on the next model's first corner, which may be off by both their remainders.
            self.error = self.error.max(up(bend / (2.0 * chords * chords) + 3.0 * worst));
        }
        Some(())
    }
}

/// A bound on all of a model but its terms of first order.
fn nonlinear(model: &Taylor) -> f64 {
    if model.variables() <= 1 {
        return model.remainder();
    }
    let slopes = (1..model.variables()).map(|axis| (axis, model.slope(axis)));
    (model - &Taylor::affine(model.basis(), model.centre(), slopes)).magnitude()
}

impl Checker<'_> {
    pub(super) fn derive_profile(&mut self, cam: &Cam, stretch: [Expr; 2]) -> Option<()> {
        let pieces = self.smooth_pieces(cam, stretch)?;
        self.require_no_undercut(cam, &pieces)?;
        let (graph, span) = (self.graph, self.model.shapes[cam.shape.0].span);
        let walls: Vec<Vec<Formulas>> = [false, true]
            .into_iter()
            .take(1 + usize::from(cam.is_groove))
            .map(|it| self.wall(cam, &pieces, it))
            .collect();
        let outer = &walls[walls.len() - 1];
        let samples = || outer.iter().flat_map(|piece| (0..=8).map(move |step| (piece, f64::from(step) / 8.0)));
        let extent = |axis: usize| {
            samples().map(|(piece, share)| Interval::point(piece.nominal(share)[axis])).reduce(Interval::hull)
        };
        let size = extent(0)?.width().hypot(extent(1)?.width());
        let moved = |(piece, share): (&Formulas, f64)| {
            let models = piece.over(&[&[Interval::point(share)], &piece.whole()[1..]].concat());
            models[0].deviation().hypot(models[1].deviation())
        };
        let coarse_aim = (OF_TOLERANCES * samples().map(moved).fold(0.0, f64::max)).max(COARSE * size);
        let cuts: Option<Vec<Line>> =
            walls.iter().map(|wall| line(cam, wall, 0.9 * CUT_TOLERANCE.min(1e-4 * size), false)).collect();
        let (Some(cuts), [Some(coarse), Some(fine)]) =
            (cuts, [coarse_aim, OF_SIZE * size].map(|aim| line(cam, outer, aim, true)))
        else {
            let message = format!("this profile cannot be followed with {MOST_CORNERS} corners");
            return self.error(Diagnostic::new(Code::Limit, span, message));
        };
        self.spend(fine.corners.len() * (1 + fine.shifts.len()), span)?;
        let share = |&(var, range, _): &(Var, Interval, _)| {
            graph.times(1.0 / range.radius(), graph.sub(graph.var(var), graph.constant(range.mid())))
        };
        let (build, has_tolerances): (Vec<Expr>, _) =
            (fine.shifts.iter().map(share).collect(), !fine.shifts.is_empty());
        let entry = |index: usize, k: usize| {
            let moves = coarse.shifts.iter().zip(&build).map(|(it, &by)| graph.times(it.2[index][k], by));
            graph.add(graph.constant(coarse.corners[index][k]), graph.sum(moves))
        };
        let corners: Vec<[Expr; 2]> = (0..coarse.corners.len()).map(|index| [0, 1].map(|k| entry(index, k))).collect();
        let drawn = crate::math::Tape::new(graph, corners.as_flattened()).evaluate(|var| self.model.drawn[var.index()]);
        let (nominal, error) = (drawn.as_chunks().0.to_vec(), coarse.error);
        let walls: Vec<_> = cuts.into_iter().map(|cut| cut.corners).collect();
        let island =
            if cam.is_groove { convex_pieces(&walls[0]).map_err(|fault| (fault, &walls[0])).map(drop) } else { Ok(()) };
        let mut rings = match island.and_then(|()| convex_pieces(&nominal).map_err(|fault| (fault, &nominal))) {
            Ok(rings) => rings,
            Err((fault, line)) => {
                let place =
                    if let PolygonFault::Crosses(edge, _) = fault { edge as f64 / line.len() as f64 } else { 0.0 };
                let [from, to] = stretch.map(|end| self.drawn(end));
                let error = self
                    .undercut(cam, from + place * (to - from))
                    .label("about there, the follower cuts away another part of it");
                return self.error(error.help("take a larger base circle, or a smaller roller"));
            }
        };
        if has_tolerances {
            restore_straight_corners(&mut rings, corners.len());
        }
        let (disc, corner) =
            (graph.constant(error), |&index: &usize| [corners[index][0], corners[index][1], Expr::ZERO]);
        let piece =
            |ring: &Vec<usize>| geometry::Piece { points: ring.iter().map(corner).collect(), disc, ball: Expr::ZERO };
        let shape = &mut self.model.shapes[cam.shape.0];
        shape.form = Form::Outline(rings.iter().map(piece).collect());
        let blur = if fine.error > 1.1 * OF_SIZE * size { 2.0 * fine.error } else { 0.0 };
        let rim = Arc::new(Rim::new(fine.corners, fine.shifts.into_iter().map(|it| it.2).collect(), fine.error));
        shape.profile = Some(Profile { follower: cam.follower.body, error, rim, build, blur, walls });
        shape.ring = has_tolerances.then_some(corners);
        Some(())
    }

    /// The x and y of a wall in the cam's frame, piece by piece, with what the follower leaves at each corner.
    fn wall(&mut self, cam: &Cam, pieces: &[Piece], is_outer: bool) -> Vec<Formulas> {
        let (graph, share) = (self.graph, self.graph.var(cam.argument));
        let radius = if let Tip::Roller { radius } = cam.follower.tip { radius } else { Expr::ZERO };
        let in_cam = |point: Vec3, angle: Expr| graph.point_in(&cam.input.moved(graph, angle), point);
        let mut wall = Vec::new();
        for (index, piece) in pieces.iter().enumerate() {
            let across = graph.scaled(graph.times(if is_outer { 2.0 } else { 0.0 }, radius), piece.touch.normal);
            wall.push(self.formulas_over(cam, piece.ends, &in_cam(graph.plus(piece.touch.point, across), share)[..2]));
            let Some(next) = pieces.get(index + 1).or(pieces.first().filter(|_| cam.is_closed)) else { continue };
            if self.greatest(self.leap(cam, [piece, next])) > SAME {
                let at = |piece: &Piece, end: usize, vector: Vec3| {
                    vector.map(|it| graph.substitute(it, cam.argument, piece.ends[end]))
                };
                let blend = |[from, to]: [Vec3; 2]| graph.plus(from, graph.scaled(share, graph.minus(to, from)));
                let normal = blend([at(piece, 1, piece.touch.normal), at(next, 0, next.touch.normal)]);
                let chord = blend([at(piece, 1, piece.touch.point), at(next, 0, next.touch.point)]);
                // A face leaves the chord, and a roller the arc round its centre.
                let bulge = graph.scaled(radius, graph.minus(normal, graph.unit(normal)));
                wall.push(self.formulas(cam.argument, &in_cam(graph.plus(chord, bulge), piece.ends[1])[..2]));
            }
        }
        wall
    }
}

/// A wall in all builds, or in the nominal one. One that is open is closed through the axis.
fn line(cam: &Cam, wall: &[Formulas], aim: f64, is_of_all_builds: bool) -> Option<Line> {
    let varying =
        wall.iter().flat_map(|piece| &piece.axes[1..]).filter(|axis| is_of_all_builds && axis.1.width() > 0.0);
    let tolerances: std::collections::BTreeMap<Var, Interval> = varying.map(|axis| (axis.0, axis.1)).collect();
    let shifts = tolerances.into_iter().map(|(var, range)| (var, range, Vec::new())).collect();
    let mut line = Line { corners: Vec::new(), shifts, error: 0.0 };
    wall.iter().try_for_each(|piece| line.follow(piece, aim))?;
    if let Some(last) = wall.last().filter(|_| !cam.is_closed) {
        let end = last.over(&[vec![Interval::point(1.0)], line.builds(last)].concat());
        line.error += line.push(last, &[end[0].clone(), end[1].clone()]);
        line.push(last, &[0.0; 2].map(Taylor::constant));
    }
    Some(line)
}
