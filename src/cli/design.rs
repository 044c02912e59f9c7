//! `mech solve` and `mech tolerances`

use super::args::{self, PlainFormat};
use super::output::{self, Console};
use super::progress::with_progress;
use super::{Status, inputs, inspect};
use crate::api::disk::Disk;
use crate::api::{Error, Input};
use crate::commands;
use crate::report::{design, printable};
use crate::source::{RECODE, encode_like};

pub fn solve(args: &args::Solve, console: &Console) -> Result<Status, Error> {
    let (file, checker) = (&args.model.file, args.budget.limit(args.model.overrides.checker()));
    if args.write && inputs::is_stream(file) {
        return Err(Error::new("`--write` needs a file, not standard input"));
    }
    let before = inputs::read(file).map_err(|error| Error::unreadable(inputs::name(file), error))?;
    let input = Input::new(inputs::name(file), Ok(before.clone()))?;
    let program = checker.compile(&input)?;
    let solution = with_progress(1, |progress| {
        commands::solve(&input.path, &input.text, &Disk, &checker.options(progress.watch(0)))
    });
    inspect::respond(&program, solution, console, |solution| {
        let (name, is_new) = (printable(&input.path), solution.text != input.text);
        if args.write && is_new {
            let refusal = |why: &str| Error::new(format!("`{name}` is left as it is, since {why}"));
            let after = encode_like(&before, &solution.text)
                .ok_or_else(|| refusal(&format!("some of its bytes are not UTF-8: {RECODE}")))?;
            inputs::read(file).ok().filter(|now| *now == before).ok_or_else(|| refusal("it has changed meanwhile"))?;
            output::replace(file, &after)?;
        }
        match args.format {
            PlainFormat::Json => output::print(design::solution_json(&solution))?,
            PlainFormat::Human if solution.failure.is_some() => {}
            PlainFormat::Human => {
                let last = match (is_new, args.write) {
                    (false, _) => format!("solved: `{name}` has these values already"),
                    (true, true) => format!("solved: the values are written to `{name}`"),
                    (true, false) => "solved: `--write` puts these values into the file".to_owned(),
                };
                output::print(format_args!("{}{last}\n", design::solution(&solution, console.stdout_paint())))?;
            }
        }
        let diagnostics = [solution.failure.as_slice(), &solution.outcome.diagnostics].concat();
        Ok(console.show(&solution.outcome.sources, &diagnostics))
    })
}

pub fn tolerances(args: &args::Tolerances, console: &Console) -> Result<Status, Error> {
    let (checker, program) = (args.budget.limit(args.model.overrides.checker()), inspect::compile(&args.model)?);
    let analysis = with_progress(1, |progress| commands::tolerances(&program, &checker.options(progress.watch(0))));
    inspect::respond(&program, analysis, console, |analysis| {
        output::print(match args.format {
            PlainFormat::Human => design::analysis(&analysis),
            PlainFormat::Json => design::analysis_json(&analysis),
        })?;
        Ok(console.show(&program.sources, &analysis.outcome.diagnostics))
    })
}
