//! Rank at a pose: how many freedoms there are, which equations are spare, and which freedoms no drive moves.

use std::cmp::Reverse;

use nalgebra::{Matrix3, Vector3};

use super::echelon::{Echelon, SparseRow};
use super::{Fit, Jitter, State, largest};
use crate::lower::{Cause, Role, System};
use crate::math::{Expr, Frame, Tape, Var};
use crate::model::{BodyId, Mobility, Placement};
use crate::units::Dim;

#[derive(Default)]
pub struct Structure {
    /// Freedoms by rank and by formula.
    pub mobility: i64,
    pub gruebler: i64,
    /// Rows that are independent, holds included.
    pub active: Vec<usize>,
    /// The variables at whose values the undriven freedoms are held.
    pub holds: Vec<Var>,
    /// Drives that cannot change by themselves.
    pub locked: Vec<usize>,
}

/// Beyond this many, undriven freedoms are held by single coordinates, which is quicker and less robust.
const MOST_BLENDED_HOLDS: usize = 48;

fn jacobian(system: &System, rows: &[usize], state: &[f64]) -> Vec<(usize, SparseRow)> {
    let gradient = |&row: &usize| &system.rows[row].gradient;
    let slopes: Vec<Expr> = rows.iter().flat_map(gradient).map(|&(_, slope)| slope).collect();
    let mut values = Tape::new(&system.graph, &slopes).evaluate(|var| state[var.index()]).into_iter();
    rows.iter().map(|row| (*row, gradient(row).iter().map(|(var, _)| var.index()).zip(&mut values).collect())).collect()
}

fn eliminate(system: &System, rows: &[usize], state: &[f64], given: &[Var]) -> Echelon {
    let mut echelon = Echelon::new(system.variables.len());
    echelon.absorb(jacobian(system, rows, state), |column| given.contains(&Var(column as u32)));
    echelon
}

/// The rows that best fix the pose at `state` once `given` is known.
pub fn independent_rows(system: &System, state: &[f64], given: &[Var]) -> Vec<usize> {
    let mut rows = jacobian(system, &(0..system.rows.len()).collect::<Vec<_>>(), state);
    rows.iter_mut().for_each(|(_, row)| row.retain(|&(column, _)| !given.contains(&Var(column as u32))));
    let mut echelon = Echelon::new(system.variables.len());
    echelon.absorb(rows, |_| false);
    let mut rows: Vec<usize> = echelon.independent_rows().collect();
    rows.sort_unstable();
    rows
}

/// Sets of rows of which one follows from the others.
pub(super) fn dependencies(system: &System, rows: &[usize], state: &[f64]) -> Vec<Vec<usize>> {
    eliminate(system, rows, state, &[]).dependencies().collect()
}

impl Structure {
    /// Whether the actuators, if the sweep asks anything of them, fix the pose just as the drives do.
    pub fn is_held_by_actuators(&self, system: &System, state: &[f64]) -> bool {
        if system.model.loads.is_none() || system.model.actuators.is_empty() {
            return true;
        }
        let slopes = |coordinate| {
            system.gradient(coordinate).into_iter().map(|(var, it)| (var.index(), system.value(it, state))).collect()
        };
        let (mut echelon, actuated) = (eliminate(system, &self.active, state, &[]), system.actuated());
        echelon.absorb(actuated.iter().map(|&coordinate| (0, slopes(coordinate))), |_| false);
        actuated.len() == system.drives.len() && echelon.rank() == self.active.len() + actuated.len()
    }

    /// Analyses `rows`, and adds a row to the system for each undriven freedom.
    ///
    /// A pose that is singular by accident, such as a dead centre, is first moved a little.
    pub fn find(system: &mut System, rows: &[usize], state: &mut State) -> Self {
        let rows: Vec<usize> = rows.iter().copied().filter(|&row| system.rows[row].is_counted).collect();
        let mut echelon = eliminate(system, &rows, state, &system.drives);
        let locked = |system: &System, echelon: &Echelon| -> Vec<usize> {
            (0..system.drives.len()).filter(|&drive| echelon.is_pivot(system.drives[drive].index())).collect()
        };
        let usable = |echelon: &Echelon| (echelon.rank(), Reverse(locked(system, echelon).len()));
        if usable(&echelon) < (rows.len(), Reverse(0)) {
            for nudged in nudges(system, &rows, state, &echelon) {
                let other = eliminate(system, &rows, &nudged, &system.drives);
                if usable(&other) > usable(&echelon) {
                    (echelon, *state) = (other, nudged);
                }
            }
        }
        let unknowns = system.vars().filter(|&var| system.role(var).moves()).count() as i64;
        let (mobility, gruebler) = (unknowns - echelon.rank() as i64, unknowns - rows.len() as i64);
        let locked = locked(system, &echelon);
        let holds = hold_freedoms(system, state, &mut echelon);
        let mut active: Vec<usize> = echelon.independent_rows().collect();
        active.sort_unstable();
        Self { mobility, gruebler, active, holds, locked }
    }
}

/// Poses a little way along the motion from `state`, the shortest way for the drives first.
fn nudges(system: &System, rows: &[usize], state: &[f64], echelon: &Echelon) -> Vec<State> {
    let is_free = |var: Var| system.role(var).moves() && !echelon.is_pivot(var.index());
    if !system.vars().any(is_free) {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut driven = state.to_vec();
    system.drives.iter().for_each(|drive| driven[drive.index()] += 0.03);
    let fit = Fit::moving(system, rows, |var| !system.drives.contains(&var));
    fit.descend(&mut driven);
    let fit = Fit::new(system, rows);
    found.extend(fit.holds(&driven).then_some(driven));
    let mut jitter = Jitter::new();
    for _ in 0..2 {
        let motion =
            echelon.complete(system.vars().map(|var| if is_free(var) { jitter.draw() } else { 0.0 }).collect());
        let stride = 0.05 / largest(motion.iter().copied());
        let mut nudged: State = state.iter().zip(motion).map(|(value, rate)| value + stride * rate).collect();
        fit.descend(&mut nudged);
        found.extend(fit.holds(&nudged).then_some(nudged));
    }
    // A pose that has crept back toward a singular one has more rank only by rounding.
    found.retain(|nudged| largest(nudged.iter().zip(state).map(|(a, b)| a - b)) > 5e-3);
    found
}

/// Holds the directions of links and the coordinates of joints where that serves, and else whatever is left.
fn hold_freedoms(system: &mut System, state: &mut State, echelon: &mut Echelon) -> Vec<Var> {
    let drives = system.drives.clone();
    let loose = |system: &System, echelon: &Echelon| -> Vec<Var> {
        system
            .vars()
            .filter(|&v| system.role(v).moves() && !echelon.is_pivot(v.index()) && !drives.contains(&v))
            .collect()
    };
    let mut left = loose(system, echelon).len();
    let mut holds = Vec::new();
    if left == 0 {
        return holds;
    }
    let (columns, pose) = (system.variables.len(), state.clone());
    let mut try_hold = |system: &mut System, echelon: &mut Echelon, held: Expr, least: f64| {
        let slopes = system.gradient(held).into_iter().map(|(var, slope)| (var.index(), system.value(slope, state)));
        if left > 0 && echelon.accepts(system.rows.len(), slopes.collect(), least, |c| !drives.contains(&Var(c as u32)))
        {
            let value = system.value(held, state);
            let var =
                system.add_variable(format!("held[{}]", holds.len() + 1), Role::Assembled(held), Dim::NONE, value);
            state.push(value);
            let graph = &system.graph;
            let residual = match graph.node(held) {
                crate::math::Node::Binary(crate::math::Binary::Atan2, y, x) => system.heading(graph.var(var), y, x).0,
                _ => graph.sub(held, graph.var(var)),
            };
            system.add_row(Cause::Hold(var), residual, Dim::NONE);
            holds.push(var);
            left -= 1;
        }
    };
    for held in natural_holds(system) {
        try_hold(system, echelon, held, 0.05);
    }
    for held in spin_holds(system, &pose, echelon, &loose(system, echelon)) {
        try_hold(system, echelon, held, 0.05);
    }
    let rest = loose(system, echelon);
    let blend = |var: &Var| {
        let graph = &system.graph;
        if rest.len() > MOST_BLENDED_HOLDS {
            return graph.var(*var);
        }
        let motion = echelon.complete((0..columns).map(|column| f64::from(column == var.index())).collect());
        let is_place = |other: &Var| other == var || matches!(system.role(*other), Role::Place | Role::Freedom(_));
        let parts = || (0..columns as u32).map(Var).filter(is_place).filter(|other| motion[other.index()].abs() > 1e-9);
        let length = parts().map(|part| motion[part.index()].powi(2)).sum::<f64>().sqrt();
        graph.sum(parts().map(|part| graph.times(motion[part.index()] / length, graph.var(part))))
    };
    for held in rest.iter().map(blend).collect::<Vec<_>>() {
        try_hold(system, echelon, held, 1e-9);
    }
    holds
}

/// For each body that is free only to spin, the angle of that spin from the axis about which the first drive swings it.
///
/// A rod never comes to lie along that axis, however far it swings, while any blend of its quaternion fails at half a turn.
fn spin_holds(system: &System, state: &[f64], echelon: &Echelon, loose: &[Var]) -> Vec<Expr> {
    let (graph, bodies) = (&system.graph, &system.model.bodies);
    let Some(&drive) = system.drives.first().filter(|_| (1..=MOST_BLENDED_HOLDS).contains(&loose.len())) else {
        return Vec::new();
    };
    let spatial = (0..bodies.len()).filter(|&body| bodies[body].mobility == Mobility::Spatial);
    let frames: Vec<_> = spatial.map(|body| system.poses[body].axes).collect();
    let tape = Tape::new(graph, frames.as_flattened().as_flattened());
    let turns = |by: f64, var: Var| -> Vec<Matrix3<f64>> {
        let motion = echelon.complete(system.vars().map(|other| f64::from(other == var)).collect());
        let entries = tape.evaluate(|var| state.get(var.index()).map_or(0.0, |value| value + by * motion[var.index()]));
        entries.chunks(9).map(Matrix3::from_column_slice).collect()
    };
    let now = turns(0.0, drive);
    let speeds = |var: Var| -> Vec<Vector3<f64>> {
        let speed = |(now, next): (&Matrix3<f64>, Matrix3<f64>)| -> Vector3<f64> {
            (0..3).map(|axis| now.column(axis).cross(&next.column(axis)) * 0.5e7).sum()
        };
        now.iter().zip(turns(1e-7, var)).map(speed).collect()
    };
    let (swings, spins) = (speeds(drive), loose.iter().map(|&var| speeds(var)).collect::<Vec<_>>());
    let constant = |vector: Vector3<f64>| [0, 1, 2].map(|axis| graph.constant(vector[axis]));
    let hold = |body: usize| {
        let mut own = spins.iter().map(|speeds| speeds[body]).filter(|speed| speed.norm() > 1e-3);
        let axis = own.next().filter(|_| own.next().is_none())?.normalize();
        let across = (swings[body] - axis * axis.dot(&swings[body])).try_normalize(1e-4)?;
        let [y, x] = [axis.cross(&across), across].map(|drawn| {
            let local = constant(now[body].transpose() * drawn);
            let carried = graph.direction_from(&Frame { axes: frames[body], ..Frame::IDENTITY }, local);
            graph.dot(carried, constant(across))
        });
        Some(graph.atan2(y, x))
    };
    (0..frames.len()).filter_map(hold).collect()
}

/// Link directions, those on the ground first, and then angles and travels.
fn natural_holds(system: &System) -> Vec<Expr> {
    let (model, graph) = (system.model, &system.graph);
    let moving_links = (0..model.bodies.len()).map(BodyId).filter_map(|id| {
        let (body, [x, y, _]) = (&model.bodies[id.0], system.poses[id.0].axes[0]);
        let link = body.link.as_ref().filter(|_| body.mobility != Mobility::Fixed)?;
        let is_grounded = link.pins.iter().any(|(pin, _)| model.pins[pin.0].placement == Placement::Fixed);
        Some((!is_grounded, &body.name, graph.atan2(y, x)))
    });
    let mut links: Vec<_> = moving_links.collect();
    links.sort_unstable();
    let coordinates = system.vars().filter(|&var| matches!(system.role(var), Role::Freedom(_) | Role::Shaft));
    links.into_iter().map(|(.., direction)| direction).chain(coordinates.map(|var| graph.var(var))).collect()
}
