//! From the drawing to a pose that meets every equation.

use std::f64::consts::TAU;

use super::conflict::tries;
use super::placing::{BRIEF_EFFORT, FULL_EFFORT, find_pose, guessed_senses};
use super::structure::dependencies;
use super::{Conflict, Fit, Plan, State, Structure, bends};
use crate::geometry::frames::wound_toward;
use crate::lower::{Cause, Role, System};
use crate::math::Var;
use crate::model::{Model, StudyId};
use crate::units::Dim;

/// Of the mates that an assembly has turned over, this many are tried the way that they are drawn.
const MOST_SET_RIGHT: usize = 32;

/// An assembled mechanism.
pub struct Machine<'m> {
    pub system: System<'m>,
    /// The assembled pose of the nominal build.
    pub start: State,
    pub structure: Structure,
}

/// Fails with the system all the same, so that the conflicts can be named.
pub fn assemble(model: &Model) -> Result<Machine<'_>, Box<(System<'_>, Vec<Conflict>)>> {
    let mut system = System::lower(model);
    match settle(&mut system) {
        Ok((mut start, structure)) => {
            system.lower_cuts(&mut start);
            system.lower_rates(structure.is_held_by_actuators(&system, &start));
            if matches!(&model.drives[..], [drive] if drive.range.is_none()) && !model.tolerances.is_empty() {
                system.lower_tangent();
            }
            start.resize(system.variables.len(), 0.0);
            Ok(Machine { system, start, structure })
        }
        Err(conflicts) => Err(Box::new((system, conflicts))),
    }
}

impl Machine<'_> {
    /// The same machine, able to tell which way its one drive runs in each build. A drive without a range always is.
    pub fn with_tangent(&self) -> Option<Self> {
        let (system, model) = (&self.system, self.system.model);
        let is_due = model.drives.len() == 1 && !model.tolerances.is_empty() && system.study.is_none();
        let mut machine = (is_due && !system.has_tangent()).then(|| assemble(model).ok())??;
        machine.system.lower_tangent();
        machine.start.resize(machine.system.variables.len(), 0.0);
        Some(machine)
    }
}

/// Assembles for a study. That holds no freedom, so the structure is found only if the pose depends on it.
pub fn assemble_for(model: &Model, study: StudyId) -> Result<Machine<'_>, Box<(System<'_>, Vec<Conflict>)>> {
    let mut system = System::lower_for(model, Some(study));
    let binding = binding_rows(&system, &(0..system.rows.len()).collect::<Vec<_>>());
    let (fit, mut start) = (Fit::new(&system, &binding), system.drawn.clone());
    if !fit.holds(&start) || !fit.mirrored(&start).is_empty() {
        return match settle(&mut system) {
            Ok((start, structure)) => Ok(Machine { system, start, structure }),
            Err(conflicts) => Err(Box::new((system, conflicts))),
        };
    }
    choose_turns(&system, &binding, &mut start);
    Ok(Machine { system, start, structure: Structure::default() })
}

fn settle(system: &mut System) -> Result<(State, Structure), Vec<Conflict>> {
    let all: Vec<usize> = (0..system.rows.len()).collect();
    // A transmission relates changes from the assembled pose, so it has no say in that pose.
    let linkage: Vec<usize> = all.iter().copied().filter(|&row| !system.is_transmission(&system.rows[row])).collect();
    let drawn = system.drawn.clone();
    // A free drive is held at its low end for as long as the pose is looked for.
    for var in system.free_drives.clone() {
        let residual = system.graph.sub(system.graph.var(var), system.graph.constant(drawn[var.index()]));
        system.add_row(Cause::Hold(var), residual, Dim::NONE);
    }
    let binding = binding_rows(system, &linkage);
    let held: Vec<usize> = binding.iter().copied().chain(all.len()..system.rows.len()).collect();
    let mut state = first_pose(system, &held).map_err(|best| Conflict::all(system, held.clone(), &drawn, best))?;
    let mut fit = Fit::new(system, &held);
    fit.approach(&mut state, &drawn);
    if held.len() > binding.len() {
        system.rows.truncate(all.len());
        fit = Fit::new(system, &binding);
    }
    derive(system, &mut state);

    let mut structure = Structure::find(system, &linkage, &mut state);
    let mut is_stale = linkage.len() < all.len();
    if let Some(plan) =
        Plan::for_pose(system, &structure.active, &system.drives).filter(|_| structure.locked.is_empty())
    {
        let given = [&system.drives[..], &structure.holds].concat();
        is_stale |= bends::restore(system, &plan, &given, &mut state, |state| fit.holds(state))
            .map_err(|rows| vec![Conflict::mirrored(system, rows)])?;
    }
    choose_turns(system, &binding, &mut state);
    if is_stale {
        system.rows.truncate(all.len());
        structure = Structure::find(system, &all, &mut state);
    }
    Ok((state, structure))
}

/// A pose that meets the rows. If there is none with all axes pointing as drawn, some that were a guess are turned over.
fn first_pose(system: &mut System, rows: &[usize]) -> Result<State, State> {
    let (mut unsided, effort) = (guessed_senses(system), [tries(rows.len()), FULL_EFFORT]);
    let best = match find_pose(system, rows, &system.drawn, &[], effort) {
        Err(best) if !unsided.is_empty() => best,
        found => return found,
    };
    let mut state = find_pose(system, rows, &system.drawn, &unsided, [1, FULL_EFFORT]).map_err(|_| best)?;
    let is_turned = |system: &System, row: usize, state: &State| {
        system.rows[row].side.is_some_and(|it| system.value(it, state) < 0.0)
    };
    let turned = |state: &State| -> Vec<Cause> {
        let mut causes: Vec<Cause> =
            rows.iter().filter(|&&row| is_turned(system, row, state)).map(|&row| system.rows[row].cause).collect();
        causes.dedup();
        causes
    };
    // No more are turned over than need be, and the earlier ones are set right first.
    unsided = turned(&state);
    for cause in unsided.clone().into_iter().take(MOST_SET_RIGHT) {
        let others: Vec<Cause> = unsided.iter().copied().filter(|&other| other != cause).collect();
        if let (true, Ok(better)) =
            (others.len() < unsided.len(), find_pose(system, rows, &state, &others, [1, BRIEF_EFFORT]))
        {
            (unsided, state) = (turned(&better), better);
        }
    }
    for &row in rows {
        if is_turned(system, row, &state) {
            system.rows[row].side = system.rows[row].side.map(|side| system.graph.neg(side));
        }
    }
    Ok(state)
}

/// The rows that shape the pose: all but the definitions of angles and drives that no constraint uses.
fn binding_rows(system: &System, rows: &[usize]) -> Vec<usize> {
    let mut is_used = vec![false; system.variables.len()];
    let mut is_binding = vec![false; system.rows.len()];
    loop {
        let is_due = |&row: &usize| match system.rows[row].cause {
            Cause::Defines(var) => !is_binding[row] && is_used[var.index()],
            _ => !is_binding[row],
        };
        let due: Vec<usize> = rows.iter().copied().filter(is_due).collect();
        if due.is_empty() {
            return rows.iter().copied().filter(|&row| is_binding[row]).collect();
        }
        for row in due {
            is_binding[row] = true;
            system.rows[row].gradient.iter().for_each(|(var, _)| is_used[var.index()] = true);
        }
    }
}

/// Brings windings, drives and the constants that follow the assembled pose up to date.
fn derive(system: &System, state: &mut State) {
    // A drive may be used by a winding that is older, or use one that is newer.
    for _ in 0..2 {
        for var in system.vars() {
            let value = match *system.role(var) {
                Role::Winding { y, x, .. } => {
                    let angle = libm::atan2(system.value(y, state) + 0.0, system.value(x, state));
                    wound_toward(angle, state[var.index()])
                }
                Role::Drive(measure) | Role::Assembled(measure) => system.value(measure, state),
                _ => continue,
            };
            state[var.index()] = if value.is_finite() { value } else { state[var.index()] };
        }
    }
}

/// Starts each link's angle within half a turn of zero, or as near as it can be to the range of its drive.
fn choose_turns(system: &System, binding: &[usize], state: &mut State) {
    let is_link_angle =
        |var: Var| matches!(system.role(var), Role::Winding { link: Some(_), .. } | Role::Freedom(Some(_)));
    let shift = |state: &mut State, var: Var, turns: f64| {
        if turns == 0.0 || !turns.is_finite() {
            return;
        }
        let mut trial = state.clone();
        trial[var.index()] += TAU * turns;
        derive(system, &mut trial);
        for other in system.vars() {
            if let Role::Turns(angle) = *system.role(other) {
                trial[other.index()] += system.value(angle, &trial) - system.value(angle, state);
            }
        }
        // An equation such as `x == radius * angle(wheel)` leaves no choice.
        if Fit::new(system, binding).holds(&trial) {
            *state = trial;
        }
    };
    derive(system, state);
    for var in system.vars() {
        if let Role::Winding { link: Some(body), .. } | Role::Freedom(Some(body)) = *system.role(var) {
            let angle = state[var.index()];
            shift(state, var, ((system.model.bodies[body.0].first_turn(angle) - angle) / TAU).round());
        }
    }
    let mut drives: Vec<_> = (system.drives.iter().zip(&system.model.drives))
        .filter_map(|(&var, drive)| {
            let Role::Drive(measure) = *system.role(var) else { return None };
            let slopes = system.gradient(measure).into_iter().filter(|&(angle, _)| is_link_angle(angle));
            let slopes: Vec<_> =
                slopes.filter_map(|(angle, slope)| Some((angle, system.graph.value(slope)?))).collect();
            Some((slopes, var, drive.range?.map(|end| end / system.variable(var).unit)))
        })
        .collect();
    drives.sort_by_key(|(slopes, ..)| slopes.len());
    let mut settled = Vec::new();
    for (slopes, var, [low, high]) in drives {
        let open = slopes.iter().filter(|(angle, _)| !settled.contains(angle));
        if let Some(&(angle, slope)) = open.max_by(|a, b| a.1.total_cmp(&b.1)) {
            let (value, turn) = (state[var.index()], TAU * slope);
            let outside = |turns: f64| (low - (value + turn * turns)).max(value + turn * turns - high).max(0.0);
            let fewer = ((value.clamp(low, high) - value) / turn).trunc();
            let more = fewer + ((value.clamp(low, high) - value) / turn).signum();
            shift(state, angle, if outside(more) < outside(fewer) - 1e-9 { more } else { fewer });
        }
        settled.extend(slopes.iter().map(|&(angle, _)| angle));
    }
}

impl Machine<'_> {
    /// The mates whose axes point the other way from the drawing, since nothing could be assembled its way.
    pub fn turned_over(&self) -> Vec<usize> {
        let system = &self.system;
        let is_turned = |&index: &usize| {
            let sides = system.model.constraints[index].equations.iter().filter_map(|equation| equation.side);
            sides.into_iter().any(|side| system.value(system.measure(side), &self.start) < 0.0)
        };
        let index = |cause| if let Cause::Constraint(index) = cause { Some(index) } else { None };
        guessed_senses(system).into_iter().filter_map(index).filter(is_turned).collect()
    }

    /// Sets of causes of which some equations follow from the others, with how many. Virtual ones are left out.
    pub fn redundancies(&self) -> Vec<(Vec<Cause>, usize)> {
        let (system, model) = (&self.system, self.system.model);
        if self.structure.mobility == self.structure.gruebler {
            return Vec::new();
        }
        let is_real = |&row: &usize| match system.rows[row].cause {
            Cause::Joint(joint) => !model.joints[joint.0].is_virtual,
            Cause::Constraint(index) => !model.constraints[index].is_virtual,
            Cause::Hold(_) => false,
            _ => system.rows[row].is_counted,
        };
        let rows: Vec<usize> = (0..system.rows.len()).filter(is_real).collect();
        let mut groups: Vec<(Vec<Cause>, usize)> = Vec::new();
        for dependency in dependencies(system, &rows, &self.start) {
            let causes: Vec<Cause> = dependency.into_iter().map(|row| system.rows[row].cause).collect();
            let mut group = (system.with_carrying_joints(&causes), 1);
            group.0.retain(|&cause| system.source(cause).is_some());
            if group.0.iter().any(|cause| matches!(cause, Cause::Joint(joint) if model.joints[joint.0].is_virtual)) {
                continue;
            }
            let touching: Vec<_> =
                groups.extract_if(.., |other| other.0.iter().any(|cause| group.0.contains(cause))).collect();
            for (causes, count) in touching {
                group.0.extend(causes);
                group.1 += count;
            }
            group.0.sort_unstable();
            group.0.dedup();
            groups.push(group);
        }
        groups
    }

    /// Whether any row follows from the others in the assembled pose. That may be an accident of the pose.
    pub fn seems_redundant(&self) -> bool {
        let rows = self.system.rows.iter().enumerate().filter(|(_, row)| row.is_counted);
        !dependencies(&self.system, &rows.map(|it| it.0).collect::<Vec<_>>(), &self.start).is_empty()
    }

    /// The conflicts that keep a build, given as a pose near it, from being assembled.
    pub fn conflicts_of(&self, near: &[f64]) -> Vec<Conflict> {
        let system = &self.system;
        let rows: Vec<usize> =
            (0..system.rows.len()).filter(|&row| !matches!(system.rows[row].cause, Cause::Hold(_))).collect();
        let mut best = near.to_vec();
        let fit = Fit::new(system, &rows);
        fit.descend(&mut best);
        if fit.holds(&best) { Vec::new() } else { Conflict::all(system, rows, near, best) }
    }
}
