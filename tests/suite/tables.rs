//! Tables from CSV files, as they are really saved.

use crate::support::Scratch;

const SOURCE: &str = "table lift { file: \"a.csv\", input: \"time\", output: \"lift\" }\nreport middle = lift(1.5 s)";

fn checked(table: &[u8]) -> String {
    let scratch = Scratch::with(&[("a.mech", SOURCE)]);
    scratch.write("a.csv", table);
    scratch.mech(&["check", "a.mech"]).stdout
}

#[test]
fn every_way_of_saving_gives_the_same_value() {
    let wide: Vec<u8> =
        "\u{feff}time (s)\tlift (mm)\r\n0\t0\r\n1\t2.5\r\n2\t4\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for table in [
        &b"time (s),lift (mm)\n0,0\n1,2.5\n2,4"[..],
        b"\xef\xbb\xbftime (s);lift (mm)\r\n0;0\r\n1;2,5\r\n2;4\r\n;\r\n",
        b"Valve lift, run 3\n\nnote,LIFT [cm],Time [ms]\na,0,0\n\n\"b, c\", 0.25 ,1e3\nd,0.4,2000\n",
        "time (s),lift (µm)\r0,0\r1,2500\r2,4000\r".as_bytes(),
        &wide,
    ] {
        assert!(checked(table).contains("middle  3.25 mm"), "{}", checked(table));
    }
}

#[test]
fn a_fault_is_named_with_its_place() {
    for (table, words) in [
        ("time (s),lift (mm)\n0,0\n\n1,n/a\n", "row 4, column 2 (`lift (mm)`) has `n/a`"),
        ("time (s),lift (mm)\n0,0\n1,nan\n", "row 3, column 2"),
        ("time (s),lift (mm)\n0,0\n1,\n", "is empty"),
        ("time (s),lift (mm)\n0,0\n1,2\n1,3\n", "row 4 has 1 after 1"),
        ("time (s),lift (mm)\n0,0\n1,2,5\n", "row 3 has 3 cells"),
        ("time (s);lift (mm)\n0;0,5\n1;1.250,5\n", "may part thousands"),
        ("time (s),lifts (mm)\n0,0\n1,2\n", "did you mean `lifts`?"),
        ("time,lift (mm)\n0,0\n1,2\n", "the heading `time` has no unit"),
        ("", "no row of headings"),
    ] {
        assert!(checked(table.as_bytes()).contains(words), "{}", checked(table.as_bytes()));
    }
}
