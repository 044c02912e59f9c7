//! Assembles parts whose drawing shows nothing of where they belong.
//!
//! Parts are placed one at a time, each by the joints and mates that tie it to those before it. Where that closes a
//! loop, all that are placed move together. A dead end starts it all again from other poses. A pose that is found meets
//! the rows; that none is found proves nothing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::PI;

use super::{Fit, Jitter, State};
use crate::lower::{Cause, Role, System};
use crate::math::Var;
use crate::model::Sense;

/// How many starts one part gets while those before it stand still, and then while they move too.
const STARTS_ALONE: usize = 6;
const STARTS_TOGETHER: usize = 4;

/// The effort, in rows times descents, for the assembly itself, and for each set of suspects in a conflict.
pub(super) const FULL_EFFORT: usize = 60_000;
pub(super) const BRIEF_EFFORT: usize = 4_000;
/// However small the assembly, it is started afresh no more often than once for each so much effort.
const EFFORT_PER_ROUND: usize = 500;

/// The mates whose axes point as a drawing has them that shows nothing of the assembly.
pub(super) fn guessed_senses(system: &System) -> Vec<Cause> {
    let mates = system.model.constraints.iter().enumerate();
    mates.filter(|(_, mate)| mate.sense == Some(Sense::Guessed)).map(|(index, _)| Cause::Constraint(index)).collect()
}

/// A pose that meets the rows: near `start` if one is found there, and else wherever the parts can be placed.
///
/// The axes of `unsided` causes may then point either way. Fails with the pose that misses least.
pub(super) fn find_pose(
    system: &System,
    rows: &[usize],
    start: &[f64],
    unsided: &[Cause],
    [tries, effort]: [usize; 2],
) -> Result<State, State> {
    let fit = Fit::new(system, rows);
    let near = match fit.search(start, tries) {
        Ok(state) => return Ok(state),
        Err(near) => near,
    };
    // Links alone are in their pins' coordinates, and the wider guesses above have tried all that there is to try.
    let is_mated = |&row: &usize| matches!(system.rows[row].cause, Cause::Joint(_) | Cause::Constraint(_));
    if !rows.iter().any(is_mated) {
        return Err(near);
    }
    let mut far = match Placing::new(system, rows, unsided, effort).search(start) {
        Ok(state) => return Ok(state),
        Err(far) => far,
    };
    let cost = fit.descend(&mut far);
    let rank = |state: &State, cost: f64| (!fit.mirrored(state).is_empty(), cost);
    let known = fit.misses(&near).iter().map(|miss| miss * miss).sum();
    match fit.is_met(&far) {
        true => Ok(far),
        false if !fit.holds(&near) && rank(&far, 1.001 * cost) < rank(&near, known) => Err(far),
        false => Err(near),
    }
}

/// One part's unknowns, and the rows that can be tested once it is placed.
struct Stage {
    unknowns: Vec<Var>,
    rows: Vec<usize>,
    alone: Fit,
}

struct Placing<'s> {
    system: &'s System<'s>,
    /// The causes whose axes may come to point either way.
    unsided: &'s [Cause],
    stages: Vec<Stage>,
    /// The four unknowns of each quaternion.
    turns: Vec<Vec<Var>>,
    jitter: Jitter,
    /// What is left of the effort, in rows times descents.
    effort: usize,
}

impl<'s> Placing<'s> {
    /// `effort` counts rows times descents, so that a large assembly gets fewer starts and no more time.
    fn new(system: &'s System<'s>, rows: &[usize], unsided: &'s [Cause], effort: usize) -> Self {
        let stage = |(unknowns, rows): (Vec<Var>, Vec<usize>)| {
            let alone = Fit::aligning(system, &rows, unsided, |var| unknowns.contains(&var));
            Stage { unknowns, rows, alone }
        };
        let turns = rows.iter().map(|&row| &system.rows[row]).filter(|row| matches!(row.cause, Cause::Rigidity(_)));
        Self {
            system,
            unsided,
            stages: in_order(system, rows).into_iter().map(stage).collect(),
            turns: turns.map(|row| row.gradient.iter().map(|it| it.0).collect()).collect(),
            jitter: Jitter::new(),
            effort,
        }
    }

    /// A pose that meets all the rows, the first of which is tried from `start`. Fails with the nearest miss.
    fn search(mut self, start: &[f64]) -> Result<State, State> {
        let whole = self.together(self.stages.len());
        let rows: usize = self.stages.iter().map(|stage| stage.rows.len()).sum();
        let mut best = (f64::INFINITY, start.to_vec());
        for round in 0..self.effort / EFFORT_PER_ROUND {
            let mut state = start.to_vec();
            if round > 0 {
                (0..self.stages.len()).for_each(|stage| self.scatter(stage, &mut state));
            }
            // Every third round lets everything move at once, which some tight loops need.
            for stage in (0..self.stages.len()).filter(|_| round % 3 != 2) {
                if !self.place(stage, &mut state) {
                    break;
                }
            }
            let cost = whole.descend(&mut state);
            if whole.is_met(&state) {
                return Ok(state);
            } else if cost < best.0 {
                best = (cost, state);
            }
            if !self.afford(rows) {
                break;
            }
        }
        Err(best.1)
    }

    fn afford(&mut self, rows: usize) -> bool {
        self.effort = self.effort.saturating_sub(rows.max(1));
        self.effort > 0
    }

    /// The rows of the first stages, with all their unknowns free.
    fn together(&self, stages: usize) -> Fit {
        let rows: Vec<usize> = self.stages[..stages].iter().flat_map(|stage| stage.rows.iter().copied()).collect();
        Fit::aligning(self.system, &rows, self.unsided, |_| true)
    }

    fn place(&mut self, stage: usize, state: &mut State) -> bool {
        let mut nearest = (f64::INFINITY, Vec::new());
        for attempt in 0..STARTS_ALONE {
            if attempt > 0 {
                self.scatter(stage, state);
            }
            let Stage { alone, unknowns, rows } = &self.stages[stage];
            let (cost, is_met, rows) = (alone.descend(state), alone.is_met(state), rows.len());
            if cost < nearest.0 {
                nearest = (cost, unknowns.iter().map(|&var| (var, state[var.index()])).collect());
            }
            self.afford(rows);
            if is_met {
                return true;
            }
        }
        nearest.1.into_iter().for_each(|(var, value)| state[var.index()] = value);
        let (together, rows) = (self.together(stage + 1), self.stages[..=stage].iter().map(|it| it.rows.len()).sum());
        for attempt in 0..STARTS_TOGETHER {
            let mut trial = state.clone();
            // The wrong turn may have been taken by this part, or by one of the last few.
            (stage + 1 - attempt.min(stage + 1)..=stage).for_each(|stage| self.scatter(stage, &mut trial));
            together.descend(&mut trial);
            let can_go_on = self.afford(rows);
            if together.is_met(&trial) {
                *state = trial;
                return true;
            } else if !can_go_on {
                break;
            }
        }
        false
    }

    /// Turns a part any way at all, and moves it by up to the size of the drawing.
    fn scatter(&mut self, stage: usize, state: &mut State) {
        let (system, unknowns) = (self.system, &self.stages[stage].unknowns);
        for &var in unknowns {
            let variable = system.variable(var);
            let reach = if variable.dim.length == 0 { PI } else { system.model.size / system.scale };
            state[var.index()] = system.drawn[var.index()] + reach * self.jitter.draw();
        }
        let is_turn = |var: &Var| matches!(system.role(*var), Role::Place) && system.variable(*var).dim.length == 0;
        let first = unknowns.iter().find(|var| is_turn(var));
        for turn in self.turns.iter().filter(|turn| first.is_some_and(|var| turn.contains(var))) {
            let length = turn.iter().map(|var| state[var.index()].powi(2)).sum::<f64>().sqrt();
            turn.iter().for_each(|var| state[var.index()] /= length);
        }
    }
}

/// For each unknown, the part that it places. One that places no body is a part by itself.
fn owners(system: &System) -> Vec<usize> {
    let bodies = system.poses.len();
    let mut owners: Vec<usize> = (0..system.variables.len()).map(|var| bodies + var).collect();
    let variables = |pose: &crate::math::Frame| system.graph.variables(&pose.entries().copied().collect::<Vec<_>>());
    let mut placed: Vec<(usize, Vec<Var>)> = system.poses.iter().map(variables).enumerate().collect();
    // A body that hangs on another has all of that one's unknowns too, so the one with fewest has the last word.
    placed.sort_by_key(|(body, variables)| Reverse((variables.len(), *body)));
    for (body, variables) in placed {
        variables.into_iter().for_each(|var| owners[var.index()] = body);
    }
    owners
}

/// The parts with their unknowns and rows, so that each next one is held by the most rows to those before it.
fn in_order(system: &System, rows: &[usize]) -> Vec<(Vec<Var>, Vec<usize>)> {
    let owners = owners(system);
    let parts = system.poses.len() + owners.len();
    let (mut unknowns, mut rows_of) = (vec![Vec::new(); parts], vec![Vec::new(); parts]);
    // For each row, the parts that it still waits for.
    let mut waits: Vec<Vec<usize>> = Vec::new();
    for (index, &row) in rows.iter().enumerate() {
        let mut own = Vec::new();
        for &(var, _) in &system.rows[row].gradient {
            let part = owners[var.index()];
            if !unknowns[part].contains(&var) {
                unknowns[part].push(var);
            }
            if !own.contains(&part) {
                own.push(part);
                rows_of[part].push(index);
            }
        }
        waits.push(own);
    }
    let mut holds = vec![0; parts];
    waits.iter().filter(|own| own.len() == 1).for_each(|own| holds[own[0]] += 1);
    let mut waiting: BinaryHeap<_> =
        (0..parts).filter(|&part| !unknowns[part].is_empty()).map(|part| (holds[part], Reverse(part))).collect();
    let still = rows.iter().zip(&waits).filter(|(_, own)| own.is_empty()).map(|(&row, _)| row);
    let mut stages = vec![(Vec::new(), still.collect::<Vec<_>>())];
    while let Some((_, Reverse(part))) = waiting.pop() {
        let mut due = Vec::new();
        for index in std::mem::take(&mut rows_of[part]) {
            waits[index].retain(|&other| other != part);
            match waits[index][..] {
                [] => due.push(rows[index]),
                [last] => {
                    holds[last] += 1;
                    waiting.push((holds[last], Reverse(last)));
                }
                _ => {}
            }
        }
        stages.push((std::mem::take(&mut unknowns[part]), due));
    }
    stages.retain(|(unknowns, rows)| !unknowns.is_empty() || !rows.is_empty());
    stages
}
