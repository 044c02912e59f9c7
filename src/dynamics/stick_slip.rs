//! Chooses the modes at an event: what is engaged, what knocks, what sticks or slips, and what breaks.
//!
//! Knocks and grips are complementarity problems, solved by pivoting: solve with a guess of the rows that hold, and
//! change those that prove wrong. Knocks are perfectly plastic but on stops, which follow Newton's rule, and friction is Coulomb's.

use super::equations_of_motion::{Catch, Duty, Tally};
use super::guards::{Grip, Modes};
use super::mover::Mover;
use super::{Change, Event, Fault, Party};
use crate::model::ElementId;
use crate::solve::largest;

/// After this many rounds of changing all that is wrong at once, one thing is changed at a time, which cannot cycle.
const BOLD_ROUNDS: usize = 12;
/// A slip of up to this many times its noise counts as none.
const STILL: f64 = 4.0;

/// A held row that slips by this many times its noise is kept from holding by the others.
const FIGHT: f64 = 1e4;
/// Flanks that meet at this many times a still speed are reported as a knock.
const KNOCK: f64 = 1e4;
/// The rounds of an event beyond one for each thing that can break. They are for stalls.
const SPARE_ROUNDS: usize = 8;
/// The single changes allowed for each contact in a knock. It has two states.
const KNOCK_ROUNDS: usize = 4;
/// The same for each row that stands still. It has three.
const GRIP_ROUNDS: usize = 6;
/// A hop lower than this many times the noise of its gap is none.
const LEAST_HOP: f64 = 100.0;

/// An impulse below this share of the greatest is rounding.
const UNFELT: f64 = 1e-9;

impl Modes {
    fn record(&mut self, mover: &Mover, element: ElementId, change: Change) {
        self.events.push(Event { time: mover.time(), element, change });
    }

    fn record_row(&mut self, mover: &Mover, row: usize, change: Change) {
        if let Party::Element(element) = mover.equations.rows[row].party {
            self.record(mover, element, change);
        }
    }

    /// Gives the state the speeds that `start` asks for.
    pub fn launch(&mut self, mover: &mut Mover) -> Result<(), Fault> {
        let rows = &mover.equations.rows;
        self.throw_switches(mover);
        self.engage(mover, &[]);
        for (index, row) in rows.iter().enumerate() {
            let is_rigid =
                matches!(row.duty, Duty::Mesh { .. }) && row.catch.is_none() && self.rows[index].grip == Grip::Held;
            mover.is_held[index] = is_rigid || matches!(row.duty, Duty::Structure | Duty::Start);
        }
        mover.choose_rows();
        mover.project();
        self.note(mover);
        self.check_fights(mover)?;
        for (index, row) in rows.iter().enumerate() {
            if let (Party::Element(element), false) = (row.party, matches!(row.duty, Duty::Loss { .. })) {
                mover.set(mover.equations.tally(element, Tally::FirstSpeed), mover.slip(index) + mover.target(index));
            }
        }
        Ok(())
    }

    fn check_fights(&self, mover: &mut Mover) -> Result<(), Fault> {
        let is_beaten = |&row: &usize| {
            mover.is_held[row] && !mover.kkt.is_active[row] && mover.equations.rows[row].duty != Duty::Structure
        };
        let fights = |&row: &usize| mover.slip(row).abs() > FIGHT * self.speed_noise(mover, row);
        (0..self.rows.len()).filter(is_beaten).find(fights).map_or(Ok(()), |row| Err(mover.fight(row)))
    }

    /// Brings every mode into line with the state, which may take a knock.
    pub fn resolve(&mut self, mover: &mut Mover) -> Result<(), Fault> {
        let (before, is_first) = (self.rows.clone(), mover.time() == 0.0);
        for _ in 0..self.fragile.len() + SPARE_ROUNDS {
            mover.survey();
            let positions: Vec<f64> = (0..self.rows.len()).map(|row| mover.position(row)).collect();
            let (weights, was_engaged) =
                (mover.kkt.jacobian.clone(), self.rows.iter().map(|it| it.is_engaged).collect::<Vec<_>>());
            self.throw_switches(mover);
            self.engage(mover, &positions);
            for (index, row) in
                mover.equations.rows.iter().enumerate().filter(|it| matches!(it.1.duty, Duty::Mesh { .. }))
            {
                let is_changed = weights[row.entries.clone()] != mover.kkt.jacobian[row.entries.clone()];
                let is_gearbox = mover
                    .equations
                    .switches
                    .iter()
                    .any(|it| matches!(row.party, Party::Element(own) if own == it.element));
                if (is_changed || was_engaged[index] != self.rows[index].is_engaged) && is_gearbox {
                    self.record_row(mover, index, Change::Shifts);
                }
            }
            self.follow_elastic(mover, &weights);
            self.knock(mover)?;
            self.find_grips(mover)?;
            self.show_slips(mover);
            self.watched.run(&mover.state);
            self.check_strengths(mover);
            if !(self.break_weakest(mover) | self.watch_stalls(mover)) {
                break;
            }
        }
        for (row, old) in before.into_iter().enumerate() {
            let is_ratchet = mover.equations.rows[row].catch == Some(Catch::Ratchet);
            let change = match (old.seeming(), self.rows[row].seeming()) {
                (Grip::Held, Grip::Free) if is_ratchet => Change::Slips,
                _ if !is_ratchet && !matches!(mover.equations.rows[row].duty, Duty::Friction { .. }) => continue,
                (Grip::Free | Grip::Held, Grip::Slipping(_)) => Change::Slips,
                (Grip::Free | Grip::Slipping(_), Grip::Held) if !is_first => Change::Sticks,
                (Grip::Held | Grip::Slipping(_), Grip::Free) => Change::Opens,
                _ => continue,
            };
            self.record_row(mover, row, change);
        }
        Ok(())
    }

    /// Has the springs of elastic transmissions follow their engagement, and notes each that shifts or meets a flank.
    fn follow_elastic(&mut self, mover: &mut Mover, weights: &[f64]) {
        let elastic = || mover.equations.rows.iter().enumerate().filter(|it| matches!(it.1.duty, Duty::Elastic { .. }));
        let elastic: Vec<_> = elastic().collect();
        if !elastic.is_empty() {
            self.throw_switches(mover);
        }
        for (index, row) in elastic {
            let (gap, play) = (mover.position(index) - self.rows[index].middle, self.terms(index).size);
            let flank = if self.rows[index].is_engaged && play > 0.0 && gap.abs() >= play { gap.signum() } else { 0.0 };
            if weights[row.entries.clone()] != mover.kkt.jacobian[row.entries.clone()] {
                self.record_row(mover, index, Change::Shifts);
            } else if std::mem::replace(&mut self.rows[index].flank, flank) != flank && flank != 0.0 {
                self.record_row(mover, index, Change::Knocks);
            }
        }
    }

    fn throw_switches(&mut self, mover: &mut Mover) {
        // One switch may stand in the cause of a later one.
        for _ in 0..=mover.equations.switches.len() {
            let mut is_settled = true;
            for (switch, &cause) in mover.equations.switches.iter().zip(self.watched.run(&mover.state)) {
                let mode = if switch.is_step && cause.is_finite() {
                    cause.floor()
                } else if cause >= 0.0 {
                    1.0
                } else {
                    -1.0
                };
                is_settled &= std::mem::replace(&mut mover.state[switch.mode.index()], mode) == mode;
            }
            if is_settled {
                break;
            }
        }
        mover.survey();
    }

    /// Engages and frees the ties. `positions` are those of the rows before the last shift of gear.
    pub fn engage(&mut self, mover: &mut Mover, positions: &[f64]) {
        for (index, row) in mover.equations.rows.iter().enumerate().filter(|(_, row)| row.duty != Duty::Structure) {
            let (terms, position, noise) = (self.terms(index), mover.position(index), self.gap_noise(mover, index));
            let mode = &mut self.rows[index];
            let was_engaged = std::mem::replace(&mut mode.is_engaged, terms.engaged > 0.0 && row.duty != Duty::Start);
            mode.middle = if was_engaged { mode.middle + (position - positions[index]) } else { position };
            mover.anchors[index] = position;
            if row.catch.is_some() {
                mode.middle = 0.0;
            }
            match row.duty {
                Duty::Elastic { middle, is_on, .. } => {
                    // At rest no gear is shifted.
                    mode.middle = if was_engaged && mover.equations.is_still { mover.get(middle) } else { mode.middle };
                    mover.set(middle, mode.middle);
                    mover.set(is_on, f64::from(mode.is_engaged));
                }
                _ if !mode.is_engaged => mode.grip = Grip::Free,
                _ if row.catch == Some(Catch::Ratchet) => (mode.flank, mode.grip) = (-1.0, Grip::Held),
                Duty::Mesh { .. } if terms.size > 0.0 && mode.grip != Grip::Held => {
                    let gap = position - mode.middle;
                    (mode.flank, mode.grip) =
                        (gap.signum(), if gap.abs() >= terms.size - noise { Grip::Held } else { Grip::Free });
                    // The event is found a little past the flank, which must not count as a further one.
                    mode.middle = position - gap.clamp(-terms.size, terms.size);
                }
                Duty::Mesh { .. } | Duty::Source => mode.grip = Grip::Held,
                _ => {}
            }
        }
    }

    /// The meshes with backlash whose flanks touch.
    fn contacts(&self, mover: &Mover) -> Vec<usize> {
        let has_play =
            |row: usize| matches!(mover.equations.rows[row].duty, Duty::Mesh { .. }) && self.terms(row).size > 0.0;
        (0..self.rows.len()).filter(|&row| has_play(row) && self.rows[row].grip == Grip::Held).collect()
    }

    /// Makes the speeds meet every rigid tie at once. Friction has no time to act.
    fn knock(&mut self, mover: &mut Mover) -> Result<(), Fault> {
        let (equations, contacts) = (mover.equations, self.contacts(mover));
        let slips: Vec<f64> = (0..self.rows.len()).map(|row| mover.slip(row)).collect();
        let rebound =
            |row: usize| -self.terms(row).weight * self.rows[row].flank * (self.rows[row].flank * slips[row]).max(0.0);
        let rebounds: Vec<(usize, f64)> = contacts.iter().map(|&row| (row, rebound(row))).collect();
        for round in 0..BOLD_ROUNDS + KNOCK_ROUNDS * contacts.len() {
            for (index, row) in equations.rows.iter().enumerate() {
                let is_rigid =
                    matches!(row.duty, Duty::Mesh { .. } | Duty::Source) && self.rows[index].grip == Grip::Held;
                mover.is_held[index] = is_rigid || row.duty == Duty::Structure;
            }
            mover.choose_rows();
            mover.kkt.factor_metric();
            mover.find_jolt(&rebounds);
            let closing = |&(row, rebound): &(usize, f64)| {
                let jolt: f64 = mover.kkt.row(row).map(|(column, slope)| slope * mover.work[column]).sum();
                self.rows[row].flank * (slips[row] - rebound + jolt) / self.speed_noise(mover, row)
            };
            let wrong =
                rebounds.iter().filter(|&it @ &(row, _)| match (self.rows[row].grip, mover.kkt.is_active[row]) {
                    (Grip::Held, true) => self.rows[row].flank * mover.work[equations.size() + row] > 0.0,
                    (Grip::Held, false) => closing(it) < -1.0,
                    _ => closing(it) > 1.0,
                });
            let is_spare = |row: usize| self.rows[row].grip == Grip::Held && !mover.kkt.is_active[row];
            let pressed = rebounds.iter().find(|it| is_spare(it.0) && closing(it) > FIGHT).map(|it| it.0);
            let wrong: Vec<usize> =
                wrong.map(|it| it.0).take(if round < BOLD_ROUNDS { usize::MAX } else { 1 }).collect();
            match (&wrong[..], pressed) {
                ([], None) => break,
                ([], Some(row)) => mover.urge(row),
                _ => {}
            }
            for row in wrong {
                self.rows[row].grip = if self.rows[row].grip == Grip::Held { Grip::Free } else { Grip::Held };
            }
        }
        mover.take_jolt();
        self.note(mover);
        for (index, row) in equations.rows.iter().enumerate() {
            if let Party::Element(element) = row.party {
                let mean = mover.target(index) + 0.5 * (slips[index] + mover.slip(index));
                mover.state[equations.tally(element, Tally::Work).index()] +=
                    mover.work[equations.size() + index] * mean;
            }
        }
        for row in contacts {
            let (flank, noise) = (self.rows[row].flank, STILL * self.speed_noise(mover, row));
            if flank * slips[row] > KNOCK * noise {
                self.record_row(mover, row, Change::Knocks);
                self.note_knocked(mover);
            }
            // Two meshes can knock each other open ever faster. A hop too low to be told from none ends that.
            let pull = largest(mover.accelerations().iter().copied()) * mover.leverage(row);
            let hop = (2.0 * LEAST_HOP * pull * self.gap_noise(mover, row)).sqrt();
            let hop = if equations.rows[row].catch == Some(Catch::Ratchet) { 0.0 } else { hop };
            self.rows[row].grip = if flank * mover.slip(row) < -noise.max(hop) { Grip::Free } else { Grip::Held };
        }
        self.check_fights(mover)
    }

    /// Notes each rigid tie with a `limit` that has carried an impulse of the last knock.
    fn note_knocked(&mut self, mover: &Mover) {
        let impulses = &mover.work[mover.equations.size()..];
        let least = UNFELT * largest(impulses.iter().copied());
        for (row, _) in mover.equations.rows.iter().zip(impulses).filter(|it| it.1.abs() > least) {
            let Party::Element(element) = row.party else { continue };
            if self.fragile.contains(&element) && self.knocked.iter().all(|it| it.element != element) {
                self.knocked.push(Event { time: mover.time(), element, change: Change::Knocks });
            }
        }
    }

    /// Settles which of the frictions, losses and flanks that stand still go on doing so.
    fn find_grips(&mut self, mover: &mut Mover) -> Result<(), Fault> {
        let (rows, mut open) = (&mover.equations.rows, self.contacts(mover));
        for (index, row) in rows.iter().enumerate() {
            let (slip, is_loss) = (mover.slip(index), matches!(row.duty, Duty::Loss { .. }));
            if self.rows[index].is_engaged && (is_loss || matches!(row.duty, Duty::Friction { .. })) {
                let is_still = slip.abs() <= STILL * self.speed_noise(mover, index);
                open.extend(is_still.then_some(index));
                // A loss is first left out, to see which way its term would go.
                self.rows[index].grip = if !is_still {
                    Grip::Slipping(slip.signum())
                } else if is_loss {
                    Grip::Free
                } else {
                    Grip::Held
                };
            }
        }
        let mut unresisted = None;
        for round in 0..2 * BOLD_ROUNDS + GRIP_ROUNDS * open.len() {
            unresisted = self.apply(mover);
            self.note(mover);
            let wanted = open.iter().map(|&row| (row, self.better_grip(mover, row)));
            let wrong = wanted.filter(|&(row, grip)| grip != self.rows[row].grip);
            let wrong: Vec<(usize, Grip)> = wrong.take(if round < BOLD_ROUNDS { usize::MAX } else { 1 }).collect();
            let pressed = open.iter().copied().find(|&row| wrong.is_empty() && self.is_pressed(mover, row));
            let mut is_settled = wrong.is_empty() && pressed.is_none();
            pressed.into_iter().for_each(|row| mover.urge(row));
            wrong.into_iter().for_each(|(row, grip)| self.rows[row].grip = grip);
            for row in
                (0..rows.len()).filter(|&row| mover.laws.has_losses && matches!(rows[row].duty, Duty::Mesh { .. }))
            {
                if self.rows[row].pull * mover.force(row) < -self.force_noise(mover, row) {
                    (self.rows[row].pull, is_settled) = (-self.rows[row].pull, false);
                }
            }
            if is_settled {
                break;
            }
        }
        self.find_pinned(mover, open);
        unresisted.map_or(Ok(()), |var| Err(Fault::NoInertia(var)))
    }

    /// Whether a flank follows from other rows, and those are about to push it through.
    fn is_pressed(&self, mover: &Mover, row: usize) -> bool {
        matches!((mover.equations.rows[row].duty, self.rows[row].grip), (Duty::Mesh { .. }, Grip::Held))
            && !mover.kkt.is_active[row]
            && self.rows[row].flank * mover.gain(row) > FIGHT * self.gain_noise(mover, row)
    }

    fn find_pinned(&mut self, mover: &mut Mover, mut still: Vec<usize>) {
        self.rows.iter_mut().for_each(|mode| mode.is_pinned = false);
        still.retain(|&row| {
            matches!((mover.equations.rows[row].duty, self.rows[row].grip), (Duty::Friction { .. }, Grip::Slipping(_)))
                && mover.gain(row).abs() <= self.gain_noise(mover, row)
        });
        if !still.is_empty() {
            let mut echelon = mover.choose_rows();
            still.into_iter().for_each(|row| self.rows[row].is_pinned = !mover.offer(&mut echelon, row));
        }
    }

    /// At rest, a friction that has given way beside another which holds is not slipping: it carries all that it can.
    pub fn share_frictions(&mut self, mover: &mut Mover) {
        let slips = |&row: &usize| matches!(self.rows[row].grip, Grip::Slipping(_));
        self.find_pinned(mover, (0..self.rows.len()).filter(slips).collect());
        for (row, _) in mover.equations.rows.iter().zip(&self.rows).filter(|(_, mode)| mode.is_pinned) {
            let is_own = |event: &Event| matches!(row.party, Party::Element(own) if own == event.element);
            self.events.retain(|event| event.change != Change::Slips || !is_own(event));
        }
        self.show_slips(mover);
    }

    /// The grip that a row which stands still should have, given the last solution.
    fn better_grip(&self, mover: &Mover, row: usize) -> Grip {
        let (mode, force, slack) = (self.rows[row], mover.force(row), self.force_noise(mover, row));
        let gain = Some(mover.gain(row)).filter(|gain| gain.abs() > self.gain_noise(mover, row)).unwrap_or(0.0);
        let following = if gain == 0.0 { Grip::Held } else { Grip::Slipping(gain.signum()) };
        match (mover.equations.rows[row].duty, mode.grip) {
            (Duty::Mesh { .. }, Grip::Held)
                if mode.flank * force > slack || mode.flank * gain < 0.0 && !mover.kkt.is_active[row] =>
            {
                Grip::Free
            }
            (Duty::Mesh { .. }, Grip::Free) if mode.flank * gain > 0.0 => Grip::Held,
            (Duty::Mesh { .. }, grip) => grip,
            (_, Grip::Held) if mover.kkt.is_active[row] => match self.bounds(mover, row) {
                [_, high] if force > high + slack => Grip::Slipping(-1.0),
                [low, _] if force < low - slack => Grip::Slipping(1.0),
                _ => Grip::Held,
            },
            (_, Grip::Free | Grip::Held) => following,
            (_, Grip::Slipping(way)) if way * gain < 0.0 => Grip::Held,
            (_, grip) => grip,
        }
    }

    /// Puts the grips into the state, and solves for the accelerations.
    fn apply(&mut self, mover: &mut Mover) -> Option<crate::math::Var> {
        self.hold(mover);
        mover.survey();
        mover.accelerate(0.0)
    }

    /// Tells the mover which rows hold, and which way the others slip.
    pub fn hold(&mut self, mover: &mut Mover) {
        for (index, row) in mover.equations.rows.iter().enumerate() {
            let way = if let Grip::Slipping(way) = self.rows[index].grip { way } else { 0.0 };
            mover.is_held[index] = self.rows[index].grip == Grip::Held || row.duty == Duty::Structure;
            match row.duty {
                Duty::Friction { slide, .. } => mover.set(slide, way),
                Duty::Loss { mesh, share, .. } => {
                    let terms = self.terms(index);
                    mover.is_held[index] &= self.rows[mesh].grip == Grip::Held;
                    mover.set(share, if way * terms.weight * self.rows[mesh].pull > 0.0 { terms.size } else { 1.0 });
                }
                _ => {}
            }
        }
        mover.choose_rows();
    }

    /// Sets what `slipping` reads.
    pub fn show_slips(&self, mover: &mut Mover) {
        for (row, mode) in mover.equations.rows.iter().zip(&self.rows) {
            let slips = match (row.duty, row.catch) {
                (Duty::Friction { .. }, _) => matches!(mode.seeming(), Grip::Slipping(_)),
                (_, Some(Catch::Ratchet)) => mode.grip == Grip::Free && !mover.equations.is_still,
                _ => continue,
            };
            if let Party::Element(element) = row.party {
                mover.set(mover.equations.tally(element, Tally::Slipping), f64::from(slips));
            }
        }
    }

    /// Breaks the one element that is most overloaded, if any is. That may relieve the others.
    pub fn break_weakest(&mut self, mover: &mut Mover) -> bool {
        let broken = |index: usize| mover.equations.tally(self.fragile[index], Tally::Broken);
        let strain = |&index: &usize| self.pair(index)[0].abs() / self.pair(index)[1];
        let overloaded =
            (0..self.fragile.len()).filter(|&index| self.is_overloaded(index) && mover.get(broken(index)) == 0.0);
        let Some(weakest) = overloaded.max_by(|a, b| strain(a).total_cmp(&strain(b))) else { return false };
        let var = broken(weakest);
        mover.set(var, 1.0);
        self.record(mover, self.fragile[weakest], Change::Breaks);
        true
    }

    /// Returns whether any driver has stalled or recovered.
    fn watch_stalls(&mut self, mover: &mut Mover) -> bool {
        let known = self.events.len();
        for index in 0..self.stalling.len() {
            let ([slowness, patience], time) = (self.pair(self.fragile.len() + index), mover.time());
            let (element, since) = &mut self.stalling[index];
            *since = since.or(Some(time)).filter(|_| slowness > 0.0);
            let (element, is_stalled) = (*element, since.is_some_and(|since| time >= since + patience));
            let var = mover.equations.tally(element, Tally::Stalled);
            if std::mem::replace(&mut mover.state[var.index()], f64::from(is_stalled)) != f64::from(is_stalled) {
                self.record(mover, element, if is_stalled { Change::Stalls } else { Change::Recovers });
            }
        }
        self.events.len() > known
    }
}
