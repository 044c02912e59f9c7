//! The examples do what their comments say.

use std::path::PathBuf;

use crate::support::{files, mech};

#[test]
fn all_but_jansens_leg_pass_without_a_warning() {
    let is_due = |path: &&PathBuf| !path.ends_with("jansen.mech") && !path.parent().unwrap().ends_with("library");
    for path in files("examples", "mech").iter().filter(is_due) {
        let run = mech(&["check", "--deny", "warnings", path.to_str().unwrap()]);
        assert!(run.status == 0 && !run.stdout.contains("no assertions"), "{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn jansens_leg_grazes_its_top_plate() {
    let run = mech(&["check", "examples/jansen.mech"]);
    assert_eq!(run.status, 1);
    assert!(["`k`", "0.091 mm", "`top`", "191.6°"].iter().all(|part| run.stdout.contains(part)), "{}", run.stdout);
    assert_eq!(mech(&["check", "examples/jansen.mech", "--set", "strip=5.9"]).status, 0);
}

#[test]
fn they_are_formatted() {
    let run = mech(&["fmt", "--check", "examples"]);
    assert_eq!((run.status, &*run.stdout), (0, ""));
}
