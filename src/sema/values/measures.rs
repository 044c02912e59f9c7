//! Measures of points, axes and rotors, and of the motion as a whole.

use std::f64::consts::FRAC_PI_2;

use super::{Call, Item, Number, Origin, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Vec3};
use crate::model::{BodyId, Condition, Count, DriveId, FeatureKind, Mobility, PinId, Symbol};
use crate::sema::build::{Element, Thing};
use crate::sema::checker::Checker;
use crate::sema::facts::Varies;
use crate::sema::kinds::{BODIES, Class, JOINTS, LINKS, ROTORS};
use crate::sema::unsigned::Unsigned;
use crate::units::Dim;

fn angle(expr: Expr) -> Value {
    Number::new(expr, Dim::ANGLE).into()
}

impl Checker<'_> {
    /// A feature, a pin, or a point given by its world coordinates.
    pub fn element(&mut self, item: &Item) -> Option<Element> {
        match item.value {
            Value::Thing(slot) if matches!(self.class(slot), Class::Pin | Class::Feature) => {
                self.thing(slot, item.span).and_then(|thing| self.element_of(thing))
            }
            Value::Tuple(_) => self.position(item).map(Element::point),
            Value::Thing(slot) if self.class(slot).has_outline() => {
                let error = self.mismatch(item, "a feature or a pin");
                self.error(error.help("`clearance(a, b)` measures the gap between bodies"))
            }
            _ => self.wrong_type(item, "a feature or a pin"),
        }
    }

    fn position(&mut self, item: &Item) -> Option<Vec3> {
        let vector = self.vector(item)?;
        self.fit_vector(&vector, Dim::LENGTH)
    }

    pub fn distance(&mut self, call: &Call) -> Option<Value> {
        let is_curve = |item: &Item| matches!(item.value, Value::Thing(slot) if self.class(slot) == Class::Curve);
        if let Some(curve) = call.arguments.iter().position(is_curve) {
            return self.distance_to_curve(&call.arguments[1 - curve], &call.arguments[curve]);
        }
        let [a, b] = [0, 1].map(|index| self.element(&call.arguments[index]));
        let (a, b) = (a?, b?);
        let Some(distance) = self.separation(&a, &b, None) else {
            let message = format!("there is no distance between a {} and a {}", a.noun(), b.noun());
            return self.error(Diagnostic::new(Code::WrongType, call.span, message));
        };
        Some(Number::new(distance, Dim::LENGTH).into())
    }

    pub fn angle(&mut self, call: &Call) -> Option<Value> {
        let (a, b) = match &call.arguments[..] {
            [rotor] => {
                let thing = self.thing_of(rotor, &ROTORS)?;
                return self.rotor_angle(thing, rotor.span).map(angle);
            }
            [a, b] => {
                let (a, b) = (self.heading(a), self.heading(b));
                (a?, b?)
            }
            _ => self.arms(call)?,
        };
        let between = self.angle_between(a, b);
        if self.varies(between) >= Varies::WithPose {
            let could_be_signed = call.arguments.len() == 3 && [a[2], b[2]] == [Expr::ZERO; 2];
            self.claims.unsigned.insert(between, Unsigned { call: call.span, could_be_signed });
        }
        Some(angle(between))
    }

    pub fn angle_between(&self, a: Vec3, b: Vec3) -> Expr {
        let graph = self.graph;
        graph.unsigned_angle(graph.norm(graph.cross(a, b)), graph.dot(a, b))
    }

    /// The axis of a feature or a joint, the line of a link, or a vector.
    fn heading(&mut self, item: &Item) -> Option<Vec3> {
        let Value::Thing(slot) = item.value else { return self.direction(item) };
        let class = self.class(slot);
        if matches!(class, Class::Feature | Class::Link | Class::Joint) {
            let thing = self.thing(slot, item.span)?;
            let kind = self.element_of(thing).map(|element| element.kind);
            if !matches!(kind, Some(FeatureKind::Point | FeatureKind::Sphere { .. })) {
                return Some(self.written_frame(thing)?.axes[if class == Class::Link { 0 } else { 2 }]);
            }
        }
        let error = self.mismatch(item, "something with an axis");
        self.error(error.help("the angle at a point takes three: `angle(P, Q, R)`; a body has `.axis` and `.xaxis`"))
    }

    /// The vectors from the second of three points to the other two.
    fn arms(&mut self, call: &Call) -> Option<(Vec3, Vec3)> {
        let [p, q, r] = [0, 1, 2].map(|index| self.position(&call.arguments[index]));
        let (p, q, r) = (p?, q?, r?);
        if p == q || r == q {
            return self.bad_value(call.span, "the middle point must differ from the other two");
        }
        Some((self.graph.minus(p, q), self.graph.minus(r, q)))
    }

    pub fn transmission_angle(&mut self, call: &Call) -> Option<Value> {
        let ((a, b), graph) = (self.arms(call)?, self.graph);
        let off_square = graph.atan2(graph.dot(a, b), graph.norm(graph.cross(a, b)));
        Some(angle(graph.sub(graph.constant(FRAC_PI_2), graph.abs(off_square))))
    }

    pub fn signed_angle(&mut self, call: &Call) -> Option<Value> {
        let ((a, b), graph) = (self.arms(call)?, self.graph);
        if a[2] != Expr::ZERO || b[2] != Expr::ZERO {
            let error =
                Diagnostic::new(Code::WrongType, call.span, "`signed_angle` needs three points in one xy plane");
            return self.error(error.help("`angle(P, Q, R)` works in space"));
        }
        let (y, x) = (graph.cross(a, b)[2], graph.dot(a, b));
        let wrapped = graph.atan2(y, x);
        if self.varies(wrapped) == Varies::Never {
            return Some(angle(wrapped));
        }
        self.require_smooth(wrapped, Varies::WithPose, call.span, "`signed_angle`")?;
        let drawn = self.drawn(wrapped);
        Some(angle(self.symbol(Symbol::Winding { y, x }, drawn)))
    }

    pub fn travel(&mut self, call: &Call) -> Option<Value> {
        let Thing::Joint(joint) = self.thing_of(&call.arguments[0], &JOINTS)? else { return None };
        Some(Number::new(self.joint_travel(joint, call.arguments[0].span)?, Dim::LENGTH).into())
    }

    pub fn rate(&mut self, call: &Call) -> Option<Value> {
        let [measure, along] = [&call.arguments[0], &call.arguments[1]];
        let drive = match along.value {
            Value::Number(number) => self.symbol_of(number.expr).cloned(),
            _ => None,
        };
        let number = self.number(measure);
        let Some(Symbol::Drive(drive)) = drive else {
            let error = self.mismatch(along, "the name of a drive");
            return self.error(error.help("for the ratio of two measures, write `rate(a, theta) / rate(b, theta)`"));
        };
        let number = number?;
        self.require_formula_of(number.expr, Varies::WithMotion, measure.span, "`rate`")?;
        let smooth = if self.has_steps(number.expr) { self.graph.with_seams(number.expr) } else { number.expr };
        let expr = match self.varies(number.expr) {
            Varies::Never | Varies::ByBuild => Expr::ZERO,
            _ => self.nested_symbol(Symbol::Rate(smooth, drive), call.span)?,
        };
        let per = Number::new(Expr::ONE, self.model.drives[drive.0].dim);
        self.product(number.with(expr), per, true, call.span).map(Value::Number)
    }

    /// Where the velocities of two bodies agree.
    pub fn instant_center(&mut self, call: &Call) -> Option<Value> {
        let (graph, mut twists, mut bodies) = (self.graph, Vec::new(), Vec::new());
        for item in &call.arguments {
            let thing = self.thing_of(item, &BODIES)?;
            let body = self.require_body(thing, item.span)?;
            let mobility = self.model.bodies[body.0].mobility;
            if !matches!(mobility, Mobility::Planar | Mobility::Fixed) {
                let error = Diagnostic::new(Code::WrongType, item.span, "only a planar body has an instant centre");
                return self.error(error.help("place it `near (x, y)`, with two coordinates"));
            }
            let frame = self.world_frame(Thing::Body(body))?;
            let entries @ [x, y, cos, sin] = [frame.origin[0], frame.origin[1], frame.axes[0][0], frame.axes[0][1]];
            let [dx, dy, dcos, dsin] = entries.map(|entry| match self.varies(entry) {
                Varies::Never | Varies::ByBuild => Expr::ZERO,
                _ => self.late_symbol(Symbol::Rate(entry, DriveId(0)), call),
            });
            let spin = graph.sub(graph.mul(cos, dsin), graph.mul(sin, dcos));
            twists.push([graph.add(dx, graph.mul(spin, y)), graph.sub(dy, graph.mul(spin, x)), spin]);
            bodies.push(body);
        }
        let [along_x, along_y, spin] = graph.minus(twists[0], twists[1]);
        if spin == Expr::ZERO {
            return self
                .bad_value(call.span, "these two never turn relative to each other, so they have no instant centre");
        }
        // Two that share a pin turn about it even at the instant when they do not turn at all.
        let pinned = self.shared_pin(bodies[0], bodies[1]).or_else(|| {
            let ends =
                [[bodies[0], bodies[1]], [bodies[1], bodies[0]]].into_iter().find(|ends| self.is_fixed(ends[0]))?;
            let pins = &self.model.bodies[ends[1].0].link.as_ref()?.pins;
            pins.iter().map(|it| it.0).find(|&pin| self.is_fixed_pin(pin))
        });
        let centre = match pinned {
            Some(pin) => self.world_frame(Thing::Pin(pin))?.origin,
            None => [graph.div(graph.neg(along_y), spin), graph.div(along_x, spin), Expr::ZERO],
        };
        Some(Value::vector(centre[..2].iter().map(|&entry| Number::new(entry, Dim::LENGTH)), call.span))
    }

    /// `max(P.x)` would be just `P.x`, where its extreme over the motion is meant.
    pub fn require_choice(&mut self, call: &Call, meant: &str) -> Option<()> {
        match &call.arguments[..] {
            [Item { value: Value::Number(number), .. }] if self.varies(number.expr) >= Varies::WithPose => {
                let error =
                    Diagnostic::new(Code::WrongType, call.span, "this chooses among several values, and has only one");
                self.error(
                    error.help(format!(
                        "for the extreme over the motion write `{meant}(…)`, and for a stroke `spread(…)`"
                    )),
                )
            }
            _ => Some(()),
        }
    }

    /// `low` times the lowest value plus `high` times the highest.
    pub fn extremes(&mut self, call: &Call, [low, high]: [f64; 2]) -> Option<Value> {
        let (number, graph) = (self.number(&call.arguments[0])?, self.graph);
        let stretch = match call.arguments.get(1) {
            Some(item) => self.narrowing(item)?.map(Box::new),
            None => None,
        };
        let mut weighted_lowest = |weight: f64, expr| match weight == 0.0 || self.varies(expr) <= Varies::ByBuild {
            true => Some(graph.times(weight, expr)),
            false => Some(graph.times(weight, self.nested_symbol(Symbol::Lowest(expr, stretch.clone()), call.span)?)),
        };
        let (first, second) = (weighted_lowest(low, number.expr)?, weighted_lowest(-high, graph.neg(number.expr))?);
        let value = graph.add(first, second);
        self.model.extremes.push(crate::model::Extreme { value, measure: number.expr, span: call.arguments[0].span });
        Some(number.with(value).into())
    }

    pub fn count(&mut self, call: &Call, count: Count) -> Option<Value> {
        let expr = self.symbol(Symbol::Count(count), f64::NAN);
        Some(self.derived(expr, call.span).into())
    }

    pub fn pieces(&mut self, call: &Call) -> Option<Value> {
        let condition = self.truth(&call.arguments[0])?;
        self.spend(condition.comparisons().len(), call.span)?;
        let expr = self.late_symbol(Symbol::Pieces(Condition::clone(&condition)), call);
        Some(self.derived(expr, call.span).into())
    }

    pub fn uv(&mut self, call: &Call) -> Option<Value> {
        let [u, v] = [0, 1].map(|index| self.scalar(&call.arguments[index], Dim::NONE));
        let Some(link) = self.scope(call.scope).holder.filter(|&holder| self.class(holder) == Class::Link) else {
            let error = Diagnostic::new(Code::WrongType, call.span, "`uv` has a meaning only inside a link");
            return self.error(error.help("give coordinates, such as `(10, 20)`"));
        };
        let length = self.thing(link, call.span).and_then(|link| self.size_named(link, "length"))?;
        Some(Value::vector([u?, v?].map(|part| Number::new(self.graph.mul(part, length), Dim::LENGTH)), call.span))
    }

    pub fn grashof(&mut self, call: &Call) -> Option<Value> {
        let things = [0, 1, 2, 3].map(|index| self.thing_of(&call.arguments[index], &LINKS));
        let links: Vec<BodyId> = things.into_iter().map(|thing| self.body_of(thing?)).collect::<Option<_>>()?;
        if let Some(again) = (1..4).find(|&index| links[..index].contains(&links[index])) {
            return self.bad_value(call.arguments[again].span, "`grashof` takes four different links");
        }
        let lengths: Vec<Expr> = links.iter().map(|&link| self.length_in_loop(link, &links)).collect::<Option<_>>()?;
        let graph = self.graph;
        let shortest = lengths.iter().fold(lengths[0], |a, &b| graph.min(a, b));
        let longest = lengths.iter().fold(lengths[0], |a, &b| graph.max(a, b));
        let margin = graph.sub(graph.sum(lengths.iter().copied()), graph.times(2.0, graph.add(shortest, longest)));
        let drawn: Vec<f64> = lengths.iter().map(|&length| self.drawn(length)).collect();
        let relative = self.drawn(margin) / self.drawn(longest);
        let is_level = relative.abs() < 1e-12;
        let shortest = links[(0..4).min_by(|&a, &b| drawn[a].total_cmp(&drawn[b]))?];
        let class = match links.iter().find(|link| self.model.bodies[link.0].mobility == Mobility::Fixed) {
            _ if is_level => &"change point: the links can all lie in line",
            _ if relative < 0.0 => &"not Grashof: a triple rocker, in which no link goes round",
            None => &"Grashof: the shortest link goes round",
            Some(&frame) if frame == shortest => &"Grashof: a drag link, in which both cranks go round",
            Some(&frame) if self.shared_pin(frame, shortest).is_some() => &"Grashof: a crank-rocker",
            Some(_) => &"Grashof: a double rocker, whose coupler goes round",
        };
        let margin = if is_level && graph.value(margin).is_some() { Expr::ZERO } else { margin };
        Some(Number { origin: Origin::Grashof(class), ..Number::new(margin, Dim::LENGTH) }.into())
    }

    /// The distance between the two pins by which a link joins the others, or else between its first two.
    fn length_in_loop(&self, link: BodyId, links: &[BodyId]) -> Option<Expr> {
        let pins = &self.model.bodies[link.0].link.as_ref()?.pins;
        let shared: Vec<PinId> =
            links.iter().filter(|&&it| it != link).filter_map(|&it| self.shared_pin(link, it)).collect();
        let places: Vec<_> = shared.iter().filter_map(|&pin| self.place_on(pin, link)).collect();
        let [[ax, ay], [bx, by]] = if let [a, b] = places[..] { [a, b] } else { [pins[0].1, pins[1].1] };
        Some(self.graph.norm(self.graph.minus([bx, by, Expr::ZERO], [ax, ay, Expr::ZERO])))
    }
}
