//! Springs, bushings, and forces along a line.

use std::f64::consts::{PI, TAU};

use rustc_hash::FxHashMap;

use super::Thing;
use super::elements::{ElementNotes, push};
use super::given::Given;
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Frame, Vec3};
use crate::model::{Anchor, Element, ElementKind, JointKind, Linear, Observed, Push, Store, Symbol};
use crate::sema::checker::Checker;
use crate::sema::kinds::{ENDS, Sign, TORSIONAL_DAMPING, TORSIONAL_STIFFNESS};
use crate::sema::values::{Number, Value};
use crate::source::Span;
use crate::syntax::tree::StatementKind;
use crate::units::Dim;

/// What a spring's ends measure.
struct Stretch {
    coordinate: Expr,
    /// The coordinate in the drawing.
    drawn: Expr,
    is_angle: bool,
    /// From one point to the other, if they are points.
    offset: Option<Vec3>,
    /// One, until a shaft that it is on breaks.
    intact: Expr,
}

/// One direction of a spring or a bushing.
#[derive(Clone, Copy)]
struct Strand {
    coordinate: Expr,
    deflection: Expr,
    stiffness: Expr,
    damping: Expr,
    preload: Expr,
    /// In terms of [`Observed::Strain`].
    law: Expr,
}

/// The two arguments, if they are pins or features.
fn anchors(given: &Given) -> Option<[Anchor; 2]> {
    let anchor = |index: usize| match given.arguments.get(index)?.thing()?.0 {
        Thing::Feature(feature) => Some(Anchor::Feature(feature)),
        Thing::Pin(pin) => Some(Anchor::Pin(pin)),
        _ => None,
    };
    Some([anchor(0)?, anchor(1)?])
}

impl Checker<'_> {
    fn is_slide(&self, thing: Thing) -> bool {
        matches!(thing, Thing::Joint(joint) if self.model.joints[joint.0].kind == JointKind::Prismatic)
    }

    /// A lone joint that both turns and slides is taken to slide if `prefers_travel`.
    fn stretch(&mut self, given: &Given, prefers_travel: bool) -> Option<Stretch> {
        let ends: Vec<(Thing, Span)> = given.arguments.iter().filter_map(|entry| entry.thing()).collect();
        let (graph, is_point) = (self.graph, |thing| matches!(thing, Thing::Pin(_) | Thing::Feature(_)));
        let along = |this: &mut Self, coordinate, offset| {
            let drawn = graph.constant(this.drawn(coordinate));
            Some(Stretch { coordinate, drawn, is_angle: false, offset, intact: Expr::ONE })
        };
        let (base, last) = match ends[..] {
            [(a, _), (b, span)] if a == b => return self.bad_value(span, "both ends are on the same thing"),
            [(p, _), (q, _)] if is_point(p) && is_point(q) => {
                let offset = graph.minus(self.world_frame(q)?.origin, self.world_frame(p)?.origin);
                return along(self, graph.norm(offset), Some(offset));
            }
            [(thing @ Thing::Joint(joint), span)] if prefers_travel || self.is_slide(thing) => {
                return self.joint_travel(joint, span).and_then(|travel| along(self, travel, None));
            }
            [last] if !is_point(last.0) => (None, self.rotor(last)?),
            [a, b] if !is_point(a.0) && !is_point(b.0) => (Some(self.rotor(a)?), self.rotor(b)?),
            _ => {
                let message = "this takes two points, one joint, or one or two rotors";
                return self.error(Diagnostic::new(Code::WrongType, ends[0].1.to(ends[ends.len() - 1].1), message));
            }
        };
        let from = base.map_or(last.housing, |base| base.angle);
        let drawn = graph.sub(self.drawn_angle(last.angle), self.drawn_angle(from));
        let intact = graph.mul(last.intact, base.map_or(Expr::ONE, |base| base.intact));
        Some(Stretch { coordinate: graph.sub(last.angle, from), drawn, is_angle: true, offset: None, intact })
    }

    /// An angle as drawn, with the turn that a drive's range may add to a link's.
    fn drawn_angle(&mut self, angle: Expr) -> Expr {
        let graph = self.graph;
        let drawn: FxHashMap<_, _> =
            graph.variables(&[angle]).into_iter().map(|var| (var, self.drawn_term(graph.var(var)))).collect();
        graph.import(graph, angle, &mut FxHashMap::default(), |var| drawn[&var])
    }

    fn drawn_term(&mut self, angle: Expr) -> Expr {
        let (graph, drawn) = (self.graph, self.drawn(angle));
        if !matches!(self.symbol_of(angle), Some(Symbol::BodyAngle(_))) {
            return graph.constant(drawn);
        }
        let start = self.symbol(Symbol::Assembled(angle), drawn);
        let above = |edge: f64, then: f64, otherwise| {
            graph.select(graph.sub(start, graph.constant(drawn + edge)), graph.constant(drawn + then), otherwise)
        };
        above(PI, TAU, above(-PI, 0.0, graph.constant(drawn - TAU)))
    }

    fn require_apart<T>(&mut self, given: &Given) -> Option<T> {
        let message = format!("the ends of `{}` are drawn at one place, so it has no direction", given.name);
        self.error(Diagnostic::new(Code::BadValue, given.span, message).help("draw them apart, or use a `bushing`"))
    }

    pub fn line_force(&mut self, given: &Given) -> Option<Thing> {
        let (stretch, value) = (self.stretch(given, true)?, self.commanded_value(given)?);
        if stretch.is_angle {
            let error =
                Diagnostic::new(Code::WrongType, given.arguments[0].span, "a `force` needs a joint or two points");
            return self.error(error.help("a rotor takes a `torque`, and a body a `load`"));
        } else if stretch.offset.is_some() && stretch.drawn == Expr::ZERO {
            return self.require_apart(given);
        }
        let element =
            Element { pushes: vec![push(stretch.coordinate, value)], ..self.blank(given, ElementKind::Driver)?.0 };
        Some(self.add_element(element, ElementNotes::default().with("force", &[value], Dim::FORCE)))
    }

    pub fn spring(&mut self, given: &Given) -> Option<Thing> {
        let (stretch, graph) = (self.stretch(given, false)?, self.graph);
        let (own, other, [dim, force, stiffness, damping]) = match stretch.is_angle {
            true => ("angle", "length", [Dim::ANGLE, Dim::TORQUE, TORSIONAL_STIFFNESS, TORSIONAL_DAMPING]),
            false => ("length", "angle", [Dim::LENGTH, Dim::FORCE, Dim::STIFFNESS, Dim::DAMPING]),
        };
        if let Some(span) = given.span_of(other) {
            let message = format!("this spring rests at {}, so it takes `{own}`", dim.describe());
            return self.error(Diagnostic::new(Code::UnknownProperty, span, message));
        } else if ["stiffness", "damping", "preload", "law"].iter().all(|name| given.span_of(name).is_none()) {
            let error = Diagnostic::new(Code::MissingProperty, given.span, "a spring needs `stiffness` or a `law`");
            return self.error(error.help(format!("add `{{ stiffness: … {} }}`", stiffness.si_symbol())));
        }
        let rest = given.scalar(own).unwrap_or(stretch.drawn);
        let law = given.item("law").map(|it| self.scalar(it, force).and_then(|law| self.require_formula(law, it.span)));
        let strand = Strand {
            coordinate: stretch.coordinate,
            deflection: graph.sub(stretch.coordinate, rest),
            stiffness: self.open_scalar(given, "stiffness", stiffness, Sign::NotNegative)?,
            damping: self.open_scalar(given, "damping", damping, Sign::NotNegative)?,
            preload: self.open_scalar(given, "preload", force, Sign::Any)?,
            law: law.unwrap_or(Some(Expr::ZERO))?,
        };
        let (mut element, _) = self.blank(given, ElementKind::Spring(None))?;
        let Strand { coordinate, stiffness, damping, preload, law, .. } = strand;
        let linear = Linear::Spring { coordinate, rest, stiffness, damping, preload };
        (element.ends, element.linear) = (anchors(given), (law == Expr::ZERO).then_some(linear));
        let tension = graph.mul(stretch.intact, self.add_strands(&mut element, &[&[strand]])[0]);
        if stretch.intact != Expr::ONE {
            element.pushes[0].other = graph.sub(graph.neg(tension), element.pushes[0].elastic);
        }
        if let Some(offset) = stretch.offset {
            let is_coincident = stretch.drawn == Expr::ZERO;
            if self.least(rest) < 0.0 {
                return self.bad_value(given.span_of(own)?, "`length` cannot be negative");
            } else if [rest, strand.preload, strand.law] == [Expr::ZERO; 3]
                && (is_coincident || strand.damping == Expr::ZERO)
            {
                // Without a length it acts along each axis alike, and so has a force even where its ends meet.
                element.pushes.clear();
                self.add_strands(
                    &mut element,
                    &[&offset.map(|it| Strand { coordinate: it, deflection: it, ..strand })],
                );
            } else if is_coincident {
                return self.require_apart(given);
            }
        }
        let notes = if stretch.is_angle {
            ElementNotes::turning(graph.neg(tension), stretch.coordinate)
        } else {
            element.kind = ElementKind::Spring(Some([tension, strand.deflection]));
            ElementNotes::default().with("force", &[tension], force)
        };
        Some(self.add_element(element, notes.with("deflection", &[strand.deflection], dim)))
    }

    /// Gives an element its pushes and its store, and returns each strand's tension. A law reads its own group.
    fn add_strands(&mut self, element: &mut Element, groups: &[&[Strand]]) -> Vec<Expr> {
        let graph = self.graph;
        let (mut tensions, mut linear, mut integrand) = (Vec::new(), Expr::ZERO, Expr::ZERO);
        for (group, strand) in groups.iter().flat_map(|&group| group.iter().map(move |strand| (group, strand))) {
            let sprung = graph.mul(strand.stiffness, strand.deflection);
            let mean = graph.add(strand.preload, graph.times(0.5, sprung));
            linear = graph.add(linear, graph.mul(mean, strand.deflection));
            let (mut elastic, mut viscous) = (graph.add(strand.preload, sprung), Expr::ZERO);
            if strand.damping != Expr::ZERO {
                viscous = graph.mul(strand.damping, self.speed_of(strand.coordinate));
            }
            if strand.law != Expr::ZERO {
                let fraction = self.observed(Observed::Fraction);
                let [still, moving, partial] = [(Expr::ONE, false), (Expr::ONE, true), (fraction, false)]
                    .map(|(share, moves)| self.apply_law(strand.law, group, share, moves));
                elastic = graph.add(elastic, still);
                viscous = graph.add(viscous, graph.sub(moving, still));
                integrand = graph.add(integrand, graph.mul(partial, strand.deflection));
            }
            element.pushes.push(Push {
                coordinate: strand.coordinate,
                elastic: graph.neg(elastic),
                other: graph.neg(viscous),
            });
            tensions.push(graph.add(elastic, viscous));
        }
        element.store = if integrand == Expr::ZERO {
            Store::Formula(linear)
        } else {
            Store::Integral(graph.add(linear, integrand))
        };
        tensions
    }

    /// A law at a share of the deflections, and at their rates if it `moves`.
    fn apply_law(&mut self, law: Expr, group: &[Strand], share: Expr, moves: bool) -> Expr {
        let (graph, mut strains) = (self.graph, [Expr::ZERO; 6]);
        for (index, strand) in group.iter().enumerate() {
            strains[index] = graph.mul(share, strand.deflection);
            strains[index + 3] = if moves { self.speed_of(strand.coordinate) } else { Expr::ZERO };
        }
        graph.import(graph, law, &mut FxHashMap::default(), |var| match *self.model.symbol(var) {
            Symbol::Observed(Observed::Strain(index)) => strains[index],
            _ => graph.var(var),
        })
    }

    /// The value of `deflection` or `rate`, which depends on the law that it stands in.
    pub fn strain(&mut self, span: Span, is_rate: bool) -> Option<Value> {
        let slot = self.current()?;
        let declaration = self.slot(slot).statement().and_then(|statement| match &statement.kind {
            StatementKind::Declaration(declaration) => Some(declaration),
            _ => None,
        });
        let statements = declaration.iter().flat_map(|it| &it.block).flat_map(|block| &block.statements);
        let holder = statements.into_iter().find(|it| it.span.start <= span.start && span.end <= it.span.end);
        let property = holder
            .and_then(|it| if let StatementKind::Property { name, .. } = &it.kind { Some(&*name.text) } else { None });
        let (Some(declaration), Some(property @ ("law" | "angular_law"))) = (declaration, property) else {
            let error = Diagnostic::new(
                Code::UnknownName,
                span,
                "this name has a value only in the `law` of a spring or a bushing",
            );
            return self.error(
                error.help("elsewhere, write `deflection(spring)`, `speed(measure)` or `rate(measure, drive)`"),
            );
        };
        let is_vector = declaration.kind.text == "bushing";
        let first = self.item(declaration.arguments.as_ref()?.values.first()?, self.slot(slot).scope)?;
        let first = self.thing_of(&first, &ENDS)?;
        let is_length = matches!(first, Thing::Pin(_) | Thing::Feature(_)) || self.is_slide(first);
        let dim = if is_length && property == "law" { Dim::LENGTH } else { Dim::ANGLE };
        let (dim, from) = if is_rate { (dim / Dim::TIME, 3) } else { (dim, 0) };
        let parts = [0, 1, 2].map(|index| Number::new(self.observed(Observed::Strain(from + index)), dim));
        Some(if is_vector { Value::vector(parts, span) } else { parts[0].into() })
    }

    pub fn bushing(&mut self, given: &Given) -> Option<Thing> {
        let ((f, _), (g, span), graph) = (given.thing("f")?, given.thing("g")?, self.graph);
        if f == g || self.seat(f).zip(self.seat(g)).is_some_and(|(a, b)| a.0 == b.0) {
            return self.bad_value(span, "both sides of this bushing are on one body");
        }
        let flips = self.own_flips().inherited();
        let [outer, inner] = [self.world_frame(f)?, self.world_frame(g)?].map(|frame| flips.reverse_axes(graph, frame));
        let three = |name| given.scalars(name).and_then(|it| Vec3::try_from(it).ok()).unwrap_or([Expr::ZERO; 3]);
        let (offset, turn) = (graph.point_in(&outer, inner.origin), self.rotation_vector(&outer, &inner));
        let deflection = graph.minus(offset, three("rest"));
        let mut strands = |coordinates: Vec3, deflections: Vec3, [stiffness, damping, law]: [&'static str; 3], dim| {
            let laws = match given.item(law) {
                Some(item) => self.formula_vector(item, dim)?,
                None => [Expr::ZERO; 3],
            };
            Some([0, 1, 2].map(|i| Strand {
                coordinate: coordinates[i],
                deflection: deflections[i],
                stiffness: three(stiffness)[i],
                damping: three(damping)[i],
                preload: Expr::ZERO,
                law: laws[i],
            }))
        };
        let along = strands(offset, deflection, ["stiffness", "damping", "law"], Dim::FORCE);
        let about = strands(turn, turn, ["angular_stiffness", "angular_damping", "angular_law"], Dim::TORQUE);
        let (along, about) = (along?, about?);
        let resists = about.iter().any(|it| [it.stiffness, it.damping, it.law] != [Expr::ZERO; 3]);
        let (mut element, _) =
            self.blank(given, ElementKind::Bushing(if resists { graph.dot(turn, turn) } else { Expr::ZERO }))?;
        let rates = ["stiffness", "damping", "angular_stiffness", "angular_damping"].map(three);
        element.ends = anchors(given);
        let ends = element.ends.filter(|_| along.iter().chain(&about).all(|strand| strand.law == Expr::ZERO));
        element.linear = ends.map(|ends| Linear::Bushing { ends, rest: flips.reflect(graph, three("rest")), rates });
        let loads: Vec<Expr> =
            self.add_strands(&mut element, &[&along, &about]).into_iter().map(|it| graph.neg(it)).collect();
        let notes =
            ElementNotes::default().with("force", &loads[..3], Dim::FORCE).with("torque", &loads[3..], Dim::TORQUE);
        Some(
            self.add_element(
                element,
                notes.with("deflection", &deflection, Dim::LENGTH).with("twist", &turn, Dim::ANGLE),
            ),
        )
    }

    /// The axis times the angle of the turn from `outer` to `inner`, in the axes of `outer`.
    fn rotation_vector(&self, outer: &Frame, inner: &Frame) -> Vec3 {
        let graph = self.graph;
        let entry = |row: usize, column: usize| graph.dot(outer.axes[row], inner.axes[column]);
        let skew = [(2, 1), (0, 2), (1, 0)].map(|(i, j)| graph.times(0.5, graph.sub(entry(i, j), entry(j, i))));
        let cosine = graph.times(0.5, graph.sub(graph.sum([0, 1, 2].map(|i| entry(i, i))), Expr::ONE));
        if skew[..2] == [Expr::ZERO; 2] {
            return [Expr::ZERO, Expr::ZERO, graph.atan2(skew[2], cosine)];
        }
        // The angle over its sine: by a series in the versine where both are small.
        let versine = graph.sub(Expr::ONE, cosine);
        let terms = [8.0 / 693.0, 8.0 / 315.0, 2.0 / 35.0, 2.0 / 15.0, 1.0 / 3.0, 1.0];
        let series =
            terms.iter().fold(Expr::ZERO, |sum, &term| graph.add(graph.mul(sum, versine), graph.constant(term)));
        let sine = graph.sqrt(graph.max(graph.dot(skew, skew), graph.constant(1e-20)));
        let ratio = graph.div(graph.unsigned_angle(sine, cosine), sine);
        graph.scaled(graph.select(graph.sub(versine, graph.constant(0.005)), ratio, series), skew)
    }
}
