//! Calls, and the functions of mathematics.

use super::doubt::Folded;
use super::eval::Items;
use super::{Item, Number, Origin, Value, Vector};
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::math::{Binary, Expr, Graph, Node, Unary};
use crate::sema::checker::Checker;
use crate::sema::facts::Varies;
use crate::sema::kinds::{self, Function};
use crate::sema::names::{ScopeId, with_suggestion};
use crate::source::Span;
use crate::syntax::tree::{self, Name};
use crate::units::Dim;

/// How far, relative to its size, rounding may carry an argument out of a function's domain.
const SLACK: f64 = 1e-12;

/// A call with as many arguments as its function takes.
pub struct Call {
    pub arguments: Items,
    pub span: Span,
    pub scope: ScopeId,
}

impl<'a> Checker<'a> {
    pub fn function(&mut self, name: &'a Name, scope: ScopeId) -> Option<&'static Function> {
        kinds::function(&name.text).or_else(|| {
            (!self.lacks_import(scope)).then_some(())?;
            let mut error =
                Diagnostic::new(Code::UnknownName, name.span, format!("no function is named `{}`", name.text));
            if kinds::RELATIONS.iter().any(|relation| relation.name == name.text) {
                error = error.help(format!("`{}` is a relation for a `mate`", name.text));
            }
            let own = self.callable_names(scope);
            self.error(with_suggestion(error, &name.text, own.into_iter().chain(kinds::functions().map(|it| it.name))))
        })
    }

    pub(super) fn call(
        &mut self,
        name: &'a Name,
        arguments: &'a [tree::Expr],
        span: Span,
        scope: ScopeId,
    ) -> Option<Value> {
        if self.is_own_function(name, scope) {
            let (value, items) = (self.name_value(&name.text, name.span, scope), self.eval_all(arguments, scope));
            return self.apply(&Item { value: value?, span: name.span }, &items?, span);
        }
        let (function, items) = (self.function(name, scope), self.eval_all(arguments, scope));
        let function = function?;
        if !function.arity.contains(&arguments.len()) {
            let message = format!("`{}` does not take {}", function.name, counted(arguments.len(), "argument"));
            return self.error(
                Diagnostic::new(Code::WrongType, span, message).help(format!("write `{}`", function.signature)),
            );
        }
        let call = Call { arguments: items?, span, scope };
        let result = (function.call)(self, &call)?;
        Some(self.carry_doubt(function.name, &call.arguments, result, span))
    }

    pub fn trigonometric(&mut self, call: &Call, of: fn(&Graph, Expr) -> Expr) -> Option<Value> {
        let angle = self.scalar(&call.arguments[0], Dim::ANGLE)?;
        Some(self.derived(of(self.graph, angle), call.span).into())
    }

    pub fn exponential(&mut self, call: &Call) -> Option<Value> {
        let power = self.scalar(&call.arguments[0], Dim::NONE)?;
        Some(self.derived(self.graph.unary(Unary::Exp, power), call.span).into())
    }

    pub fn logarithm(&mut self, call: &Call) -> Option<Value> {
        let number = self.scalar(&call.arguments[0], Dim::NONE)?;
        if self.varies(number) <= Varies::ByBuild && self.drawn(number) <= 0.0 {
            return self.bad_value(call.arguments[0].span, "this must be above zero, to have a logarithm");
        }
        Some(self.derived(self.graph.unary(Unary::Ln, number), call.span).into())
    }

    /// `asin` or `acos`: `angle` is given the argument and the other leg of its triangle.
    pub fn inverse_trigonometric(&mut self, call: &Call, angle: fn(&Graph, Expr, Expr) -> Expr) -> Option<Value> {
        let (graph, argument) = (self.graph, &call.arguments[0]);
        let leg = self.scalar(argument, Dim::NONE)?;
        let rest = graph.sub(Expr::ONE, graph.square(leg));
        let other = self.guard(rest, SLACK, graph.sqrt(rest), argument.span, "lie between -1 and 1")?;
        Some(Number::new(angle(graph, leg, other), Dim::ANGLE).into())
    }

    /// `value`, which is undefined where `margin` is below `-slack`.
    fn guard(&mut self, margin: Expr, slack: f64, value: Expr, span: Span, rule: &str) -> Option<Expr> {
        if self.varies(margin) <= Varies::ByBuild && self.drawn(margin) < -slack {
            return self.bad_value(span, format!("this must {rule}"));
        }
        Some(self.graph.binary(Binary::Guard, self.graph.add(margin, self.graph.constant(slack)), value))
    }

    pub(super) fn guarded_root(&mut self, square: Expr, span: Span) -> Option<Expr> {
        let root = self.graph.sqrt(square);
        if is_never_negative(self.graph, square, 6) {
            return Some(root);
        }
        let slack = Some(SLACK * self.largest_term(square, 6)).filter(|slack| slack.is_finite()).unwrap_or(0.0);
        self.guard(square, slack, root, span, "not be negative, to have a square root")
    }

    /// As drawn, how large the terms are that may cancel in `expr`.
    fn largest_term(&mut self, expr: Expr, depth: u8) -> f64 {
        let own = Some(self.drawn(expr).abs()).filter(|size| size.is_finite()).unwrap_or(0.0);
        let Some(depth) = depth.checked_sub(1) else { return own };
        match self.graph.node(expr) {
            Node::Unary(Unary::Neg, inner) => self.largest_term(inner, depth),
            Node::Binary(Binary::Add | Binary::Sub, a, b) => {
                own.max(self.largest_term(a, depth)).max(self.largest_term(b, depth))
            }
            Node::Binary(Binary::Mul, a, b) => self.largest_term(a, depth) * self.largest_term(b, depth),
            _ => own,
        }
    }

    pub fn square_root(&mut self, call: &Call) -> Option<Value> {
        let number = self.number(&call.arguments[0])?;
        let Some(dim) = number.dim.root(2).or(number.dim.without_angle().root(2).filter(|&dim| dim != Dim::NONE))
        else {
            let message = format!("the square root of {} has no unit", number.dim.describe());
            return self.error(Diagnostic::new(Code::WrongUnit, call.arguments[0].span, message));
        };
        let expr = self.guarded_root(number.expr, call.arguments[0].span)?;
        Some(Number { expr, dim, origin: Origin::Unknown, ..number }.into())
    }

    /// `atan(slope)` or `atan2(y, x)`.
    pub fn arctangent(&mut self, call: &Call) -> Option<Value> {
        let (y, x) = match &call.arguments[..] {
            [y, x] => self.unify_pair(y, x).map(|(y, x, _)| (y, x))?,
            _ => (self.scalar(&call.arguments[0], Dim::NONE)?, Expr::ONE),
        };
        Some(Number::new(self.graph.atan2(y, x), Dim::ANGLE).into())
    }

    /// A function of any number of like quantities, or of one list of them, whose result is like them.
    pub fn over_like(&mut self, call: &Call, combine: fn(&Graph, &[Expr]) -> Option<Expr>) -> Option<Value> {
        let listed: Option<Vec<Item>> = match &call.arguments[..] {
            [only @ Item { value: Value::List(_), .. }] => only.entries().map(Iterator::collect),
            _ => None,
        };
        let items = listed.as_deref().unwrap_or(&call.arguments);
        if items.is_empty() {
            return self.bad_value(call.span, "this list is empty");
        }
        self.spend(items.len(), call.span)?;
        let (exprs, sort) = self.unify(items)?;
        Some(sort.with(combine(self.graph, &exprs)?).into())
    }

    pub fn absolute(&mut self, call: &Call) -> Option<Value> {
        let number = self.number(&call.arguments[0])?;
        Some(number.with(self.graph.abs(number.expr)).into())
    }

    pub fn floor(&mut self, call: &Call) -> Option<Value> {
        let number = self.number(&call.arguments[0])?;
        if number.dim != Dim::NONE {
            let message = format!("`floor` takes a plain number, and this is {}", number.dim.describe());
            let error = Diagnostic::new(Code::WrongUnit, call.arguments[0].span, message);
            return self.error(error.help("divide it by the step to round to"));
        }
        let expr = match self.folded(number) {
            Some(constant) => self.graph.constant(self.rounded_down(constant, call.span)),
            None => self.graph.unary(Unary::Floor, number.expr),
        };
        Some(number.with(expr).into())
    }

    pub fn modulo(&mut self, call: &Call) -> Option<Value> {
        let (a, b, sort) = self.unify_pair(&call.arguments[0], &call.arguments[1])?;
        if b == Expr::ZERO {
            return self.bad_value(call.span, "this divides by zero");
        }
        let graph = self.graph;
        let folded = self.folded_as(&call.arguments[0], a, sort).zip(self.folded_as(&call.arguments[1], b, sort));
        let rounds = folded.map(|(a, b)| self.rounded_down(a.over(b), call.span));
        let exact = folded.zip(rounds).and_then(|((a, b), it)| a.exact?.plus(b.exact?.times(Folded::of(-it).exact?)?));
        let rounds = rounds.map_or_else(|| graph.unary(Unary::Floor, graph.div(a, b)), |it| graph.constant(it));
        Some(Number { exact, ..sort.with(graph.sub(a, graph.mul(b, rounds))) }.into())
    }

    pub fn length_of(&mut self, call: &Call) -> Option<Value> {
        let vector = self.vector(&call.arguments[0])?;
        let (entries, sort) = self.uniform(&vector)?;
        Some(sort.with(self.graph.norm(entries)).into())
    }

    /// `dot` or `cross`.
    pub fn vector_product(&mut self, call: &Call, is_cross: bool) -> Option<Value> {
        let [a, b] = [0, 1].map(|index| self.vector(&call.arguments[index]).and_then(|it| self.uniform(&it)));
        let ((a, a_sort), (b, b_sort)) = (a?, b?);
        let sort = self.product(a_sort.with(Expr::ONE), b_sort.with(Expr::ONE), false, call.span)?;
        if !is_cross {
            return Some(sort.with(self.graph.dot(a, b)).into());
        }
        let [x, y, z] = self.graph.cross(a, b).map(|entry| self.checked(sort.with(entry), call.span));
        Some(Vector::value([x?, y?, z?], false, call.span))
    }

    pub fn polar(&mut self, call: &Call) -> Option<Value> {
        let (length, angle) = (self.number(&call.arguments[0]), self.scalar(&call.arguments[1], Dim::ANGLE));
        let (length, angle, graph) = (length?, angle?, self.graph);
        let parts = [graph.cos(angle), graph.sin(angle)].map(|part| length.with(graph.mul(length.expr, part)));
        Some(Value::vector(parts, call.span))
    }

    /// The unit vector along a world axis.
    pub fn world_axis(&self, axis: usize, span: Span) -> Value {
        Value::vector([0, 1, 2].map(|i| self.derived(if i == axis { Expr::ONE } else { Expr::ZERO }, span)), span)
    }
}

/// Whether the form of `expr`, down to `depth`, shows that it is at least zero.
fn is_never_negative(graph: &Graph, expr: Expr, depth: u8) -> bool {
    match graph.node(expr) {
        Node::Const(bits) => f64::from_bits(bits) >= 0.0,
        Node::Unary(Unary::Abs | Unary::Sqrt | Unary::Exp, _) => true,
        Node::Binary(Binary::Mul, a, b) if a == b => true,
        Node::Binary(Binary::Add | Binary::Mul, a, b) if depth > 0 => {
            is_never_negative(graph, a, depth - 1) && is_never_negative(graph, b, depth - 1)
        }
        _ => false,
    }
}
