//! The command: its inputs, outputs and exit status.

use std::f64::consts::PI;
use std::fs;

use crate::support::{Run, Scratch, command, mech, root, run};

const PASSES: &str = "param gap = 2mm\nassert gap >= 1mm\n";
const FAILS: &str = "assert 1mm >= 2mm\n";
const ARM: &str =
    "units mm\npin O at (0, 0)\npin A near (20, 0)\nlink arm(O, A)\ndrive theta = angle(arm) in 0deg .. 180deg\n";

fn checked_paths(run: &Run) -> Vec<String> {
    let path = |file: &serde_json::Value| file["path"].as_str().unwrap().replace('\\', "/");
    run.json()["files"].as_array().unwrap().iter().map(path).collect()
}

#[test]
fn the_exit_status_tells_passed_from_failed_from_unable() {
    let scratch = Scratch::with(&[("good.mech", PASSES), ("bad.mech", FAILS), ("empty/notes.txt", "")]);
    for format in ["human", "short", "json", "github", "sarif", "junit"] {
        let status = |path| scratch.mech(&["check", "--format", format, "good.mech", path]).status;
        assert_eq!(["good.mech", "bad.mech", "absent.mech"].map(status), [0, 1, 2], "{format}");
    }
    let misuses: [&[&str]; 5] =
        [&[], &["check"], &["check", "empty"], &["check", "--format", "yaml", "good.mech"], &["lower", "empty"]];
    for args in misuses {
        let run = scratch.mech(args);
        assert!(run.status == 2 && run.stdout.is_empty() && !run.stderr.is_empty(), "{args:?}: {run:?}");
    }
}

#[test]
fn folders_are_searched_in_order_and_each_file_is_checked_once() {
    let names = ["m/b.mech", "m/a/z.mech", "m/c.MECH", "m/a.mech", "m/.hidden/x.mech", "m/notes.txt"];
    let scratch = Scratch::with(&names.map(|name| (name, PASSES)));
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", scratch.path().join("m/a/loop")).unwrap();
    let run = scratch.mech(&["check", "--format", "json", "m/b.mech", "m"]);
    assert_eq!(checked_paths(&run), ["m/b.mech", "m/a/z.mech", "m/a.mech", "m/c.MECH"]);
}

#[test]
fn files_checked_together_come_out_as_they_do_alone() {
    let together = mech(&["check", "--format", "json", "tests/cases/errors"]);
    let alone = |path: &String| mech(&["check", "--format", "json", path]).json()["files"][0].take();
    assert_eq!(together.json()["files"], checked_paths(&together).iter().map(alone).collect::<serde_json::Value>());
}

/// Alone, each has its statements shared out among the cores. Together, each keeps to one.
#[test]
fn a_file_comes_out_the_same_on_one_thread_and_on_many() {
    let paths = ["tests/cases/scale/seven_joint_arm.mech", "tests/cases/scale/six_bar.mech"];
    let together = mech(&[&["check", "--format", "json"], &paths[..]].concat()).json();
    let alone = paths.map(|path| mech(&["check", "--format", "json", path]).json()["files"][0].take());
    assert_eq!(together["files"], serde_json::Value::from(alone.to_vec()));
}

#[test]
fn standard_input_is_read_in_any_encoding() {
    let utf16: Vec<u8> = format!("\u{FEFF}{FAILS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let [plain, wide] = [FAILS.as_bytes(), &utf16].map(|input| run(root(), &["check", "--format=short", "-"], input));
    assert!(plain.status == 1 && plain.stdout.starts_with("<stdin>:1:8: error[refuted]"), "{plain:?}");
    assert_eq!(plain.stdout, wide.stdout);
}

#[test]
fn a_setting_must_fit_one_of_the_files() {
    let scratch = Scratch::with(&[("a.mech", PASSES), ("b.mech", "assert 2 > 1")]);
    let status = |setting| scratch.mech(&["check", ".", "--set", setting]).status;
    assert_eq!(["gap=3mm", "gap = 0.5 mm", "gap=1mm +- 0.1mm"].map(status), [0, 1, 1]);
    assert_eq!(["gapp=3mm", "gap", "gap=", "gap=3deg", "gap=(("].map(status), [2; 5]);
    assert_eq!(scratch.mech(&["check", "a.mech", "--set", "gap=0mm", "--set", "gap=3mm"]).status, 0);
}

#[test]
fn a_setting_is_taken_to_its_last_digit() {
    let source = b"param a = 1\nassert floor(a) == 1\n";
    let status = |setting| run(root(), &["check", "-", "--set", setting], source).status;
    assert_eq!(["a=1.00000000000000001", "a=0.99999999999999999"].map(status), [0, 1]);
}

#[test]
fn the_bound_on_a_margin_covers_the_edge_of_a_strict_where() {
    // The measure dips to 0.5 a hair inside the edge, so the least margin is 0.5 less the limit.
    for (limit, verdict) in [(0.4, "proved"), (2.0, "refuted")] {
        let source = format!("{ARM}assert (if theta < 0.0000001deg then 0.5 else 1) >= {limit:?} where theta > 0deg\n");
        let outcome = Scratch::with(&[("a.mech", &source)]).mech(&["check", "--format", "json", "a.mech"]).json();
        let check = &outcome["files"][0]["checks"][0];
        assert_eq!(check["verdict"], verdict);
        let short = 0.5 - limit - check["margin"]["lower"].as_f64().unwrap();
        assert!((0.0..0.05).contains(&short), "{check}");
    }
}

#[test]
fn warnings_fail_only_when_denied() {
    let hinges = "body door\nrevolute(ground, door) at (0, 0, 0)\nrevolute(ground, door) at (0, 0, 1m)\n";
    let [allowed, denied] =
        [&["check", "-"][..], &["check", "-", "--deny", "warnings"]].map(|args| run(root(), args, hinges.as_bytes()));
    assert!(allowed.status == 0 && allowed.stdout.contains("warning[redundant]"), "{allowed:?}");
    assert!(denied.status == 1 && denied.stdout.contains("error[redundant]"), "{denied:?}");
}

#[test]
fn colour_is_off_in_a_pipe_unless_asked_for() {
    let is_coloured = |when| run(root(), &["check", "-", "--color", when], FAILS.as_bytes()).stdout.contains('\x1B');
    assert_eq!(["auto", "never", "always"].map(is_coloured), [false, false, true]);
}

#[test]
fn an_oversized_file_is_past_a_limit() {
    let scratch = Scratch::with(&[("user.mech", "use \"huge.mech\"")]);
    fs::File::create(scratch.path().join("huge.mech")).unwrap().set_len(100 << 20).unwrap();
    for name in ["huge.mech", "user.mech"] {
        let run = scratch.mech(&["check", name]);
        assert!(run.status == 1 && run.stdout.starts_with("error[limit]"), "{run:?}");
    }
}

#[cfg(unix)]
#[test]
fn devices_and_pipes_are_not_read() {
    let scratch = Scratch::with(&[("a.mech", "use \"/dev/zero\"\nuse \"pipe.mech\"\n")]);
    assert!(std::process::Command::new("mkfifo").arg(scratch.path().join("pipe.mech")).status().unwrap().success());
    let run = scratch.mech(&["check", "--format", "short", "a.mech"]);
    assert!(run.status == 1 && run.stdout.matches("a device or a pipe").count() == 2, "{run:?}");
    assert_eq!(["pipe.mech", "/dev/zero"].map(|path| scratch.mech(&["check", path]).status), [2, 2]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for args in [&["trace", "examples/watt.mech", "--steps", "5000"][..], &["completions", "bash"], &["man"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command(root(), args).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn a_trace_follows_the_circle() {
    let run = run(root(), &["trace", "-", "--steps", "7"], ARM.as_bytes());
    let mut rows = run.stdout.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let headings = rows.next().unwrap();
    let columns =
        ["theta (deg)", "A.x (mm)", "A.y (mm)"].map(|name| headings.iter().position(|it| *it == name).unwrap());
    let values: Vec<[f64; 3]> = rows.map(|row| columns.map(|column| row[column].parse().unwrap())).collect();
    assert_eq!(values.iter().map(|row| row[0]).collect::<Vec<_>>(), [0.0, 30.0, 60.0, 90.0, 120.0, 150.0, 180.0]);
    for [theta, x, y] in values {
        assert!((x - 20.0 * theta.to_radians().cos()).hypot(y - 20.0 * theta.to_radians().sin()) < 1e-8);
    }
}

#[test]
fn a_trace_gives_the_estimate_of_an_area_whose_bounds_are_wide() {
    let source = fs::read_to_string(root().join("tests/cases/motion/swept_beside_a_dead_centre.mech")).unwrap();
    let run = run(root(), &["trace", "-", "--steps", "2"], (source + "report fan = swept_area(crank)\n").as_bytes());
    let area: f64 = run.stdout.trim_end().rsplit(',').next().unwrap().parse().unwrap();
    // A sector out to the tip, half of the link at each side, and what is left of the hub.
    let exact = 41.0f64.powi(2) * PI / 12.0 + 2.0 * (40.0 + PI / 4.0) + (PI - PI / 6.0) / 2.0;
    assert!((area - exact).abs() < 0.05, "{area} is not {exact}");
}

#[test]
fn a_failed_command_leaves_its_output_and_its_input_alone() {
    let scratch = Scratch::with(&[("arm.mech", ARM), ("broken.mech", "pin O at"), ("out.csv", "kept")]);
    assert_eq!(scratch.mech(&["trace", "broken.mech", "-o", "out.csv"]).status, 1);
    assert_eq!(scratch.mech(&["trace", "arm.mech", "-o", "./arm.mech"]).status, 2);
    assert_eq!(scratch.mech(&["trace", "arm.mech", "-o", "absent/out.csv"]).status, 2);
    assert_eq!([scratch.read("out.csv"), scratch.read("arm.mech")], [b"kept".as_slice(), ARM.as_bytes()]);
    assert_eq!(scratch.mech(&["trace", "arm.mech", "-o", "out.csv"]).status, 0);
    assert!(scratch.read("out.csv").starts_with(b"theta"));
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 3);
}

#[test]
fn fmt_keeps_the_encoding_and_the_line_ends() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let (messy, tidy) = ("let  a=1 // 90°\nlet b=a", "let a = 1 // 90°\nlet b = a\n");
    for encode in encodings {
        let scratch = Scratch::new();
        scratch.write("a.mech", encode(messy));
        let listed = scratch.mech(&["fmt", "--check", "a.mech"]);
        assert_eq!(
            (listed.status, &*listed.stdout, scratch.read("a.mech")),
            (1, "would reformat a.mech\n", encode(messy))
        );
        assert_eq!((scratch.mech(&["fmt", "."]).status, scratch.read("a.mech")), (0, encode(tidy)));
        assert_eq!(scratch.mech(&["fmt", "--check", "."]).status, 0);
    }
    assert_eq!(run(root(), &["fmt", "-"], messy.as_bytes()).stdout, tidy);
}

#[test]
fn fmt_leaves_a_broken_file_alone() {
    let broken = "let  a = (1\n";
    let scratch = Scratch::with(&[("a.mech", broken)]);
    let on_disk = scratch.mech(&["fmt", "a.mech"]);
    assert!(on_disk.status == 1 && on_disk.stderr.contains("error[syntax]"), "{on_disk:?}");
    assert_eq!(scratch.read("a.mech"), broken.as_bytes());
    let piped = run(root(), &["fmt", "-"], broken.as_bytes());
    assert_eq!((piped.status, &*piped.stdout), (1, broken));
}

#[cfg(unix)]
#[test]
fn fmt_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = Scratch::with(&[("real.mech", "let  a=1")]);
    let (real, link) = (scratch.path().join("real.mech"), scratch.path().join("link.mech"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    assert_eq!(scratch.mech(&["fmt", "link.mech"]).status, 0);
    assert!(link.is_symlink() && scratch.read("real.mech") == b"let a = 1\n");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn explain_knows_its_codes() {
    assert!(mech(&["explain"]).stdout.lines().any(|line| line.starts_with("cannot-reach")));
    assert!(mech(&["explain", "cycle"]).stdout.contains("\n    let reach = arm + 5mm\n"));
    let slip = mech(&["explain", "cylce"]);
    assert!(slip.status == 2 && slip.stderr.contains("did you mean `cycle`?"), "{slip:?}");
}

#[test]
fn completions_and_the_man_page_cover_the_options() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        assert!(mech(&["completions", shell]).stdout.contains("budget"), "{shell}");
    }
    let page = mech(&["man"]).stdout;
    assert!(page.contains(".TH mech 1") && page.contains("MECH TRACE") && page.contains("steps"), "{page}");
}

#[test]
fn size_claims_a_proof_only_where_it_has_one() {
    let counted = "param n = 3\nfor i in 1 .. n { assert i * i <= 30 }\nassert n >= 2\n";
    let studied = "param j = 2 kg*m^2\nshaft a { inertia: j }\ntorque(a) { value: 4 N*m }\n\
        simulate run { duration: 1 s, assert speed(a) <= 4 rad/s }";
    let scratch = Scratch::with(&[("a.mech", counted), ("b.mech", studied)]);
    let whole = scratch.mech(&["size", "a.mech", "n"]).stdout;
    assert!(whole.starts_with("n passes from 2 up to 5\n") && whole.contains("every whole number"), "{whole}");
    let sampled = scratch.mech(&["size", "b.mech", "j"]).stdout;
    assert!(sampled.starts_with("j passes from 1 kg*m^2 up") && !sampled.contains("proved"), "{sampled}");
    assert!(scratch.mech(&["trace", "b.mech", "--steps", "2"]).stdout.starts_with("time (s),angle(a)"));
    assert_eq!(scratch.mech(&["draw", "b.mech", "-o", "b.PNG"]).status, 2);
}
