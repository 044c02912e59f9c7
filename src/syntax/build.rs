//! Makes the syntax tree of a statement that the grammar has accepted.

use super::grammar::{Node, Rule};
use super::layout::Layout;
use super::mistakes::Built;
use super::token::Kind;
use super::tree::*;
use super::{limits, numbers};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub struct Builder<'a> {
    pub layout: &'a Layout<'a>,
    /// The statement's first token, from which nodes count.
    pub first: usize,
    pub warnings: &'a mut Vec<Diagnostic>,
}

impl Builder<'_> {
    /// The statement with an empty block in place of its own.
    pub fn statement(&mut self, node: &Node) -> Built<StatementKind> {
        let children = &node.children[..];
        let find = |rule| children.iter().find(|child| child.rule == rule);
        let block = (self.kind(node.end - 1) == Kind::OpenBrace).then(empty_block);
        Ok(match node.rule {
            Rule::units => StatementKind::Units(numbers::lone_unit(self.layout, self.first + 1)?),
            Rule::import => StatementKind::Use(self.string(&children[0])),
            Rule::binding => {
                let (name, value) = (self.indexed_name(&children[0])?, self.value(&children[1])?);
                match self.kind(0) {
                    Kind::Let => StatementKind::Let { name, value },
                    _ => StatementKind::Param { name, value, block },
                }
            }
            Rule::function => StatementKind::Function {
                name: self.name(&children[0]),
                parameters: children[1..children.len() - 1].iter().map(|parameter| self.name(parameter)).collect(),
                body: self.value(&children[children.len() - 1])?,
            },
            Rule::drive => {
                let (value, is_free) = (self.value(&children[1])?, self.kind(children[0].end) == Kind::In);
                let (measure, range) = if is_free { (None, Some(value)) } else { split_range(value) };
                StatementKind::Drive { name: self.indexed_name(&children[0])?, measure, range }
            }
            Rule::mate => StatementKind::Mate {
                name: find(Rule::name).map(|name| self.indexed_name(name)).transpose()?,
                relation: self.value(&children[children.len() - 1])?,
                block,
            },
            Rule::constraint => StatementKind::Constrain(self.value(&children[0])?),
            Rule::assertion => StatementKind::Assert {
                condition: self.value(&children[0])?,
                filter: self.clause(find(Rule::filter))?,
                reason: find(Rule::reason).map(|reason| self.string(&reason.children[0])),
            },
            Rule::report => StatementKind::Report {
                name: self.indexed_name(&children[0])?,
                value: self.value(&children[1])?,
                filter: self.clause(find(Rule::filter))?,
            },
            Rule::repetition => StatementKind::For {
                variable: self.name(&children[0]),
                values: self.value(&children[1])?,
                block: empty_block(),
            },
            Rule::part => StatementKind::Part(Part {
                name: self.name(&children[0]),
                parameters: children[1..].iter().map(|parameter| self.parameter(parameter)).collect::<Built<_>>()?,
                block: empty_block(),
            }),
            Rule::property => {
                StatementKind::Property { name: self.name(&children[0]), value: self.value(&children[1])? }
            }
            _ => StatementKind::Declaration(Declaration {
                kind: self.name(&children[0]),
                name: find(Rule::name).map(|name| self.indexed_name(name)).transpose()?,
                arguments: find(Rule::arguments).map(|arguments| self.arguments(arguments)).transpose()?,
                placement: find(Rule::placement).map(|placement| self.placement(placement)).transpose()?,
                block,
            }),
        })
    }

    fn kind(&self, token: usize) -> Kind {
        self.layout.kind(self.first + token)
    }

    fn span(&self, node: &Node) -> Span {
        self.layout.span_of(self.first + node.start, self.first + node.end)
    }

    fn name(&self, node: &Node) -> Name {
        self.layout.name(self.first + node.start)
    }

    fn string(&self, node: &Node) -> Text {
        let quoted = self.layout.text(self.first + node.start);
        let mut characters = quoted[1..quoted.len() - 1].chars().peekable();
        let unescaped = std::iter::from_fn(|| match characters.next()? {
            '\\' => characters.next_if(|next| matches!(next, '"' | '\\')).or(Some('\\')),
            other => Some(other),
        });
        Text { value: unescaped.collect(), span: self.span(node) }
    }

    fn indexed_name(&mut self, node: &Node) -> Built<IndexedName> {
        Ok(IndexedName { base: self.name(node), indices: self.each(&node.children[1..], 0)?, span: self.span(node) })
    }

    fn clause(&mut self, node: Option<&Node>) -> Built<Option<Expr>> {
        node.map(|clause| self.value(&clause.children[0])).transpose()
    }

    fn parameter(&mut self, node: &Node) -> Built<Parameter> {
        Ok(Parameter {
            name: self.name(node),
            default: node.children.get(1).map(|value| self.value(value)).transpose()?,
        })
    }

    fn arguments(&mut self, node: &Node) -> Built<Arguments> {
        Ok(Arguments { values: self.items(node, 0)?, span: self.span(node) })
    }

    fn placement(&mut self, node: &Node) -> Built<Placement> {
        let position = self.value(&node.children[0])?;
        Ok(Placement { fixed: self.kind(node.start) == Kind::At, position, span: self.span(node) })
    }

    pub fn value(&mut self, node: &Node) -> Built<Expr> {
        self.expression(node, 0)
    }

    fn each(&mut self, nodes: &[Node], depth: usize) -> Built<Box<[Expr]>> {
        let mut values = Vec::with_capacity(nodes.len());
        for node in nodes {
            values.push(self.expression(node, depth)?);
        }
        Ok(values.into())
    }

    /// What stands between a pair of brackets.
    fn items(&mut self, node: &Node, depth: usize) -> Built<Box<[Expr]>> {
        if node.children.len() > 2 {
            let commas = node.children[1..].iter().map(|item| self.first + item.start - 1);
            // Nothing takes a tuple of four, or a pin with three coordinates.
            let is_pin = self.layout.text(self.first) == "pin"
                && matches!(self.kind(node.start.max(1) - 1), Kind::At | Kind::Near);
            let is_certain = node.rule == Rule::group && (node.children.len() > 3 || is_pin);
            match numbers::decimal_commas_among(self.layout, commas, is_certain) {
                Some(error) if error.is_error() => return Err(error.into()),
                warning => self.warnings.extend(warning),
            }
        }
        self.each(&node.children, depth)
    }

    /// `depth` bounds the number of levels above this one.
    fn expression(&mut self, node: &Node, depth: usize) -> Built<Expr> {
        let levels = match node.rule {
            Rule::negation | Rule::power => {
                node.end - node.start - node.children.iter().map(|child| child.end - child.start).sum::<usize>()
            }
            Rule::expression => node.children.len() / 2,
            Rule::quantity | Rule::reference | Rule::group | Rule::list | Rule::string => 1,
            _ => node.children.len() - 1,
        };
        let depth = depth + levels;
        if depth > limits::EXPRESSION_DEPTH {
            let span = self.layout.span(self.first + node.start);
            let error = limits::exceeded(span, "this expression is", limits::EXPRESSION_DEPTH, "operations deep");
            return Err(error.help("name parts of it with `let`").into());
        }
        match node.rule {
            Rule::quantity | Rule::reference | Rule::group | Rule::list | Rule::string => self.atom(node, depth),
            Rule::expression => self.conditional(node, depth),
            Rule::negation | Rule::power => self.rightward(node, depth),
            Rule::access => self.access(node, depth),
            _ => self.leftward(node, depth),
        }
    }

    fn atom(&mut self, node: &Node, depth: usize) -> Built<Expr> {
        let kind = match (node.rule, &node.children[..]) {
            (Rule::quantity, _) => numbers::quantity(self.layout, self.first + node.start, self.first + node.end)?,
            (Rule::reference, [function, arguments]) => {
                ExprKind::Call { function: self.name(function).into(), arguments: self.items(arguments, depth)? }
            }
            (Rule::reference, _) => ExprKind::Name(self.name(node).text),
            (Rule::group, [only]) if only.end + 1 == node.end => ExprKind::Paren(self.expression(only, depth)?.into()),
            (Rule::group, _) => ExprKind::Tuple(self.items(node, depth)?),
            (Rule::list, [entry, rounds @ ..]) if rounds.first().is_some_and(|it| it.rule == Rule::round) => {
                let depth = depth + rounds.len();
                let entry = self.expression(entry, depth)?.into();
                let round = |it: &Node| {
                    Ok(Round { variable: self.name(&it.children[0]), values: self.expression(&it.children[1], depth)? })
                };
                ExprKind::Generated { entry, rounds: rounds.iter().map(round).collect::<Built<_>>()? }
            }
            (Rule::list, _) => ExprKind::List(self.items(node, depth)?),
            _ => ExprKind::String(self.string(node).value),
        };
        Ok(Expr { kind, span: self.span(node) })
    }

    fn conditional(&mut self, node: &Node, depth: usize) -> Built<Expr> {
        let (branches, last) = node.children.split_at(node.children.len() - 1);
        let mut result = self.expression(&last[0], depth)?;
        for branch in branches.rchunks(2) {
            let span = self.layout.span(self.first + branch[0].start - 1).to(result.span);
            let (condition, then) =
                (self.expression(&branch[0], depth)?.into(), self.expression(&branch[1], depth)?.into());
            result = Expr { kind: ExprKind::If { condition, then, otherwise: result.into() }, span };
        }
        Ok(result)
    }

    /// Operators that group to the left: `a - b - c`.
    fn leftward(&mut self, node: &Node, depth: usize) -> Built<Expr> {
        let mut result = self.expression(&node.children[0], depth)?;
        for operand in &node.children[1..] {
            let operator = self.first + operand.start - 1;
            if operand.rule != Rule::range && self.kind(operand.start) == Kind::Minus {
                numbers::refuse_spaced_inch(self.layout, operator)?;
            }
            let right = self.expression(operand, depth)?;
            result = self.binary(result, operator, right);
        }
        Ok(result)
    }

    /// Operators that group to the right: `not not a` and `-a ^ -b ^ c`.
    fn rightward(&mut self, node: &Node, depth: usize) -> Built<Expr> {
        let (mut others, last) = node.children.split_at(node.children.len() - 1);
        let (mut result, mut start) = (self.expression(&last[0], depth)?, last[0].start);
        while start > node.start {
            start -= 1;
            if let (Kind::Caret, [rest @ .., base]) = (self.kind(start), others) {
                let left = self.expression(base, depth)?;
                result = self.binary(left, self.first + start, result);
                (others, start) = (rest, base.start);
            } else {
                let op = if self.kind(start) == Kind::Not { UnaryOp::Not } else { UnaryOp::Negate };
                let span = self.layout.span(self.first + start).to(result.span);
                result = Expr { kind: ExprKind::Unary { op, operand: result.into() }, span };
            }
        }
        Ok(result)
    }

    fn binary(&self, left: Expr, operator: usize, right: Expr) -> Expr {
        let op = self.layout.kind(operator).binary_op().expect("the grammar puts an operator between operands");
        let (span, op_span) = (left.span.to(right.span), self.layout.span(operator));
        Expr { kind: ExprKind::Binary { op, op_span, left: left.into(), right: right.into() }, span }
    }

    fn access(&mut self, node: &Node, depth: usize) -> Built<Expr> {
        let mut result = self.expression(&node.children[0], depth)?;
        for step in &node.children[1..] {
            let (span, base) = (result.span.to(self.span(step)), Box::new(result));
            let kind = match step.rule {
                Rule::member => ExprKind::Member { base, member: self.name(&step.children[0]).into() },
                _ => ExprKind::Index { base, index: self.expression(&step.children[0], depth)?.into() },
            };
            result = Expr { kind, span };
        }
        Ok(result)
    }
}

fn empty_block() -> Block {
    Block { statements: Box::default(), span: Span::default() }
}

fn split_range(value: Expr) -> (Option<Expr>, Option<Expr>) {
    match value.kind {
        ExprKind::Binary { op: BinaryOp::In, left, right, .. } => (Some(*left), Some(*right)),
        _ => (Some(value), None),
    }
}
