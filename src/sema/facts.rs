//! The graph's variables, and what is known about an expression before anything is solved.

use rustc_hash::FxHashMap;

use super::checker::Checker;
use super::limits;
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Frame, Node, Scalar, Tape, Unary, Var, Vec3};
use crate::model::Symbol;
use crate::source::Span;

/// The search for a dimension's worst build varies at most this many tolerances.
const MOST_VARIED: usize = 64;

/// How an expression can change. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Varies {
    Never,
    ByBuild,
    /// It is a formula of one pose.
    WithPose,
    /// It is a formula that needs the direction of motion too.
    WithMotion,
    /// It has no formula, or it sums up a whole motion.
    Roughly,
}

#[derive(Clone, Copy)]
struct Fact {
    varies: Varies,
    drawn: f64,
    /// Whether it has an `if` or a `floor` of the user's on the pose, and so may jump.
    has_steps: bool,
}

#[derive(Default)]
pub struct Facts {
    known: FxHashMap<Expr, Fact>,
    shared: FxHashMap<Symbol, Expr>,
    /// For each measure that is made from others, such as a `rate`, how many levels of those it has.
    depths: FxHashMap<Expr, u8>,
}

fn variation(symbol: &Symbol) -> Varies {
    use Symbol::*;
    match symbol {
        Tolerance(_) => Varies::ByBuild,
        Pin(..) | Origin(..) | Axis(..) | BodyAngle(_) | JointAngle(_) | JointTravel(_) | ShaftAngle(_) | Drive(_) => {
            Varies::WithPose
        }
        Winding { .. } | Assembled(_) | Parameter(_) | Argument(_) => Varies::WithPose,
        Rate(..) | Observed(_) | Resting(_) | Effort(_) => Varies::WithMotion,
        Clearance(_)
        | Distance { .. }
        | Overlap(..)
        | Extent(..)
        | Lowest(..)
        | Statistic(_)
        | Count(_)
        | SweptArea(_)
        | Pieces(_) => Varies::Roughly,
    }
}

impl Checker<'_> {
    /// A variable for a symbol that is known to have none yet.
    pub fn new_symbol(&mut self, symbol: Symbol, drawn: f64) -> Expr {
        self.model.symbols.push(symbol);
        self.model.drawn.push(drawn);
        self.graph.var(Var(self.model.symbols.len() as u32 - 1))
    }

    /// The one variable of a symbol.
    pub fn symbol(&mut self, symbol: Symbol, drawn: f64) -> Expr {
        if let Some(&known) = self.facts.shared.get(&symbol) {
            return known;
        }
        let expr = self.new_symbol(symbol.clone(), drawn);
        self.facts.shared.insert(symbol, expr);
        expr
    }

    /// The variable of a measure of other measures, unless those nest too deep.
    pub fn nested_symbol(&mut self, symbol: Symbol, span: Span) -> Option<Expr> {
        let under = self.graph.reachable(&Vec::from_iter(symbol.operands()));
        self.spend(under.len() / 8, span)?;
        let depth = 1 + under.iter().filter_map(|expr| self.facts.depths.get(expr)).max().unwrap_or(&0);
        if depth > limits::MEASURE_DEPTH {
            let message = format!("`rate`, `lowest`, `highest` and `spread` nest over {} deep", limits::MEASURE_DEPTH);
            return self.error(Diagnostic::new(Code::Limit, span, message));
        }
        let expr = self.symbol(symbol, f64::NAN);
        self.facts.depths.insert(expr, depth);
        Some(expr)
    }

    pub fn symbol_of(&self, expr: Expr) -> Option<&Symbol> {
        if let Node::Var(var) = self.graph.node(expr) { Some(self.model.symbol(var)) } else { None }
    }

    fn known_fact(&self, expr: Expr) -> Option<Fact> {
        match self.graph.node(expr) {
            Node::Const(bits) => Some(Fact { varies: Varies::Never, drawn: f64::from_bits(bits), has_steps: false }),
            Node::Unary(Unary::Neg, inner) if matches!(self.graph.node(inner), Node::Var(_)) => {
                self.known_fact(inner).map(|fact| Fact { drawn: -fact.drawn, ..fact })
            }
            Node::Var(var) => Some(Fact {
                varies: variation(self.model.symbol(var)),
                drawn: self.model.drawn[var.index()],
                has_steps: false,
            }),
            _ => self.facts.known.get(&expr).copied(),
        }
    }

    #[inline]
    fn fact(&mut self, expr: Expr) -> Fact {
        self.known_fact(expr).unwrap_or_else(|| self.work_out_fact(expr))
    }

    fn work_out_fact(&mut self, root: Expr) -> Fact {
        let mut todo = Vec::new();
        loop {
            if let Some(fact) = self.known_fact(root) {
                return fact;
            }
            let expr = todo.last().copied().unwrap_or(root);
            let node = self.graph.node(expr);
            if let Some(unknown) = node.operands().find(|&operand| self.known_fact(operand).is_none()) {
                todo.push(unknown);
                continue;
            }
            let drawn = |operand| self.known_fact(operand).map_or(f64::NAN, |fact| fact.drawn);
            let varies = node.operands().filter_map(|it| self.known_fact(it)).map(|fact| fact.varies).max();
            let varies = varies.unwrap_or(Varies::Never);
            let is_step = matches!(node, Node::Unary(Unary::Floor, a) if !matches!(self.graph.node(a), Node::Unary(Unary::Seam, _)));
            let has_steps = is_step && varies >= Varies::WithPose
                || node.operands().filter_map(|it| self.known_fact(it)).any(|fact| fact.has_steps);
            let drawn = match node {
                Node::Unary(op, a) => f64::unary(op, &drawn(a)),
                Node::Binary(op, a, b) => f64::binary(op, &drawn(a), &drawn(b)),
                Node::Select(condition, a, b) => f64::select(&drawn(condition), &drawn(a), &drawn(b)),
                Node::Piece(spline, x, at) => f64::piece(&self.graph.spline(spline), &drawn(x), &drawn(at)),
                Node::Const(_) | Node::Var(_) => drawn(expr),
            };
            self.facts.known.insert(expr, Fact { varies, drawn, has_steps });
            todo.pop();
        }
    }

    pub fn varies(&mut self, expr: Expr) -> Varies {
        self.fact(expr).varies
    }

    /// The value in the drawing of the nominal build.
    pub fn drawn(&mut self, expr: Expr) -> f64 {
        self.fact(expr).drawn
    }

    pub fn drawn_vector(&mut self, vector: Vec3) -> [f64; 3] {
        vector.map(|entry| self.drawn(entry))
    }

    pub fn drawn_frame(&mut self, frame: &Frame) -> Frame<f64> {
        frame.map(|&entry| self.drawn(entry))
    }

    /// A choice by a user's condition, which jumps if the pose decides it.
    pub fn choose(&mut self, condition: Expr, a: Expr, b: Expr) -> Expr {
        let choice = self.graph.select(condition, a, b);
        if a != b && self.varies(condition) >= Varies::WithPose {
            self.note_steps(choice);
        }
        choice
    }

    pub fn has_steps(&mut self, expr: Expr) -> bool {
        self.fact(expr).has_steps
    }

    fn note_steps(&mut self, expr: Expr) {
        let fact = self.fact(expr);
        self.facts.known.insert(expr, Fact { has_steps: fact.varies >= Varies::WithPose, ..fact });
    }

    /// The variable that the formulas of laws and paths are written in. A surface has a second.
    pub fn argument(&mut self, index: usize) -> Var {
        let expr = self.symbol(Symbol::Argument(index), 0.0);
        self.graph.variables(&[expr])[0]
    }

    /// A formula of such a variable, at a value.
    pub fn instance(&mut self, formula: Expr, argument: Var, value: Expr) -> Expr {
        let before = self.graph.node_count();
        let instance = self.graph.substitute(formula, argument, value);
        if self.has_steps(formula) && instance != value {
            self.note_steps(instance);
        }
        let span = self.current().map(|slot| self.slot(slot).span()).unwrap_or_default();
        self.spend(self.graph.node_count() - before, span);
        instance
    }

    /// `expr` with each variable at its drawn value, but for those that `keep` picks.
    pub fn freeze(&self, expr: Expr, keep: impl Fn(Var, &Symbol) -> bool) -> Expr {
        self.graph.import(self.graph, expr, &mut FxHashMap::default(), |var| match keep(var, self.model.symbol(var)) {
            true => self.graph.var(var),
            false => self.graph.constant(self.model.drawn[var.index()]),
        })
    }

    /// The least value of a dimension that a search of the tolerance box finds. Some real build has it.
    pub fn least(&mut self, dimension: Expr) -> f64 {
        let Fact { varies, drawn: mut least, .. } = self.fact(dimension);
        if varies == Varies::Never {
            return least;
        }
        let tape = Tape::new(self.graph, &[dimension]);
        let tolerance = |var| match self.model.symbol(var) {
            Symbol::Tolerance(id) => Some(&self.model.tolerances[id.0]),
            _ => None,
        };
        // A sum of tolerances, as the height of a stack is, is least where each is at one end.
        if let Some(slopes) = self.graph.constant_slopes(dimension) {
            let end = |var: Var| {
                let (slope, own) = (slopes.get(&var).copied().unwrap_or(0.0), tolerance(var));
                own.map_or(self.model.drawn[var.index()], |it| if slope > 0.0 { it.low } else { it.high })
            };
            let least = tape.evaluate(end)[0];
            self.spend(tape.step_count() / 8, self.current().map(|slot| self.slot(slot).span()).unwrap_or_default());
            return least;
        }
        let varied: Vec<_> = tape.inputs().filter_map(tolerance).take(MOST_VARIED).collect();
        let mut build: FxHashMap<Var, f64> = FxHashMap::default();
        let (mut work, mut slots) = (0, Vec::new());
        // A second sweep mends what a later tolerance has changed for an earlier one.
        for tolerance in varied.iter().chain(&varied[..varied.len().saturating_sub(1)]) {
            for step in [0.0, 1.0, 0.25, 0.5, 0.75] {
                let trial = tolerance.low + step * (tolerance.high - tolerance.low);
                let load = |var: Var| match var == tolerance.var {
                    true => trial,
                    false => build.get(&var).copied().unwrap_or(self.model.drawn[var.index()]),
                };
                let value = tape.run(&mut slots, load).next().copied().unwrap_or(f64::NAN);
                work += slots.len();
                if value < least || value.is_nan() {
                    least = value;
                    build.insert(tolerance.var, trial);
                }
            }
        }
        let span = self.current().map(|slot| self.slot(slot).span()).unwrap_or_default();
        self.spend(work / 8, span);
        least
    }

    pub fn greatest(&mut self, dimension: Expr) -> f64 {
        match self.graph.value(dimension) {
            Some(value) => value,
            None => -self.least(self.graph.neg(dimension)),
        }
    }

    /// Refuses a measure that may jump, or that varies more than `most`, which is what `user` can work with.
    pub fn require_smooth(&mut self, measure: Expr, most: Varies, span: Span, user: &str) -> Option<()> {
        self.require_formula_of(measure, most, span, user)?;
        let help = "an `if`, a `floor` or a `mod` on the pose may jump: write a `law`, or use `min`, `max` or `abs`";
        if self.has_steps(measure) { self.unsmooth(span, user, help) } else { Some(()) }
    }

    /// The same for one that can work with jumps.
    pub fn require_formula_of(&mut self, measure: Expr, most: Varies, span: Span, user: &str) -> Option<()> {
        let help = match self.varies(measure) {
            varies if varies <= most => return Some(()),
            Varies::WithMotion => "`rate`, `time`, speeds and forces belong to the motion, not to one pose",
            _ => {
                "use coordinates, `distance` or `angle`; not `clearance`, `lowest`, a count or the distance to a curve"
            }
        };
        self.unsmooth(span, user, help)
    }

    fn unsmooth(&mut self, span: Span, user: &str, help: &str) -> Option<()> {
        let error = Diagnostic::new(Code::WrongType, span, format!("{user} needs a smooth measure of one pose"));
        self.error(error.label("this is not one").help(help))
    }
}
