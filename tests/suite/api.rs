//! The library, as another crate sees it.

use mechcheck::{Checker, Error, Format, Outcome, Verdict};

use crate::support::{Scratch, mech, root};

#[test]
fn a_file_gives_verdicts_reports_and_diagnostics() {
    let path = root().join("examples/jansen.mech");
    let outcome = Checker::new().check_file(&path).unwrap();
    assert!(!outcome.passed());

    let checks: Vec<_> = outcome.checks().collect();
    assert_eq!(checks.iter().map(|check| check.verdict()).collect::<Vec<_>>(), [Verdict::Refuted, Verdict::Proved]);
    assert_eq!((checks[0].text(), checks[0].location().column()), ("clearance(k, top) >= 0", 8));
    assert!((checks[0].at("theta").unwrap().to_degrees() - 191.6).abs() < 0.1);

    let stride = outcome.reports().find(|report| report.name() == "stride").unwrap();
    assert!((stride.max() - 0.067_908_42).abs() < 1e-7 && stride.bounds().unwrap().contains(&stride.min()));

    let error = outcome.diagnostics().next().unwrap();
    assert_eq!((error.code(), error.location().line()), ("refuted", checks[0].location().line()));
    assert!(error.is_error() && error.message().contains("0.091 mm") && error.help().is_some());

    let printed = mech(&["check", "--format", "json", path.to_str().unwrap()]).stdout;
    assert_eq!(mechcheck::render([&outcome], Format::Json), printed);
}

#[test]
fn a_text_finds_its_neighbours() {
    let scratch = Scratch::with(&[("stock.mech", "let strip = 6mm")]);
    let outcome = Checker::new().check_text(scratch.path().join("a.mech"), "use \"stock.mech\"\nassert strip == 6mm");
    assert!(outcome.unwrap().passed());
}

#[test]
fn a_job_that_cannot_be_done_is_an_error() {
    assert!(Checker::new().check_file("absent.mech").unwrap_err().to_string().contains("absent.mech"));
    assert!(Checker::new().set("absent", "1").check_text("a.mech", "").unwrap_err().to_string().contains("absent"));
}

#[test]
fn the_types_can_cross_threads() {
    fn is_shareable<T: Send + Sync + 'static>() {}
    is_shareable::<(Checker, Outcome, Error)>();
    let deep = format!("report a = {}1{}", "(".repeat(100_000), ")".repeat(100_000));
    let check = move || Checker::new().check_text("a.mech", &deep).unwrap();
    let outcome = std::thread::Builder::new().stack_size(64 << 10).spawn(check).unwrap().join().unwrap();
    assert_eq!(outcome.diagnostics().map(|diagnostic| diagnostic.code()).collect::<Vec<_>>(), ["limit"]);
}

#[test]
fn the_spin_of_a_rod_makes_no_change_point() {
    let outcome = Checker::new().check_file(root().join("tests/cases/spatial/ball_jointed_rod.mech")).unwrap();
    assert!(outcome.passed() && outcome.diagnostics().next().is_none());
}

#[test]
fn an_interpolated_stretch_is_never_called_proved() {
    let text = include_str!("../cases/motion/just_past_a_change_point.mech");
    let outcome = mechcheck::Checker::new().check_text("past.mech", text).unwrap();
    let verdicts: Vec<_> = outcome.checks().map(|check| check.verdict()).collect();
    assert_eq!(verdicts, [mechcheck::Verdict::Conditional]);
}

#[test]
fn a_pose_that_only_nearly_meets_a_tangent_where_refutes_nothing() {
    let source = "units mm; pin O at (0, 0); pin A near (10, 0); link arm(O, A) { length: 10 }; drive t = angle(arm)
        assert t == 90deg where A.y == 10
        assert t == 89.9deg where A.y == 10";
    let outcome = Checker::new().budget(3000).check_text("a.mech", source).unwrap();
    let is_refuted: Vec<bool> = outcome.checks().map(|check| check.verdict() == Verdict::Refuted).collect();
    assert_eq!(is_refuted, [false, true]);
}

#[test]
fn what_an_undecided_assertion_has_proved_is_true_and_keeps_its_where() {
    let help = |assertion: &str| {
        let source =
            format!("units mm; pin O at (0, 0); pin A near (20, 0); link arm(O, A); drive t = angle(arm); {assertion}");
        let outcome = Checker::new().budget(1).check_text("a.mech", &source).unwrap();
        outcome.diagnostics().find_map(|it| it.help().map(str::to_owned)).unwrap()
    };
    let plain = help("assert sin(40 * t) * A.x <= 19.99");
    let proved: f64 = plain.split("is at most ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!(proved >= 19.985 && plain.contains("in doubt for t from") && !plain.contains("dead centre"), "{plain}");
    assert!(help("assert sin(40 * t) * A.x <= 19.99 where A.y > -19").contains("within the `where`, it is proved"));
}

#[test]
fn a_report_that_is_cut_short_stays_within_its_bounds() {
    for budget in [1, 3, 10, 30] {
        let outcome = Checker::new().budget(budget).check_file("examples/chebyshev.mech").unwrap();
        let is_within = |report: mechcheck::Report| {
            [report.min(), report.max()].iter().all(|it| report.bounds().unwrap().contains(it))
        };
        assert!(outcome.reports().count() == 2 && outcome.reports().all(is_within), "{budget}");
    }
}
