//! Large input is either checked or refused, on an ordinary stack.

use super::{assert_near, error_codes, model, readings, run, run_with};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|index| line(index) + "\n").collect()
}

#[test]
fn what_would_never_end_meets_a_limit() {
    let doubling = |first: &str, step: &str| {
        format!("let a[0] = {first}\nfor i in 1 .. 100 {{ let b = a[i - 1]; let a[i] = {step} }}")
    };
    for text in [
        "for i in 1 .. 1e12 { let a = i }".to_owned(),
        "for i in 1 .. 1000 { for j in 1 .. 1000 { for k in 1 .. 1000 { } } }".to_owned(),
        "part p() { p left; p right }\np root".to_owned(),
        "part p(n) { for i in 1 .. min(n, 2) { p child[i](n - 1) } }\np root(60)".to_owned(),
        doubling("1", "[b, b]"),
        doubling("1m", "b * b"),
        doubling("1 > 0", "b and b"),
        "shaft s; drive d = angle(s) in 0 .. 1001 turn".to_owned(),
        "for i in 1 .. 65 { shaft s[i]; drive d[i] = angle(s[i]) }".to_owned(),
        "for i in 1 .. 1001 { param p[i] = 1 +- 0.1 }".to_owned(),
        format!("shaft s; drive d = angle(s); report r = {}d{}", "rate(d * ".repeat(7), ", d)".repeat(7)),
        format!("shaft s; drive d = angle(s); report r = {}d{}", "spread(d + ".repeat(7), ")".repeat(7)),
        format!("units mm\npolygon {{ points: [{}] }}", lines(5001, |i| format!("({i}, {}),", i * i))),
    ] {
        assert_eq!(error_codes(&run(&text)), ["limit"], "{}", &text[..text.len().min(200)]);
    }
}

#[test]
fn endless_mistakes_and_imports_meet_a_limit() {
    let codes = error_codes(&run(&lines(1500, |i| format!("report r{i} = missing"))));
    assert_eq!((codes.len(), codes.last()), (1001, Some(&"limit")));

    let files: Vec<_> = (0..50).map(|i| (format!("{i}.mech"), format!("use \"{}.mech\"", i + 1))).collect();
    let files: Vec<_> = files.iter().map(|(name, text)| (&**name, &**text)).collect();
    assert_eq!(error_codes(&run_with(&files, &[]).0), ["limit"]);
}

#[test]
fn long_chains_fit_the_stack() {
    let lets = lines(20_000, |i| format!("let a{i} = a{} + 1", i + 1));
    assert_near(&readings(&model(&format!("report r = a1\n{lets}let a20001 = 0"))), &[20_000.0]);
    assert_eq!(error_codes(&run(&format!("{lets}let a20001 = a1"))), ["cycle"]);

    let pins =
        model("report r = P[5000].x\npin P[0] at (0, 0)\nfor i in 1 .. 5000 { pin P[i] near P[i - 1] + (1, 0) }");
    assert_near(&readings(&pins), &[5.0]);
    assert_eq!(pins.pins.len(), 5001);

    let deep = lines(50, |i| format!("let a{i} = a{}{}", i + 1, " + 1".repeat(250)));
    assert_near(&readings(&model(&format!("report r = a1\n{deep}let a51 = 0"))), &[12_500.0]);
}

#[test]
fn a_long_mechanism_is_within_the_limits() {
    let model = model(
        "param w = 3 +- 0.1; pin T[0] near (9, 5)
        for i in 1 .. 10000 {
          pin O[i] at (40 * i, 0); pin T[i] near (40 * i - 6, 29)
          link arm[i](O[i], T[i]) { length: 30, width: w }; link tie[i](T[i - 1], T[i]) { length: 40, width: w }
        }",
    );
    assert_eq!((model.bodies.len(), model.shapes.len()), (20_001, 20_000));
}
