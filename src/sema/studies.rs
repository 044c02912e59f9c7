//! Studies: what may stand in one, how a run starts, and which measures belong where.

use super::build::{ElementNotes, Given, Thing};
use super::checker::{Checker, SlotId};
use super::kinds::{Class, Sign};
use super::names::Maker;
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Frame};
use crate::model::{
    Assertion, Condition, Element, ElementKind, JointKind, Observed, Report, Study, StudyId, StudyKind, Symbol, Tie,
    TieKind,
};
use crate::source::Span;
use crate::syntax::tree::{Statement, StatementKind};
use crate::units::Dim;

/// Without contacts and with them. Their forces have kinks, which make a close tolerance dear.
const USUAL_TOLERANCES: [f64; 2] = [1e-8, 1e-6];
const TOLERANCES: std::ops::RangeInclusive<f64> = 1e-13..=1e-2;

impl Checker<'_> {
    /// Gives the usual tolerance to each run with a contact that states none.
    pub fn loosen_studies(&mut self) {
        for &index in &self.things.usual_studies {
            let acts = |it: &Element| it.contact.is_some() && it.study.is_none_or(|study| study.0 == index);
            if let StudyKind::Simulate { tolerance, .. } = &mut self.model.studies[index].kind {
                *tolerance = USUAL_TOLERANCES[usize::from(self.model.elements.iter().any(acts))];
            }
        }
    }

    pub fn study(&mut self, given: &Given) -> Option<Thing> {
        let mut stated = |name: &str| {
            let stated = given.scalar(name).zip(given.span_of(name));
            stated.map(|(value, span)| self.constant(value, span, &format!("`{name}`")))
        };
        let kind = match (stated("duration"), stated("tolerance").unwrap_or(Some(USUAL_TOLERANCES[0]))?) {
            (None, _) => StudyKind::Settle,
            (Some(duration), tolerance) if TOLERANCES.contains(&tolerance) => {
                StudyKind::Simulate { duration: duration?, tolerance }
            }
            _ => return self.bad_value(given.span_of("tolerance")?, "`tolerance` runs from 1e-13 to 0.01"),
        };
        let (name, span) = (given.name.clone(), given.span);
        self.things.usual_studies.extend(given.span_of("tolerance").is_none().then_some(self.model.studies.len()));
        self.model.studies.push(Study { name, span, kind, assertions: Vec::new(), reports: Vec::new() });
        Some(Thing::Study(StudyId(self.model.studies.len() - 1)))
    }

    fn study_slot(&self, slot: SlotId) -> Option<SlotId> {
        let opener = |&inner: &SlotId| self.scope(self.slot(inner).scope).opener;
        std::iter::successors(opener(&slot), opener).find(|&it| self.class(it) == Class::Study)
    }

    /// The study that a statement stands in, if any. `None` if that has failed.
    pub fn study_around(&mut self, slot: SlotId) -> Option<Option<StudyId>> {
        let Some(study) = self.study_slot(slot) else { return Some(None) };
        if let Thing::Study(id) = self.thing(study, self.slot(slot).span())? { Some(Some(id)) } else { None }
    }

    /// Refuses a statement that would change the mechanism from inside a study.
    pub fn check_place(&mut self, slot: SlotId, statement: &Statement) -> Option<()> {
        use StatementKind::{Constrain, Declaration, Drive, Mate};
        let is_barred = match statement.kind {
            Drive { .. } | Mate { .. } | Constrain(_) => true,
            Declaration(_) => {
                matches!(self.maker(slot)?, Maker::BuiltIn(kind) if !matches!(kind.class, Class::Element | Class::Transmission | Class::Law | Class::Segment))
            }
            _ => false,
        };
        if !is_barred || self.study_slot(slot).is_none() {
            return Some(());
        }
        let error = Diagnostic::new(Code::WrongType, statement.header, "this cannot stand in a study");
        self.error(error.help("move it out; a study holds loads, drivers, couplings, `start`, `assert` and `report`"))
    }

    pub fn start(&mut self, given: &Given) -> Option<Thing> {
        let ((thing, span), study) = (given.thing("thing")?, self.study_around(given.slot)?);
        if study.is_none_or(|study| self.model.studies[study.0].kind == StudyKind::Settle) {
            return self.error(Diagnostic::new(Code::WrongType, given.span, "`start` belongs inside a `simulate`"));
        } else if given.properties.is_empty() {
            let message = "`start` needs `speed`, `velocity` or `spin`";
            return self.error(Diagnostic::new(Code::MissingProperty, given.span, message));
        }
        let mut wanted: Vec<(Vec<(Expr, Expr)>, Expr)> = Vec::new();
        if let Some(item) = given.item("speed") {
            let is_travel = self.number(item)?.dim == Dim::SPEED;
            let (coordinate, dim) = self.coordinate_of(thing, span, is_travel)?;
            let terms =
                if let Thing::Shaft(shaft) = thing { self.shaft_terms(shaft) } else { vec![(coordinate, Expr::ONE)] };
            wanted.push((terms, self.dimension("speed", item, dim / Dim::TIME, Sign::Any)?));
        }
        for name in ["velocity", "spin"] {
            let (Some(vector), Some(written)) = (given.direction(name), given.span_of(name)) else { continue };
            let Some(frame) = self.centred_frame(thing) else {
                return self.bad_value(written, format!("a shaft has no `{name}`: give it a `speed`"));
            };
            for (axis, part) in self.in_world(vector, name == "spin", written)?[1].into_iter().enumerate() {
                let along = Frame::IDENTITY.axes[axis];
                let terms =
                    if name == "spin" { self.spin_terms(&frame, along) } else { vec![(frame.origin[axis], Expr::ONE)] };
                wanted.push((terms, self.require_still(part, written)?));
            }
        }
        for (terms, speed) in wanted {
            let (mut element, _) = self.blank(given, ElementKind::Driver)?;
            element.tie = Some(Tie { terms, speed, engaged: Expr::ONE, kind: TieKind::Start });
            self.add_element(element, ElementNotes::default());
        }
        Some(Thing::Other)
    }

    /// A rotor's angle, or the travel of a joint that is prismatic or of which that is asked.
    pub fn coordinate_of(&mut self, thing: Thing, span: Span, is_travel: bool) -> Option<(Expr, Dim)> {
        match thing {
            Thing::Joint(joint) if is_travel || self.model.joints[joint.0].kind == JointKind::Prismatic => {
                Some((self.joint_travel(joint, span)?, Dim::LENGTH))
            }
            Thing::Pin(_) | Thing::Feature(_) => self.bad_value(span, "a point has a `velocity`, not a `speed`"),
            _ => Some((self.rotor_angle(thing, span)?, Dim::ANGLE)),
        }
    }

    /// Refuses a measure that has no value where its statement stands.
    fn check_setting(&mut self, measure: Expr, span: Span, is_in_study: bool) -> Option<()> {
        if is_in_study {
            if !self.reads(measure, Symbol::is_of_sweep) {
                return Some(());
            }
            let error = Diagnostic::new(
                Code::WrongType,
                span,
                "this is a measure of the sweep, and a study releases the drives",
            );
            return self.error(error.help(
                "move the statement out of the study; in time, use `speed` and `torque`, and narrow with `where`",
            ));
        }
        let mut roots = vec![measure];
        while !roots.is_empty() {
            for var in self.graph.variables(&std::mem::take(&mut roots)) {
                match self.model.symbol(var) {
                    Symbol::Observed(Observed::Reaction(..)) => {}
                    &Symbol::Rate(inner, _) if self.reads(inner, Symbol::is_load) => {
                        let error =
                            Diagnostic::new(Code::WrongType, span, "the load on a pin or a joint has no `rate`");
                        return self.error(error.help("bound how much it changes with `spread`"));
                    }
                    Symbol::Observed(_) => {
                        let error = Diagnostic::new(Code::WrongType, span, "this has a value only in a study");
                        return self
                            .error(error.help(
                                "put the statement inside `simulate run { duration: … }` or `settle rest { … }`\n\
                                 along the sweep, a speed is `rate(B.x, theta) * 60 rpm`, and what a drive needs is `effort(theta)`",
                            ));
                    }
                    Symbol::Resting(_) => {}
                    other => roots.extend(other.operands()),
                }
            }
        }
        Some(())
    }

    /// The lists that take the claims of a statement with these measures and this `where`.
    pub fn claim_lists(
        &mut self,
        slot: SlotId,
        mut measures: Vec<(Expr, Span)>,
        conditions: &[Option<&Condition>],
    ) -> Option<(&mut Vec<Assertion>, &mut Vec<Report>)> {
        let study = self.study_around(slot)?;
        let comparisons = conditions.iter().flatten().flat_map(|condition| condition.comparisons());
        measures.extend(comparisons.flat_map(|it| [(it.left, it.left_span), (it.right, it.right_span)]));
        measures.into_iter().try_for_each(|(measure, span)| self.check_setting(measure, span, study.is_some()))?;
        Some(match study {
            Some(study) => {
                let study = &mut self.model.studies[study.0];
                (&mut study.assertions, &mut study.reports)
            }
            None => (&mut self.model.assertions, &mut self.model.reports),
        })
    }

    /// A joint's limits hold in every study. Where nothing is driven, they hold only there.
    pub fn share_limits(&mut self) {
        let (model, limits) = (&mut self.model, &self.claims.limits);
        for study in &mut model.studies {
            for limit in model.assertions.iter().filter(|it| limits.contains(&it.span)) {
                let context = if limit.context.is_empty() {
                    study.name.clone()
                } else {
                    format!("{}, {}", study.name, limit.context)
                };
                study.assertions.push(Assertion { context, ..limit.clone() });
            }
        }
        if model.default_study().is_some() {
            model.assertions.retain(|it| !limits.contains(&it.span));
        }
    }
}
