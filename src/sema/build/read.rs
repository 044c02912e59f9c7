//! Reads a declaration's arguments, place and properties as the table of kinds says.

use super::given::{Datum, Entry, Given, Place, Spot};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::Expr;
use crate::model::Symbol;
use crate::sema::checker::{Checker, SlotId};
use crate::sema::facts::Varies;
use crate::sema::kinds::{Kind, PLACEMENT, POINTS, Placing, Sign, Type};
use crate::sema::limits;
use crate::sema::names::{ScopeId, with_suggestion};
use crate::sema::values::{Item, Value};
use crate::source::Span;
use crate::syntax::tree::{self, Block, Declaration, StatementKind};
use crate::units::Dim;

impl<'a> Checker<'a> {
    /// Every part is read, even after one has failed.
    pub(super) fn read_declaration(
        &mut self,
        slot: SlotId,
        kind: &Kind,
        declaration: &'a Declaration,
    ) -> Option<Given> {
        let scope = self.slot(slot).scope;
        let inner = self.contents(slot).unwrap_or(scope);
        let span = declaration.name.as_ref().map_or(declaration.kind.span, |name| name.span);
        let arguments = self.read_arguments(kind, declaration, span, scope);
        let place = self.read_place(kind, declaration, span, scope);
        let properties = self.read_properties(kind, declaration.block.as_ref(), span, inner);
        let name = self.path(slot);
        self.spend(name.len() / limits::BYTES_PER_STEP, span)?;
        self.proceed()?;
        Some(Given { slot, name, span, arguments: arguments?, place: place?, properties: properties? })
    }

    /// The same for what places an instance of a part.
    pub(super) fn read_placement(
        &mut self,
        slot: SlotId,
        declaration: &'a Declaration,
        part: &tree::Part,
    ) -> Option<Given> {
        let (scope, span) = (self.slot(slot).scope, self.slot(slot).span());
        let (place, mut properties) = (self.read_place(&PLACEMENT, declaration, span, scope), Vec::<Entry>::new());
        for statement in
            declaration.block.iter().flat_map(|block| &block.statements).filter(|it| super::is_placing(it, part))
        {
            let StatementKind::Property { name, value } = &statement.kind else { continue };
            if let Some(first) = properties.iter().find(|entry| entry.name == name.text) {
                let error = Diagnostic::new(Code::DuplicateName, name.span, format!("`{}` is given twice", name.text));
                return self.error(error.also(first.span, "first given here"));
            }
            let property = PLACEMENT.property(&name.text)?;
            properties.push(self.read(property.name, property.ty, value, scope)?);
        }
        Some(Given { slot, name: self.path(slot), span, arguments: Vec::new(), place: place?, properties })
    }

    fn read_arguments(
        &mut self,
        kind: &Kind,
        declaration: &'a Declaration,
        span: Span,
        scope: ScopeId,
    ) -> Option<Vec<Entry>> {
        let written = declaration.arguments.as_ref().map_or(&[][..], |arguments| &arguments.values);
        let count = kind.arguments.len();
        if written.len() < count || (written.len() > count && !kind.repeats_last) {
            let amount = match count {
                0 => "no".to_owned(),
                _ if kind.repeats_last => format!("at least {count}"),
                _ => count.to_string(),
            };
            let span = declaration.arguments.as_ref().map_or(span, |arguments| arguments.span);
            let error = Diagnostic::new(Code::WrongType, span, format!("`{}` takes {amount} arguments", kind.name));
            return self.error(error.help(format!("write `{}`", kind.signature())));
        }
        let formal = kind.arguments.iter().chain(kind.arguments.last().into_iter().cycle());
        let entries: Vec<Entry> = written
            .iter()
            .zip(formal)
            .filter_map(|(value, formal)| self.read(formal.name, formal.ty, value, scope))
            .collect();
        (entries.len() == written.len()).then_some(entries)
    }

    fn read_place(
        &mut self,
        kind: &Kind,
        declaration: &'a Declaration,
        span: Span,
        scope: ScopeId,
    ) -> Option<Option<Place>> {
        let Some(placement) = &declaration.placement else {
            if kind.placing != Placing::Required {
                return Some(None);
            }
            let error = Diagnostic::new(Code::MissingProperty, span, format!("a {} needs a position", kind.name));
            return self.error(error.help("add `at (x, y)` to fix it, or `near (x, y)` to let it move"));
        };
        let refusal = |message| Diagnostic::new(Code::WrongType, placement.span, message);
        match kind.placing {
            Placing::Neither => {
                let error = refusal(format!("`{}` takes no position", kind.name));
                return self.error(error.fix("remove the position", placement.span, ""));
            }
            Placing::At | Placing::Drawn if !placement.fixed => {
                let keyword = Span { end: placement.span.start + "near".len() as u32, ..placement.span };
                let error = refusal(format!("a {} cannot move by itself, so it takes `at`", kind.name));
                return self.error(error.help("to let it move, put it in a body").fix("write `at`", keyword, "at"));
            }
            _ => {}
        }
        let is_drawn = !placement.fixed || kind.placing == Placing::Drawn;
        let spot = self.placed(&placement.position, scope, |this, item| this.spot(item, is_drawn))?;
        Some(Some(Place { is_fixed: placement.fixed, spot, span: placement.position.span }))
    }

    /// Reports each name that is no property of the kind, and tells whether there was none.
    pub fn check_property_names(&mut self, kind: &Kind, block: &Block) -> bool {
        let mut is_sound = true;
        for statement in &block.statements {
            let StatementKind::Property { name, .. } = &statement.kind else { continue };
            if kind.property(&name.text).is_some() {
                continue;
            }
            is_sound = false;
            let known: Vec<&str> = kind.properties().map(|property| property.name).collect();
            let help =
                if known.is_empty() { "it has none".to_owned() } else { format!("it has `{}`", known.join("`, `")) };
            let message = format!("a {} has no property `{}`", kind.name, name.text);
            let error = Diagnostic::new(Code::UnknownProperty, name.span, message).help(help);
            self.error::<()>(with_suggestion(error, &name.text, known));
        }
        is_sound
    }

    pub fn read_properties(
        &mut self,
        kind: &Kind,
        block: Option<&'a Block>,
        owner: Span,
        scope: ScopeId,
    ) -> Option<Vec<Entry>> {
        // After a slip in a name, a missing property is no news.
        let mut is_legible = block.is_none_or(|block| self.check_property_names(kind, block));
        let (mut entries, mut seen) = (Vec::new(), Vec::<&tree::Name>::new());
        for statement in block.iter().flat_map(|block| &block.statements) {
            let (name, value) = match &statement.kind {
                StatementKind::Property { name, value } => (name, value),
                other => {
                    is_legible &= self.check_content(kind, other, statement.header);
                    continue;
                }
            };
            let Some(property) = kind.property(&name.text) else { continue };
            if let Some(first) = seen.iter().find(|first| first.text == name.text) {
                let error = Diagnostic::new(Code::DuplicateName, name.span, format!("`{}` is given twice", name.text));
                is_legible = self.error::<()>(error.also(first.span, "first given here")).is_some();
                continue;
            }
            seen.push(name);
            entries.extend(self.read(property.name, property.ty, value, scope));
        }
        let is_missing = |name: &str| !seen.iter().any(|seen| seen.text == name);
        let missing: Vec<_> = kind.properties().filter(|it| it.default.is_none() && is_missing(it.name)).collect();
        if is_legible && !missing.is_empty() {
            let names: Vec<&str> = missing.iter().map(|property| property.name).collect();
            let error = Diagnostic::new(
                Code::MissingProperty,
                owner,
                format!("a {} needs `{}`", kind.name, names.join("` and `")),
            );
            return self.error(error.help(format!("add `{{ {}: … }}` with {}", names[0], missing[0].ty.describe())));
        }
        (is_legible && entries.len() == seen.len()).then_some(entries)
    }

    /// Whether a statement that is no property leaves the properties around it to be trusted.
    fn check_content(&mut self, kind: &Kind, statement: &StatementKind, span: Span) -> bool {
        let is_property = |word: &tree::Name| kind.property(&word.text).is_some();
        match statement {
            StatementKind::Broken(broken) => {
                kind.class.holds_things() && !broken.kind.as_ref().is_some_and(is_property)
            }
            StatementKind::Declaration(it) if is_property(&it.kind) && !kind.class.holds_things() => {
                let error =
                    Diagnostic::new(Code::Syntax, span, format!("a property takes a colon: `{}: …`", it.kind.text));
                self.error::<()>(error).is_some()
            }
            _ if kind.class.holds_things() && kind.name != "table" => true,
            _ => {
                let error = Diagnostic::new(Code::WrongType, span, format!("a {} holds only properties", kind.name));
                self.error::<()>(error.help("move this out of the braces")).is_some()
            }
        }
    }

    fn read(&mut self, name: &'static str, ty: Type, value: &'a tree::Expr, scope: ScopeId) -> Option<Entry> {
        // A link has no length until it is built, so its own centre is kept as fractions of that.
        if let ("center", tree::ExprKind::Call { function, arguments }) = (name, &value.kind)
            && let ("uv", [u, v]) = (&*function.text, &arguments[..])
        {
            let [u, v] = [u, v].map(|part| {
                let item = self.item(part, scope)?;
                self.dimension(name, &item, Dim::NONE, Sign::Any)
            });
            return Some(Entry { name, datum: Datum::Scalars(vec![u?, v?]), span: value.span });
        }
        let datum = match ty {
            Type::Direction | Type::Point | Type::Points | Type::Loops => {
                self.placed(value, scope, |this, item| this.datum(name, ty, item))
            }
            _ => self.item(value, scope).and_then(|item| self.datum(name, ty, &item)),
        };
        Some(Entry { name, datum: datum?, span: value.span })
    }

    fn datum(&mut self, name: &str, ty: Type, item: &Item) -> Option<Datum> {
        Some(match (ty, &item.value) {
            (Type::Flag, Value::Truth(condition)) => match self.act_on(condition) {
                Some(flag) => Datum::Flag(flag),
                None => return self.bad_value(item.span, format!("`{name}` must be the same in every pose and build")),
            },
            (Type::Scalar(dim, sign), _) => Datum::Scalar(self.dimension(name, item, dim, sign)?),
            (Type::Scalars(count, dim, sign), _) => {
                Datum::Scalars(self.several(item, ty, count, |this, entry| this.dimension(name, entry, dim, sign))?)
            }
            (Type::Whole(sign), _) | (Type::Wholes(0, sign), Value::Number(_)) => {
                Datum::Wholes(vec![self.signed_whole(name, item, sign)?])
            }
            (Type::Wholes(count, sign), _) => {
                Datum::Wholes(self.several(item, ty, count, |this, entry| this.signed_whole(name, entry, sign))?)
            }
            (Type::Direction, _) => {
                let [x, y, z] = self.direction(item)?.map(|entry| self.require_still(entry, item.span));
                Datum::Direction([x?, y?, z?])
            }
            (Type::Varying(dim), _) => {
                Datum::Scalar(self.scalar(item, dim).and_then(|it| self.require_formula(it, item.span))?)
            }
            // A torque in the plane is about z.
            (Type::Vector(Dim::TORQUE), Value::Number(_)) => {
                let (zero, about_z) = (self.derived(Expr::ZERO, item.span), self.number(item)?);
                let value = Value::vector([zero, zero, about_z], item.span);
                Datum::Direction(self.formula_vector(&Item { value, span: item.span }, Dim::TORQUE)?)
            }
            (Type::Vector(dim), Value::Number(_)) => {
                let help = format!("give it a direction, as in `(0, {})`", self.text(item.span));
                return self.error(
                    self.mismatch(item, &format!("{} with two or three coordinates", dim.describe())).help(help),
                );
            }
            (Type::Vector(dim), _) => Datum::Direction(self.formula_vector(item, dim)?),
            (Type::Open(_), _) => Datum::Item(item.clone()),
            (Type::Point, _) => Datum::Spots(vec![(self.spot(item, false)?, item.span)]),
            (Type::Points, _) => {
                Datum::Spots(self.several(item, ty, 0, |this, entry| Some((this.spot(entry, false)?, entry.span)))?)
            }
            (Type::Loops, _) => Datum::Loops(self.several(item, ty, 0, |this, points| {
                this.several(points, Type::Points, 0, |this, entry| Some((this.spot(entry, false)?, entry.span)))
            })?),
            (Type::Interval(dim), Value::Range(range)) => {
                let [low, high] = self.fit_range(range, item.span, dim)?.map(|end| self.require_still(end, item.span));
                let (low, high) = (low?, high?);
                if self.least(self.graph.sub(high, low)) <= 0.0 {
                    return self.bad_value(item.span, format!("`{name}` must run from low to high"));
                }
                Datum::Scalars(vec![low, high])
            }
            (Type::Range, Value::Range(range)) => Datum::Range(range.clone()),
            (Type::Text, Value::Text(text)) => Datum::Text(text.clone()),
            (Type::Choice(words), Value::Text(text)) if words.contains(&&**text) => Datum::Text(text.clone()),
            (Type::Thing(wanted), _) => Datum::Thing(self.thing_of(item, wanted)?),
            _ => return self.wrong_type(item, &ty.describe()),
        })
    }

    fn several<T>(
        &mut self,
        item: &Item,
        ty: Type,
        count: usize,
        mut read: impl FnMut(&mut Self, &Item) -> Option<T>,
    ) -> Option<Vec<T>> {
        let Some(entries) = item.entries().filter(|entries| entries.len() == count || count == 0) else {
            return self.wrong_type(item, &ty.describe());
        };
        if entries.len() == 0 {
            let code = if let Type::Points = ty { Code::BadShape } else { Code::BadValue };
            return self.error(Diagnostic::new(code, item.span, "this list is empty"));
        } else if entries.len() > limits::POINTS {
            return self.error(Diagnostic::new(
                Code::Limit,
                item.span,
                format!("this has over {} entries", limits::POINTS),
            ));
        }
        self.spend(16 * entries.len(), item.span)?;
        entries.map(|entry| read(self, &entry)).collect()
    }

    pub fn dimension(&mut self, name: &str, item: &Item, dim: Dim, sign: Sign) -> Option<Expr> {
        let expr = self.scalar(item, dim)?;
        self.require_still(expr, item.span)?;
        let tiny = 1.0 / limits::MAGNITUDE;
        let is_below = sign == Sign::NotZero && self.drawn(expr) < 0.0;
        let worst = if is_below { self.greatest(expr) } else { self.least(expr) };
        let rule = match sign {
            Sign::NotNegative if worst < 0.0 => "cannot be negative",
            Sign::Positive if worst < tiny => "must be above zero",
            Sign::NotZero if (if is_below { -worst } else { worst }) < tiny => "cannot be zero",
            _ => return Some(expr),
        };
        let verb = if self.varies(expr) == Varies::Never { "it is" } else { "its tolerances take it to" };
        self.bad_value(item.span, format!("`{name}` {rule}, and {verb} {}", self.show(worst, dim)))
    }

    fn signed_whole(&mut self, name: &str, item: &Item, sign: Sign) -> Option<i64> {
        self.dimension(name, item, Dim::NONE, sign)?;
        self.whole(item, &format!("`{name}`"))
    }

    /// If `is_drawn`, coordinates that move are taken from the drawing.
    pub(super) fn spot(&mut self, item: &Item, is_drawn: bool) -> Option<Spot> {
        if let Value::Thing(_) = item.value {
            return self.thing_of(item, &POINTS).map(Spot::Named);
        }
        let vector = self.vector(item)?;
        let mut at = self.fit_vector(&vector, Dim::LENGTH)?;
        for (entry, span) in at.iter_mut().zip(vector.spans) {
            if is_drawn && self.varies(*entry) == Varies::WithPose {
                *entry = self.freeze(*entry, |_, symbol| matches!(symbol, Symbol::Tolerance(_)));
            }
            self.require_still(*entry, span)?;
        }
        Some(Spot::Coordinates { at, is_planar: vector.is_planar })
    }
}
