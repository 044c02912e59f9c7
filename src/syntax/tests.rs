use super::tree::*;
use super::*;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::FileId;

fn mistakes(text: &str) -> Vec<Diagnostic> {
    parse(FileId(0), text).1
}

/// The debug form of a file's tree, without its spans.
pub fn meaning(text: &str) -> String {
    let (tree, diagnostics) = parse(FileId(0), text);
    assert!(!diagnostics.iter().any(Diagnostic::is_error), "{text}\n{diagnostics:?}");
    let debug = format!("{tree:?}");
    debug.split("Span {").map(|piece| piece.split_once('}').map_or(piece, |(_, rest)| rest)).collect()
}

fn bracketed(expr: &Expr) -> String {
    let all = |items: &[Expr]| items.iter().map(bracketed).collect::<Vec<_>>().join(", ");
    match &expr.kind {
        ExprKind::Number { value, unit } => unit
            .iter()
            .fold(value.to_string(), |text, factor| format!("{text} {}^{}", factor.name.text, factor.power())),
        ExprKind::String(text) => format!("<{text}>"),
        ExprKind::Name(name) => name.to_string(),
        ExprKind::Tuple(items) => format!("tuple({})", all(items)),
        ExprKind::Generated { entry, rounds } => {
            let round = |it: &Round| format!(" for {} in {}", it.variable.text, all(std::slice::from_ref(&it.values)));
            format!("[{}{}]", all(std::slice::from_ref(entry)), rounds.iter().map(round).collect::<String>())
        }
        ExprKind::List(items) => format!("[{}]", all(items)),
        ExprKind::Paren(inner) => bracketed(inner),
        ExprKind::Unary { op, operand } => format!("({op:?} {})", bracketed(operand)),
        ExprKind::Binary { op, left, right, .. } => {
            format!("({} {} {})", bracketed(left), op.as_str(), bracketed(right))
        }
        ExprKind::If { condition, then, otherwise } => {
            format!("({} ? {} : {})", bracketed(condition), bracketed(then), bracketed(otherwise))
        }
        ExprKind::Call { function, arguments } => format!("{}({})", function.text, all(arguments)),
        ExprKind::Member { base, member } => format!("{}.{}", bracketed(base), member.text),
        ExprKind::Index { base, index } => format!("{}[{}]", bracketed(base), bracketed(index)),
    }
}

#[test]
fn expressions_group_as_documented() {
    for (text, expected) in [
        ("a - b - c * d / e", "((a - b) - ((c * d) / e))"),
        ("-a ^ -b ^ c", "(Negate (a ^ (Negate (b ^ c))))"),
        ("not a == b or c and d", "((Not (a == b)) or (c and d))"),
        ("a + 1 in 1..4", "((a + 1) in (1 .. 4))"),
        ("a in 10 ± .5", "(a in (10 +- 0.5))"),
        ("if a then b else if c then d else e or f", "(a ? b : (c ? d : (e or f)))"),
        ("f(a, (b), (c,),)[1].x", "f(a, b, tuple(c))[1].x"),
        ("[10_000, 1e−3, []]", "[10000, 0.001, []]"),
        (r#""a\"b\\c\d""#, r#"<a"b\c\d>"#),
        ("10 N*s/m", "10 N^1 s^1 m^-1"),
        ("2 kg·m^2/s^-1", "2 kg^1 m^2 s^1"),
        ("10 N * s", "(10 N^1 * s)"),
        ("2mm*min(a, b)/m[1]", "((2 mm^1 * min(a, b)) / m[1])"),
        ("2mm*s.x", "(2 mm^1 * s.x)"),
        ("0°..90°", "(0 °^1 .. 90 °^1)"),
        ("1in in 0in .. 80 lbf*in", "(1 in^1 in (0 in^1 .. 80 lbf^1 in^1))"),
        ("1 in -2 .. 2", "(1 in ((Negate 2) .. 2))"),
        ("θ_1 + 5µm", "(θ_1 + 5 µm^1)"),
    ] {
        assert_eq!(parse_expression(FileId(0), text).map(|expr| bracketed(&expr)).as_deref(), Ok(expected));
    }
    for text in ["", "1 +", "10,5", "a b", "(1", "1 # a", "{", "1 in"] {
        assert!(parse_expression(FileId(0), text).is_err(), "{text}");
    }
}

pub const EVERY_FORM: &str = r#"units in
use "leg.mech"

/// The crank.
/// It turns.
param a[1][2] = 10 +- 0.1
let b = if a > 0 then -1 else 2 kg*m^2
part leg(hub, phase = 0deg) {
  pin A near (1, -2) // rough
  link arm(hub, A) { length: 10, width: 6 }
}
for i in 1 .. 4 {
  leg legs[i](O)
}
body post at (0, 0) {
  polygon { points: [(0, 0), (1, 0), (0, 1)] }
  disc { radius: 1 }
}
ignore(a, b)
mate m = distance(a.f, b.g) == 3 { flip: true }
mate tangent(a, b)
constrain A.x == 2 * B.y
drive theta = angle(arm) in 0deg .. 360deg
assert not a < 1 or b /* why */ and c where theta == 0 because "so"
report gap = clearance() where a >= 0
"#;

#[test]
fn statements_keep_their_parts() {
    let (tree, diagnostics) = parse(FileId(0), EVERY_FORM);
    assert_eq!(diagnostics, []);
    assert_eq!(tree.statements.len(), 14);
    assert_eq!(tree.statements[2].doc.as_deref(), Some("The crank.\nIt turns."));
    assert_eq!(&EVERY_FORM[tree.statements[5].header.range()], "for i in 1 .. 4");
    assert!(EVERY_FORM[tree.statements[5].span.range()].ends_with("(O)\n}"));
    assert!(matches!(&tree.statements[8].kind, StatementKind::Mate { name: Some(_), block: Some(_), .. }));
    assert!(matches!(&tree.statements[11].kind, StatementKind::Drive { range: Some(_), .. }));
    assert!(matches!(&tree.statements[12].kind, StatementKind::Assert { filter: Some(_), reason: Some(_), .. }));
}

#[test]
fn layout_and_pasted_characters_change_nothing() {
    let clean = meaning(EVERY_FORM);
    for (from, to) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        (" = ", "\t=\u{A0}"),
        ("-", "−"),
        (" * ", " *\n"),
        (" where", "\n  where"),
        (" because", " // note\n\n because"),
        (" else", "\nelse"),
        (" {", "\n{"),
        ("(0, ", "(\n0,\n"),
        ("10, ", "10; "),
        ("1)]", "1),]"),
    ] {
        assert_eq!(meaning(EVERY_FORM.replace(from, to).trim_end()), clean, "{to:?}");
    }
}

fn mended(text: &str, diagnostic: &Diagnostic) -> String {
    let mut text = text.to_owned();
    for (span, replacement) in diagnostic.fixes[0].edits.iter().rev() {
        text.replace_range(span.range(), replacement);
    }
    text
}

#[test]
fn a_mistake_is_named_once_and_mended() {
    for (text, cause, expected) in [
        ("link a { length: 10,5, width: 6 }", "decimal comma", "link a { length: 10.5, width: 6 }"),
        ("pin P at (-38, -7,8)", "decimal comma", "pin P at (-38, -7.8)"),
        ("let a = (41,5, 55,8, 40)", "decimal comma", "let a = (41.5, 55.8, 40)"),
        ("let a = [1,5, 2]", "two numbers", "let a = [1.5, 2]"),
        ("let a = 10 MM", "wrong case", "let a = 10 mm"),
        ("units MM", "wrong case", "units mm"),
        ("let a = 10 Nm", "not a unit", "let a = 10 N*m"),
        ("let a = 10 N m", "joined", "let a = 10 N*m"),
        ("let a = 90 degrees", "not a unit", "let a = 90 deg"),
        ("let a = 2pi", "not a unit", "let a = 2 * pi"),
        ("let a = 1 in\nlet b = 2", "inch", "let a = 1in\nlet b = 2"),
        ("let a = 1 in - 2mm", "inch", "let a = 1in - 2mm"),
        ("assert a >= 1 in", "inch", "assert a >= 1in"),
        ("let a = (1 in, 0)", "inch", "let a = (1in, 0)"),
        ("let a = 1/2in", "fraction", "let a = 0.5in"),
        ("let a = 1 3/8 inch", "fraction", "let a = 1.375in"),
        ("let a = 1.", "digit", "let a = 1"),
        ("assert a = 1", "compares", "assert a == 1"),
        ("mate distance(a, b) = 1", "compares", "mate distance(a, b) == 1"),
        ("let a == 1", "by `=`", "let a = 1"),
        ("param a: 1", "by `=`", "param a = 1"),
        ("let a 1", "`=` is missing", "let a = 1"),
        ("a = 1", "`let` is missing", "let a = 1"),
        ("asert f(a) > 1", "not a keyword", "assert f(a) > 1"),
        ("pin A naer (1, 1)", "not a keyword", "pin A near (1, 1)"),
        ("link a { length 10 }", "`:` is missing", "link a { length: 10 }"),
        ("link a { length b + 1 }", "`:` is missing", "link a { length: b + 1 }"),
        ("link a { length = 10 }", "takes `:`", "link a { length: 10 }"),
        ("link a { length: 10 width: 6 }", "`,` or a new line", "link a { length: 10, width: 6 }"),
        ("pin A at (0, 0) pin B at (1, 0)", "`;` or a new line", "pin A at (0, 0); pin B at (1, 0)"),
        ("pin A at (0 1)", "`,` is missing", "pin A at (0, 1)"),
        ("pin A at (0; 1)", "separated", "pin A at (0, 1)"),
        ("pin A at (0, 1]", "cannot close", "pin A at (0, 1)"),
        ("pin A at (0, 1))", "closes nothing", "pin A at (0, 1)"),
        ("pin A\n}", "closes nothing", "pin A\n"),
        ("pin A at (0, 1 // c\nignore(a, b)", "never closed", "pin A at (0, 1) // c\nignore(a, b)"),
        ("link a(O, A { width: 1 }", "never closed", "link a(O, A) { width: 1 }"),
        ("let a = [(0, 0), (1, 0]", "never closed", "let a = [(0, 0), (1, 0)]"),
        ("hull {\n  points: [\n    a,\n    b\n}", "never closed", "hull {\n  points: [\n    a,\n    b]\n}"),
        ("link a { width: 1\nlink b { }", "never closed", "link a { width: 1 }\nlink b { }"),
        ("body a {\n  disc { radius: 1\n}", "never closed", "body a {\n  disc { radius: 1 }\n}"),
        ("mesh { file: \"a.stl }", "never closed", "mesh { file: \"a.stl\" }"),
        ("use “a.mech”", "curly", "use \"a.mech\""),
        ("use 'a.mech'", "single", "use \"a.mech\""),
        ("let near = 1\nlet b = near + 1", "reserved", "let near_ = 1\nlet b = near_ + 1"),
        ("link part(O, A)", "reserved", "link part_(O, A)"),
        ("pin A # rough", "`//`", "pin A // rough"),
        ("assert a&&b", "`and`", "assert a and b"),
        ("assert a ≥ b", "`>=`", "assert a >= b"),
        ("let a = 0...5", "`..`", "let a = 0..5"),
        ("let a = 5 m²", "`^2`", "let a = 5 m^2"),
        ("let a = 1$", "no meaning", "let a = 1"),
        ("let a = 1\n  + 2", "cannot start", "let a = 1 + 2"),
    ] {
        let found = mistakes(text);
        assert!(matches!(&found[..], [only] if only.message.contains(cause)), "{text}: {found:?}");
        assert_eq!(mended(text, &found[0]), expected);
        assert_eq!(mistakes(expected), []);
    }
}

#[test]
fn other_mistakes_point_at_their_cause() {
    for (text, cause, culprit) in [
        ("let a =\nlet b = 1", "expected a value after `=`", "="),
        ("let a = 1 +\npin B", "expected a value after `+`", "+"),
        ("let a = f(1,, 2)", "expected a value, but found `,`", ","),
        ("let a = if b then c", "expected `else`", "c"),
        ("for i in 1 .. 3", "expected `{`", "3"),
        ("for i = 1 { }", "expected `in`", "="),
        ("part leg { }", "expected `(`", "{"),
        ("use leg", "double quotes", "leg"),
        ("assert 0 < a < 1", "chained", "<"),
        ("report angle(a)", "needs a name", "report"),
        ("pin A at 0, 0", "brackets", ","),
        ("pin A at {0, 0}", "braces", "{"),
        ("link a(O, A, length: 3)", "no names", "length"),
        ("let a = 1e999", "too large", "1e999"),
        ("let a = 1 m^0.5", "whole number", "^0.5"),
        ("let a = 1\u{7}", "U+0007", "\u{7}"),
        ("12", "expected a statement", "12"),
        ("body a { /* and\nso on, 1 2 3", "never closed", "/*"),
    ] {
        let found = mistakes(text);
        assert!(matches!(&found[..], [only] if only.message.contains(cause)), "{text}: {found:?}");
        assert_eq!(&text[found[0].span().range()], culprit);
    }
}

#[test]
fn a_broken_statement_keeps_its_name_and_spares_the_next() {
    let (tree, found) = parse(FileId(0), "pin A[1] near (10, 0\npin B near (35, 30)\nlet c = $\nd = 1");
    let names = tree.statements.iter().map(|statement| match &statement.kind {
        StatementKind::Broken(broken) => broken.name.as_ref().map(|name| (&*name.text, broken.indexed)),
        _ => None,
    });
    assert_eq!(names.collect::<Vec<_>>(), [Some(("A", true)), None, Some(("c", false)), Some(("d", false))]);
    assert_eq!(found.len(), 3);
}

#[test]
fn limits_hold_on_a_small_stack() {
    let run = || {
        let repeated = |piece: &str, count| format!("let a = {}1", piece.repeat(count));
        let nested = |count: usize| repeated("1 or -(", count / 2) + &")".repeat(count / 2);
        for text in [
            repeated("(", 100_000),
            repeated("[\n", 100_000),
            repeated("-", 100_000),
            repeated("not ", 100_000),
            repeated("if ", 100_000),
            repeated("if a then b else ", 10_000),
            repeated("1 + ", 300),
            repeated("2 ^ ", 50_000),
            repeated("1 +\n", 150_000),
            repeated("θ", 500_000),
            format!("let a = b{}", ".c".repeat(50_000)),
            nested(200),
            "body a {".repeat(50_000),
            "$\n".repeat(100_000),
            "\n".repeat(limits::FILE_BYTES + 1),
        ] {
            let found = mistakes(&text);
            assert!(found.len() <= limits::ERRORS + 1);
            assert_eq!(found.last().map(|last| last.code), Some(Code::Limit), "{}", &text[..12]);
        }
        let deepest = repeated("f(", limits::NESTING) + &")".repeat(limits::NESTING);
        assert_eq!(mistakes(&("body a {".repeat(limits::NESTING) + &deepest + &"}".repeat(limits::NESTING))), []);
        assert_eq!(mistakes(&repeated("1 + ", 250)), []);
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

/// [`EVERY_FORM`] with a few tokens dropped, doubled or swapped for others.
pub fn mutant(random: &mut fastrand::Rng) -> String {
    let mut pieces: Vec<_> = lex(EVERY_FORM).map(|token| token.text(EVERY_FORM)).collect();
    let extras = [
        "\n",
        "\n\n",
        " ",
        "\"",
        "“",
        "'",
        "/*",
        "/* a\n b */",
        "// c\n",
        "/// d\n",
        "#",
        "é",
        "·",
        "^",
        ".",
        ";",
        ",",
        "",
    ];
    for _ in 0..random.usize(1..5) {
        let piece =
            if random.bool() { extras[random.usize(..extras.len())] } else { pieces[random.usize(..pieces.len())] };
        let place = random.usize(..pieces.len());
        pieces.splice(place..place + random.usize(0..2), [piece]);
    }
    pieces.concat()
}

#[test]
fn any_text_is_lexed_whole_and_gets_spans_within_it() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let text = mutant(&mut random);
        assert_eq!(lex(&text).map(|token| token.text(&text)).collect::<String>(), text);
        let tail: String = text.chars().skip(random.usize(..text.len())).take(12).collect();
        let lone = parse_expression(FileId(0), &tail).err();
        assert!(lone.is_none_or(|found| tail.get(found.span().range()).is_some()));
        for found in mistakes(&text) {
            let edits = found.fixes.iter().flat_map(|fix| &fix.edits).map(|(span, _)| span);
            assert!(edits.chain([&found.span()]).all(|span| text.get(span.range()).is_some()), "{text}");
        }
    }
}

impl super::tree::BinaryOp {
    /// How it is written.
    fn as_str(self) -> &'static str {
        match self {
            Self::Or => "or",
            Self::And => "and",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
            Self::In => "in",
            Self::Range => "..",
            Self::PlusMinus => "+-",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Power => "^",
        }
    }
}
