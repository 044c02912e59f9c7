//! Words a refuted assertion: what is wrong, by how much, where, and what would mend it.

use crate::check::Check;
use crate::check::evaluator::{Evaluator, located};
use crate::check::implied::Implied;
use crate::diagnostic::{Code, Diagnostic};
use crate::lower::Solids;
use crate::math::Node;
use crate::model::{Assertion, Comparison, Condition, Mobility, Model, Relation, Solid, Symbol};
use crate::prove::{Cell, Inquiry, Objective, Scene, Witness};
use crate::source::Span;
use crate::units::Dim;

pub struct Failure<'a> {
    pub assertion: &'a Assertion,
    /// The clause that fails worst, and its margin.
    pub condition: &'a Condition,
    pub objective: &'a Objective,
    pub witness: &'a Witness,
    pub implied: &'a Implied<'a>,
    /// Whether it fails by a rate that has no bound there.
    pub is_jump: bool,
    pub check: &'a Check,
}

/// The name of the body or pin that an item belongs to, or the shape's own if it has one.
fn item_name<'m>(model: &'m Model, solids: &Solids, item: usize) -> (&'m str, Span) {
    match solids.owner(item) {
        Solid::Pin(pin) => (&model.pins[pin.0].name, model.pins[pin.0].span),
        _ => (&model.shapes[item].name, model.shapes[item].span),
    }
}

impl Evaluator<'_> {
    pub fn refutation(&self, inquiry: &Inquiry, failure: &Failure) -> Diagnostic {
        let (notation, check, pose) =
            (self.program.notation(), failure.check, Cell::of_state(&failure.witness.state()));
        let (mut error, mut help) = match failure.condition {
            _ if failure.is_jump => (
                Diagnostic::new(Code::Refuted, check.span, "a rate here has no bound, because its measure jumps")
                    .label("it jumps"),
                vec!["smooth the step over a stretch of the motion, or leave that pose out with `where`".to_owned()],
            ),
            Condition::Compare(comparison) => self.broken_comparison(inquiry, failure, comparison, &pose),
            _ => (
                Diagnostic::new(Code::Refuted, check.span, "none of these alternatives holds").label("false"),
                Vec::new(),
            ),
        };
        let drives = &check.at[..self.program.model.drives.len()];
        if !drives.is_empty() && (!failure.objective.is_pose_free) {
            error.labels[0].message += &format!(" at {}", notation.pose(drives));
        }
        if let [stretches] = &check.fails_over[..] {
            error.labels[0].message += &self.failing_stretches(stretches);
        }
        if !check.context.is_empty() {
            error.message += &format!(" ({})", check.context);
        }
        if let Some(reason) = &failure.assertion.because {
            error.message += &format!(": {reason}");
        }
        if !failure.is_jump {
            error = self.blame_tolerances(inquiry, failure, error, &mut help);
        }
        if let Some(param) = failure.assertion.params.first().map(|&param| &self.program.model.params[param].name) {
            help.push(format!("`mech size {} {param}` finds the values of `{param}` that pass", self.path()));
        }
        if !check.assumptions.is_empty() {
            help.push(format!("this assumes that {}", check.assumptions.join(", and that ")));
        }
        located(if help.is_empty() { error } else { error.help(help.join("\n")) }, &check.at)
    }

    fn path(&self) -> &str {
        self.program.sources.file(Default::default()).path()
    }

    fn broken_comparison(
        &self,
        inquiry: &Inquiry,
        failure: &Failure,
        comparison: &Comparison,
        pose: &Cell,
    ) -> (Diagnostic, Vec<String>) {
        use Relation::{AtLeast, AtMost, Equal, Greater, Less, NotEqual};
        let (system, notation, dim) = (self.system(), self.program.notation(), comparison.dim);
        let mut sides = [(comparison.left, comparison.left_span), (comparison.right, comparison.right_span)];
        let mut relation = comparison.relation;
        // The side that changes is the subject of the sentence.
        if system.model.graph.value(sides[0].0).is_some() && system.model.graph.value(sides[1].0).is_none() {
            sides.swap(0, 1);
            relation = [(AtLeast, AtMost), (AtMost, AtLeast), (Greater, Less), (Less, Greater)]
                .into_iter()
                .find(|pair| pair.0 == relation)
                .map_or(relation, |pair| pair.1);
        }
        let at_pose = |implied: &Implied, measure| {
            inquiry.value_shown(&self.objective(self.split_at_jumps(implied.simplify(measure)).0), pose)
        };
        let (mut choices, margin) = (failure.implied.sides(), self.gauge(comparison).margin);
        if choices.len() > 1 {
            choices.sort_by(|a, b| at_pose(a, margin).total_cmp(&at_pose(b, margin)));
        }
        let limit = at_pose(&choices[0], system.measure(sides[1].0));
        // The depth of an overlap takes long to find, and the margin has it already.
        let is_gap = matches!(relation, AtLeast | Greater) && self.is_plain_clearance(sides[0].0);
        let known =
            failure.check.margin.filter(|it| is_gap && failure.objective.as_gap().is_some() && limit + it.found < 0.0);
        let value = known.map_or_else(|| at_pose(&choices[0], system.measure(sides[0].0)), |it| limit + it.found);
        let resolution = self.gauge(comparison).resolution;
        // Enough digits to tell the two apart.
        let digits =
            ((limit.abs() / (value - limit).abs().max(resolution)).log10().ceil() + 2.0).clamp(4.0, 10.0) as usize;
        let show = |value: f64| {
            if limit == 0.0 {
                notation.amount(if value.abs() < 0.01 * resolution { 0.0 } else { value }, dim)
            } else {
                notation.digits(value, dim, digits)
            }
        };
        let contact = failure
            .objective
            .pair_sets()
            .first()
            .filter(|_| is_gap)
            .and_then(|set| Some((set, Scene::new(inquiry, pose, &[]).culprits(set)?)));
        let Some((set, items)) = contact else {
            let demand = match relation {
                AtLeast => "be at least",
                AtMost => "be at most",
                Greater => "be more than",
                Less => "be less than",
                Equal => "be",
                NotEqual => "not be",
            };
            let verb = if failure.objective.is_pose_free { "is" } else { "reaches" };
            let message = format!(
                "`{}` {verb} {}, and must {demand} {}",
                self.program.quote(sides[0].1),
                show(value),
                show(limit)
            );
            let label = if (value - limit).abs() < 0.1 * resolution {
                "equal".to_owned()
            } else {
                format!("off by {}", notation.amount((value - limit).abs(), dim))
            };
            return (Diagnostic::new(Code::Refuted, failure.check.span, message).label(label), Vec::new());
        };
        let [(a, a_span), (b, b_span)] = items.map(|item| item_name(system.model, &self.prover.solids, item));
        let message = match value {
            _ if value < -0.1 * resolution => format!("`{a}` runs {} into `{b}`", notation.amount(-value, Dim::LENGTH)),
            _ if value < 0.1 * resolution => format!("`{a}` touches `{b}`"),
            _ => format!("`{a}` comes within {} of `{b}`, and must keep {} away", show(value), show(limit)),
        };
        let error = Diagnostic::new(Code::Refuted, failure.check.span, message).label(show(value));
        let error = error
            .also(a_span, format!("this {}", self.noun(items[0])))
            .also(b_span, if value < 0.1 * resolution { "meets this one" } else { "comes too near this one" });
        (
            error,
            self.remedies(
                items,
                set.choice == crate::lower::Choice::Tested,
                notation.amount((limit - value).max(resolution), dim),
            ),
        )
    }

    /// Whether a measure is a clearance, or the lowest of one.
    fn is_plain_clearance(&self, measure: crate::math::Expr) -> bool {
        let model = &self.program.model;
        let Node::Var(var) = model.graph.node(measure) else { return false };
        match *model.symbol(var) {
            Symbol::Lowest(inner, _) => self.is_plain_clearance(inner),
            ref symbol => matches!(symbol, Symbol::Clearance(_)),
        }
    }

    fn noun(&self, item: usize) -> &'static str {
        match self.prover.solids.owner(item) {
            Solid::Body(body) if self.program.model.bodies[body.0].link.is_some() => "link",
            Solid::Pin(_) => "pin",
            _ => "body",
        }
    }

    fn remedies(&self, items: [usize; 2], heeds_layers: bool, amount: String) -> Vec<String> {
        let (model, owners) = (&self.program.model, items.map(|item| self.prover.solids.owner(item)));
        let is_flat = items.iter().all(|&item| {
            model.shapes.get(item).is_none_or(|shape| matches!(shape.form, crate::geometry::Form::Outline(_)))
        }) && model.bodies.iter().all(|body| body.mobility != Mobility::Spatial);
        let is_fixed =
            |owner: &Solid| matches!(owner, Solid::Body(body) if model.bodies[body.0].mobility == Mobility::Fixed);
        let is_through = |owner: &Solid| matches!(*owner, Solid::Pin(pin) if self.prover.solids.is_through(pin));
        // A wall is in every layer, and so is a pin that no link holds.
        let is_wall = |owner: &Solid| {
            is_fixed(owner)
                && matches!(owner, Solid::Body(body) if model.bodies[body.0].link.is_none() && model.bodies[body.0].layers.is_empty())
        };
        let layers_help = heeds_layers && is_flat && !owners.iter().any(|owner| is_wall(owner) || is_through(owner));
        let trim = format!("take {amount} off the outlines where they meet");
        let mut help = vec![match owners.iter().filter(|owner| matches!(owner, Solid::Pin(_))).count() {
            _ if !is_flat => format!("move them {amount} further apart, or take that much off where they meet"),
            _ if !layers_help => format!("move them {amount} further apart, or {trim}"),
            0 => format!("put them in different layers, or {trim}"),
            1 => format!("keep the body out of the layers that the pin crosses, or take {amount} off it there"),
            _ => format!("keep the pins' links in different layers, or take {amount} off the pins' radii"),
        }];
        help.extend(
            layers_help.then(|| format!("`mech layers {}` finds a stack in which nothing collides", self.path())),
        );
        help
    }

    fn failing_stretches(&self, stretches: &crate::check::Stretches) -> String {
        let (notation, whole) = (self.program.notation(), self.sweeps());
        let words = |&[from, to]: &[f64; 2]| {
            let [from, to] = notation.ends([from, to], stretches.dim);
            format!("from {from} to {to}")
        };
        match &stretches.ranges[..] {
            [[from, to]] if from == to => String::new(),
            [[from, to]]
                if whole.first().is_some_and(|sweep| to - from >= (sweep.range[1] - sweep.range[0]) * (1.0 - 1e-9)) =>
            {
                "; fails throughout".to_owned()
            }
            ranges if ranges.len() > 3 => {
                format!("; fails {} and over {} more stretches", words(&ranges[0]), ranges.len() - 1)
            }
            ranges => format!("; fails {}", ranges.iter().map(words).collect::<Vec<_>>().join(" and ")),
        }
    }

    /// Labels the tolerances that matter, the one with the greatest share first.
    fn blame_tolerances(
        &self,
        inquiry: &Inquiry,
        failure: &Failure,
        mut error: Diagnostic,
        help: &mut Vec<String>,
    ) -> Diagnostic {
        let (model, notation) = (&self.program.model, self.program.notation());
        let effects = inquiry.sensitivities(failure.objective, failure.witness);
        let contributors = model.contributors();
        let total: f64 = contributors.iter().map(|it| it.effect(&effects)).sum();
        let shares = contributors.iter().map(|it| (it, it.effect(&effects) / total));
        let mut shares: Vec<_> = shares.filter(|&(_, share)| share >= 0.005 && total > 1.0).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut ranking = Vec::new();
        for (contributor, share) in shares {
            let (percent, at) = (
                format!("{:.0}%", 100.0 * share),
                &failure.check.at[model.drives.len()..][contributor.tolerances.clone()],
            );
            let values: Vec<String> = at.iter().map(|it| notation.value(it.value, it.dim)).collect();
            let state = match contributor.zone.map(|zone| zone.hole) {
                Some(Some((_, link))) => {
                    let (size, way) = (
                        at[0].value.hypot(at[1].value),
                        notation.place(libm::atan2(at[1].value, at[0].value), Dim::ANGLE),
                    );
                    format!(
                        "`{}` is pushed {} toward {way} on this pin",
                        model.bodies[link.0].name,
                        notation.amount(size, Dim::LENGTH)
                    )
                }
                Some(None) => format!("`{}` is ({}) here", contributor.name, values.join(", ")),
                None => format!("`{}` is {} here", contributor.name, values[0]),
            };
            error = error.also(contributor.span, format!("{state}: {percent} of the effect"));
            ranking.push(format!("`{}` ({percent})", contributor.name));
        }
        if !ranking.is_empty() {
            // To first order, the middle build has this much more margin.
            let keepable = (total + failure.witness.value) / total;
            let advice = if keepable >= 0.01 {
                format!("tighten the tolerances to about {:.0}% of their size", (100.0 * keepable).floor())
            } else {
                "tighter tolerances alone will not do".to_owned()
            };
            help.push(format!("{advice}; by share they rank {}", ranking.join(", ")));
        }
        error
    }
}
