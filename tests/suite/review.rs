//! The plots of `mech view`, against closed forms, and its `--sheet`.

use roxmltree::{Document, Node, ParsingOptions};
use serde_json::Value;

use crate::support::{mech, root, run};

const SLIDER_CRANK: &str = "units mm
    pin O at (0, 0)
    pin A near (20, 0)
    pin B near (90, 0)
    link crank(O, A) { length: throw, width: 4 }
    link rod(A, B) { length: reach, width: 4 }
    constrain B.y == 0
    drive theta = angle(crank) in 0deg .. 360deg
    param throw = 20 +- 0.1
    param reach = 70 { plus: 0.3, minus: 0.2 }\n";

/// The plot of each report, as the page's script is given it.
fn plots(source: &str) -> Vec<Value> {
    let page = run(root(), &["view", "-"], source.as_bytes()).stdout;
    let data = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    let data: Value = serde_json::from_str(data).unwrap();
    data["reports"].as_array().unwrap().iter().map(|report| report["plot"].clone()).collect()
}

fn assert_near(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() < 1e-4, "{found} is not {expected}");
}

/// Holds a band to the least and the greatest value at each of its angles.
fn assert_band(plot: &Value, ends: impl Fn(f64) -> [f64; 2]) {
    let band = plot["band"].as_array().unwrap();
    assert!(band.len() > 50);
    for place in band {
        let [low, high] = ends(place[0].as_f64().unwrap().to_radians());
        assert_near(&place[1], low);
        assert_near(&place[2], high);
    }
}

fn parse(sheet: &str) -> Document<'_> {
    Document::parse_with_options(sheet, ParsingOptions { allow_dtd: true, ..Default::default() }).unwrap()
}

fn words(node: Node) -> String {
    node.descendants().filter(Node::is_text).filter_map(|it| it.text()).collect()
}

fn rows(sheet: &Document, title: &str) -> Vec<Vec<String>> {
    let section = sheet.descendants().find(|it| it.has_tag_name("h2") && it.text() == Some(title)).unwrap().parent();
    let rows = section.unwrap().descendants().filter(|it| it.parent().is_some_and(|it| it.has_tag_name("tbody")));
    rows.filter(Node::is_element).map(|row| row.children().map(words).collect()).collect()
}

fn of_class(sheet: &Document, class: &str) -> Vec<String> {
    sheet.descendants().filter(|it| it.attribute("class") == Some(class)).map(words).collect()
}

#[test]
fn a_report_is_plotted_with_the_band_of_its_worst_builds() {
    let reports = "report x = B.x\nreport stroke = spread(-B.x)\nreport sum = throw + reach
        report late = B.x where theta >= 180deg\nreport lift = rate(A.y, theta)";
    let [x, stroke, sum, late, lift] = &plots(&format!("{SLIDER_CRANK}{reports}"))[..] else { panic!() };
    let slider = |theta: f64, throw: f64, reach: f64| {
        throw * theta.cos() + (reach.powi(2) - (throw * theta.sin()).powi(2)).sqrt()
    };
    for degrees in 0..=360 {
        let place = slider((degrees as f64).to_radians(), 20.0, 70.0);
        assert_near(&x["values"][degrees], place);
        assert_near(&stroke["values"][degrees], -place);
        assert_eq!(late["values"][degrees].is_null(), degrees < 180);
    }
    assert_band(x, |theta| {
        let [short, long] = [69.8, 70.3].map(|reach| [19.9, 20.1].map(|throw| slider(theta, throw, reach)));
        [short[0].min(short[1]), long[0].max(long[1])]
    });
    assert_band(lift, |theta| [-0.1, 0.1].map(|by| 20.0 * theta.cos() + by * theta.cos().abs()));
    assert_near(&x["dots"][0]["value"], 49.7);
    assert_near(&x["dots"][1]["value"], 90.4);
    assert!(x["unit"] == "mm" && lift["unit"] == "mm/rad" && sum.is_null());
}

#[test]
fn a_band_covers_a_disc_and_not_its_square() {
    let source = "units mm\nparam mount = (0, 0) +- 0.3\npin O at mount\npin A near (10, 0)
        link crank(O, A) { length: 10 }\ndrive theta = angle(crank) in 0deg .. 360deg\nreport diagonal = A.x + A.y";
    assert_band(&plots(source)[0], |theta| [-0.3, 0.3].map(|by| 10.0 * (theta.cos() + theta.sin()) + by * 2f64.sqrt()));
}

#[test]
fn a_sheet_has_all_that_a_review_needs() {
    let claims = "assert B.x <= 90.3 because \"the <wall> & </td> is there\"\nassert B.x >= 40\nreport x = B.x";
    let text = run(root(), &["view", "--sheet", "-"], format!("{SLIDER_CRANK}{claims}").as_bytes()).stdout;
    let sheet = parse(&text);
    let [failed, held] = &rows(&sheet, "Requirements")[..] else { panic!("{text}") };
    assert_eq!([&failed[0], &failed[1], &failed[3]], ["refuted", "B.x <= 90.3", "the <wall> & </td> is there"]);
    assert!(failed[2].starts_with("misses by 0.1 mm") && held[0] == "proved" && held[2].contains("9.7 mm"));
    assert_eq!(of_class(&sheet, "dimension"), ["20 ±0.1", "70 +0.3 −0.2"]);
    assert_eq!(rows(&sheet, "Reports"), [["x", "49.7 .. 90.4 mm"]]);
    let mut parameters = rows(&sheet, "Parameters");
    parameters.sort();
    assert_eq!(
        parameters,
        [["reach", "70 mm", "+0.3 −0.2 mm", "normal, cpk 1"], ["throw", "20 mm", "±0.1 mm", "normal, cpk 1"]]
    );
    assert_eq!(rows(&sheet, "Stack").len(), 2);
    assert_eq!(["curve", "band"].map(|class| of_class(&sheet, class).len()), [1, 1]);
    assert!(!text.contains("<script"));
}

#[test]
fn a_sheet_shows_the_stated_stack_and_a_study() {
    let text = mech(&["view", "--sheet", "examples/crank_rocker.mech"]).stdout;
    assert_eq!(rows(&parse(&text), "Stack"), [["3", "coupler"], ["2", "crank, rocker"], ["1", "frame"]]);
    let text = mech(&["view", "--sheet", "examples/car.mech"]).stdout;
    let sheet = parse(&text);
    assert!(rows(&sheet, "Studies").iter().any(|row| row[1] == "heat") && of_class(&sheet, "curve").len() == 2);
}
