//! The modes that a run is in, and the margins that tell when one of them must change.
//!
//! A margin is a function of the state that goes negative at an event. Each has slack for rounding, in proportion to
//! the greatest sizes so far, so that a mode just entered is not left at once.

use super::equations_of_motion::{Catch, Duty, Tally};
use super::laws::Formulas;
use super::mover::Mover;
use super::{Event, Party};
use crate::math::Expr;
use crate::model::ElementId;
use crate::solve::largest;

/// The share of a speed or a force that rounding may amount to. Each margin has that much slack.
const NOISE: f64 = 1e-10;

/// The size that a switch's cause is taken to have at least, so that one which starts at zero has slack.
const LEAST_CAUSE: f64 = 1e-3;
/// The share of its travel that counts toward a gap's noise: places are far more exact than speeds.
const TRAVEL_SHARE: f64 = 1e-3;
/// A row that others hold still is looked at again once it slips by this many times its noise.
const CREEP: f64 = 8.0;
/// The same for a rigid tie. It is twice what counts as a fight, so that the event finds one.
const RIGID_CREEP: f64 = 2e4;
/// A force's margin has this many times the slack with which modes are chosen, so that its event changes one.
const FORCE_SLACK: f64 = 2.0;
/// How many watched values each row has: its [`Terms`].
const TERMS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grip {
    Free,
    Held,
    /// The way that it slips: 1 or −1.
    Slipping(f64),
}

/// The mode of one row.
#[derive(Clone, Copy)]
pub struct Mode {
    pub grip: Grip,
    pub is_engaged: bool,
    /// Whether a friction at its capacity stands still all the same, because others hold it.
    pub is_pinned: bool,
    /// The middle of a mesh's backlash, and the flank that it is on or last was on.
    pub middle: f64,
    pub flank: f64,
    /// The sign of a mesh's force, for its losses.
    pub pull: f64,
}

impl Mode {
    /// The grip as it looks from outside.
    pub fn seeming(self) -> Grip {
        if self.is_pinned { Grip::Held } else { self.grip }
    }
}

/// What the state says of one row.
#[derive(Clone, Copy)]
pub struct Terms {
    pub engaged: f64,
    /// A capacity, half a backlash, or an efficiency.
    pub size: f64,
    /// That of a loss, or the restitution of stops.
    pub weight: f64,
}

pub struct Modes {
    pub rows: Vec<Mode>,
    pub fragile: Vec<ElementId>,
    /// The drivers that are watched for a stall, each with the time since which it has been too slow.
    pub stalling: Vec<(ElementId, Option<f64>)>,
    /// Each switch's cause, each row's terms, and the two numbers of each strength and each stall.
    pub watched: Formulas,
    switches: usize,
    /// The greatest sizes so far: of each switch's cause, each unknown's speed, and any force.
    causes: Vec<f64>,
    speeds: Vec<f64>,
    force: f64,
    pub duration: f64,
    pub events: Vec<Event>,
    pub open_loads: Vec<(ElementId, Vec<Party>)>,
    pub knocked: Vec<Event>,
    /// Whether any margin can run out, and whether one needs forces to be solved for.
    pub can_change: bool,
    pub reads_forces: bool,
}

impl Modes {
    /// `measures` are the readings that will be taken, which tell which stalls are of interest.
    pub fn new(mover: &Mover, measures: &[Expr], duration: f64) -> Self {
        let (equations, graph) = (mover.equations, &mover.equations.system.graph);
        let mut watched: Vec<Expr> = equations.switches.iter().map(|switch| switch.cause).collect();
        let mut reads_forces = false;
        for row in &equations.rows {
            let (size, weight) = match row.duty {
                Duty::Mesh { play } => {
                    (play, if let Some(Catch::Stops(restitution)) = row.catch { restitution } else { Expr::ZERO })
                }
                Duty::Elastic { play: size, .. } | Duty::Friction { capacity: size, .. } => (size, Expr::ZERO),
                Duty::Loss { efficiency, weight, .. } => (efficiency, weight),
                Duty::Structure | Duty::Source | Duty::Start => (Expr::ZERO, Expr::ZERO),
            };
            reads_forces |= size != Expr::ZERO;
            watched.extend([row.engaged, size, weight]);
        }
        let read = graph.variables(&[measures, &watched].concat());
        let (mut fragile, mut stalling) = (Vec::new(), Vec::new());
        for &(id, element) in &equations.elements {
            fragile.extend(element.strength.map(|_| id));
            watched.extend(element.strength.into_iter().flatten().map(|it| equations.reading(it)));
        }
        for &(id, element) in equations.elements.iter().filter(|_| !equations.is_still) {
            let is_read = read.binary_search(&equations.tally(id, Tally::Stalled)).is_ok();
            let stall = element.stall.filter(|_| is_read || element.tie.is_some());
            stalling.extend(stall.map(|_| (id, None)));
            watched.extend(stall.into_iter().flatten().map(|it| equations.reading(it)));
        }
        let has_ties = equations.rows.iter().any(|row| row.duty != Duty::Structure);
        Self {
            rows: vec![
                Mode {
                    grip: Grip::Free,
                    is_engaged: false,
                    is_pinned: false,
                    middle: 0.0,
                    flank: 0.0,
                    pull: 1.0
                };
                equations.rows.len()
            ],
            can_change: has_ties || mover.contacts.is_some() || watched.len() > TERMS * equations.rows.len(),
            reads_forces: reads_forces || !fragile.is_empty(),
            fragile,
            stalling,
            watched: Formulas::new(graph, &watched),
            switches: equations.switches.len(),
            causes: vec![LEAST_CAUSE; equations.switches.len()],
            speeds: vec![1.0 / duration; equations.size()],
            force: f64::MIN_POSITIVE,
            duration,
            events: Vec::new(),
            open_loads: Vec::new(),
            knocked: Vec::new(),
        }
    }

    /// Takes in the sizes of the mover's state.
    pub fn note(&mut self, mover: &Mover) {
        let raise = |(most, value): (&mut f64, &f64)| *most = most.max(value.abs());
        self.causes.iter_mut().zip(&self.watched.values).for_each(raise);
        self.speeds.iter_mut().zip(mover.speeds()).for_each(raise);
        let applied = mover.forces.values[..mover.equations.size()].iter().copied();
        let solved = (0..self.rows.len()).filter(|&row| mover.equations.rows[row].duty != Duty::Structure);
        let masses = mover.laws.metric_cells.iter().zip(&mover.kkt.metric);
        let inertial = masses.map(|(cell, mass)| mass * self.speeds[cell.0] / self.duration);
        self.force = self
            .force
            .max(largest(applied.chain(solved.map(|row| mover.force(row) * mover.leverage(row))).chain(inertial)));
    }

    pub fn terms(&self, row: usize) -> Terms {
        let values = &self.watched.values[self.switches + TERMS * row..];
        Terms { engaged: values[0], size: values[1], weight: values[2] }
    }

    /// The two numbers of a strength, or of a stall if the index runs on.
    pub fn pair(&self, index: usize) -> [f64; 2] {
        let values = &self.watched.values[self.place_of_pair(index)..];
        [values[0], values[1]]
    }

    pub fn place_of_pair(&self, index: usize) -> usize {
        self.switches + TERMS * self.rows.len() + 2 * index
    }

    pub fn speed_noise(&self, mover: &Mover, row: usize) -> f64 {
        NOISE
            * (mover.kkt.row(row).map(|(column, slope)| slope.abs() * self.speeds[column]).sum::<f64>()
                + mover.target(row).abs())
    }

    pub fn gain_noise(&self, mover: &Mover, row: usize) -> f64 {
        let own: f64 = mover.kkt.row(row).map(|(column, slope)| (slope * mover.accelerations()[column]).abs()).sum();
        NOISE * own + self.speed_noise(mover, row) / self.duration
    }

    pub fn force_noise(&self, mover: &Mover, row: usize) -> f64 {
        NOISE * self.force / mover.leverage(row)
    }

    pub fn gap_noise(&self, mover: &Mover, row: usize) -> f64 {
        let turned: f64 =
            mover.kkt.row(row).map(|(column, slope)| (slope * mover.get(mover.equations.places[column])).abs()).sum();
        NOISE * (self.terms(row).size + TRAVEL_SHARE * turned)
    }

    /// The least and the greatest force with which a friction or a loss can hold.
    pub fn bounds(&self, mover: &Mover, row: usize) -> [f64; 2] {
        let Terms { size, weight, .. } = self.terms(row);
        let Duty::Loss { mesh, .. } = mover.equations.rows[row].duty else { return [-size, size] };
        let lost = (size - 1.0) * weight * mover.force(mesh);
        [lost.min(0.0), lost.max(0.0)]
    }

    /// Lists a number for everything that can change, which is negative once it must, with the element at stake.
    pub fn margins(&mut self, mover: &mut Mover, margins: &mut Vec<(f64, ElementId)>) {
        mover.survey();
        if self.reads_forces {
            mover.accelerate(0.0);
        }
        self.watched.run(&mover.state);
        mover.spent += 2 * self.watched.cost() as u64;
        margins.clear();
        mover.contacts.iter_mut().for_each(|contacts| contacts.margins(&mover.state, margins));
        let equations = mover.equations;
        for ((switch, &cause), size) in equations.switches.iter().zip(&self.watched.values).zip(&self.causes) {
            let (mode, slack) = (mover.get(switch.mode), if switch.is_noisy { NOISE * size } else { 0.0 });
            let below = |edge: f64| edge - cause + slack - f64::MIN_POSITIVE;
            match (switch.is_step, mode > 0.0) {
                (true, _) => margins.extend([cause - mode + slack, below(mode + 1.0)].map(|it| (it, switch.element))),
                (_, true) => margins.push((cause + slack, switch.element)),
                (_, false) => margins.push((below(0.0), switch.element)),
            }
        }
        for (index, row) in equations.rows.iter().enumerate() {
            if let (Party::Element(element), true) = (row.party, row.duty != Duty::Start) {
                self.row_margins(mover, index, |margin| margins.push((margin, element)));
            }
        }
        for (index, &element) in
            self.fragile.iter().enumerate().filter(|it| mover.get(equations.tally(*it.1, Tally::Broken)) == 0.0)
        {
            let [load, strength] = self.pair(index);
            margins.push(((1.0 + FORCE_SLACK * NOISE) * strength - load.abs(), element));
        }
        for (index, &(element, since)) in (self.fragile.len()..).zip(&self.stalling) {
            let [slowness, patience] = self.pair(index);
            margins.push((if since.is_some() { slowness - f64::MIN_POSITIVE } else { NOISE - slowness }, element));
            let waiting = since.filter(|_| mover.get(equations.tally(element, Tally::Stalled)) == 0.0);
            margins.extend(waiting.map(|since| (since + patience - mover.time() - f64::MIN_POSITIVE, element)));
        }
    }

    /// Whether a load has reached what breaks it.
    pub fn is_overloaded(&self, index: usize) -> bool {
        let [load, strength] = self.pair(index);
        load.abs() > (1.0 + NOISE) * strength
    }

    fn row_margins(&self, mover: &Mover, row: usize, mut add: impl FnMut(f64)) {
        let (mode, terms, duty) = (self.rows[row], self.terms(row), mover.equations.rows[row].duty);
        add(if mode.is_engaged { terms.engaged - f64::MIN_POSITIVE } else { -terms.engaged });
        let (force, is_rubbing) = (mover.force(row), matches!(duty, Duty::Friction { .. } | Duty::Loss { .. }));
        match mode.grip {
            Grip::Slipping(_) if mode.is_pinned => add(CREEP * self.speed_noise(mover, row) - mover.slip(row).abs()),
            Grip::Slipping(way) => add(way * mover.slip(row) + self.speed_noise(mover, row)),
            Grip::Held if !mover.is_held[row] => {}
            Grip::Held if !mover.kkt.is_active[row] => {
                add(if is_rubbing || terms.size > 0.0 { CREEP } else { RIGID_CREEP } * self.speed_noise(mover, row)
                    - mover.slip(row).abs());
            }
            Grip::Held if is_rubbing => {
                let ([low, high], slack) = (self.bounds(mover, row), FORCE_SLACK * self.force_noise(mover, row));
                add(force - low + slack);
                add(high - force + slack);
            }
            Grip::Held if terms.size > 0.0 => add(FORCE_SLACK * self.force_noise(mover, row) - mode.flank * force),
            Grip::Free if !mode.is_engaged || matches!(duty, Duty::Elastic { .. }) => {}
            Grip::Free if mover.equations.rows[row].catch == Some(Catch::Ratchet) => {
                add(mover.slip(row) + self.speed_noise(mover, row))
            }
            Grip::Free if !is_rubbing => {
                let (gap, room) = (mover.position(row) - mode.middle, terms.size + self.gap_noise(mover, row));
                add(room - gap);
                add(room + gap);
            }
            Grip::Held | Grip::Free => {}
        }
        if let (Duty::Loss { mesh, .. }, true) = (duty, mode.grip != Grip::Free) {
            add(self.rows[mesh].pull * mover.force(mesh) + FORCE_SLACK * self.force_noise(mover, mesh));
        }
    }
}
