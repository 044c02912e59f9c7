//! A ball joint at the end of a strut, in rows that keep the strut's length apart from its direction.
//!
//! A strut swivels on a ball or a universal joint, and may telescope. The joint's own rows mix its turn with all else in
//! the loop. Of these, the first reads no turn, and the other two then give it. So a large block falls into small ones.

use super::{Cause, Row, System};
use crate::geometry::space::{norm, perpendiculars, reject, sub, unit};
use crate::math::{Expr, Var, Vec3};
use crate::model::{BodyId, JointId, JointKind};
use crate::units::Dim;

/// A strut telescopes along its own line if it leaves that by less than this share of its travel.
const ALONG: f64 = 1e-6;

impl System<'_> {
    /// To be called just before the joint's three rows are added. Its seats are given in the world and in their bodies.
    pub(super) fn add_strut(&mut self, id: JointId, world: [Vec3; 2], local: [Vec3; 2]) {
        let bodies = self.model.joints[id.0].sides.map(|side| side.0);
        let rows =
            (0..2).find_map(|side| self.strut_rows(bodies[side], local[side], bodies[1 - side], world[1 - side]));
        let Some(residuals) = rows else { return };
        let first = self.rows.len();
        residuals.into_iter().for_each(|residual| _ = self.add_row(Cause::Joint(id), residual, Dim::LENGTH));
        let rows: Vec<Row> = self.rows.split_off(first);
        self.struts.insert(id, (first, rows));
    }

    /// They are zero where the seat is at `target`, and at its mirror image. No regular branch leads from one to the other.
    fn strut_rows(&self, body: BodyId, seat: Vec3, other: BodyId, target: Vec3) -> Option<[Expr; 3]> {
        let (graph, kind) = (&self.graph, |body: BodyId| Some(self.model.joints[self.parents[body.0]?.0.0].kind));
        let is_slid = |body: BodyId| matches!(kind(body), Some(JointKind::Prismatic | JointKind::Weld));
        let base = self.carriers(body).find(|&body| !is_slid(body))?;
        let swivels = matches!(kind(base)?, JointKind::Spherical | JointKind::Universal);
        (swivels && self.carriers(other).all(|it| it != base)).then_some(())?;
        let (swivel, parent) = self.parents[base.0]?;
        let centre_in = |body: BodyId| {
            let side = self.model.joints[swivel.0].sides.iter().find(|side| side.0 == body)?;
            Some(self.frame(&side.1).origin)
        };
        let strut = graph.minus(graph.point_from(&self.pose_in(body, base), seat), centre_in(base)?);
        let reach = graph.minus(target, graph.point_from(&self.poses[parent.0], centre_in(parent)?));
        let moved = |var: Option<Var>| {
            strut.map(|entry| graph.evaluate(entry, |it| self.drawn[it.index()] + f64::from(Some(it) == var)))
        };
        let (drawn, along) = (moved(None), unit(moved(None))?);
        let mut travels = graph.variables(&strut).into_iter().filter(|&var| self.role(var).moves());
        let is_along = |step| norm(reject(step, along)) <= ALONG * norm(step);
        travels.all(|var| is_along(sub(moved(Some(var)), drawn))).then_some(())?;
        let [first, second] = perpendiculars(along).map(|way| {
            let way = way.map(|entry| graph.constant(entry));
            graph.sub(graph.dot(graph.direction_from(&self.poses[base.0], way), reach), graph.dot(way, strut))
        });
        let excess = graph.sub(graph.dot(reach, reach), graph.dot(strut, strut));
        Some([graph.times(0.5 / norm(drawn), excess), first, second])
    }

    /// The row that stands for another in a plan for the `chosen` rows, which are in rising order.
    pub fn planned_row(&self, row: usize, chosen: &[usize]) -> &Row {
        let strut = if let Cause::Joint(id) = self.rows[row].cause { self.struts.get(&id) } else { None };
        match strut.filter(|(first, rows)| (*first..first + rows.len()).all(|it| chosen.binary_search(&it).is_ok())) {
            Some((first, rows)) => &rows[row - first],
            None => &self.rows[row],
        }
    }
}
