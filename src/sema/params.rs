//! `param`s: their overrides, their tolerances, and what depends on them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::build::Given;
use super::checker::{Checker, SlotId};
use super::facts::Varies;
use super::kinds::PARAM;
use super::load::{Program, SettingValue};
use super::names::ScopeId;
use super::values::{Item, Number, Origin, Scale, Value, is_vector};
use crate::diagnostic::{Code, Diagnostic, suggest};
use crate::math::{Binary, Expr, Var};
use crate::model::{Freedom, Param, Scatter, Symbol, Tolerance, ToleranceId};
use crate::source::{FileId, Span};
use crate::syntax::tree::{self, BinaryOp, StatementKind};
use crate::units::Dim;

/// A slot remembers this many of the `param`s that it depends on.
const REMEMBERED: usize = 16;

/// What is known of a numeric `param` beyond what the model holds.
struct Note {
    /// If it is a plain number: the metres that 1 stands for as a length.
    metres: Option<f64>,
    is_used_as_length: bool,
    /// An earlier plain `param` that it is added to or compared with.
    is_like: Option<u32>,
    /// Whether the model would differ if it were known to be a length.
    depends_on_length: bool,
}

pub struct Params {
    /// Parallel to the model's.
    notes: Vec<Note>,
    /// The paths of the plain ones that an earlier pass has found to be lengths.
    lengths: Option<FxHashSet<String>>,
    /// The path of every `param`, numeric or not.
    paths: Vec<String>,
    /// For the text of an override: the file whose units it is in.
    homes: FxHashMap<FileId, FileId>,
    /// The slot that made each shape.
    pub shape_slots: Vec<SlotId>,
    pub bad_overrides: Vec<String>,
}

impl Params {
    pub fn new(program: &Program, lengths: Option<FxHashSet<String>>) -> Self {
        let bad_overrides = program.bad_overrides.clone();
        Self {
            notes: Vec::new(),
            lengths,
            paths: Vec::new(),
            homes: FxHashMap::default(),
            shape_slots: Vec::new(),
            bad_overrides,
        }
    }

    pub fn home_of(&self, file: FileId) -> FileId {
        self.homes.get(&file).copied().unwrap_or(file)
    }

    pub fn note_length(&mut self, param: u32) {
        self.notes[param as usize].is_used_as_length = true;
    }

    pub fn note_alike(&mut self, a: u32, b: u32) {
        if a != b {
            self.notes[a.max(b) as usize].is_like = Some(a.min(b));
        }
    }

    /// For each `param`: its metres, if it is a plain number that stands for a length.
    fn plain_lengths(&self) -> Vec<Option<f64>> {
        let mut is_length: Vec<bool> = self.notes.iter().map(|note| note.is_used_as_length).collect();
        let pairs = self.notes.iter().enumerate().filter_map(|(index, note)| Some((index, note.is_like? as usize)));
        for (a, b) in pairs.clone().rev().chain(pairs) {
            let either = is_length[a] || is_length[b];
            (is_length[a], is_length[b]) = (either, either);
        }
        self.notes.iter().zip(is_length).map(|(note, is_length)| note.metres.filter(|_| is_length)).collect()
    }
}

/// A number, and how far below and above it a build may lie.
type Toleranced = (Number, Option<[Expr; 2]>);

fn toleranced(value: &Value) -> Option<Toleranced> {
    match value {
        Value::Number(number) => Some((*number, None)),
        Value::Range(range) => Some((range.middle?, Some([range.low.expr, range.high.expr]))),
        _ => None,
    }
}

fn metres(number: Number) -> Option<f64> {
    match number.scale {
        Scale::Written(unit) | Scale::Derived(unit) if number.dim == Dim::NONE => unit.map(|unit| unit.factor),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    /// What is written as a value; and, if that is a point with `+-`, the radius.
    fn stated(&mut self, written: &'a tree::Expr, scope: ScopeId) -> Option<(Item, Option<Item>)> {
        let tree::ExprKind::Binary { op: op @ BinaryOp::PlusMinus, left, right, .. } = &written.kind else {
            return Some((self.item(written, scope)?, None));
        };
        let (left, right) = (self.item(left, scope), self.item(right, scope));
        let (left, right) = (left?, right?);
        if is_vector(&left) {
            return Some((left, Some(right)));
        }
        Some((Item { value: self.operate(*op, &left, &right)?, span: written.span }, None))
    }

    fn scatter(&mut self, block: &Given, has_tolerance: bool) -> Option<Scatter> {
        if let Some(span) = block.span_of("cpk").or(block.span_of("distribution")).filter(|_| !has_tolerance) {
            let warning =
                Diagnostic::new(Code::Unused, span, format!("`{}` has no tolerance, so this does nothing", block.name));
            self.error::<()>(warning.help("give it one with `+-`, or with `plus` and `minus`"));
        }
        match (block.text("distribution"), block.scalar("cpk").zip(block.span_of("cpk"))) {
            (Some("uniform"), Some((_, span))) => {
                self.bad_value(span, "a uniform tolerance fills its band, so it has no `cpk`")
            }
            (Some("uniform"), None) => Some(Scatter::Uniform),
            (_, Some((cpk, span))) => Some(Scatter::Normal { cpk: self.constant(cpk, span, "`cpk`")? }),
            _ => Some(Scatter::Normal { cpk: 1.0 }),
        }
    }

    /// The ends that `plus` and `minus` give, or else those that are written with `+-`.
    fn one_sided(&mut self, block: &Given, (sort, ends): Toleranced) -> Option<Option<[Expr; 2]>> {
        let Some(span) = block.span_of("plus").or(block.span_of("minus")) else { return Some(ends) };
        if ends.is_some() {
            let error = Diagnostic::new(Code::BadValue, span, format!("`{}` has two tolerances", block.name));
            return self.error(error.help("write either `+-`, or `plus` and `minus`"));
        }
        let [below, above] = ["minus", "plus"].map(|name| {
            let Some(item) = block.item(name) else { return Some(Expr::ZERO) };
            let number = self.number(item)?;
            let size = self.overriding(&number.at(item.span), sort)?.0.expr;
            match self.constant(size, item.span, "the size of a tolerance")? < 0.0 {
                true => self.bad_value(item.span, format!("`{name}` is a size, so it cannot be negative")),
                false => Some(size),
            }
        });
        Some(Some(
            [(Binary::Sub, below?), (Binary::Add, above?)].map(|(op, size)| self.tolerance_end(op, sort.expr, size)),
        ))
    }

    /// In the units of the value, which are SI unless that is a plain number.
    fn freedom(&mut self, block: &Given, sort: Number, written: &tree::Expr) -> Option<Option<Freedom>> {
        let Some((range, span)) = block.range("range").zip(block.span_of("range")) else { return Some(None) };
        let [low, high] = range.ends(span).map(|end| {
            let value = self.overriding(&end, sort)?.0.expr;
            self.constant(value, end.span, "the end of a `range`")
        });
        let range = [low?, high?];
        if range[0] >= range[1] {
            return self
                .error(Diagnostic::new(Code::BadValue, span, "this range is empty").help("write the lower end first"));
        }
        let written = match &written.kind {
            tree::ExprKind::Binary { op: BinaryOp::PlusMinus, left, .. } => left.span,
            _ => written.span,
        };
        Some(Some(Freedom { range, written, plain: (sort.dim == Dim::NONE).then_some(1.0) }))
    }

    pub fn param(&mut self, slot: SlotId, written: &'a tree::Expr, block: Option<&'a tree::Block>) -> Option<Value> {
        let (scope, path, span) = (self.slot(slot).scope, self.path(slot), self.slot(slot).span());
        let setting = self.program.settings.iter().find(|setting| setting.name == path).map(|setting| &setting.value);
        self.params.paths.push(path.clone());
        let (stated, properties) = (self.stated(written, scope), self.read_properties(&PARAM, block, span, scope));
        let block =
            Given { slot, name: path.clone(), span, arguments: Vec::new(), place: None, properties: properties? };
        let (declared, radius) = stated?;
        self.suspect_drawn_tolerance(written);
        let (given, given_radius) = match setting {
            Some(SettingValue::Written(text)) => {
                self.params.homes.insert(text.span.file, written.span.file);
                self.stated(text, scope).map(|(value, radius)| (Some(value), radius))?
            }
            _ => (None, None),
        };
        let Some((mut sort, ends)) = toleranced(&declared.value) else {
            if let Some(span) = ["range", "plus", "minus"].into_iter().find_map(|name| block.span_of(name)) {
                let error =
                    Diagnostic::new(Code::WrongType, span, format!("this is for a number, and `{path}` is none"));
                return self.error(error.help("give each coordinate a `param` of its own"));
            }
            let scatter = self.scatter(&block, radius.is_some())?;
            return match (given, given_radius) {
                (Some(given), own) if own.is_some() || radius.is_some() => {
                    self.zoned_point(slot, &given, own.as_ref(), scatter)
                }
                (None, _) if radius.is_some() && setting.is_none() => {
                    self.zoned_point(slot, &declared, radius.as_ref(), scatter)
                }
                (given, _) => self.plain_param(&path, declared, given, setting),
            };
        };
        // A plain zero takes the dimension of what its block says.
        let sizes =
            ["plus", "minus"].into_iter().filter_map(|name| toleranced(&block.item(name)?.value)).map(|it| it.0);
        if let Some(like) =
            sizes.chain(block.range("range").map(|it| it.high)).find(|it| it.dim != Dim::NONE && sort.is_plain_zero())
        {
            sort = like.with(Expr::ZERO);
        }
        let (ends, freedom) = (self.one_sided(&block, (sort, ends))?, self.freedom(&block, sort, written)?);
        let scatter = self.scatter(&block, ends.is_some())?;
        let has_width = ends.is_some_and(|[low, high]| self.drawn(low) < self.drawn(high));
        let had_tolerance = has_width || self.varies(sort.expr) == Varies::ByBuild;
        let known_metres = metres(sort).filter(|_| self.params.lengths.as_ref().is_some_and(|it| it.contains(&path)));
        let ((number, ends), span) = match (&given, setting) {
            (Some(given), _) => (self.overriding(given, sort)?, given.span),
            (_, Some(&SettingValue::Si { nominal, low, high }))
                if metres(sort).is_none() || self.params.lengths.is_some() =>
            {
                if !(low <= nominal && nominal <= high && (high - low).is_finite()) {
                    self.params.bad_overrides.push(format!("cannot set `{path}`: its value must lie within its range"));
                    return None;
                }
                let [nominal, low, high] =
                    [nominal, low, high].map(|it| self.graph.constant(it / known_metres.unwrap_or(1.0)));
                ((sort.with(nominal), Some([low, high])), declared.span)
            }
            _ => ((sort, ends), declared.span),
        };
        self.require_still(number.expr, span)?;
        let nominal = self.drawn(number.expr);
        let bounds = match ends {
            Some(ends) => self.tolerance_bounds(number.expr, ends, span)?,
            None => None,
        };

        let index = self.model.params.len();
        let is_made_exact = had_tolerance && bounds.is_none() && self.varies(number.expr) == Varies::Never;
        self.model.params.push(Param {
            name: path,
            span: self.slot(slot).span(),
            dim: number.dim,
            nominal,
            is_made_exact,
            freedom,
        });
        let depends_on_length = bounds.is_some() || matches!(setting, Some(SettingValue::Si { .. }));
        let is_like = if let Origin::Param(other) = number.origin { Some(other) } else { None };
        self.params.notes.push(Note { metres: metres(number), is_used_as_length: false, is_like, depends_on_length });
        self.slot_mut(slot).params.insert(0, index as u32);
        let expr = bounds
            .map_or(number.expr, |bounds| self.add_tolerance(index, number.expr, (bounds, scatter), known_metres));
        let origin = if metres(number).is_some() { Origin::Param(index as u32) } else { Origin::Unknown };
        Some(Number { expr, origin, ..number }.into())
    }

    /// Adds one coordinate of a zone, and gives its index.
    pub fn add_coordinate(&mut self, param: Param) -> usize {
        self.model.params.push(param);
        self.params.notes.push(Note {
            metres: None,
            is_used_as_length: false,
            is_like: None,
            depends_on_length: false,
        });
        self.model.params.len() - 1
    }

    /// A `param` that is no number.
    fn plain_param(
        &mut self,
        path: &str,
        declared: Item,
        given: Option<Item>,
        setting: Option<&SettingValue>,
    ) -> Option<Value> {
        match given {
            Some(given) if std::mem::discriminant(&given.value) == std::mem::discriminant(&declared.value) => {
                Some(given.value)
            }
            Some(given) => self.wrong_type(&given, &self.describe(&declared.value)),
            None if setting.is_some() => {
                self.params.bad_overrides.push(format!("cannot set `{path}`: it is not a number"));
                None
            }
            None => Some(declared.value),
        }
    }

    /// The text of an override, as a number of the declared sort.
    fn overriding(&mut self, given: &Item, sort: Number) -> Option<Toleranced> {
        let Some((number, ends)) = toleranced(&given.value) else {
            return self.wrong_type(given, "a number, or one with a tolerance such as `10+-0.1`");
        };
        let mut convert = |expr| match metres(sort) {
            Some(metres) if number.dim == Dim::LENGTH => Some(self.graph.div(expr, self.graph.constant(metres))),
            _ if sort.is_plain_zero() => Some(expr),
            _ => self.fit(number.with(expr), given.span, sort.dim),
        };
        let ends = match ends {
            Some([low, high]) => Some([convert(low)?, convert(high)?]),
            None => None,
        };
        let expr = convert(number.expr)?;
        let keeps_own_sort = sort.is_plain_zero() && !(number.dim == Dim::LENGTH && metres(sort).is_some());
        // The declared value may be the same float, and yet another number.
        let sort = Number { doubt: 0.0, exact: None, ..sort };
        Some((if keeps_own_sort { number } else { self.converted(&number.at(given.span), expr, sort) }, ends))
    }

    /// The ends of a tolerance about the nominal value, unless they are the same.
    fn tolerance_bounds(&mut self, middle: Expr, ends: [Expr; 2], span: Span) -> Option<Option<[f64; 2]>> {
        let [low, high] = [self.require_still(ends[0], span)?, self.require_still(ends[1], span)?];
        let half = self.graph.sub(high, middle);
        if self.greatest(half) - self.least(half) > 1e-9 * self.drawn(half) {
            return self.bad_value(span, "the size of a tolerance cannot have a tolerance of its own");
        }
        let bounds = [self.drawn(low), self.drawn(high)];
        Some((bounds[0] < bounds[1]).then_some(bounds))
    }

    /// The value of a toleranced `param` in one build. Its variable is in SI units.
    pub fn add_tolerance(
        &mut self,
        param: usize,
        middle: Expr,
        ([low, high], scatter): ([f64; 2], Scatter),
        metres: Option<f64>,
    ) -> Expr {
        let (graph, unit, nominal) = (self.graph, metres.unwrap_or(1.0), self.drawn(middle));
        let (id, var) = (ToleranceId(self.model.tolerances.len()), Var(self.model.symbols.len() as u32));
        self.model.tolerances.push(Tolerance { param, var, low: low * unit, high: high * unit, scatter });
        let own = graph.times(1.0 / unit, self.new_symbol(Symbol::Tolerance(id), nominal * unit));
        if self.varies(middle) == Varies::Never && !graph.has_doubt(middle) {
            own
        } else {
            graph.add(own, graph.sub(middle, graph.constant(nominal)))
        }
    }

    /// Passes on what `source` depends on to the slot that is being evaluated.
    pub fn inherit_params(&mut self, source: SlotId) {
        let Some(user) = self.current().filter(|_| !self.slot(source).params.is_empty()) else { return };
        for param in self.slot(source).params.clone() {
            let params = &mut self.slot_mut(user).params;
            if params.len() < REMEMBERED && !params.contains(&param) {
                params.push(param);
            }
        }
    }

    /// A used file's `param`s are evaluated only when needed, but each can be set.
    pub fn settle_overridden_imports(&mut self) {
        if self.program.settings.is_empty() {
            return;
        }
        for file in 1..self.program.files.len() {
            for slot in self.scope(ScopeId(file)).slots.clone().map(SlotId) {
                if let Some(StatementKind::Param { .. }) = self.slot(slot).statement().map(|statement| &statement.kind)
                {
                    let path = self.path(slot);
                    if self.program.settings.iter().any(|setting| setting.name == path) {
                        self.settle(slot);
                    }
                    self.params.paths.push(path);
                }
            }
        }
    }

    /// The plain `param`s that are lengths, if the check must be run again with that knowledge.
    pub fn lengths_for_second_pass(&self) -> Option<FxHashSet<String>> {
        let is_open = |note: &Note| note.depends_on_length && note.metres.is_some();
        if self.params.lengths.is_some() || self.is_exhausted || !self.params.notes.iter().any(is_open) {
            return None;
        }
        let lengths = self.params.plain_lengths().into_iter().zip(&self.model.params);
        Some(lengths.filter(|(metres, _)| metres.is_some()).map(|(_, param)| param.name.clone()).collect())
    }

    /// Gives plain lengths their dimension, and complains of overrides that name nothing.
    pub fn finish_params(&mut self) {
        let found = self.params.plain_lengths();
        for ((param, note), found) in self.model.params.iter_mut().zip(&self.params.notes).zip(found) {
            let known =
                self.params.lengths.as_ref().map(|lengths| note.metres.filter(|_| lengths.contains(&param.name)));
            if let Some(metres) = known.unwrap_or(found) {
                (param.dim, param.nominal) = (Dim::LENGTH, param.nominal * metres);
                param.freedom = param.freedom.map(|it| Freedom {
                    range: it.range.map(|end| end * metres),
                    plain: Some(metres),
                    ..it
                });
            }
        }
        let paths = &self.params.paths;
        for setting in self.program.settings.iter().filter(|setting| !paths.contains(&setting.name)) {
            let within = paths.iter().find(|path| path.rsplit('.').next() == Some(&setting.name)).map(String::as_str);
            let is_let =
                |slot| matches!(self.slot(slot).statement().map(|it| &it.kind), Some(StatementKind::Let { .. }));
            let advice = match within.or_else(|| suggest(&setting.name, paths.iter().map(String::as_str))) {
                _ if self
                    .scope(ScopeId::ROOT)
                    .slots
                    .clone()
                    .map(SlotId)
                    .any(|it| is_let(it) && self.path(it) == setting.name) =>
                {
                    "; change its `let` to `param`".to_owned()
                }
                Some(meant) => format!("; did you mean `{meant}`?"),
                // A mistake in the file may have cost it the `param`.
                None if self.diagnostics.iter().any(|it| it.is_error()) => continue,
                None => String::new(),
            };
            self.params.bad_overrides.push(super::no_such_param(&setting.name) + &advice);
        }
    }
}
