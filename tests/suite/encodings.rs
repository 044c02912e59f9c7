//! Files that are not in UTF-8, and `mech recode`, which migrates them.

use crate::support::Scratch;

const SOURCE: &str =
    "// Größe\r\nparam a = 20° ± 1°\r\ntable lift { file: \"a.csv\", input: \"time\", output: \"lift\" }\r
assert a <= 20.5°\r\nreport middle = lift(1.5 s)\r\n";
const TABLE: &str = "time (s),lift (µm)\r\n0,0\r\n1,2500\r\n2,4000\r\n";

fn windows_1252(text: &str) -> Vec<u8> {
    text.chars().map(|character| character as u8).collect()
}

#[test]
fn a_file_names_its_remedy_and_is_whole_after_it() {
    let clean = Scratch::with(&[("a.mech", SOURCE), ("a.csv", TABLE)]).mech(&["check", "a.mech"]).stdout;
    assert!(clean.contains("refuted") && clean.contains("middle  3.25 mm"), "{clean}");
    let little: fn(&str) -> Vec<u8> = |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: fn(&str) -> Vec<u8> = |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for (encode, recode) in
        [(little, "recode --from utf-16le"), (big, "recode --from utf-16be"), (windows_1252, "recode")]
    {
        let scratch = Scratch::new();
        scratch.write("a.mech", encode(SOURCE));
        scratch.write("a.csv", encode(TABLE));
        for (name, text, remedy) in [("a.mech", SOURCE, recode), ("a.csv", TABLE, "recode")] {
            let before = scratch.mech(&["check", "a.mech"]);
            assert!(before.status == 1 && before.stdout.contains(remedy), "{before:?}");
            for changes in [true, false] {
                let run = scratch.mech(&Vec::from_iter(recode.split(' ').chain([name])));
                assert_eq!((run.status, run.stderr.contains(name), scratch.read(name)), (0, changes, text.into()));
            }
        }
        assert_eq!(scratch.mech(&["check", "a.mech"]).stdout, clean);
    }
}

#[test]
fn a_comment_needs_no_recoding_and_is_never_lost() {
    let (scratch, bytes) = (Scratch::new(), windows_1252("assert  2 > 1 // 90°\n"));
    scratch.write("a.mech", &bytes);
    assert_eq!(scratch.mech(&["check", "a.mech"]).status, 0);
    let formatted = scratch.mech(&["fmt", "a.mech"]);
    assert!(formatted.status != 0 && formatted.stderr.contains("mech recode"), "{formatted:?}");
    assert_eq!(scratch.read("a.mech"), bytes);
}

#[test]
fn what_would_be_garbled_is_left_alone() {
    let mixed = ["// θ".as_bytes(), &windows_1252(" 90°")].concat();
    for (bytes, options, words) in [
        (&mixed[..], &[][..], "some of it is UTF-8 already"),
        (b"\xEF\xBB\xBF90\xB0", &[], "the mark of UTF-8"),
        (b"\xFF\xFE\0\0a\0\0\0", &[], "the mark of UTF-16LE"),
        (b"a\0b\0", &[], "`--from utf-16le`"),
        (b"a\0b", &["--from", "utf-16le"], "not text in UTF-16LE"),
        (b"90\xB0", &["--from", "morse"], "not `morse`"),
    ] {
        let scratch = Scratch::new();
        scratch.write("a.mech", bytes);
        let run = scratch.mech(&[&["recode", "."], options].concat());
        assert!(run.status == 2 && run.stderr.contains(words), "{run:?}");
        assert_eq!(scratch.read("a.mech"), bytes);
    }
}
