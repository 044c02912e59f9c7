//! Makes each pair of links bend the way that it is drawn.

use super::{Block, Jitter, Plan, State};
use crate::lower::System;
use crate::math::Var;

/// The sign of a small block's determinant in the drawing, if that is clear.
fn drawn_bend(block: &Block, drawn: &[f64]) -> Option<bool> {
    let jacobian = (block.unknowns.len() <= 2).then(|| block.jacobian(drawn))?;
    let (determinant, scale) = (jacobian.determinant(), jacobian.row_norms().product::<f64>());
    (determinant.abs() > 1e-6 * scale && scale > 1e-12).then_some(determinant > 0.0)
}

fn bends(block: &Block, state: &[f64], way: Option<bool>) -> bool {
    way.is_none_or(|way| (block.jacobian(state).determinant() > 0.0) == way)
}

/// Mends `state` if it has to, by solving block by block at values of `given` ever further from the drawn ones.
///
/// Returns whether it changed; or else the rows of the first block that bends wrongly.
pub(super) fn restore(
    system: &System,
    plan: &Plan,
    given: &[Var],
    state: &mut State,
    is_allowed: impl Fn(&[f64]) -> bool,
) -> Result<bool, Vec<usize>> {
    let drawn = &system.drawn;
    // A joint's angle that is solved alone has no bend to keep: only pins and places are drawn roughly.
    let has_bend = |block: &Block| block.rows.iter().any(|&row| system.rows[row].bar.is_some());
    let ways: Vec<_> = plan.blocks().iter().map(|block| drawn_bend(block, drawn).filter(|_| has_bend(block))).collect();
    let Some(wrong) = plan.blocks().iter().zip(&ways).find(|(block, way)| !bends(block, state, **way)) else {
        return Ok(false);
    };
    let mut jitter = Jitter::new();
    let tries = if given.is_empty() { 1 } else { (400_000 / state.len()).clamp(4, 1500) };
    for attempt in 0..tries {
        let mut trial = state.clone();
        for var in given.iter().filter(|_| attempt > 0) {
            let spread = 0.01 * (attempt - 1) as f64;
            trial[var.index()] = drawn[var.index()] + spread.min(3.2) * jitter.draw();
        }
        let mut settle = |(block, way): (&Block, &Option<bool>)| settle(system, block, *way, &mut trial);
        if plan.blocks().iter().zip(&ways).all(&mut settle) && is_allowed(&trial) {
            *state = trial;
            return Ok(true);
        }
    }
    Err(wrong.0.rows.clone())
}

/// Moves a block to the solution nearest the drawing among those that bend the right way.
fn settle(system: &System, block: &Block, way: Option<bool>, state: &mut State) -> bool {
    let values = |state: &[f64]| block.unknowns.iter().map(|var| state[var.index()]).collect::<Vec<_>>();
    let drawn = values(&system.drawn);
    let mut guesses = vec![values(state), drawn.clone()];
    if block.dyad.is_some() {
        guesses = block.apexes(state).into_iter().flatten().map(Vec::from).collect();
    } else {
        let mut jitter = Jitter::new();
        guesses
            .extend((1..=10).map(|k| drawn.iter().map(|value| value + 0.4 * f64::from(k) * jitter.draw()).collect()));
    }
    let mut best: Option<(f64, Vec<f64>)> = None;
    for guess in guesses {
        block.place(state, guess);
        let is_upright =
            |state: &[f64], row: usize| system.rows[row].side.is_none_or(|side| system.value(side, state) > 0.0);
        if block.solve(state) && bends(block, state, way) && block.rows.iter().all(|&row| is_upright(state, row)) {
            let distance = values(state).iter().zip(&drawn).map(|(a, b)| (a - b).powi(2)).sum();
            best = best.filter(|best| best.0 <= distance).or_else(|| Some((distance, values(state))));
        }
    }
    best.map(|(_, values)| block.place(state, values)).is_some()
}
