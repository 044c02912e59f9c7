//! Contacts on the way to an equilibrium.
//!
//! A move from the last pose stands in for a speed over a step of one, so that friction holds against it or gives way.

use super::Contacts;
use super::law::Twist;

/// The move of a scaled unknown by which the curvature is found. It is far below the depths at which corners share a load.
const NUDGE: f64 = 1e-9;

impl Contacts<'_> {
    /// Puts a move where the speeds are.
    fn set_move(&self, state: &mut [f64], change: impl Fn(usize, f64) -> f64) {
        for (column, var) in self.equations.places.iter().enumerate() {
            state[self.equations.speeds.index() + column] = change(column, state[var.index()]);
        }
    }

    fn resting_forces(&mut self, state: &[f64]) -> Vec<f64> {
        let mut forces = vec![0.0; self.equations.size()];
        self.bodies.locate(state, 0.0);
        self.load_all(state, 1.0);
        self.add_forces(&mut forces);
        forces
    }

    /// The forces in a pose that has been moved to from the last one. Nothing is changed.
    pub fn forces_after(&mut self, state: &[f64], from: &[f64]) -> Vec<f64> {
        let (mut state, places, sinking) = (state.to_vec(), self.places.clone(), self.sinking.clone());
        self.set_move(&mut state, |column, place| place - from[column]);
        self.regroup(&mut state, &mut Vec::new());
        let forces = self.resting_forces(&state);
        (self.places, self.sinking) = (places, sinking);
        forces
    }

    /// Takes such a pose as the last one, and gives its forces.
    pub fn take_pose(&mut self, state: &mut Vec<f64>, from: &[f64]) -> Vec<f64> {
        self.set_move(state, |column, place| place - from[column]);
        self.regroup(state, &mut Vec::new());
        self.resting_forces(state);
        for it in &self.loaded {
            let bristle = self.laws[self.places.0[it.place].meeting].bristle_after(&it.load, &Twist::zeros(), 1.0);
            state[self.equations.width + 3 * it.place..][..3].copy_from_slice(bristle.as_slice());
        }
        self.set_move(state, |_, _| 0.0);
        let forces = self.resting_forces(state);
        self.show(state);
        forces
    }

    /// Adds the symmetric part of how the forces fall as the pose moves.
    pub fn add_curvature(&mut self, state: &[f64], stiffness: &mut [f64]) {
        let (equations, mut state) = (self.equations, state.to_vec());
        for index in 0..self.places.0.len() {
            let own = self.places.0[index].meeting;
            let meeting = &equations.layout.meetings[own];
            for (across, &column) in meeting.columns.iter().enumerate() {
                let (place, speed) = (equations.places[column].index(), equations.speeds.index() + column);
                let here = state[place];
                for way in [NUDGE, -NUDGE] {
                    (state[place], state[speed]) = (here + way, way);
                    self.bodies.locate(&state, 0.0);
                    let Some((load, at, _)) = self.load(&state, index, 1.0, drop) else { continue };
                    for (down, lever) in self.bodies.levers(own, at).iter().enumerate() {
                        let (row, share) = (down.max(across), if down == across { 0.5 } else { 0.25 });
                        stiffness[meeting.first_cell + row * (row + 1) / 2 + down.min(across)] -=
                            share * lever.dot(&load.wrench) / way;
                    }
                }
                (state[place], state[speed]) = (here, 0.0);
            }
        }
    }

    /// The share of a move that can take nothing through anything else.
    pub fn safe_share(&mut self, state: &[f64], step: &[f64]) -> f64 {
        let mut state = state.to_vec();
        self.set_move(&mut state, |column, _| step[column]);
        let shares = self
            .approaches(&state)
            .into_iter()
            .enumerate()
            .map(|(meeting, [gap, speed])| (gap + self.stride(meeting)) / speed);
        shares.fold(f64::INFINITY, f64::min)
    }
}
