//! `mech lower`, `trace`, `layers` and `size`: questions about one file.

use super::output::{self, Console};
use super::progress::with_progress;
use super::{Status, args, inputs};
use crate::api::Error;
use crate::api::disk::Disk;
use crate::check::{Notation, Options, Program, Refusal};
use crate::commands::{self, Answer};
use crate::report::{Csv, printable};

pub fn lower(args: &args::Model, console: &Console) -> Result<Status, Error> {
    let program = compile(args)?;
    respond(&program, commands::lowering(&program), console, print)
}

pub fn trace(args: &args::Trace, console: &Console) -> Result<Status, Error> {
    let program = compile(&args.model)?;
    let table = commands::trace(&program, args.study.as_deref(), args.steps as usize, &Options::default());
    respond(&program, table, console, |table| {
        let csv = Csv(&table, Notation(&program.model.unit));
        output::deliver(args.output.path.as_deref(), &args.model.file, csv).map(|()| Status::Passed)
    })
}

pub fn layers(args: &args::Layers, console: &Console) -> Result<Status, Error> {
    let (checker, program) = (args.budget.limit(args.model.overrides.checker()), compile(&args.model)?);
    let thickness = super::picture::length("thickness", args.thickness.as_deref(), &program, false)?;
    let answer =
        with_progress(1, |progress| commands::layers(&program, thickness, &checker.options(progress.watch(0))));
    respond(&program, answer, console, print)
}

pub fn size(args: &args::Size, console: &Console) -> Result<Status, Error> {
    let checker = args.budget.limit(args.model.overrides.checker());
    let input = inputs::load(&args.model.file)?;
    let program = checker.compile(&input)?;
    let answer = with_progress(1, |progress| {
        commands::size(&input.path, &input.text, &Disk, &args.param, &checker.options(progress.watch(0)))
    });
    respond(&program, answer, console, print)
}

pub fn compile(args: &args::Model) -> Result<Program, Error> {
    args.overrides.checker().compile(&inputs::load(&args.file)?)
}

/// Hands the answer on, unless the file has errors or the question was refused.
pub fn respond<T>(
    program: &Program,
    answer: Result<T, Refusal>,
    console: &Console,
    deliver: impl FnOnce(T) -> Result<Status, Error>,
) -> Result<Status, Error> {
    if program.has_errors() {
        return Ok(console.show(&program.sources, &program.diagnostics));
    }
    match answer {
        Ok(answer) => deliver(answer),
        Err(Refusal::Errors(diagnostics)) => Ok(console.show(&program.sources, &diagnostics).max(Status::Failed)),
        Err(Refusal::Usage(message)) => Err(Error::new(message)),
    }
}

fn print(answer: Answer) -> Result<Status, Error> {
    output::to_stdout(|out| answer.text.lines().try_for_each(|line| writeln!(out, "{}", printable(line))))?;
    Ok(Status::of(answer.is_success))
}
