//! `mech pairs`: which pairs of bodies can meet.
//!
//! A few poses are tried first, in floats, which show most pairs that meet. Each other pair becomes an assertion that
//! its gap stays above the margin, so `never` is a verdict of the kernel.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::check::evaluator::Evaluator;
use crate::check::{Check, Options, Outcome, Program, Refusal, Setting, Sweep, Verdict};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Var;
use crate::model::{Assertion, BodyId, Comparison, Condition, GapQuery, Model, Relation, Solid, Symbol};
use crate::prove::{Cell, Scene};
use crate::solve::Jitter;
use crate::threads::parallel_map;
use crate::units::Dim;

const MOST_PAIRS: usize = 200_000;
/// The poses that are tried for one in which a pair is free.
const POSES: usize = 400;
/// The first of them, which are tried for one in which it meets.
const FIRST_POSES: usize = 64;
/// So many times as far as the ends of a drive is drawn from, since a pair is often free only there.
const SPREAD: f64 = 1.2;
/// The pairs are dealt out in so many lots, however many cores there are, or so many to a lot if that makes more.
const LOTS: usize = 4;
const LARGEST_LOT: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meeting {
    Never,
    Sometimes,
    /// No pose was found in which they are apart.
    Always,
    Undecided,
}

pub struct Pair {
    pub bodies: [BodyId; 2],
    pub meeting: Meeting,
    /// A pose in which they meet, if they do.
    pub at: Vec<Setting>,
    /// Whether one joint or pin joins them, perhaps through bodies that have no shape.
    pub is_adjacent: bool,
}

impl Meeting {
    pub fn name(self) -> &'static str {
        match self {
            Self::Never => "never",
            Self::Sometimes => "sometimes",
            Self::Always => "always",
            Self::Undecided => "undecided",
        }
    }
}

/// Every pair of bodies that have shapes, in the order of the source.
pub fn pairs(program: &Program, margin: f64, options: &Options) -> Result<Vec<Pair>, Refusal> {
    let model = &program.model;
    let mut shaped: Vec<BodyId> =
        (0..model.bodies.len()).map(BodyId).filter(|it| !model.bodies[it.0].shapes.is_empty()).collect();
    shaped.sort_by_key(|body| model.bodies[body.0].span);
    let count = shaped.len() * shaped.len().saturating_sub(1) / 2;
    if count > MOST_PAIRS {
        return Err(Refusal::Usage(format!("there are {count} pairs of bodies, and a table may have {MOST_PAIRS}")));
    } else if count == 0 {
        let warning = Diagnostic::new(
            Code::BadValue,
            model.bodies[model.bodies.len() - 1].span,
            "fewer than two bodies have a shape, so there is no pair",
        );
        return Err(Refusal::Errors(vec![
            warning.help("give the links a `width`, or put shapes in the bodies; in a URDF, each needs a `collision`"),
        ]));
    }
    let all: Vec<[BodyId; 2]> = (0..shaped.len())
        .flat_map(|first| shaped[first + 1..].iter().map(move |&second| (first, second)))
        .map(|(first, second)| [shaped[first], second])
        .collect();
    let lots = LOTS.max(count.div_ceil(LARGEST_LOT)).min(count);
    let jobs = (0..lots)
        .map(|lot| (program.clone(), all.iter().copied().skip(lot).step_by(lots).collect::<Vec<_>>()))
        .collect();
    let (options, begun) = options.counting(count);
    let sorted = parallel_map(jobs, |_, (program, lot)| sort(program, &lot, margin, &options, &begun));
    let mut sorted = sorted.into_iter().map(|lot| lot.map(Vec::into_iter)).collect::<Result<Vec<_>, _>>()?;
    Ok((0..count).filter_map(|index| sorted[index % lots].next()).collect())
}

fn query(bodies: [BodyId; 2]) -> GapQuery {
    GapQuery::Between(Solid::Body(bodies[0]), Solid::Body(bodies[1]))
}

fn assertion(model: &mut Model, bodies: [BodyId; 2], margin: f64) -> Assertion {
    model.symbols.push(Symbol::Clearance(query(bodies)));
    model.drawn.push(f64::NAN);
    let (left, right) = (model.graph.var(Var(model.symbols.len() as u32 - 1)), model.graph.constant(margin));
    let span = model.bodies[bodies[0].0].span;
    let comparison = Comparison {
        left,
        relation: Relation::Greater,
        right,
        dim: Dim::LENGTH,
        left_span: span,
        right_span: span,
        order: None,
    };
    let condition = Condition::Compare(comparison);
    Assertion {
        span,
        text: String::new(),
        context: String::new(),
        condition,
        filter: None,
        because: None,
        params: Vec::new(),
    }
}

fn sort(
    mut program: Program,
    lot: &[[BodyId; 2]],
    margin: f64,
    options: &Options,
    begun: &AtomicUsize,
) -> Result<Vec<Pair>, Refusal> {
    if !options.goes_on(0.0) {
        return Err(Refusal::Usage("the work was interrupted".to_owned()));
    }
    program.model.assertions = lot.iter().map(|&bodies| assertion(&mut program.model, bodies, margin)).collect();
    program.model.reports.clear();
    program.narrow_to_stops();
    program.evaluate(&program.machine()?, options, |evaluator, errors| {
        if !errors.is_empty() {
            return Err(Refusal::Errors(errors));
        }
        let (mut jitter, mut poses) = (Jitter::new(), Vec::<(Cell, Vec<f64>)>::new());
        let mut draw = || {
            let shares: Vec<f64> =
                program.model.drives.iter().map(|_| (0.5 + 0.5 * SPREAD * jitter.draw()).clamp(0.0, 1.0)).collect();
            let pose = Cell::of_state(&evaluator.pose_along(|slot| shares[slot]));
            (pose, shares)
        };
        let pair = |(&bodies, assertion): (&[BodyId; 2], &Assertion)| {
            begun.fetch_add(1, Ordering::Relaxed);
            let (solids, inquiry) = (&evaluator.prover.solids, evaluator.everywhere());
            let set = solids.pairs(query(bodies));
            let mut is_free = |index: usize| {
                poses.extend((index == poses.len()).then(&mut draw));
                !Scene::new(&inquiry, &poses[index].0, &[]).comes_within(&set, margin)
            };
            let is_level = solids.share_a_layer(Solid::Body(bodies[0]), Solid::Body(bodies[1]));
            let met = (0..FIRST_POSES).take_while(|_| is_level).find(|&index| !is_free(index));
            let verdict = met.map_or_else(|| evaluator.decide(assertion), |_| Some((Verdict::Refuted, Vec::new())));
            let (meeting, at) = match verdict {
                _ if !is_level => (Meeting::Never, Vec::new()),
                // A cam is not measured against its follower, which it always touches.
                Some((Verdict::Proved, _)) if has_cam_for(&program.model, bodies) => {
                    (Meeting::Always, evaluator.settings_along(|_| 0.0))
                }
                Some((Verdict::Proved, _)) => (Meeting::Never, Vec::new()),
                Some((Verdict::Refuted, at)) => {
                    let meeting = if (0..POSES).any(is_free) { Meeting::Sometimes } else { Meeting::Always };
                    (meeting, met.map_or(at, |index| evaluator.settings_along(|slot| poses[index].1[slot])))
                }
                _ => (Meeting::Undecided, Vec::new()),
            };
            Pair {
                bodies,
                meeting,
                at,
                is_adjacent: solids.joining_pin(bodies[0], bodies[1]).is_some() || are_adjacent(&program.model, bodies),
            }
        };
        Ok(lot.iter().zip(&program.model.assertions).take_while(|_| evaluator.goes_on()).map(pair).collect())
    })
}

impl Evaluator<'_> {
    fn settings_along(&self, share: impl Fn(usize) -> f64) -> Vec<Setting> {
        let setting = |(slot, Sweep { name, dim, range: [low, high], .. })| Setting {
            name,
            dim,
            value: low + (high - low) * share(slot),
        };
        self.sweeps().into_iter().enumerate().map(setting).collect()
    }
}

fn has_cam_for(model: &Model, [a, b]: [BodyId; 2]) -> bool {
    let carries = |body: BodyId, follower| {
        model.bodies[body.0]
            .shapes
            .iter()
            .any(|shape| model.shapes[shape.0].profile.as_ref().is_some_and(|it| it.follower == follower))
    };
    carries(a, b) || carries(b, a)
}

/// Whether joints lead from one body to another through none that has a shape.
fn are_adjacent(model: &Model, [from, to]: [BodyId; 2]) -> bool {
    let (mut reached, mut next) = (vec![from], 0);
    while let Some(&body) = reached.get(next) {
        next += 1;
        let is_passable = body == from || model.bodies[body.0].shapes.is_empty();
        for joint in model.joints.iter().filter(|_| is_passable) {
            let [a, b] = joint.sides.map(|side| side.0);
            reached.extend(
                [(a, b), (b, a)]
                    .into_iter()
                    .find(|&(own, other)| own == body && !reached.contains(&other))
                    .map(|it| it.1),
            );
        }
    }
    reached.contains(&to)
}

/// A finding for each pair that may meet, so that a picture can show its pose. Those that are not adjacent come first.
pub fn pairs_as_outcome(program: &Program, pairs: &[Pair], outcome: &mut Outcome) {
    let mut shown: Vec<&Pair> = pairs.iter().filter(|pair| pair.meeting != Meeting::Never).collect();
    shown.sort_by_key(|pair| (pair.is_adjacent, pair.meeting == Meeting::Always));
    for pair in shown {
        let [a, b] = pair.bodies.map(|body| &program.model.bodies[body.0]);
        let (verdict, code, words) = match pair.meeting {
            Meeting::Undecided => (Verdict::Undecided, Code::Undecided, "may meet"),
            Meeting::Always => (Verdict::Refuted, Code::Refuted, "meet in every pose that was tried"),
            _ => (Verdict::Refuted, Code::Refuted, "meet"),
        };
        outcome
            .diagnostics
            .push(Diagnostic::new(code, a.span, format!("`{}` and `{}` {words}", a.name, b.name)).also(b.span, ""));
        outcome.checks.push(Check {
            span: a.span,
            text: format!("clearance({}, {}) > 0", a.name, b.name),
            context: String::new(),
            verdict,
            assumptions: Vec::new(),
            margin: None,
            at: pair.at.clone(),
            worst_at: None,
            fails_over: Vec::new(),
        });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;
    use crate::check::compile;
    use crate::source::NoFiles;

    #[test]
    fn the_watch_is_told_how_many_pairs_have_been_begun() {
        let most = Arc::new(Mutex::new(0.0f64));
        let seen = Arc::clone(&most);
        let watch = move |done: f64| {
            let mut seen = seen.lock().unwrap();
            *seen = seen.max(done);
            true
        };
        let options = Options { watch: Some(Arc::new(watch)), ..Options::default() };
        let source = "units mm
            body post at (50, 0) { bar((0, 0), (5, 0)) { width: 2 } }
            body arm near (0, 0) { bar((0, 0), (20, 0)) { width: 2 } }
            revolute hinge(ground, arm) at (0, 0)
            drive turn = angle(hinge)";
        let program = compile("arm.mech", source, &NoFiles, &options);
        assert_eq!(pairs(&program, 0.0, &options).ok().map(|it| it.len()), Some(1));
        assert_eq!(*most.lock().unwrap(), 0.5);
    }
}
