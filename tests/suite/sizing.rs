//! `mech size` lists each stretch that passes, and says of each whether it is proved.

use crate::support::{Scratch, mech};

fn size(source: &str, param: &str) -> String {
    Scratch::with(&[("a.mech", source)]).mech(&["size", "a.mech", param]).stdout
}

fn headlines(answer: &str) -> Vec<&str> {
    answer.lines().filter(|line| !line.starts_with(' ')).collect()
}

#[test]
fn a_post_in_the_way_parts_two_stretches() {
    let answer = mech(&["size", "tests/cases/soundness/size_with_narrow_gap.mech", "offset"]).stdout;
    assert_eq!(
        headlines(&answer),
        ["offset passes from 20 mm up to 59.5 mm", "offset passes from 60.5 mm up to 100 mm"]
    );
    assert_eq!(answer.matches("for every value between").count(), 2, "{answer}");
}

#[test]
fn no_gap_is_too_narrow() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..8 {
        let gaps = [21.0, 44.0, 70.0].map(|from| (from + 20.0 * random.f64(), 10f64.powf(-4.0 * random.f64())));
        let bans = gaps.map(|(at, half)| format!("assert abs(a - {at}mm) >= {half}mm\n")).concat();
        let answer = size(&format!("param a = 12mm\nassert a in 10mm .. 100mm\n{bans}"), "a");
        let numbers = |line: &str| line.split(' ').filter_map(|word| word.parse().ok()).collect::<Vec<f64>>();
        let ends: Vec<f64> = headlines(&answer).into_iter().flat_map(numbers).collect();
        let wanted = [&[10.0][..], gaps.map(|(at, half)| [at - half, at + half]).as_flattened(), &[100.0]].concat();
        assert_eq!((ends.len(), answer.matches("for every value between").count()), (8, 4), "{answer}");
        for (index, (end, wanted)) in ends.iter().zip(wanted).enumerate() {
            let inward = if index % 2 == 0 { end - wanted } else { wanted - end };
            assert!((-1e-6..1.1e-3).contains(&inward), "{wanted} in {answer}");
        }
    }
}

#[test]
fn a_gap_is_widened_by_the_parameters_own_tolerance() {
    let answer = size("param a = 12mm +- 0.1mm\nassert a in 10mm .. 30mm\nassert abs(a - 17.3mm) >= 0.01mm", "a");
    assert_eq!(headlines(&answer), ["a passes from 10.1 mm up to 17.19 mm", "a passes from 17.41 mm up to 29.9 mm"]);
}

#[test]
fn far_and_narrow_stretches_are_found() {
    let answer = size("param a = 12mm\nassert a in 10mm .. 14mm or a in 333mm .. 334mm", "a");
    assert!(answer.starts_with("a passes from 10 mm up to 14 mm\n"), "{answer}");
    let answer = size("param a = 12mm\nassert a >= 333mm\nassert a <= 334mm", "a");
    assert_eq!(headlines(&answer), ["a passes from 333 mm up to 334 mm"]);
    let answer = size("param a = 12mm\nassert abs(abs(a - 100mm) - 88mm) <= 1mm", "a");
    assert_eq!(headlines(&answer), ["a passes from 11 mm up to 13 mm", "a passes from 187 mm up to 189 mm"]);
}

#[test]
fn whole_numbers_come_in_runs() {
    let answer = size("param n = 3\nfor i in 1 .. n { assert i <= 9 }\nassert n >= 2 and n != 5 and n != 7", "n");
    assert_eq!(headlines(&answer), ["n passes from 2 up to 4", "n passes at 6", "n passes from 8 up to 9"]);
}

#[test]
fn a_sampled_stretch_is_cut_where_a_choice_makes_it_fail() {
    let source = "units mm\nparam L = 30\npin O at (0, 0)\npin A near (20, 0)\n\
        link l(O, A) { length: if L > 41.3 and L < 41.4 then 100 else 20 }\n\
        drive theta = angle(l)\nassert A.x <= 50\nassert L in 10 .. 80";
    let answer = size(source, "L");
    assert!(answer.contains(" up to 41.3 ") && answer.contains("L passes from 41.4 "), "{answer}");
}

#[test]
fn what_follows_the_drawing_is_only_sampled() {
    let source = "units mm\nparam reach = 50\npin O at (0, 0)\npin T near (reach, 0)\n\
        link arm(O, T) { disc tip at uv(1, 0) { radius: 0.1 } }\ndisc post at (0, 61.3) { radius: 0.1 }\n\
        drive theta = angle(arm)\nassert clearance(arm, post) >= 0.05\nassert arm.length in 20 .. 100";
    let answer = size(source, "reach");
    let lines = headlines(&answer);
    assert!(lines.iter().all(|line| line.ends_with("only sampled")) && !answer.contains("proved"), "{answer}");
    assert!(answer.contains("from 20 mm up to 61.05 mm") && answer.contains("from 61.55 mm up to 100 mm"), "{answer}");
}
