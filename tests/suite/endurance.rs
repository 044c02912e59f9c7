//! Input that would never end, and a user who will not wait.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::support::{Scratch, command};

#[test]
fn endless_input_meets_a_limit_within_a_gigabyte() {
    let doubling = (0..100).map(|i| format!("let a{} = [a{i}, a{i}]\n", i + 1)).collect::<String>();
    let spinning = "shaft s { inertia: 1 kg*m^2 }\nspring(s) { stiffness: 100 N*m/rad, angle: 1deg }\n";
    for source in [
        "for i in 1 .. 1e12 { let a = i }".to_owned(),
        "part p() { p left; p right }\np root".to_owned(),
        format!("let a0 = 1\n{doubling}"),
        format!("let a = {}", "(".repeat(100_000)),
        format!("let a = {}1", "1 + ".repeat(262_144)),
        "use \"/dev/zero\"".to_owned(),
        "let a = 1\n".repeat(1_500_000),
        format!("{spinning}simulate run {{ duration: 1e9 s, report a = angle(s) }}"),
    ] {
        let scratch = Scratch::with(&[("a.mech", &source)]);
        let script = ["-c", "ulimit -v 1000000; exec \"$0\" check --format short a.mech", env!("CARGO_BIN_EXE_mech")];
        let run = Command::new("sh").args(script).current_dir(scratch.path()).output().unwrap();
        let is_limit = run.status.code() == Some(1) && String::from_utf8_lossy(&run.stdout).contains("error[limit]");
        assert!(is_limit, "{}: {run:?}", &source[..source.len().min(60)]);
    }
}

#[test]
fn an_interruption_ends_quietly_and_leaves_whole_files() {
    let scratch = Scratch::with(&[("a.mech", include_str!("../../examples/watt.mech"))]);
    let mut watch = command(scratch.path(), &["view", "a.mech", "--watch", "-o", "a.html"]);
    let mut child = watch.stderr(Stdio::piped()).spawn().unwrap();
    let (mut errors, mut said) = (BufReader::new(child.stderr.take().unwrap()), String::new());
    errors.read_line(&mut said).unwrap();
    assert!(said.contains("watching"), "{said}");
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!(errors.read_to_string(&mut said).unwrap(), 0, "{said}");
    assert_eq!(std::fs::read_dir(scratch.path()).unwrap().count(), 2);
    assert!(scratch.read("a.html").trim_ascii_end().ends_with(b"</html>"));
}
