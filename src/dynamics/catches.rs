//! Stops and ratchets on the way to an equilibrium: each is held once it is reached, and let go if it would have to pull.

use super::equations_of_motion::Catch;
use super::guards::{Grip, Modes};
use super::mover::Mover;
use crate::solve::largest;

/// A scaled move this short has arrived.
const ARRIVED: f64 = 1e-11;
/// A pull below this share of the greatest force is rounding.
const NO_PULL: f64 = 1e-9;

struct Limit {
    row: usize,
    ends: [f64; 2],
    is_ratchet: bool,
    /// The end at which it is held.
    held: Option<usize>,
}

#[derive(Default)]
pub struct Catches(Vec<Limit>);

impl Catches {
    /// Takes their rows over from the modes, which have just been engaged.
    pub fn take_over(&mut self, mover: &mut Mover, modes: &mut Modes) {
        let old = std::mem::take(&mut self.0);
        for (row, catch) in mover.equations.rows.iter().enumerate().filter_map(|(row, it)| Some((row, it.catch?))) {
            let (play, is_ratchet) = (modes.terms(row).size, catch == Catch::Ratchet);
            let ends = if is_ratchet { [mover.position(row), f64::INFINITY] } else { [-play, play] };
            let held =
                old.iter().find(|it| it.row == row).and_then(|it| it.held).filter(|_| modes.rows[row].is_engaged);
            modes.rows[row].grip = if held.is_some() { Grip::Held } else { Grip::Free };
            self.0.extend(modes.rows[row].is_engaged.then_some(Limit { row, ends, is_ratchet, held }));
        }
    }

    fn hold(&mut self, mover: &mut Mover, index: usize, end: usize) {
        let limit = &mut self.0[index];
        (limit.held, mover.is_held[limit.row], mover.anchors[limit.row]) = (Some(end), true, limit.ends[end]);
        mover.choose_rows();
        mover.place();
    }

    /// Brings back whatever a curved move has taken past its end, and has each ratchet follow.
    pub fn follow(&mut self, mover: &mut Mover) {
        for index in 0..self.0.len() {
            mover.survey();
            let Limit { row, ends, is_ratchet, held: None } = self.0[index] else { continue };
            let (position, slack) = (mover.position(row), ARRIVED * mover.leverage(row));
            match [ends[0] - position, position - ends[1]].iter().position(|&past| past > slack) {
                Some(end) => self.hold(mover, index, end),
                None if is_ratchet => self.0[index].ends[0] = position,
                None => {}
            }
        }
    }

    /// The share of a move that reaches the first end. `None` if one is there already, and is now held.
    pub fn shorten(&mut self, mover: &mut Mover, step: &[f64], mut share: f64) -> Option<f64> {
        for index in 0..self.0.len() {
            let Limit { row, ends, held: None, .. } = self.0[index] else { continue };
            let (rate, length): (f64, _) =
                (mover.kkt.row(row).map(|(column, slope)| slope * step[column]).sum(), largest(step.iter().copied()));
            if rate.abs() <= ARRIVED * length * mover.leverage(row) {
                continue;
            }
            let end = usize::from(rate > 0.0);
            let own = (ends[end] - mover.position(row)) / rate;
            if own * length < ARRIVED {
                self.hold(mover, index, end);
                return None;
            }
            share = share.min(own);
        }
        Some(share)
    }

    /// Lets go of the one that pulls hardest, if any pulls.
    pub fn release(&mut self, mover: &Mover) -> bool {
        let least = NO_PULL * largest(mover.forces.values[..mover.equations.size()].iter().copied());
        let pull =
            |it: &Limit| it.held.map_or(0.0, |end| [-1.0, 1.0][end] * mover.force(it.row) * mover.leverage(it.row));
        let hardest = self.0.iter_mut().filter(|it| pull(it) > least).max_by(|a, b| pull(a).total_cmp(&pull(b)));
        hardest.map(|it| it.held = None).is_some()
    }
}
