use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::solve;
use crate::check::{Options, Refusal};
use crate::source::Files;

const ARM: &str = r#"units mm
table lift { file: "lift.csv", input: "angle", output: "lift" }
param reach = 20 { range: 10 .. 60 }
pin O at (0, 0)
pin A near (20, 0)
link arm(O, A) { length: reach }
drive theta = angle(arm) in 0deg .. 30deg
assert A.y <= lift(90deg)
"#;

/// Cancels after so many polls. The table is read once in each compilation, so it counts those that come later.
#[derive(Default)]
struct Countdown {
    patience: u64,
    polls: AtomicU64,
    late_compilations: AtomicU64,
}

impl Files for Countdown {
    fn read(&self, _: &Path) -> Result<Vec<u8>, String> {
        self.late_compilations.fetch_add(u64::from(self.polls.load(Relaxed) > self.patience), Relaxed);
        Ok(b"angle (deg),lift (mm)\n0,0\n90,25\n180,0\n".to_vec())
    }
}

fn solve_with(text: &str, patience: u64) -> (Result<bool, Refusal>, Arc<Countdown>) {
    let countdown = Arc::new(Countdown { patience, ..Countdown::default() });
    let seen = Arc::clone(&countdown);
    let watch = Arc::new(move |_| seen.polls.fetch_add(1, Relaxed) < seen.patience);
    let options = Options { watch: Some(watch), ..Options::default() };
    (solve("arm.mech", text, &*countdown, &options).map(|it| it.failure.is_none()), countdown)
}

#[test]
fn a_cancelled_search_gives_no_answer_and_tries_no_more_designs() {
    // Each thread may have one design under way, and the answer is compiled twice.
    let most = 2 + std::thread::available_parallelism().map_or(1, usize::from) as u64;
    for (more, has_answer) in
        [("maximize(highest(A.x))", true), ("assert A.x >= 30", true), ("assert A.x >= 55", false), ("", true)]
    {
        let text = format!("{ARM}{more}");
        let (whole, countdown) = solve_with(&text, u64::MAX);
        assert_eq!(whole.ok(), Some(has_answer), "{more}");
        let polls = countdown.polls.load(Relaxed);
        for patience in [0, 1].into_iter().chain((1..12).map(|step| polls * step / 12)).chain([polls - 2]) {
            let (cut, countdown) = solve_with(&text, patience);
            assert!(matches!(cut, Err(Refusal::Usage(_))), "{more} after {patience} polls");
            let late = countdown.late_compilations.load(Relaxed);
            assert!(late <= most, "{more} after {patience} polls: {late} more compilations");
        }
    }
}
