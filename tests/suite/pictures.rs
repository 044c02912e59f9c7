//! `mech draw` and `mech view`. `.ci/browser` tests what the page does in a browser.

use std::fs;
use std::io::{BufRead, BufReader};

use roxmltree::{Document, Node};

use crate::support::{Scratch, command, files, mech, root, run};

fn numbers(text: &str) -> Vec<f64> {
    text.split([' ', ';', '(', ')', 'm']).filter_map(|word| word.parse().ok()).collect()
}

/// The first path that is titled with a part's name.
fn part<'a>(svg: &'a Document, name: &str) -> Node<'a, 'a> {
    svg.descendants().find(|node| node.has_tag_name("title") && node.text() == Some(name)).unwrap().parent().unwrap()
}

fn crank_angle(args: &[&str]) -> f64 {
    let text = mech(&[&["draw", "examples/jansen.mech"], args].concat()).stdout;
    numbers(part(&Document::parse(&text).unwrap(), "crank").attribute("transform").unwrap())[0].rem_euclid(360.0)
}

#[test]
fn every_example_and_error_draws_well_formed_svg() {
    for path in [files("examples", "mech"), files("tests/cases/errors", "mech")].concat() {
        if path.parent().unwrap().ends_with("library") {
            continue;
        }
        let run = mech(&["draw", path.to_str().unwrap()]);
        if run.status == 1 && path.parent().unwrap().ends_with("errors") {
            assert!(run.stdout.is_empty() && run.stderr.starts_with("error["), "{path:?}: {run:?}");
            continue;
        }
        let svg = Document::parse(&run.stdout).unwrap_or_else(|error| panic!("{path:?}: {error}\n{}", run.stderr));
        assert!(run.status == 0 && !run.stdout.contains("NaN") && !run.stdout.contains("\"inf"), "{path:?}");
        let paths = svg.descendants().filter(|node| node.has_tag_name("path")).count();
        assert!(paths >= 2, "{path:?}");
    }
}

#[test]
fn the_pose_is_the_worst_unless_one_is_asked_for() {
    assert!((crank_angle(&[]) - 191.6).abs() < 0.05);
    assert!((crank_angle(&["--at", "theta=90deg"]) - 90.0).abs() < 1e-3);
    assert!((crank_angle(&["--at", "theta = 0.125 turn"]) - 45.0).abs() < 1e-3);
    for at in ["theta=90", "theta=90mm", "theta=400deg", "theta=nan", "thet=1deg"] {
        let run = mech(&["draw", "examples/jansen.mech", "--at", at]);
        assert!(run.status == 2 && run.stdout.is_empty(), "{at}: {run:?}");
    }
}

#[test]
fn a_drawing_is_at_true_scale_in_any_unit() {
    for (unit, millimetres) in [("um", 1e-3), ("mm", 1.0), ("in", 25.4), ("m", 1e3)] {
        let source = format!("units {unit}\npin O at (0, 0)\npin Q at (40, 0)\nlink base(O, Q) {{ width: 6 }}");
        let text = run(root(), &["draw", "-"], source.as_bytes()).stdout;
        let svg = Document::parse(&text).unwrap();
        let [width, view] = ["width", "viewBox"].map(|name| numbers(svg.root_element().attribute(name).unwrap()));
        let x = numbers(part(&svg, "Q").parent().unwrap().attribute("transform").unwrap())[0];
        assert!((x * width[0] / view[2] / millimetres - 40.0).abs() < 1e-3, "{unit}");
    }
}

#[test]
fn an_animation_turns_the_crank_once() {
    let text = mech(&["draw", "examples/jansen.mech", "--animate"]).stdout;
    let svg = Document::parse(&text).unwrap();
    let angles = numbers(part(&svg, "crank").last_child().unwrap().attribute("values").unwrap());
    assert!(angles.is_sorted() && (angles[angles.len() - 1] - angles[0] - 360.0).abs() < 1e-3, "{angles:?}");

    let text = mech(&["draw", "examples/rolling_cone.mech", "--animate"]).stdout;
    assert!(Document::parse(&text).unwrap().descendants().filter(|node| node.has_tag_name("animate")).count() > 10);
}

#[test]
fn a_mesh_is_drawn_with_its_hidden_edge_left_out() {
    let corners = ["0 0 0", "20 0 0", "0 20 0", "0 0 20"];
    let facet = |face: [usize; 3]| {
        let vertices = face.map(|corner| format!("vertex {}\n", corners[corner])).concat();
        format!("facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n")
    };
    let stl = format!("solid t\n{}endsolid t\n", [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]].map(facet).concat());
    let scratch = Scratch::with(&[("t.stl", &stl), ("a.mech", "units mm\nmesh wedge { file: \"t.stl\" }")]);
    let text = scratch.mech(&["draw", "a.mech"]).stdout;
    let svg = Document::parse(&text).unwrap();
    let edges = svg.descendants().find(|node| node.attribute("fill") == Some("none")).unwrap();
    assert_eq!(edges.attribute("d").unwrap().matches('M').count(), 5, "{text}");
}

#[test]
fn markup_in_a_message_or_a_path_stays_text() {
    let source = fs::read_to_string(root().join("examples/watt.mech")).unwrap();
    let scratch = Scratch::with(&[("a&b.mech", &(source + "assert A.y >= 99 because \"</script><script> & ]]>\""))]);
    let drawing = scratch.mech(&["draw", "a&b.mech"]).stdout;
    let svg = Document::parse(&drawing).unwrap();
    assert!(svg.descendants().any(|node| node.text() == Some("a&b.mech")) && !drawing.contains("<script"));
    let page = scratch.mech(&["view", "a&b.mech"]).stdout;
    assert!(page.contains("<title>a&amp;b.mech</title>") && page.contains("\\u003cscript> &"));
    assert_eq!([page.matches("<script").count(), page.matches("</script").count()], [2, 2]);
}

#[test]
fn a_watched_page_follows_a_used_file() {
    let scratch = Scratch::with(&[("a.mech", "use \"b.mech\"\nassert gap >= 2mm"), ("b.mech", "let gap = 1mm")]);
    let mut child = command(scratch.path(), &["view", "a.mech", "-o", "a.html", "--watch"]).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let mut next_page = || {
        lines.find(|line| line.as_ref().unwrap().starts_with("watching")).unwrap().unwrap();
        String::from_utf8(scratch.read("a.html")).unwrap()
    };
    let before = next_page();
    scratch.write("draft", "let gap = 30mm");
    fs::rename(scratch.path().join("draft"), scratch.path().join("b.mech")).unwrap();
    let after = next_page();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(before.contains("failed: 1 refuted") && after.contains("passed: 1 proved"));
}

/// `mech draw examples/jansen.mech -o docs/jansen.svg` renews it.
#[test]
fn the_picture_in_the_readme_is_current() {
    let without_digits = |text: String| text.replace(|it: char| it.is_ascii_digit() || ".-\r".contains(it), "");
    let kept = fs::read_to_string(root().join("docs/jansen.svg")).unwrap();
    assert!(without_digits(kept) == without_digits(mech(&["draw", "examples/jansen.mech"]).stdout));
}

#[test]
fn springs_and_shafts_are_drawn() {
    let parts_named =
        |path: &str, name: &str| mech(&["draw", path]).stdout.matches(&format!("<title>{name}</title>")).count();
    assert!(parts_named("examples/gas_strut_lid.mech", "strut") > 8);
    assert_eq!(parts_named("examples/car.mech", "crank"), 2);
    assert!(mech(&["draw", "--animate", "examples/windmill.mech"]).stdout.contains("type=\"rotate\""));
}
