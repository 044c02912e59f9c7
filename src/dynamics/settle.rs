//! Walks downhill to a stable equilibrium: damped Newton steps along the rows, and off every saddle point.
//!
//! The damping follows how well a quadratic foresaw the work of the last step, as in Levenberg–Marquardt. The rest that
//! is found is local: the one that lies downhill from the start.

use super::barriers::Barriers;
use super::catches::Catches;
use super::equations_of_motion::Duty;
use super::guards::{Grip, Modes};
use super::laws::{Formulas, Laws};
use super::mover::Mover;
use super::{Change, Event, Fault, Party, Passage, Reader, Record, Request};
use crate::math::Expr;
use crate::solve::{Jitter, largest};

/// A descent that has found no rest in this many steps is taken to have none.
const MOST_STEPS: usize = 2000;
/// How far any scaled unknown moves in a step, until the energy has proved to be as good as quadratic.
const STRIDE: f64 = 0.25;
/// A step is halved while a sharp force may take up more than this share of its work unseen.
const MOST_UNSEEN: f64 = 0.25;
/// A step this short passes a jump in a force, if the work that it does allows.
const SHORTEST_STRIDE: f64 = 1e-9;
/// A scaled unknown that has moved this far is not coming back.
const RUNAWAY: f64 = 1e7;
/// The share of the greatest stiffness below which a motion counts as neutral.
const NEUTRAL: f64 = 1e-12;
/// An imbalance of so many roundings counts as none once no step lessens it: a pose meets its rows only so closely.
const MOST_NOISE: f64 = 1e7;
/// That is so after this many steps in which it has not halved.
const PATIENCE: usize = 30;

/// A friction slips once its load passes its capacity by this share, which rounding does not.
const OVERLOAD: f64 = 1e-9;
/// The rounding in a load's work, as a share of its force times its coordinate.
const WORK_ROUNDING: f64 = 1e-15;
/// An imbalance of so many roundings is none.
const BALANCED: f64 = 8.0;
/// Nor is one of so many, once a step fails to halve it.
const NEARLY_BALANCED: f64 = 1e3;
/// The least damping, as a share of the one that would step as far as `RUNAWAY`. It keeps a free fall finite.
const LEAST_DAMPING: f64 = 1e-3;
/// The first damping lets a free fall go this many strides, so that the stride is what limits it.
const FIRST_REACH: f64 = 4.0;
/// One step in so many looks for a way off a saddle point, which is costly.
const SADDLE_PERIOD: usize = 8;
/// How often the damping is raised in one search: enough to cross 36 powers of ten.
const MOST_DAMPINGS: usize = 60;
/// The damping grows by this while the curvature is not positive, and so ends near the least that serves.
const CONVEXING: f64 = 4.0;
/// How many lengths of one step are tried before it is solved afresh.
const MOST_SHORTENINGS: usize = 3;
/// Each is this share of the one before.
const SHORTENING: f64 = 0.3;
/// A step is taken if it does this share of the work that was foreseen.
const LEAST_WORK: f64 = 0.1;
/// The energy is as good as quadratic if the work is foreseen to this share.
const QUADRATIC: f64 = 1e-3;
/// The stride then grows by this, so that a far equilibrium takes few steps.
const STRIDE_GROWTH: f64 = 3.0;
/// A step is well foreseen if its work is off by less than this share.
const CLOSE_FIT: f64 = 0.1;
/// It is fairly foreseen if it does this share of the work.
const FAIR_WORK: f64 = 0.5;
/// The factor on the damping after a step that was well foreseen: toward Newton's step.
const AFTER_CLOSE_FIT: f64 = 0.1;
/// The same after one that was fairly foreseen.
const AFTER_FAIR_FIT: f64 = 0.3;
/// The same after one that had to be shortened: toward the steepest descent.
const AFTER_SHORTENING: f64 = 2.0;
/// The same after one that failed at every length.
const AFTER_FAILURE: f64 = 10.0;
/// The damping is near the lowest curvature, so this many rounds leave little of any other direction.
const INVERSE_ITERATIONS: usize = 40;
/// The strides tried off a saddle point. The shorter ones are for a narrow well.
const ESCAPES: [f64; 4] = [0.1, 0.01, 1e-3, 1e-4];
/// Work of this many times its rounding shows that the energy has fallen.
const CLEAR_WORK: f64 = 4.0;

struct Descent<'a> {
    mover: Mover<'a>,
    /// The coordinate and the force of each load.
    loads: Formulas,
    /// Those at the last pose that was taken.
    taken: Vec<f64>,
    /// What is added to the curvature, to shorten the step and to keep it downhill.
    damping: f64,
    stride: f64,
    barriers: Option<Barriers>,
    catches: Catches,
    /// The last pose that was taken, and the forces of the contacts there.
    last: Vec<f64>,
    pushed: Vec<f64>,
}

/// The one state of an equilibrium.
struct Rest<'r, 'a> {
    mover: &'r mut Mover<'a>,
    modes: &'r Modes,
}

impl Passage for Rest<'_, '_> {
    fn span(&self) -> [f64; 2] {
        [0.0; 2]
    }

    fn state(&mut self, _: f64) -> &[f64] {
        &self.mover.state
    }

    fn spend(&mut self, _: u64) -> bool {
        true
    }

    fn sharers(&mut self, _: f64, read: &mut Reader) -> Option<Vec<Party>> {
        self.modes.sharers(self.mover, read)
    }
}

/// Shows `on_the_way` each pose that it takes, and `observe` the equilibrium.
pub fn settle(
    laws: &Laws,
    request: &Request,
    on_the_way: &mut dyn FnMut(&[f64]),
    observe: &mut dyn FnMut(&mut dyn Passage),
) -> Record {
    let (equations, mover) = (laws.equations, Mover::new(laws, request.start));
    let loads: Vec<Expr> = equations.loads.iter().flat_map(|load| [load.coordinate, load.force]).collect();
    let (mut modes, first) = (Modes::new(&mover, &[], 1.0), mover.state.clone());
    let loads = Formulas::new(&equations.system.graph, &loads);
    let mut descent = Descent {
        mover,
        loads,
        taken: Vec::new(),
        damping: 0.0,
        stride: STRIDE,
        barriers: Barriers::new(equations),
        catches: Catches::default(),
        last: Vec::new(),
        pushed: Vec::new(),
    };
    let fault = descent.settle(&mut modes, request, on_the_way).err();
    observe(&mut Rest { mover: &mut descent.mover, modes: &modes });
    let Modes { events, open_loads, .. } = modes;
    let sunk = descent.mover.sunk();
    Record {
        ends: [first, descent.mover.state],
        events,
        energy_scale: 0.0,
        open_loads,
        knocked: Vec::new(),
        sunk,
        blurred: Vec::new(),
        fault,
    }
}

impl Descent<'_> {
    /// Descends with every engaged tie rigid, and again whenever one turns out to slip or break.
    fn settle(&mut self, modes: &mut Modes, request: &Request, observe: &mut dyn FnMut(&[f64])) -> Result<(), Fault> {
        let rows = &self.mover.equations.rows;
        self.last = self.places();
        self.mover.contacts.iter_mut().try_for_each(|contacts| contacts.begin(&mut self.mover.state))?;
        loop {
            let mover = &mut self.mover;
            mover.survey();
            modes.watched.run(&mover.state);
            modes.engage(mover, &vec![0.0; rows.len()]);
            let ties = modes.rows.iter_mut().zip(rows).filter(|(_, row)| !matches!(row.duty, Duty::Elastic { .. }));
            ties.filter(|(mode, _)| mode.is_engaged && mode.grip == Grip::Free)
                .for_each(|(mode, _)| mode.grip = Grip::Held);
            self.catches.take_over(mover, modes);
            modes.hold(mover);
            modes.show_slips(mover);
            self.descend(request, observe)?;
            let mover = &mut self.mover;
            if self.catches.release(mover) {
                continue;
            }
            modes.watched.run(&mover.state);
            modes.check_strengths(mover);
            let strain = |&row: &usize| mover.force(row).abs() / modes.terms(row).size;
            let frictions = (0..rows.len()).filter(|&row| matches!(rows[row].duty, Duty::Friction { .. }));
            match frictions.filter(|row| strain(row) > 1.0 + OVERLOAD).max_by(|a, b| strain(a).total_cmp(&strain(b))) {
                Some(row) => {
                    modes.rows[row].grip = Grip::Slipping(-mover.force(row).signum());
                    if let Party::Element(element) = rows[row].party {
                        modes.events.push(Event { time: 0.0, element, change: Change::Slips });
                    }
                }
                None if modes.break_weakest(mover) => {}
                None => {
                    modes.share_frictions(mover);
                    return Ok(());
                }
            }
        }
    }

    fn places(&self) -> Vec<f64> {
        self.mover.equations.places.iter().map(|&var| self.mover.get(var)).collect()
    }

    /// Takes the state as the new pose. Returns the greatest stiffness there.
    fn take_pose(&mut self) -> Result<f64, Fault> {
        self.catches.follow(&mut self.mover);
        let (here, mover) = (self.places(), &mut self.mover);
        if let Some(contacts) = &mut mover.contacts {
            self.pushed = contacts.take_pose(&mut mover.state, &std::mem::replace(&mut self.last, here));
        }
        self.taken = self.loads.run(&mover.state).to_vec();
        mover.survey();
        if mover.laws.is_curved {
            mover.choose_rows();
        }
        let count = mover.work.len();
        if largest(mover.forces.run(&mover.state)[..count].iter().copied()).is_infinite() {
            return Err(self.failure(&[]));
        }
        if count > mover.equations.size() {
            // The rows' forces bend the energy too, so they are needed first.
            mover.kkt.factor_metric();
            mover.work.copy_from_slice(&mover.forces.values[..count]);
            mover.work.iter_mut().zip(&self.pushed).for_each(|(force, pushed)| *force += pushed);
            mover.kkt.solve(&mut mover.work);
            mover.take_forces();
            mover.forces.rerun(&mover.state, false);
        }
        let first = mover.first_contact_cell();
        if let Some(contacts) = &mut mover.contacts {
            mover.forces.values.iter_mut().zip(&self.pushed).for_each(|(force, pushed)| *force += pushed);
            contacts.add_curvature(&mover.state, &mut mover.forces.values[first..]);
            mover.spent += contacts.take_work();
        }
        mover.spent += 2 * mover.forces.cost() as u64;
        Ok(largest(mover.forces.values[count..].iter().copied().filter(|value| value.is_finite())))
    }

    /// The forces that neither the loads nor the rows balance.
    fn unbalanced(&self) -> Vec<f64> {
        let mover = &self.mover;
        let mut forces = mover.forces.values[..mover.equations.size()].to_vec();
        for row in 0..mover.anchors.len() {
            mover.kkt.row(row).for_each(|(column, slope)| forces[column] += slope * mover.force(row));
        }
        forces
    }

    /// Factors the curvature, and tells whether this much damping makes it positive.
    fn is_convex(&mut self, damping: f64) -> bool {
        let mover = &mut self.mover;
        mover.kkt.factor(damping, &mover.forces.values[mover.work.len()..], false);
        mover.spent += mover.kkt.cost() as u64;
        mover.kkt.is_positive()
    }

    /// The move along the rows that these forces cause, by the last factors.
    fn response(&mut self, forces: &[f64]) -> Vec<f64> {
        let mover = &mut self.mover;
        mover.work.fill(0.0);
        mover.work[..forces.len()].copy_from_slice(forces);
        mover.kkt.solve(&mut mover.work);
        mover.work[..forces.len()].to_vec()
    }

    /// Moves from `from`, and returns the work that the loads do on the way, and how much of that may be rounding.
    ///
    /// The mean of the forces at the two ends is exact for gravity and for linear springs.
    fn try_move(&mut self, from: &[f64], step: &[f64], share: f64) -> (f64, f64) {
        let mover = &mut self.mover;
        for (column, &var) in mover.equations.places.iter().enumerate() {
            mover.set(var, from[column] + share * step[column]);
        }
        if mover.laws.is_curved && !mover.place() {
            return (f64::NAN, 0.0);
        }
        let pushed =
            mover.contacts.as_mut().map_or_else(Vec::new, |contacts| contacts.forces_after(&mover.state, from));
        let moved = mover.equations.places.iter().zip(from).map(|(&var, from)| mover.get(var) - from);
        let of_contacts =
            self.pushed.iter().zip(pushed).zip(moved).map(|((old, new), moved)| 0.5 * (old + new) * moved).sum();
        let ends = self.taken.chunks(2).zip(self.loads.run(&mover.state).chunks(2));
        let reach = mover.equations.system.scale;
        ends.fold((of_contacts, 0.0), |(work, noise), (old, new)| {
            let force = 0.5 * (old[1] + new[1]);
            (work + force * (new[0] - old[0]), noise + WORK_ROUNDING * force.abs() * (old[0].abs() + reach))
        })
    }

    fn descend(&mut self, request: &Request, observe: &mut dyn FnMut(&[f64])) -> Result<(), Fault> {
        let first = self.places();
        let (mut last_imbalance, mut halved) = (f64::INFINITY, (f64::INFINITY, 0));
        for count in 0..MOST_STEPS {
            let (stiffness, from) = (self.take_pose()?, self.places());
            let (forces, applied) =
                (self.unbalanced(), largest(self.mover.forces.values[..from.len()].iter().copied()));
            self.mover.equations.fill_stores(&mut self.mover.state);
            observe(&self.mover.state);
            let imbalance = largest(forces.iter().copied());
            let moved: Vec<f64> = from.iter().zip(&first).map(|(now, then)| now - then).collect();
            if largest(moved.iter().copied()) > RUNAWAY || count + 1 == MOST_STEPS {
                return Err(self.failure(&moved));
            } else if self.mover.budget_used(request.effort) > 1.0 {
                return Err(Fault::Exhausted);
            }
            let rounding = f64::EPSILON * (applied + stiffness * largest(from.iter().copied()).max(1.0));
            if imbalance < 0.5 * halved.0 || imbalance > MOST_NOISE * rounding {
                halved = (imbalance, count);
            }
            let is_balanced = imbalance <= BALANCED * rounding
                || imbalance <= NEARLY_BALANCED * rounding && imbalance > 0.5 * last_imbalance
                || count > halved.1 + PATIENCE;
            let least = (NEUTRAL * stiffness).max(LEAST_DAMPING * imbalance / RUNAWAY).max(f64::MIN_POSITIVE);
            last_imbalance = imbalance;
            if count == 0 {
                self.damping = imbalance / (FIRST_REACH * STRIDE);
            }
            if is_balanced {
                if self.is_convex(least) || !self.leave_saddle(&from, least) {
                    return Ok(());
                }
            } else if !self.step_down(&from, &forces, least, count % SADDLE_PERIOD == SADDLE_PERIOD - 1) {
                return if imbalance <= MOST_NOISE * rounding { Ok(()) } else { Err(self.failure(&forces)) };
            }
        }
        Ok(())
    }

    /// Takes one step that lowers the energy. If `is_due`, and it curves down somewhere, the step goes that way.
    fn step_down(&mut self, from: &[f64], forces: &[f64], least: f64, mut is_due: bool) -> bool {
        self.damping = self.damping.max(least);
        for _ in 0..MOST_DAMPINGS {
            if !self.is_convex(self.damping) {
                if std::mem::take(&mut is_due) && self.leave_saddle(from, self.damping) {
                    return true;
                }
                self.damping *= CONVEXING;
                continue;
            }
            let step = self.response(forces);
            let safe =
                self.mover.contacts.as_mut().map_or(1.0, |contacts| contacts.safe_share(&self.mover.state, &step));
            let share = (self.stride / largest(step.iter().copied())).min(1.0).min(safe);
            let Some(mut share) = self.catches.shorten(&mut self.mover, &step, share) else { return true };
            let [slope, square] = [forces, &step].map(|other| step.iter().zip(other).map(|(a, b)| a * b).sum::<f64>());
            if let Some(barriers) = &mut self.barriers {
                let length = largest(step.iter().copied());
                while share * length > SHORTEST_STRIDE
                    && barriers.unseen_work(&mut self.mover, from, &step, share) > MOST_UNSEEN * share * slope
                {
                    share *= 0.5;
                }
            }
            for attempt in 0..MOST_SHORTENINGS {
                let foreseen = share * slope - 0.5 * share * share * (slope - self.damping * square);
                let (work, noise) = self.try_move(from, &step, share);
                if work + noise >= LEAST_WORK * foreseen {
                    let misfit = ((work - foreseen).abs() - noise) / foreseen;
                    self.stride = if misfit < QUADRATIC {
                        STRIDE_GROWTH * self.stride.min(largest(step)).max(STRIDE / STRIDE_GROWTH)
                    } else {
                        STRIDE
                    };
                    self.damping *= if attempt > 0 {
                        AFTER_SHORTENING
                    } else if misfit < CLOSE_FIT {
                        AFTER_CLOSE_FIT
                    } else if work > FAIR_WORK * foreseen {
                        AFTER_FAIR_FIT
                    } else {
                        1.0
                    };
                    return true;
                }
                share *= SHORTENING;
            }
            self.return_to(from);
            (self.damping, self.stride) = (AFTER_FAILURE * self.damping, STRIDE);
        }
        false
    }

    fn return_to(&mut self, from: &[f64]) {
        self.mover.equations.places.iter().zip(from).for_each(|(&var, &value)| self.mover.set(var, value));
        self.mover.survey();
    }

    /// Moves along the direction in which the energy curves down most, if that lowers it.
    fn leave_saddle(&mut self, from: &[f64], too_little: f64) -> bool {
        let mut enough = too_little;
        if (0..MOST_DAMPINGS).all(|_| {
            enough *= CONVEXING;
            !self.is_convex(enough)
        }) {
            return false;
        }
        // Inverse iteration grows what is unstable and leaves what is neutral, so a difference has none of the latter.
        let mut jitter = Jitter::new();
        let (mut vector, mut growth): (Vec<f64>, _) = (from.iter().map(|_| jitter.draw()).collect(), Vec::new());
        for _ in 0..INVERSE_ITERATIONS {
            let next: Vec<f64> = self.response(&vector).into_iter().map(|it| it * enough).collect();
            growth = next.iter().zip(&vector).map(|(new, old)| new - old).collect();
            let size = largest(next.iter().copied());
            vector = next.into_iter().map(|it| it / size).collect();
        }
        let unit = 1.0 / largest(growth.iter().copied());
        for stride in ESCAPES {
            let [(ahead, noise), (back, _)] =
                [stride, -stride].map(|stride| self.try_move(from, &growth, stride * unit));
            if ahead.max(back) > CLEAR_WORK * noise {
                self.try_move(from, &growth, if back > ahead + noise { -stride * unit } else { stride * unit });
                self.damping = enough;
                return true;
            }
        }
        self.return_to(from);
        false
    }

    fn failure(&mut self, changes: &[f64]) -> Fault {
        let changes = if changes.is_empty() { self.mover.forces.values.clone() } else { changes.to_vec() };
        let foremost = self.mover.foremost(&changes);
        self.mover.hardest().map_or_else(|fault| fault, |hardest| Fault::NoEquilibrium(foremost, hardest))
    }
}
