//! Rotors, and the linear relations that transmissions keep between them.

use std::f64::consts::PI;

use super::Thing;
use super::axles::Turning;
use super::elements::{ElementNotes, push};
use super::given::Given;
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Binary, Expr};
use crate::model::{
    ConstraintKind, Element, ElementId, ElementKind, Equation, Observed, Shaft, ShaftId, Symbol, Tie, TieKind,
};
use crate::sema::checker::Checker;
use crate::sema::facts::Varies;
use crate::sema::kinds::{Sign, TORSIONAL_DAMPING, TORSIONAL_STIFFNESS};
use crate::source::Span;
use crate::units::Dim;

#[derive(Clone, Copy)]
pub struct Rotor {
    pub angle: Expr,
    /// The angle of what takes its reactions.
    pub housing: Expr,
    /// One, until it breaks.
    pub intact: Expr,
    pub housed_in: Option<Thing>,
}

const ABSENT: Rotor = Rotor { angle: Expr::ZERO, housing: Expr::ZERO, intact: Expr::ONE, housed_in: None };

/// A transmission's relation, before its losses and limits.
struct Relation {
    terms: Vec<(Expr, Expr)>,
    engaged: Expr,
    /// That of the second coordinate.
    dim: Dim,
}

impl Checker<'_> {
    pub fn shaft(&mut self, given: &Given) -> Option<Thing> {
        let ((housing, mount), housed_in) = (self.housing_of(given)?, given.thing("housing").map(|it| it.0));
        if let (Some(span), None) = (given.span_of("shear_strength"), given.span_of("diameter")) {
            return self.error(Diagnostic::new(Code::MissingProperty, span, "`shear_strength` needs a `diameter`"));
        }
        let (graph, shaft) = (self.graph, ShaftId(self.model.shafts.len()));
        let angle = self.symbol(Symbol::ShaftAngle(shaft), 0.0);
        let (mut element, id) =
            self.blank(given, ElementKind::Shaft(angle, given.scalar("inertia").unwrap_or(Expr::ZERO)))?;
        element.mount = mount;
        if let Some(drag) = given.scalar("drag") {
            let own = graph.sub(angle, housing);
            element.pushes.push(push(own, graph.neg(graph.mul(drag, self.speed_of(own)))));
        }
        let (carried, mut intact) = (self.observed(Observed::Carried(angle)), Expr::ONE);
        if let Some((strength, diameter)) = given.scalar("shear_strength").zip(given.scalar("diameter")) {
            let modulus = graph.times(PI / 16.0, graph.mul(diameter, graph.square(diameter)));
            element.strength = Some([carried, graph.mul(strength, modulus)]);
            intact = graph.sub(Expr::ONE, self.observed(Observed::Broken(id)));
        }
        self.add_element(element, ElementNotes::turning(carried, angle));
        self.model.shafts.push(Shaft { name: given.name.clone(), span: given.span });
        self.things.shafts.push((id, Rotor { angle, housing, intact, housed_in }));
        Some(Thing::Shaft(shaft))
    }

    pub fn rotor_angle(&mut self, rotor: Thing, span: Span) -> Option<Expr> {
        let body = match rotor {
            Thing::Shaft(shaft) => return Some(self.things.shafts[shaft.0].1.angle),
            Thing::Joint(joint) => return self.joint_angle(joint, span),
            _ => self.body_of(rotor)?,
        };
        if let Some(angle) = self.own_angle(body) {
            return Some(angle);
        }
        let message = format!("`{}` is not planar, so it has no one angle", self.model.bodies[body.0].name);
        self.error(Diagnostic::new(Code::WrongType, span, message).help("name the joint that it turns on"))
    }

    pub(super) fn rotor(&mut self, (thing, span): (Thing, Span)) -> Option<Rotor> {
        match thing {
            Thing::Shaft(shaft) => Some(self.things.shafts[shaft.0].1),
            _ => Some(Rotor { angle: self.rotor_angle(thing, span)?, ..ABSENT }),
        }
    }

    /// A rotor's angle in its housing, or a joint's travel; its dimension; and one, until it breaks.
    pub(super) fn in_housing(&mut self, (thing, span): (Thing, Span), is_travel: bool) -> Option<(Expr, Dim, Expr)> {
        let (coordinate, dim) = self.coordinate_of(thing, span, is_travel)?;
        let rotor = if dim == Dim::ANGLE { self.rotor((thing, span))? } else { ABSENT };
        Some((self.graph.sub(coordinate, rotor.housing), dim, rotor.intact))
    }

    /// One that is left out stands still.
    pub(super) fn rotors<const N: usize>(&mut self, given: &Given, names: [&str; N]) -> Option<[Rotor; N]> {
        let things = names.map(|name| given.thing(name));
        let mut rotors = [ABSENT; N];
        for (index, thing) in things.iter().enumerate() {
            let Some((thing, span)) = *thing else { continue };
            if things[..index].iter().flatten().any(|&(other, _)| other == thing) {
                return self.bad_value(span, "this rotor is named twice in one transmission");
            }
            rotors[index] = self.rotor((thing, span))?;
        }
        Some(rotors)
    }

    /// How far a measure has come from the nominal assembled pose.
    pub(super) fn change(&mut self, measure: Expr) -> Expr {
        let drawn = self.drawn(measure);
        let start = match self.varies(measure) {
            Varies::Never | Varies::ByBuild => self.graph.constant(drawn),
            _ => self.symbol(Symbol::Assembled(measure), drawn),
        };
        self.graph.sub(measure, start)
    }

    /// Adds an element with a tie, and the equation that the sweep has for it if it is engaged at the start.
    pub(super) fn add_coupling(&mut self, given: &Given, element: Element, notes: ElementNotes, dim: Dim) -> Thing {
        if element.tie.as_ref().is_some_and(|tie| matches!(tie.kind, TieKind::Friction { .. })) {
            self.check_turning(given, &["a", "b"], "carrier", Turning::Alike(true));
        }
        if let (Some(tie), None) = (&element.tie, element.study) {
            let (graph, mut residual, mut largest) = (self.graph, Expr::ZERO, 1.0f64);
            for &(coordinate, weight) in tie.terms.iter().filter(|_| self.drawn(tie.engaged) > 0.0).collect::<Vec<_>>()
            {
                let weight = self.freeze(weight, |_, symbol| matches!(symbol, Symbol::Tolerance(_)));
                residual = graph.add(residual, graph.mul(weight, self.change(coordinate)));
                largest = largest.max(self.drawn(weight).abs());
            }
            let residual = if dim == Dim::ANGLE { graph.times(1.0 / largest, residual) } else { residual };
            let equation = Equation { residual, dim, up_to_turns: false, side: None };
            self.add_constraint(given, ConstraintKind::Transmission, vec![equation]);
        }
        self.add_element(element, notes)
    }

    fn add_transmission(&mut self, given: &Given, Relation { terms, mut engaged, dim }: Relation) -> Option<ElementId> {
        let (graph, is_rack) = (self.graph, dim == Dim::LENGTH);
        let efficiency = self.efficiency(given);
        let backlash = self.open_scalar(given, "backlash", dim, Sign::NotNegative);
        // A rack's limit may be a torque on its pinion, or a force along it.
        let is_force =
            is_rack && given.item("limit").and_then(|it| self.number(it)).is_some_and(|it| it.dim == Dim::FORCE);
        let limit =
            self.open_scalar(given, "limit", if is_force { Dim::FORCE } else { Dim::TORQUE }, Sign::Positive)?;
        let (kind, limit) = (self.mesh_kind(given, efficiency?, backlash?, is_rack)?, self.weakest_of(given, limit));
        let (mut element, id) = self.blank(given, ElementKind::Coupling)?;
        let efforts: Vec<Expr> = (0..terms.len()).map(|term| self.observed(Observed::Effort(id, term))).collect();
        if limit != Expr::ZERO {
            element.strength = Some([efforts[usize::from(is_force || !is_rack)], limit]);
            engaged = graph.mul(engaged, graph.sub(Expr::ONE, self.observed(Observed::Broken(id))));
        }
        let last = if is_rack { 0 } else { terms.len() - 1 };
        let mut notes = ElementNotes::turning(efforts[last], terms[last].0);
        if is_rack {
            notes = notes.with("force", &efforts[1..], Dim::FORCE);
            notes.outlet = Some((efforts[1], terms[1].0));
        }
        element.tie = Some(Tie { terms, speed: Expr::ZERO, engaged, kind });
        self.add_coupling(given, element, notes, dim);
        Some(id)
    }

    fn mesh_kind(&mut self, given: &Given, efficiency: Expr, backlash: Expr, is_rack: bool) -> Option<TieKind> {
        let dims = if is_rack { [Dim::STIFFNESS, Dim::DAMPING] } else { [TORSIONAL_STIFFNESS, TORSIONAL_DAMPING] };
        let stiffness = self.open_scalar(given, "stiffness", dims[0], Sign::Positive)?;
        let damping = self.open_scalar(given, "damping", dims[1], Sign::NotNegative)?;
        match (given.span_of("stiffness"), given.span_of("damping")) {
            (Some(_), _) => Some(TieKind::Elastic { efficiency, backlash, stiffness, damping }),
            (None, Some(span)) => {
                self.error(Diagnostic::new(Code::MissingProperty, span, "`damping` needs a `stiffness`"))
            }
            (None, None) => Some(TieKind::Mesh { efficiency, backlash }),
        }
    }

    /// The second rotor turns `ratio` times as far as the first, as seen from the carrier or a housing that they share.
    fn rolling(&mut self, given: &Given, ratio: Expr) -> Option<Relation> {
        let ([a, b, carrier], graph) = (self.rotors(given, ["a", "b", "carrier"])?, self.graph);
        let base = if given.span_of("carrier").is_none() && a.housing == b.housing { a.housing } else { carrier.angle };
        let mut bases = [base; 2];
        if let Some(carrier) = self.carrier(given, "carrier", &["a", "b"])? {
            bases = [given.thing("a")?, given.thing("b")?].map(|rotor| self.carried_turn(rotor, &carrier, base));
            self.proceed()?;
        }
        let terms = vec![(graph.sub(a.angle, bases[0]), graph.neg(ratio)), (graph.sub(b.angle, bases[1]), Expr::ONE)];
        Some(Relation { terms, engaged: graph.mul(a.intact, b.intact), dim: Dim::ANGLE })
    }

    pub fn gear(&mut self, given: &Given) -> Option<Thing> {
        let &[a, b] = given.wholes("teeth")? else { return None };
        let sense = if given.is_set("internal") { 1.0 } else { -1.0 };
        let relation = self.rolling(given, self.graph.constant(sense * a as f64 / b as f64))?;
        self.check_gears(given, [a, b])?;
        let id = self.add_transmission(given, relation)?;
        self.add_tooth_stresses(given, id);
        let turning = if given.is_set("internal") { Turning::Alike(true) } else { Turning::Meshing };
        self.check_turning(given, &["a", "b"], "carrier", turning);
        Some(Thing::Element(id))
    }

    pub fn belt(&mut self, given: &Given) -> Option<Thing> {
        let &[a, b] = given.scalars("radii")? else { return None };
        let ratio = self.graph.times(if given.is_set("crossed") { -1.0 } else { 1.0 }, self.graph.div(a, b));
        let relation = self.rolling(given, ratio)?;
        self.check_turning(given, &["a", "b"], "carrier", Turning::Alike(!given.is_set("crossed")));
        self.add_transmission(given, relation).map(Thing::Element)
    }

    pub fn rack(&mut self, given: &Given) -> Option<Thing> {
        let (Thing::Joint(joint), span) = given.thing("joint")? else { return None };
        let (pinion, travel) = (self.rotors(given, ["a"]), self.joint_travel(joint, span));
        let ([pinion], graph) = (pinion?, self.graph);
        let turning = (graph.sub(pinion.angle, pinion.housing), graph.neg(given.scalar("radius")?));
        let relation =
            Relation { terms: vec![turning, (travel?, Expr::ONE)], engaged: pinion.intact, dim: Dim::LENGTH };
        let radius = self.drawn(given.scalar("radius")?);
        self.check_turning(given, &["a", "joint"], "carrier", Turning::Rolling(radius));
        self.add_transmission(given, relation).map(Thing::Element)
    }

    pub fn planetary(&mut self, given: &Given) -> Option<Thing> {
        let &[sun, ring] = given.wholes("teeth")? else { return None };
        self.check_planets(given, sun, ring)?;
        let share = sun as f64 / ring as f64;
        self.three_way(given, ["sun", "ring", "carrier"], 2, [share, 1.0, -1.0 - share])
    }

    pub fn differential(&mut self, given: &Given) -> Option<Thing> {
        self.three_way(given, ["input", "left", "right"], 0, [-2.0, 1.0, 1.0])
    }

    /// The member at `carrying` holds the planets.
    fn three_way(&mut self, given: &Given, names: [&str; 3], carrying: usize, weights: [f64; 3]) -> Option<Thing> {
        let (mut rotors, graph) = (self.rotors(given, names)?, self.graph);
        if let Some(carrier) = self.carrier(given, names[carrying], &names)? {
            let carried = rotors[carrying].angle;
            for (rotor, name) in rotors.iter_mut().zip(names) {
                rotor.angle = self.beside_carrier(given.thing(name)?.0, rotor.angle, &carrier, carried);
            }
        }
        // A differential's input may be a pinion that stands square to its wheels, so the first wheel leads.
        let mut order = names;
        order.rotate_left((carrying + 1) % 3);
        self.check_turning(given, &order, names[carrying], Turning::Alike(true));
        let terms = rotors.iter().zip(weights).map(|(rotor, weight)| (rotor.angle, graph.constant(weight))).collect();
        let engaged = rotors.iter().fold(Expr::ONE, |all, rotor| graph.mul(all, rotor.intact));
        self.add_transmission(given, Relation { terms, engaged, dim: Dim::ANGLE }).map(Thing::Element)
    }

    pub fn gearbox(&mut self, given: &Given) -> Option<Thing> {
        let (ratios, gear, graph) = (given.scalars("ratios")?, given.scalar("gear")?, self.graph);
        self.check_gear_choices(gear, ratios.len(), given.span_of("gear")?)?;
        let gear = self.settable(given, "gear", gear, [0.0, ratios.len() as f64])?;
        let from = |number: usize| graph.sub(gear, graph.constant(number as f64 - 0.5));
        let ratio =
            (2..).zip(&ratios[1..]).fold(ratios[0], |lower, (number, &own)| graph.select(from(number), own, lower));
        let mut relation = self.rolling(given, graph.div(Expr::ONE, ratio))?;
        if self.drawn(ratios[0]) > 0.0 {
            self.check_turning(given, &["a", "b"], "carrier", Turning::Alike(true));
        }
        let exists = graph.min(from(0), graph.neg(from(ratios.len() + 1)));
        relation.engaged = graph.binary(Binary::Guard, exists, graph.select(from(1), relation.engaged, Expr::ZERO));
        self.add_transmission(given, relation).map(Thing::Element)
    }
}
