//! Layers: a colouring with an order, since a pin blocks every layer between its links.

use std::collections::BTreeSet;

use super::kernel::{FAILS, PASSES};
use super::measures::objective::{Filter, Objective};
use super::measures::scene::{Inquiry, Prover};
use super::search::Aim;
use crate::lower::{PairSet, RESOLUTION};
use crate::model::{BodyId, PinId, Solid};

/// Each test of a smaller set of obstacles gets this fraction of the budget.
const BUDGET_FRACTION: u64 = 16;
/// Fewer planes are looked for only up to so many.
const MOST_PLANES: usize = 64;
/// So many bodies or obstacles take a step to go through, in ordering and in colouring.
const PER_ORDERING_STEP: u64 = 16;
const PER_COLOURING_STEP: u64 = 64;
/// Keeps the digits of a body's urgency, which is a whole number.
const URGENCY_SCALE: u64 = 256;

/// What keeps bodies out of each other's layers. Bodies are numbered by their place in `bodies`.
#[derive(Clone, Default)]
pub struct Obstacles {
    pub bodies: Vec<BodyId>,
    /// Pairs that share a pin or collide.
    apart: Vec<[usize; 2]>,
    sweeps: Vec<Sweep>,
    /// Bodies that sweep a pin that runs through every layer.
    cut: Vec<(PinId, BodyId)>,
    /// False if some pair counts as colliding only because that was not decided.
    is_certain: bool,
}

/// A body passes over a pin, so it must lie above all of that pin's links or below them all.
#[derive(Clone)]
struct Sweep {
    pin: PinId,
    body: usize,
    holders: Vec<usize>,
}

pub enum Stack {
    /// A layer from 1 for each body. No stack has fewer planes than `fewest`.
    Found {
        layers: Vec<usize>,
        fewest: usize,
    },
    /// These bodies pass over these pins, and no order allows for them all.
    Impossible(Vec<(PinId, BodyId)>),
    Undecided,
}

impl Obstacles {
    pub fn find(prover: &Prover) -> Self {
        let (model, solids) = (prover.system().model, &prover.solids);
        let is_stacked = |body: &BodyId| model.bodies[body.0].link.is_some() || !model.bodies[body.0].shapes.is_empty();
        let bodies: Vec<BodyId> = (0..model.bodies.len()).map(BodyId).filter(is_stacked).collect();
        let (mut found, inquiry) =
            (Self { is_certain: true, ..Self::default() }, Inquiry::new(prover, Filter::default()));
        let mut collide = |a: Solid, b: Solid| {
            let (first, second) = (solids.shapes(a), solids.shapes(b));
            if first.is_empty() || second.is_empty() || !solids.can_collide(a, b) {
                return false;
            }
            let pairs = PairSet::between(first, second);
            let size = prover.system().sizes.of_smallest([a, b]).unwrap_or(model.size);
            let least = inquiry.least(&Objective::of_gap(prover, pairs, 1.0 / (RESOLUTION * size)), Aim::Decide);
            found.is_certain &=
                least.lower.get() >= PASSES || least.best.is_some_and(|best| best.ceiling().get() < FAILS);
            least.lower.get() < PASSES
        };
        let (mut apart, mut sweeps, mut cut) = (Vec::new(), Vec::new(), Vec::new());
        for (a, b) in (0..bodies.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            if solids.joining_pin(bodies[a], bodies[b]).is_some()
                || collide(Solid::Body(bodies[a]), Solid::Body(bodies[b]))
            {
                apart.push([a, b]);
            }
        }
        let holders = |pin: PinId| -> Vec<usize> {
            solids.holders(pin).iter().filter_map(|body| bodies.binary_search(body).ok()).collect()
        };
        for pin in (0..model.pins.len()).map(PinId) {
            let (own, is_through) = (holders(pin), solids.is_through(pin));
            for body in (0..bodies.len()).filter(|_| is_through || !own.is_empty()) {
                match collide(Solid::Pin(pin), Solid::Body(bodies[body])) {
                    true if is_through => cut.push((pin, bodies[body])),
                    true => sweeps.push(Sweep { pin, body, holders: own.clone() }),
                    false => {}
                }
            }
        }
        // Two pins are in no common layer if, and only if, the links of each keep out of the span of the other.
        let thick: Vec<PinId> = (0..model.pins.len()).map(PinId).filter(|&pin| solids.has_diameter(pin)).collect();
        for (a, b) in thick.iter().enumerate().flat_map(|(index, &b)| thick[..index].iter().map(move |&a| (a, b))) {
            if !collide(Solid::Pin(a), Solid::Pin(b)) {
                continue;
            }
            for (pin, other) in [(a, b), (b, a)] {
                let (own, others) = (holders(pin), holders(other));
                if solids.is_through(pin) || others.iter().any(|body| own.contains(body)) {
                    cut.push((pin, solids.holders(other).first().copied().unwrap_or(BodyId::GROUND)));
                } else {
                    sweeps.extend(others.into_iter().map(|body| Sweep { pin, body, holders: own.clone() }));
                }
            }
        }
        Self { bodies, apart, sweeps, cut, is_certain: found.is_certain }
    }

    /// A stack with as few planes as `budget` steps can find.
    pub fn stack(&self, budget: u64) -> Stack {
        let ruled_out =
            |reasons: Vec<(PinId, BodyId)>| if self.is_certain { Stack::Impossible(reasons) } else { Stack::Undecided };
        if let Some(&cut) = self.cut.first() {
            return ruled_out(vec![cut]);
        }
        let mut layers = match order(self.bodies.len(), &self.sweeps.iter().collect::<Vec<_>>(), budget) {
            Attempt::Found(above) => self.layers_in_order(&above),
            Attempt::Spent => return Stack::Undecided,
            Attempt::Impossible => {
                let mut core: Vec<&Sweep> = self.sweeps.iter().collect();
                for suspect in (0..core.len()).rev() {
                    let sweep = core.remove(suspect);
                    if !matches!(order(self.bodies.len(), &core, budget / BUDGET_FRACTION), Attempt::Impossible) {
                        core.insert(suspect, sweep);
                    }
                }
                return ruled_out(core.iter().map(|sweep| (sweep.pin, self.bodies[sweep.body])).collect());
            }
        };
        let mut fewest = layers.len().min(1);
        for planes in 1..layers.iter().copied().max().unwrap_or(0).min(MOST_PLANES) {
            match Colouring::new(self, planes, budget).solve() {
                Attempt::Found(found) => {
                    layers = found;
                    break;
                }
                Attempt::Impossible if self.is_certain => fewest = planes + 1,
                _ => {}
            }
        }
        Stack::Found { layers, fewest }
    }

    /// The lowest layers that keep each body above those that it must be above.
    fn layers_in_order(&self, above: &[BTreeSet<usize>]) -> Vec<usize> {
        let mut layers = vec![0; above.len()];
        let mut rising: Vec<usize> = (0..above.len()).collect();
        rising.sort_by_key(|&body| above[body].len());
        for body in rising {
            let is_free = |layer: &usize| {
                !self.apart.iter().any(|&[a, b]| a == body && layers[b] == *layer || b == body && layers[a] == *layer)
            };
            let floor = above[body].iter().map(|&below| layers[below]).max().unwrap_or(0);
            layers[body] = (floor + 1..).find(is_free).unwrap_or(0);
        }
        layers
    }
}

enum Attempt<T> {
    Found(T),
    Impossible,
    Spent,
}

/// Puts each sweeping body above or below its pin, and gives for each body all those that it is then above.
fn order(bodies: usize, sweeps: &[&Sweep], budget: u64) -> Attempt<Vec<BTreeSet<usize>>> {
    let mut waiting = vec![(vec![BTreeSet::new(); bodies], sweeps.to_vec())];
    let mut steps = 0;
    while let Some((above, mut open)) = waiting.pop() {
        steps += 1 + (open.len() + bodies) as u64 / PER_ORDERING_STEP;
        if steps > budget {
            return Attempt::Spent;
        }
        let pairs = |sweep: &Sweep, is_above: bool| -> Vec<[usize; 2]> {
            sweep
                .holders
                .iter()
                .map(|&holder| if is_above { [sweep.body, holder] } else { [holder, sweep.body] })
                .collect()
        };
        let is_open = |sweep: &Sweep, is_above: bool| {
            pairs(sweep, is_above).iter().all(|&[high, low]| !above[low].contains(&high))
        };
        let choices = |sweep: &Sweep| usize::from(is_open(sweep, false)) + usize::from(is_open(sweep, true));
        let Some(tightest) = (0..open.len()).min_by_key(|&index| choices(open[index])) else {
            return Attempt::Found(above);
        };
        let is_first = open.len() == sweeps.len();
        let sweep = open.remove(tightest);
        // A stack upside down is as good, so the first choice is free.
        for is_above in
            [false, true].into_iter().filter(|&is_above| is_open(sweep, is_above) && (is_above || !is_first))
        {
            let mut above = above.clone();
            for [high, low] in pairs(sweep, is_above) {
                let lower: Vec<usize> = above[low].iter().copied().chain([low]).collect();
                let higher =
                    above.iter_mut().enumerate().filter(|(body, below)| *body == high || below.contains(&high));
                higher.for_each(|(_, below)| below.extend(&lower));
            }
            waiting.push((above, open.clone()));
        }
    }
    Attempt::Impossible
}

/// A search for layers among so many planes. Each body's possible layers are the bits of a word.
struct Colouring<'a> {
    obstacles: &'a Obstacles,
    planes: usize,
    budget: u64,
    neighbours: Vec<Vec<usize>>,
}

impl<'a> Colouring<'a> {
    fn new(obstacles: &'a Obstacles, planes: usize, budget: u64) -> Self {
        let mut neighbours = vec![Vec::new(); obstacles.bodies.len()];
        let swept = obstacles.sweeps.iter().flat_map(|sweep| sweep.holders.iter().map(|&holder| [sweep.body, holder]));
        for [a, b] in obstacles.apart.iter().copied().chain(swept) {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        Self { obstacles, planes, budget, neighbours }
    }

    fn solve(&self) -> Attempt<Vec<usize>> {
        let count = self.neighbours.len();
        let mut waiting = vec![(vec![(1u64 << self.planes) - 1; count], vec![false; count])];
        // Bodies that have failed before are tried sooner, which finds a hard corner of a large machine.
        let (mut steps, mut failures) = (0, vec![1u64; count]);
        while let Some((choices, mut is_set)) = waiting.pop() {
            steps += 1 + (count + self.obstacles.sweeps.len()) as u64 / PER_COLOURING_STEP;
            if steps > self.budget {
                return Attempt::Spent;
            }
            let urgency = |&body: &usize| {
                URGENCY_SCALE * failures[body] * (1 + self.neighbours[body].len() as u64)
                    / u64::from(choices[body].count_ones()).pow(3)
            };
            let Some(body) = (0..count).rev().filter(|&body| !is_set[body]).max_by_key(urgency) else {
                return Attempt::Found(choices.iter().map(|bit| bit.trailing_zeros() as usize + 1).collect());
            };
            is_set[body] = true;
            let before = waiting.len();
            for layer in (0..self.planes).rev().filter(|layer| choices[body] >> layer & 1 == 1) {
                let mut narrowed = choices.clone();
                narrowed[body] = 1 << layer;
                self.neighbours[body].iter().for_each(|&other| narrowed[other] &= !(1 << layer));
                if self.narrow(&mut narrowed) {
                    waiting.push((narrowed, is_set.clone()));
                }
            }
            failures[body] += u64::from(waiting.len() == before);
        }
        Attempt::Impossible
    }

    /// Strikes out the layers that the sweeps rule out. False if a body has none left.
    fn narrow(&self, choices: &mut [u64]) -> bool {
        let over = |bits: u64| !((bits & bits.wrapping_neg()) << 1).wrapping_sub(1);
        let under = |bits: u64| (1 << bits.max(1).ilog2()) - 1;
        for Sweep { body, holders, .. } in &self.obstacles.sweeps {
            let high = holders.iter().fold(choices[*body], |bits, &holder| bits & over(choices[holder]));
            let low = holders.iter().fold(choices[*body], |bits, &holder| bits & under(choices[holder]));
            choices[*body] = high | low;
            holders.iter().for_each(|&holder| choices[holder] &= under(high) | over(low));
        }
        !choices.contains(&0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(obstacles: &Obstacles, layers: &[usize]) -> bool {
        let is_clear = |sweep: &Sweep| {
            let sides = || sweep.holders.iter().map(|&holder| layers[holder].cmp(&layers[sweep.body]));
            sides().all(|side| side.is_lt()) || sides().all(|side| side.is_gt())
        };
        obstacles.apart.iter().all(|&[a, b]| layers[a] != layers[b]) && obstacles.sweeps.iter().all(is_clear)
    }

    #[test]
    fn stacks_agree_with_trying_every_one() {
        let mut random = fastrand::Rng::with_seed(3);
        let (count, mut impossible) = (5usize, 0);
        for _ in 0..300 {
            let mut shuffled = || {
                let mut bodies: Vec<usize> = (0..count).collect();
                random.shuffle(&mut bodies);
                bodies
            };
            let apart = (0..shuffled()[0] * 2).map(|_| shuffled()).map(|bodies| [bodies[0], bodies[1]]).collect();
            let sweep = |bodies: Vec<usize>| Sweep { pin: PinId(0), body: bodies[0], holders: bodies[1..3].to_vec() };
            let sweeps = (0..shuffled()[0] * 2).map(|_| sweep(shuffled())).collect();
            let obstacles = Obstacles {
                bodies: (0..count).map(BodyId).collect(),
                apart,
                sweeps,
                cut: Vec::new(),
                is_certain: true,
            };
            let every =
                (0..count.pow(5)).map(|code| (0..5).map(|body| code / count.pow(body) % count + 1).collect::<Vec<_>>());
            let least =
                every.filter(|layers| allows(&obstacles, layers)).filter_map(|layers| layers.into_iter().max()).min();
            match obstacles.stack(1_000_000) {
                Stack::Found { layers, fewest } => {
                    assert!(allows(&obstacles, &layers));
                    assert_eq!((layers.into_iter().max(), Some(fewest)), (least, least));
                }
                Stack::Impossible(_) => {
                    assert_eq!(least, None);
                    impossible += 1;
                }
                Stack::Undecided => panic!("the budget is ample"),
            }
        }
        assert!(impossible > 10);
    }
}
