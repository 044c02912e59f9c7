//! Tables: functions through points, listed or read from a file.

pub mod file;

use super::laws::Law;
use super::{Given, Thing};
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::math::{Expr, Joining, Spline};
use crate::sema::checker::Checker;
use crate::sema::kinds::Sign;
use crate::sema::limits;
use crate::sema::load::beside;
use crate::sema::values::{Item, Number};
use crate::source::{RECODE, Span, decode};
use crate::units::Dim;

/// Inputs that differ by less than this share of their whole range cannot be told apart in a proof.
const LEAST_STEP: f64 = 1e-9;

/// A table's points, before its scale.
struct Points {
    inputs: Vec<f64>,
    outputs: Vec<Expr>,
    /// What 1 stands for among each of those, and where that is said.
    units: [(Number, Span); 2],
}

/// The first index at which inputs do not rise.
fn first_fall(inputs: &[f64]) -> Option<usize> {
    let least = LEAST_STEP * (inputs[inputs.len() - 1] - inputs[0]).max(0.0);
    inputs.windows(2).position(|two| two[1] - two[0] <= least).map(|before| before + 1)
}

impl Checker<'_> {
    pub fn table(&mut self, given: &Given) -> Option<Thing> {
        let (graph, points) = (self.graph, self.table_points(given)?);
        let joining = if given.is_set("smooth") { Joining::Natural } else { Joining::Straight };
        let argument = self.argument(0);
        let [(input, _), (output, _)] = points.units;
        let x = graph.div(graph.var(argument), input.expr);
        let spline = |outputs: &[f64]| Spline::held_through(&points.inputs, outputs, joining);
        let formula = graph.mul(output.expr, self.spline_through(&points.outputs, spline, x, given.span)?);
        let last = points.inputs.len() - 1;
        Some(self.add_law(Law {
            name: given.name.clone(),
            formula,
            input: points.units[0],
            output: points.units[1],
            span: [0, last].map(|row| graph.times(points.inputs[row], input.expr)),
            ends: [0, last].map(|row| graph.mul(points.outputs[row], output.expr)),
            repeats: false,
            parts: counted(last + 1, "row"),
        }))
    }

    /// The spline through some values, at `x`. It is linear in them, so each that has a tolerance gets one of its own.
    pub(super) fn spline_through(
        &mut self,
        values: &[Expr],
        spline: impl Fn(&[f64]) -> Spline,
        x: Expr,
        span: Span,
    ) -> Option<Expr> {
        let graph = self.graph;
        let varying: Vec<usize> = (0..values.len()).filter(|&row| graph.value(values[row]).is_none()).collect();
        if varying.len() > limits::TOLERANCED_ROWS {
            let message = format!("{} values of a spline or a table may have a tolerance", limits::TOLERANCED_ROWS);
            return self.error(
                Diagnostic::new(Code::Limit, span, message).help("put the tolerance on its `scale`, or on its place"),
            );
        }
        self.spend((1 + varying.len()) * values.len() / 4, span)?;
        let fixed = spline(&values.iter().map(|&value| graph.value(value).unwrap_or(0.0)).collect::<Vec<_>>());
        if !fixed.is_finite() {
            return self.bad_value(span, "these points are too steep to be joined");
        }
        let own = |row: usize| {
            let unit: Vec<f64> = (0..values.len()).map(|other| f64::from(other == row)).collect();
            graph.mul(values[row], graph.spline_at(spline(&unit), x))
        };
        Some(graph.add(graph.spline_at(fixed, x), graph.sum(varying.into_iter().map(own))))
    }

    fn table_points(&mut self, given: &Given) -> Option<Points> {
        let scale = given.item("scale").map(|item| self.pair_of(item, "two units, such as `(1 s, 1deg)`"));
        let scale = scale.map_or(Some(None), |scale| scale.map(Some))?;
        let of_file = ["file", "input", "output"].map(|name| (name, given.span_of(name)));
        let mut points = match (given.item("points"), of_file.iter().find(|it| it.1.is_some())) {
            (Some(_), Some(&(name, span))) => {
                return self.bad_value(span?, format!("a table with `points` takes no `{name}`"));
            }
            (Some(points), None) => self.listed_points(points)?,
            (None, _) if of_file.iter().all(|it| it.1.is_some()) => self.filed_points(given, scale.is_some())?,
            (None, _) => {
                let error = Diagnostic::new(
                    Code::MissingProperty,
                    given.span,
                    "a table needs `points`, or `file`, `input` and `output`",
                );
                return self.error(
                    error.help("add `points: [(0 s, 0mm), (1 s, 5mm)]`, or name a file and two of its columns"),
                );
            }
        };
        for (column, item) in scale.iter().flatten().enumerate() {
            let (factor, (own, _)) = (self.number(item)?, points.units[column]);
            self.dimension("scale", item, factor.dim, if column == 0 { Sign::Positive } else { Sign::NotZero })?;
            let says_the_same =
                (self.drawn(factor.expr) / self.drawn(own.expr) - 1.0).abs() < 1e-12 && factor.dim == own.dim;
            points.units[column] = match (own.dim, factor.dim) {
                (Dim::NONE, _) => (factor, item.span),
                (_, Dim::NONE) => (own.with(self.graph.mul(own.expr, factor.expr)), item.span),
                _ if says_the_same && given.span_of("file").is_some() => (factor, item.span),
                _ => {
                    let error = Diagnostic::new(Code::WrongUnit, item.span, "these values have a unit of their own");
                    return self.error(error.help("write `1` here, or a plain factor"));
                }
            };
        }
        Some(points)
    }

    fn pair_of(&mut self, item: &Item, expected: &str) -> Option<[Item; 2]> {
        let entries: Option<Vec<Item>> = item.entries().map(Iterator::collect);
        entries.and_then(|entries| entries.try_into().ok()).or_else(|| self.wrong_type(item, expected))
    }

    fn listed_points(&mut self, list: &Item) -> Option<Points> {
        let rows: Option<Vec<Item>> = list.entries().map(Iterator::collect);
        let rows = rows.or_else(|| self.wrong_type(list, "a list of pairs, such as `[(0 s, 0mm), (1 s, 5mm)]`"))?;
        if rows.len() < 2 {
            return self.bad_value(list.span, "a table needs at least two points");
        }
        self.spend(rows.len(), list.span)?;
        let pairs = rows.iter().map(|row| self.pair_of(row, "an input and an output, such as `(1 s, 5mm)`"));
        let (inputs, outputs): (Vec<Item>, Vec<Item>) =
            pairs.map(|pair| pair.map(|[a, b]| (a, b))).collect::<Option<_>>()?;
        let ((knots, input), (values, output)) = (self.still_alike(&inputs)?, self.still_alike(&outputs)?);
        let exact =
            knots.iter().zip(&inputs).map(|(&knot, item)| self.constant(knot, item.span, "an input of a table"));
        let knots: Vec<f64> = exact.collect::<Option<_>>()?;
        if let Some(row) = first_fall(&knots) {
            let [before, own] = [row - 1, row].map(|row| self.show(knots[row], input.dim));
            let message = format!("the inputs of a table must rise, and row {} has {own} after {before}", row + 1);
            return self.error(
                Diagnostic::new(Code::BadValue, inputs[row].span, message)
                    .help("sort the rows, and give each input once"),
            );
        }
        let last = rows.len() - 1;
        let units = [(input.with(Expr::ONE), inputs[last].span), (output.with(Expr::ONE), outputs[last].span)];
        Some(Points { inputs: knots, outputs: values, units })
    }

    fn filed_points(&mut self, given: &Given, has_scale: bool) -> Option<Points> {
        let (span, names) = (given.span_of("file")?, [given.text("input")?, given.text("output")?]);
        let (path, spans) =
            (beside(self.sources, span.file, given.text("file")?), [given.span_of("input")?, given.span_of("output")?]);
        let code = if self.files.is_past_limit(&path) { Code::Limit } else { Code::BadImport };
        let bytes = self.files.read(&path).map_err(|reason| file::Fault::new(code, reason));
        self.spend(bytes.as_ref().map_or(0, |bytes| 1000 + bytes.len() / 100), span)?;
        let text = bytes.map(|bytes| decode(&bytes));
        let is_damaged = text.as_ref().is_ok_and(|it| it.contains(['\0', char::REPLACEMENT_CHARACTER]));
        let columns = match text.and_then(|text| file::read(&text, names, has_scale)) {
            Ok(columns) => columns,
            Err(file::Fault { code, reason, help, column }) => {
                let message = format!("cannot use `{}`: {reason}", path.display());
                let help = is_damaged.then(|| format!("some of its bytes are not UTF-8: {RECODE}")).or(help);
                return self
                    .error(Diagnostic { help, ..Diagnostic::new(code, column.map_or(span, |it| spans[it]), message) });
            }
        };
        let unit = |column: usize| {
            let (factor, dim) = columns[column].unit.unwrap_or((1.0, Dim::NONE));
            (Number::new(self.graph.constant(factor), dim), spans[column])
        };
        let outputs = columns[1].values.iter().map(|&value| self.graph.constant(value)).collect();
        Some(Points { units: [unit(0), unit(1)], inputs: columns[0].values.clone(), outputs })
    }
}
