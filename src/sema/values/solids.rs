//! Measures of the room that things take up.

use super::{Call, Item, Number, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Expr;
use crate::model::{GapQuery, Solid, Symbol};
use crate::sema::build::Thing;
use crate::sema::checker::Checker;
use crate::sema::claims::LateUse;
use crate::sema::facts::Varies;
use crate::sema::kinds::{BODIES, SOLIDS};
use crate::units::Dim;

impl Checker<'_> {
    /// The variable of a symbol that can be checked only once every thing is built.
    pub(super) fn late_symbol(&mut self, symbol: Symbol, call: &Call) -> Expr {
        let expr = self.symbol(symbol, f64::NAN);
        let arguments = call.arguments.iter().map(|argument| argument.span).collect();
        self.claims.late_uses.push(LateUse { expr, span: call.span, arguments });
        expr
    }

    fn late_measure(&mut self, symbol: Symbol, call: &Call, dim: Dim) -> Option<Value> {
        Some(Number::new(self.late_symbol(symbol, call), dim).into())
    }

    pub fn solid(&mut self, item: &Item) -> Option<Solid> {
        let thing = self.thing_of(item, &SOLIDS)?;
        match (thing, self.body_of(thing)) {
            (_, Some(body)) => Some(Solid::Body(body)),
            (Thing::Pin(pin), _) => Some(Solid::Pin(pin)),
            (Thing::Cam(cam), _) => Some(Solid::Shape(self.things.cams[cam].shape)),
            (Thing::Shape(shape), _) => Some(Solid::Shape(shape)),
            _ => None,
        }
    }

    /// Two solids that have a gap to speak of.
    fn pair(&mut self, call: &Call) -> Option<(Solid, Solid)> {
        let [a, b] = [0, 1].map(|index| self.solid(&call.arguments[index]));
        let (a, b) = (a?, b?);
        let holds = |whole, part| match (whole, part) {
            (Solid::Body(body), Solid::Shape(shape)) => self.model.shapes[shape.0].body == body,
            _ => false,
        };
        if a == b || holds(a, b) || holds(b, a) {
            return self.bad_value(call.span, "this measures a thing against itself");
        }
        let (Solid::Body(first), Solid::Body(second)) = (a, b) else { return Some((a, b)) };
        let [one, other] = [first, second].map(|body| &self.model.bodies[body.0]);
        let Some(pin) = self.shared_pin(first, second).filter(|_| one.link.is_some() && other.link.is_some()) else {
            return Some((a, b));
        };
        let pin = &self.model.pins[pin.0];
        let message =
            format!("`{}` and `{}` share the pin `{}`, so they always overlap", one.name, other.name, pin.name);
        let error = Diagnostic::new(Code::JoinedPair, call.span, message)
            .also(pin.span, "they are joined here")
            .help("to check a stop or a lug, give that shape a name and measure it, as in `clearance(a.stop, b)`");
        self.error(error)
    }

    pub fn clearance(&mut self, call: &Call) -> Option<Value> {
        let query = match &call.arguments[..] {
            [] => GapQuery::All,
            [one] if self.is_group(one) => GapQuery::Beyond(self.group(one)?),
            [a, b] if self.is_group(a) || self.is_group(b) => {
                let (a, b) = (self.group(a), self.group(b));
                GapQuery::Across(a?, b?)
            }
            [one] => GapQuery::Around(self.solid(one)?),
            _ => self.pair(call).map(|(a, b)| GapQuery::Between(a, b))?,
        };
        self.late_measure(Symbol::Clearance(query), call, Dim::LENGTH)
    }

    pub fn overlap(&mut self, call: &Call) -> Option<Value> {
        let (a, b) = self.pair(call)?;
        self.late_measure(Symbol::Overlap(a, b), call, Dim::LENGTH)
    }

    pub fn extent(&mut self, call: &Call) -> Option<Value> {
        let (solid, direction) = (self.solid(&call.arguments[0]), self.direction(&call.arguments[1]));
        let (solid, direction) = (solid?, direction?);
        for entry in direction {
            self.require_smooth(entry, Varies::WithPose, call.arguments[1].span, "a direction")?;
        }
        let [origin, direction] = self.in_world(direction, false, call.span)?;
        let extent = self.late_symbol(Symbol::Extent(solid, direction), call);
        Some(Number::new(self.graph.sub(extent, self.graph.dot(origin, direction)), Dim::LENGTH).into())
    }

    pub fn swept_area(&mut self, call: &Call) -> Option<Value> {
        let thing = self.thing_of(&call.arguments[0], &BODIES)?;
        let body = self.require_body(thing, call.arguments[0].span)?;
        self.late_measure(Symbol::SweptArea(body), call, Dim::AREA)
    }
}
