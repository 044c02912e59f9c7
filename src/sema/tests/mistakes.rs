//! Each mistake gives one diagnostic, in the right place, and each fix mends it.

use super::{FOUR_BAR, error_codes, run, run_with, set};
use crate::diagnostic::{Code, Fix};

const SPACE: &str = "body u { point p at (1, 2, 3), line l { axis: x }, plane f, sphere s { radius: 5 }, frame o }
body v { point p, line l, plane f, sphere s at (9, 9, 9) { radius: 2 }, cylinder c { radius: 1 }, frame o, box b { size: (1, 1, 1) } }
shaft s1; shaft s2; shaft s3
";

/// A code, then source in which `‹›` marks the primary label.
const MISTAKES: &str = r#"
unknown-name     link l(O, ‹Aa›)
unknown-name     ‹lnik› l(O, B)
unknown-name     let _a = ‹cso›(1deg)
unknown-name     let _a = coupler.‹c›
unknown-name     let _a = ‹C›.x
unknown-name     let _a = if true then 1 else ‹thetta›
unknown-name     part unused(centre) { pin P at ‹center› }
unknown-name     for i in 1 .. 0 { pin P[i] at (‹j›, 0) }
unknown-name     for i in 1 .. 3 { pin P[i] at (i, 0) }; let _a = ‹P[4]›
unknown-name     for i in 1 .. 3 { let w = i }; let _a = ‹w›
unknown-name     mate ‹tangnet›(u.s, v.s)
unknown-name     ‹tangent›(u.s, v.s)
duplicate-name   let ‹crank› = 1
duplicate-name   for i in 1 .. 3 { let ‹w›[1] = i }
duplicate-name   let w[1] = 1; let ‹w› = 2
duplicate-name   report r = 1; report ‹r› = 2
duplicate-name   link l(O, B) { width: 1, ‹width›: 2 }
duplicate-name   ‹units cm›
unknown-property link l(O, B) { ‹lenght›: 35 }
unknown-property disc { ‹radus›: 3 }
unknown-property ‹width›: 3
unknown-property part p(size = 1) { }; p q { ‹sise›: 2 }
missing-property ‹disc›
missing-property pin ‹P›
missing-property part p(size) { }; ‹p› q
missing-property revolute ‹j›(u, v)
missing-property universal ‹j›(u, v) at (0, 0, 0)
wrong-type       link l(O, ‹coupler›)
wrong-type       link l‹(O)›
wrong-type       link l(O, ‹u.p›)
wrong-type       link l(O, B) { length: ‹10 +- 1› }
wrong-type       link l(O, B) { length: ‹A.x› }
wrong-type       link l(O, B) ‹at (0, 0)›
wrong-type       pin P at ‹A›
wrong-type       disc ‹near (1, 2)› { radius: 1 }
wrong-type       body b { point p near ‹(1, 2)› }
wrong-type       part p(a) { }; p q(1, ‹2›)
wrong-type       assert ‹A.x›
wrong-type       assert ‹(0 < A.x)› < 5
wrong-type       report r = ‹A›
wrong-type       let _a = ‹uv(1, 0)›
wrong-type       let _a = ‹sin(1deg, 2deg)›
wrong-type       let _a = rate(A.x, ‹crank›)
wrong-type       let _a = rate(‹clearance()›, theta)
wrong-type       let _a = angle(‹u›)
wrong-type       let _a = ‹signed_angle(u.p, v.p, O)›
wrong-type       constrain ‹A.x >= 1›
wrong-type       constrain ‹clearance()› == 1
wrong-type       drive d = ‹rate(A.x, theta)›
wrong-type       assert A.x > 0 where ‹theta < 1deg or theta > 2deg›
wrong-type       assert A.x > 0 where ‹clearance()› == 1
wrong-type       spherical j(u, v) at (0, 0, 0); let _a = angle(‹j›)
wrong-type       revolute j(u, v) at (0, 0, 0); rack(s1, ‹j›) { radius: 1 }
wrong-type       report r = overlap(crank, ‹v›)
wrong-unit       link l(O, B) { length: ‹30deg› }
wrong-unit       link l(O, B) { length: ‹30mm / 2mm› }
wrong-unit       let _a = 1mm + ‹1kg›
wrong-unit       let _a = sqrt(‹2mm›)
wrong-unit       prismatic j(u, v) { limits: ‹0deg .. 5deg› }
missing-unit     let _a = ‹180› - atan(0.03)
missing-unit     let _a = 1 N + ‹2›
missing-unit     drive d = angle(rocker) in ‹10 .. 20›
missing-unit     assert theta in 0deg .. ‹90›
missing-unit     for i in 1 .. 9 { let _a = sin(‹30›) }
ambiguous-unit   let s = -1; let _a = 90deg*‹s›
ambiguous-unit   let s = -1; let _a = 9 m/‹s›^2
bad-value        link l(O, B) { length: ‹-4› }
bad-value        param t = 1 +- 2; link l(O, B) { width: ‹t› }
bad-value        link l(O, A, B) { lengths: ‹(10, 20, 31)› }
bad-value        param t = 29.9 +- 0.2; link l(O, A, B) { lengths: ‹(10, 20, t)› }
bad-value        link l(O, A, B) { length: ‹10› }
bad-value        link l(O, ‹O›)
bad-value        pin P near (0, 0); link l(O, ‹P›)
bad-value        link l(O, B) { layer: 1 }; link m(B, Q) { layer: ‹[2, 1]› }
bad-value        link l(O, B) { layer: ‹1.5› }
bad-value        param t = 2 +- 1; for i in 1 .. ‹t› { }
bad-value        let _a = ‹1 / 0›
bad-value        let _a = ‹tan(90deg)›
bad-value        let _a = sqrt(‹-1›)
bad-value        let _a = acos(‹1.01›)
bad-value        let _a = ‹10^400›
bad-value        let _a = [1, 2][‹3›]
bad-value        line l { axis: ‹(0, 0, 0)› }
bad-value        frame f { axis: x, xaxis: ‹-x› }
bad-value        body b near (0, 0) { axis: ‹x› }
bad-value        drive d = angle(rocker) in ‹20deg .. 10deg›
bad-value        assert clearance(crank, ‹rocker›) > 0
bad-value        assert ‹clearance(crank, crank)› > 0
bad-value        assert extent(‹crank›, z) > 0
bad-value        assert A.x > 0 where ‹1 > 2›
bad-value        mate distance(u.p, v.p) == ‹-1›
bad-value        mate distance(u.s, v.s) == ‹4› { inside: true }
bad-value        mate angle(u.l, v.l) == ‹200deg›
bad-value        gear(s1, s2) { teeth: (20, ‹30.5›) }
bad-value        gear(s1, ‹s1›) { teeth: (20, 30) }
bad-value        planetary(s1, s2, s3) { teeth: ‹(30, 20)› }
bad-value        gearbox(s1, s2) { ratios: [3, 2], gear: ‹3› }
bad-shape        polygon { points: ‹[(0, 0), (10, 10), (10, 0), (0, 10)]› }
bad-shape        polygon { points: ‹[(0, 0), (5, 0), (10, 0)]› }
bad-shape        hull { points: ‹[(0, 0, 1), (5, 0, 1), (0, 5, 1), (5, 5, 1)]› }
bad-shape        rod((1, 2, 3), ‹(1, 2, 3)›) { radius: 1 }
bad-shape        mesh { file: ‹"main.mech"› }
bad-import       mesh { file: ‹"missing.stl"› }
bad-import       use ‹"missing.mech"›; leg left(hub)
bad-mate         mate ‹tangent›(u.f, v.f)
bad-mate         mate ‹coincident›(u.f, v.c)
bad-mate         mate ‹parallel›(u.p, v.l)
bad-mate         mate ‹coincident(u.p, u.f)›
bad-mate         mate ‹distance(A, B)›
bad-mate         mate tangent(u.s, v.s) { flip: ‹true› }
bad-mate         mate tangent(u.s, v.c) { inside: ‹true› }
bad-mate         revolute(u.o, ‹u›)
bad-mate         revolute(u.o, v.o) at ‹(0, 0, 0)›
cycle            let a = b; let b = ‹a› + a
cycle            pin P near (R.x, 0); pin R near ‹P›
cycle            for i in 1 .. ‹w[1]› { let w[i] = 1 }
cycle            use ‹"./main.mech"›
joined-pair      assert ‹clearance(crank, coupler)› >= 0
joined-pair      link l(coupler.C, Q) { width: 1 }; report r = ‹overlap(l, coupler)›
cannot-reach     ‹drive d = angle(frame)›
syntax           link l(O, B) { length ‹10› }; report r = angle(l)
unused           let ‹spare› = 1
"#;

fn apply(text: &str, fix: &Fix) -> String {
    let mut edits = fix.edits.clone();
    edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    edits.iter().fold(text.to_owned(), |mut text, (span, replacement)| {
        text.replace_range(span.range(), replacement);
        text
    })
}

#[test]
fn each_mistake_is_reported_once_and_its_fixes_mend_it() {
    let (mut faults, mut fixes) = (Vec::new(), 0);
    for (code, marked) in MISTAKES.lines().filter_map(|line| line.split_once(' ')) {
        let marked = format!("units mm\n{FOUR_BAR}{SPACE}{}\n", marked.trim());
        let wanted = marked.find('‹').unwrap()..marked.find('›').unwrap() - '‹'.len_utf8();
        let text = marked.replace(['‹', '›'], "");
        let found = run(&text).diagnostics;
        // The parser has its own tests of where it points.
        if !matches!(&found[..], [one] if one.code.as_str() == code && (one.span().range() == wanted || code == "syntax"))
        {
            let found: Vec<_> = found.iter().map(|it| (it.code, &text[it.span().range()], &it.message)).collect();
            faults.push(format!("{}: {found:?}", marked.lines().last().unwrap()));
            continue;
        }
        for fixed in found[0].fixes.iter().map(|fix| apply(&text, fix)) {
            fixes += 1;
            let left = run(&fixed);
            if !error_codes(&left).is_empty() || left.diagnostics.iter().any(|it| it.code == found[0].code) {
                faults.push(format!("after a fix, {}: {:?}", fixed.lines().last().unwrap(), left.diagnostics));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(fixes >= 25, "{fixes}");
}

#[test]
fn one_mistake_hides_no_other() {
    let text = "units mm\npin O at (0, 0)\nlink l(O, Z) { length: -1, width: 1deg, layer: 0.5 }\nlink m(O, l)";
    assert_eq!(error_codes(&run(text)), ["unknown-name", "bad-value", "wrong-unit", "bad-value", "wrong-type"]);
}

#[test]
fn a_file_without_units_is_told_once_a_statement() {
    let text = "pin O at (1, 2)\ndisc at O { radius: 3, z: 1 .. 2 }";
    let analysed = run(text);
    assert_eq!(error_codes(&analysed), ["missing-unit"; 2]);
    assert!(run(&apply(text, &analysed.diagnostics[0].fixes[0])).diagnostics.is_empty());
    assert_eq!(error_codes(&run(&format!("units deg\n{text}"))), ["wrong-unit"]);
}

#[test]
fn a_faulty_claim_costs_only_itself() {
    let claims = "assert A.x > nothing\nassert A.x > > 1\nlet gap = clearance(rocker)\nreport r = lowest(gap)
for i in 1 .. 0.5 { assert A.x > i }\nassert A.y > -20";
    let analysed = run(&format!("units mm\n{FOUR_BAR}{claims}"));
    assert_eq!(error_codes(&analysed), ["unknown-name", "syntax", "bad-value", "bad-value"]);
    let model = analysed.model;
    assert!(model.is_whole && model.reports.is_empty());
    assert_eq!(model.assertions.iter().map(|it| &*it.text).collect::<Vec<_>>(), ["A.y > -20"]);
}

#[test]
fn a_faulty_thing_stops_the_engine() {
    for fault in
        ["link l(O, B) { length: q }", "link l(O B)", "constrain A.x == 1 +", "pin A near (1, 1)", "lnik l(O, B)"]
    {
        assert!(!run(&format!("units mm\n{FOUR_BAR}{fault}")).model.is_whole, "{fault}");
    }
}

#[test]
fn a_mistake_in_a_part_is_reported_once_and_names_an_instance() {
    let text = "units mm\npart p(r) { disc { radius: r } }\np good(1)\np bad(-1)\np worse(-2)";
    let (analysed, sources) = run_with(&[("main.mech", text)], &[]);
    let [error] = &analysed.diagnostics[..] else { panic!("{:?}", analysed.diagnostics) };
    assert_eq!(error.labels.iter().map(|label| sources.text(label.span)).collect::<Vec<_>>(), ["r", "bad"]);
}

#[test]
fn used_files_keep_their_things_and_may_not_clash() {
    let library = "units mm\nlet shared = 1\npin hub at (0, 0)";
    let codes = |main| error_codes(&run_with(&[("main.mech", main), ("a.mech", library), ("b.mech", library)], &[]).0);
    assert_eq!(codes("use \"a.mech\"\nreport r = hub.x"), ["unknown-name"]);
    assert_eq!(codes("use \"a.mech\"\nuse \"b.mech\"\nreport r = shared + shared"), ["duplicate-name"]);
    assert!(codes("use \"a.mech\"\nuse \"b.mech\"\nlet shared = 2\nreport r = shared").is_empty());
}

#[test]
fn bad_overrides_are_no_diagnostics() {
    let text =
        "units mm\nparam width = 6\nparam tilt = 5deg\nlet gap = 1\npart p() { param a = 1; report r = a }\np left
report r = width + gap\nreport s = tilt";
    for (name, value, complaint) in [
        ("widht", "1", "did you mean `width`?"),
        ("a", "1", "did you mean `left.a`?"),
        ("gap", "1", "change its `let` to `param`"),
        ("width", "1 +", "cannot set `width`"),
        ("width", "1 kg", "but this is a mass"),
        ("width", "width + 1", "depends on itself"),
        ("tilt", "90", "write `90deg`"),
    ] {
        let analysed = run_with(&[("main.mech", text)], &[set(name, value)]).0;
        assert!(
            matches!(&analysed.bad_overrides[..], [one] if one.contains(complaint)),
            "{:?}",
            analysed.bad_overrides
        );
        assert_eq!(analysed.diagnostics, []);
    }
}

#[test]
fn what_is_named_anywhere_is_used() {
    let text =
        "units mm\nlet a = 1\nlet b = 2\nlet c = 3\nlet _d = 4\npin P at (0, 0)\npart p(q = b) { disc { radius: c } }
report r = if true then 0 else a";
    let (analysed, sources) = run_with(&[("main.mech", text)], &[]);
    let found: Vec<_> = analysed.diagnostics.iter().map(|it| (it.code, sources.text(it.span()))).collect();
    assert_eq!(found, [(Code::Unused, "P")]);
    assert_eq!(run("let for_others = 1").diagnostics, []);
}
