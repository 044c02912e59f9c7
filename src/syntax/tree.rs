//! The syntax tree. It owns its text, and every node knows its span. Nodes are kept small, since a long file costs
//! mostly the memory that it touches.

use compact_str::CompactString;

use crate::source::Span;

/// A parsed file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree {
    pub statements: Vec<Statement>,
}

/// An identifier.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: CompactString,
    pub span: Span,
}

/// A name being declared, with any indices: `arm[i][j]`.
#[derive(Clone, Debug, PartialEq)]
pub struct IndexedName {
    pub base: Name,
    pub indices: Box<[Expr]>,
    pub span: Span,
}

/// A string, with its escapes resolved. The span includes the quotes.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub value: String,
    pub span: Span,
}

/// Statements between braces. The span includes the braces.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub statements: Box<[Statement]>,
    pub span: Span,
}

/// A statement of any form.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    /// The `///` lines before it, without the slashes.
    pub doc: Option<Box<str>>,
    pub span: Span,
    /// The span without the block.
    pub header: Span,
}

impl Statement {
    /// Its block, if it has one.
    pub fn block(&self) -> Option<&Block> {
        match &self.kind {
            StatementKind::For { block, .. } | StatementKind::Part(Part { block, .. }) => Some(block),
            StatementKind::Mate { block, .. }
            | StatementKind::Param { block, .. }
            | StatementKind::Declaration(Declaration { block, .. })
            | StatementKind::Broken(Broken { block, .. }) => block.as_ref(),
            _ => None,
        }
    }
}

/// The forms of statement.
#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    /// `units mm`. The name is in the table of units, but need not be a length.
    Units(Name),
    /// `use "leg.mech"`
    Use(Text),
    /// `let name = value`
    Let { name: IndexedName, value: Expr },
    /// `let name(a, b) = body`
    Function { name: Name, parameters: Box<[Name]>, body: Expr },
    /// `param name = value { … }`
    Param { name: IndexedName, value: Expr, block: Option<Block> },
    /// `drive name = measure in range`, or `drive name in range` for a free one
    Drive { name: IndexedName, measure: Option<Expr>, range: Option<Expr> },
    /// `mate name = relation { … }`
    Mate { name: Option<IndexedName>, relation: Expr, block: Option<Block> },
    /// `constrain a == b`
    Constrain(Expr),
    /// `assert condition where filter because "reason"`
    Assert { condition: Expr, filter: Option<Expr>, reason: Option<Text> },
    /// `report name = value where filter`
    Report { name: IndexedName, value: Expr, filter: Option<Expr> },
    /// `for variable in values { … }`
    For { variable: Name, values: Expr, block: Block },
    /// `part leg(hub, phase = 0deg) { … }`
    Part(Part),
    /// `name: value`
    Property { name: Name, value: Expr },
    /// `link crank(O, A) { … }`
    Declaration(Declaration),
    /// A statement whose mistake has been reported.
    Broken(Broken),
}

/// The definition of a new kind.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub block: Block,
}

/// One parameter of a part.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Name,
    pub default: Option<Expr>,
}

/// `kind name(arguments) at position { … }`, where all but the kind may be left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub kind: Name,
    pub name: Option<IndexedName>,
    pub arguments: Option<Arguments>,
    pub placement: Option<Placement>,
    pub block: Option<Block>,
}

/// The arguments of a declaration. The span includes the brackets.
#[derive(Clone, Debug, PartialEq)]
pub struct Arguments {
    pub values: Box<[Expr]>,
    pub span: Span,
}

/// `at position` or `near position`. The span includes the keyword.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    /// True for `at`, false for `near`.
    pub fixed: bool,
    pub position: Expr,
    pub span: Span,
}

/// What can still be told about a statement that did not parse, so that it causes no second error.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Broken {
    /// The keyword that it starts with.
    pub keyword: Option<Keyword>,
    /// Or else the word that it starts with: a kind, or the name of a property.
    pub kind: Option<Name>,
    /// The name that it would have declared, without indices.
    pub name: Option<Name>,
    /// Whether a `[` follows that name.
    pub indexed: bool,
    pub block: Option<Block>,
}

/// The words that start a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Units,
    Use,
    Let,
    Param,
    Drive,
    Mate,
    Constrain,
    Assert,
    Report,
    For,
    Part,
}

/// An expression. It is at most 256 levels deep, so it is safe to walk by recursion.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// The forms of expression.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// `9.81 m/s^2`. The value is finite and as written; a plain number has no factors.
    Number {
        value: f64,
        unit: Box<[UnitFactor]>,
    },
    String(String),
    Name(CompactString),
    /// `(a, b)`, or `(a,)`
    Tuple(Box<[Expr]>),
    /// `[a, b]`
    List(Box<[Expr]>),
    /// `[entry for i in a .. b for j in list]`
    Generated {
        entry: Box<Expr>,
        rounds: Box<[Round]>,
    },
    /// `(a)`
    Paren(Box<Expr>),
    Unary {
        op: UnaryOp,
        operand: Box<Expr>,
    },
    Binary {
        op: BinaryOp,
        op_span: Span,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// `function(a, b)`. Only a name can be called.
    Call {
        function: Box<Name>,
        arguments: Box<[Expr]>,
    },
    /// `base.member`
    Member {
        base: Box<Expr>,
        member: Box<Name>,
    },
    /// `base[index]`
    Index {
        base: Box<Expr>,
        index: Box<Expr>,
    },
}

/// One `for` of a generated list.
#[derive(Clone, Debug, PartialEq)]
pub struct Round {
    pub variable: Name,
    pub values: Expr,
}

/// One factor of a unit, such as the `/s^2` of `m/s^2`.
#[derive(Clone, Debug, PartialEq)]
pub struct UnitFactor {
    /// What comes before it, and where; `None` for the first factor.
    pub joiner: Option<(Joiner, Span)>,
    /// Always in the table of units.
    pub name: Name,
    /// As written: 2 for `/s^2`.
    pub exponent: i32,
    /// The name and the exponent.
    pub span: Span,
}

impl UnitFactor {
    /// The power to which the unit is raised: -2 for `/s^2`.
    pub fn power(&self) -> i32 {
        if matches!(self.joiner, Some((Joiner::Slash, _))) { -self.exponent } else { self.exponent }
    }
}

/// What joins two factors of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joiner {
    /// `*`
    Star,
    /// `·`
    Dot,
    /// `/`
    Slash,
}

/// An operator before its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Not,
}

/// An operator between its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    In,
    /// `low .. high`
    Range,
    /// `middle +- half_width`
    PlusMinus,
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}
