//! The `mech` command: its arguments, its streams and its exit status.

mod args;
mod check;
mod design;
mod exchange;
mod fmt;
mod help;
mod inputs;
mod inspect;
mod interrupt;
mod output;
mod pairs;
mod picture;
mod progress;
mod recode;
mod robot;
mod run;

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use clap::Parser;

use crate::api::Error;
use crate::threads::on_large_stack;
use args::{Arguments, Command};
use output::Console;
#[cfg(feature = "scripting")]
pub use {inputs::folder, picture::quantity};

/// How a command ended. The worse of two is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Passed = 0,
    /// An error was found in a file.
    Failed = 1,
    /// The job could not be done.
    Unable = 2,
}

impl Status {
    fn of(has_passed: bool) -> Status {
        if has_passed { Status::Passed } else { Status::Failed }
    }
}

/// Runs the `mech` command on the process's arguments. It is public only for the binary's sake.
pub fn run_command() -> ExitCode {
    ExitCode::from(run_with(std::env::args_os()))
}

/// Gives the exit status. The first argument is the program's name. A wrong one, or `--help`, ends the process.
pub fn run_with(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let Arguments { command, color } = Arguments::parse_from(arguments);
    let console = Console::new(color);
    let result = panic::catch_unwind(AssertUnwindSafe(|| on_large_stack(|| run(command, &console))));
    let bug = |_| Err(Error::new("mech has a bug, so it gives no verdict; please report it with the file"));
    result.unwrap_or_else(bug).unwrap_or_else(|error| console.complain(&error)) as u8
}

fn run(command: Command, console: &Console) -> Result<Status, Error> {
    match command {
        Command::Check(args) => check::run(&args, console),
        Command::Lower(args) => inspect::lower(&args, console),
        Command::Trace(args) => inspect::trace(&args, console),
        Command::Run(args) => run::run(&args, console),
        Command::Layers(args) => inspect::layers(&args, console),
        Command::Pairs(args) => pairs::run(&args, console),
        Command::Size(args) => inspect::size(&args, console),
        Command::Solve(args) => design::solve(&args, console),
        Command::Tolerances(args) => design::tolerances(&args, console),
        Command::View(args) => picture::view(&args, console),
        Command::Draw(args) => picture::draw(&args, console),
        Command::Import(args) => exchange::import(&args, console),
        Command::Export(args) => exchange::export(&args, console),
        Command::Fmt(args) => fmt::run(&args, console),
        Command::Recode(args) => recode::run(&args, console),
        Command::Explain { code } => help::explain(code.as_deref()),
        Command::Lsp { .. } => Ok(Status::of(crate::lsp::serve())),
        Command::Completions { shell } => help::completions(shell),
        Command::Man => help::man(),
    }
}
