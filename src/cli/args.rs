//! The command line. The doc comments are the text of `--help` and of the man page.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, ValueHint, value_parser};
use clap_complete::Shell;

use crate::api::Checker;
use crate::report::Format;

const FORMATS: [(&str, Format); 6] = [
    ("human", Format::Human),
    ("short", Format::Short),
    ("json", Format::Json),
    ("github", Format::Github),
    ("sarif", Format::Sarif),
    ("junit", Format::Junit),
];

const EXIT_STATUS: &str =
    "The exit status is 0 if no error was found, 1 if one was, and 2 if the job could not be done.";

/// Prove assertions about a mechanism over its whole motion
#[derive(Parser)]
#[command(name = "mech", version, after_help = EXIT_STATUS)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// When to use colour; `auto` uses it on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 900)]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
pub enum Command {
    /// Prove or refute every assertion, and bound every report
    Check(Check),
    /// Print the unknowns, the equations and the order in which they are solved
    Lower(Model),
    /// Write the drives, pins and reports along the motion as CSV
    Trace(Trace),
    /// Hold a `simulate` open, and answer each line of JSON on standard input with one line
    Run(Run),
    /// Find a stack of the links with the fewest planes
    Layers(Layers),
    /// Prove which pairs of bodies never meet, and give a pose for each pair that does
    Pairs(Pairs),
    /// Find the range of a parameter over which every assertion holds
    Size(Size),
    /// Move each `param` that has a `range` until every assertion is proved, and the objective is best
    Solve(Solve),
    /// Give the worst case and the statistics of each statement, and each tolerance's share in it
    Tolerances(Tolerances),
    /// Write a self-contained web page on which the mechanism moves
    View(View),
    /// Draw one pose, or the whole motion, as SVG at true scale
    Draw(Draw),
    /// Translate URDF, MJCF, or an Adams or MotionSolve deck into a .mech file
    Import(Import),
    /// Write the parts for cutting, or the assembled model for a simulator
    Export(Export),
    /// Lay files out in the standard style
    Fmt(Fmt),
    /// Convert files in Windows-1252, or in another encoding, to UTF-8
    Recode(Recode),
    /// Say what a diagnostic code means, with a wrong and a mended example
    Explain {
        /// Such as `cannot-reach`; without it, all the codes are listed
        code: Option<String>,
    },
    /// Run the language server on standard input and output
    Lsp {
        /// Changes nothing; some editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: Shell },
    /// Print the man page
    Man,
}

#[derive(Args)]
pub struct Check {
    /// Files, folders to search for .mech files, or `-` for standard input
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// How to print the results
    #[arg(long, default_value = "human", value_parser = format_parser())]
    pub format: Format,
    /// Treat warnings as errors
    #[arg(long, short = 'D', value_name = "WHAT", value_parser = ["warnings"])]
    pub deny: Option<String>,
    #[command(flatten)]
    pub overrides: Overrides,
    #[command(flatten)]
    pub budget: Budget,
}

/// One file, and the values of its parameters.
#[derive(Args)]
pub struct Model {
    /// A .mech file, or `-` for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    #[command(flatten)]
    pub overrides: Overrides,
}

#[derive(Args)]
pub struct Trace {
    #[command(flatten)]
    pub model: Model,
    /// Follow this `simulate` through time, or this `settle` step by step
    #[arg(long, value_name = "NAME")]
    pub study: Option<String>,
    /// The number of times, or of positions along each drive, both ends included
    #[arg(long, value_name = "N", default_value = "361", value_parser = value_parser!(u32).range(1..=10_000_000))]
    pub steps: u32,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Run {
    /// A .mech file
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// The `simulate` to run; by default the first
    #[arg(long, value_name = "NAME")]
    pub study: Option<String>,
    #[command(flatten)]
    pub overrides: Overrides,
    #[command(flatten)]
    pub budget: Budget,
}

#[derive(Args)]
pub struct Layers {
    #[command(flatten)]
    pub model: Model,
    /// That of one layer, such as `3mm`; each pin's length and spacers are then listed
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub thickness: Option<String>,
    #[command(flatten)]
    pub budget: Budget,
}

#[derive(Args)]
#[command(mut_arg("file", |file| file.help("A .mech file, a URDF or MJCF file, or `-` for standard input")))]
pub struct Pairs {
    #[command(flatten)]
    pub model: Model,
    /// The gap that a pair must keep, such as `5mm`
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub margin: Option<String>,
    /// How to print the table
    #[arg(long, default_value = "human")]
    pub format: TableFormat,
    /// Fail if a pair that this SRDF calls `Never` can meet
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub against: Option<PathBuf>,
    #[command(flatten)]
    pub packages: Packages,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub budget: Budget,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum TableFormat {
    Human,
    Json,
    Srdf,
}

#[derive(Args)]
pub struct Packages {
    /// The folder of a package that a URDF names, if it is in none above that file; may be repeated
    #[arg(long, value_name = "NAME=FOLDER", value_parser = assignment)]
    pub package: Vec<(String, String)>,
}

#[derive(Args)]
pub struct Size {
    #[command(flatten)]
    pub model: Model,
    /// The name of a `param`
    pub param: String,
    #[command(flatten)]
    pub budget: Budget,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PlainFormat {
    Human,
    Json,
}

#[derive(Args)]
pub struct Solve {
    #[command(flatten)]
    pub model: Model,
    /// Put the values into the file
    #[arg(long)]
    pub write: bool,
    /// How to print the answer
    #[arg(long, default_value = "human")]
    pub format: PlainFormat,
    #[command(flatten)]
    pub budget: Budget,
}

#[derive(Args)]
pub struct Tolerances {
    #[command(flatten)]
    pub model: Model,
    /// How to print the analysis
    #[arg(long, default_value = "human")]
    pub format: PlainFormat,
    #[command(flatten)]
    pub budget: Budget,
}

#[derive(Args)]
pub struct Picture {
    #[command(flatten)]
    pub model: Model,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub budget: Budget,
}

#[derive(Args)]
pub struct View {
    #[command(flatten)]
    pub picture: Picture,
    /// Play this `simulate` or `settle`; by default the first, unless there is a drive
    #[arg(long, value_name = "NAME")]
    pub study: Option<String>,
    /// List each pair of bodies that can meet, with its pose; a URDF or MJCF file always gets this
    #[arg(long, conflicts_with = "study")]
    pub pairs: bool,
    #[command(flatten)]
    pub packages: Packages,
    /// Write one page to print for a review: the drawing, the requirements, the plots, the stack and the parameters
    #[arg(long, conflicts_with = "pairs")]
    pub sheet: bool,
    /// Write the page again whenever the file, or one that it names, is saved
    #[arg(long, requires = "path")]
    pub watch: bool,
}

#[derive(Args)]
pub struct Draw {
    #[command(flatten)]
    pub picture: Picture,
    /// The value of a drive or a toleranced `param`, such as `theta=90deg`; by default, the worst pose
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment, value_delimiter = ',')]
    pub at: Vec<(String, String)>,
    /// Draw the whole motion, in a loop
    #[arg(long, conflicts_with = "at")]
    pub animate: bool,
}

#[derive(Args)]
pub struct Import {
    /// A URDF, MJCF, .adm or MotionSolve XML file, or `-` for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub deck: PathBuf,
    /// An SRDF, whose disabled pairs become `ignore`
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub srdf: Option<PathBuf>,
    /// A CSV file with a column for each joint to follow, in place of a drive over its limits
    #[arg(long = "path", value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub trajectory: Option<PathBuf>,
    #[command(flatten)]
    pub packages: Packages,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    pub model: Model,
    /// What to write; by default, what the output's extension says
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub to: Option<Target>,
    /// The diameter to cut for each pin or hinge that has none, such as `3mm`
    #[arg(long, value_name = "LENGTH")]
    pub hole: Option<String>,
    /// The width of the cut, such as `0.2mm`; each line is moved by half of it, away from the part
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    pub kerf: Option<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Target {
    /// Outlines and holes, laid flat at true scale
    Dxf,
    /// The same, as SVG
    Svg,
    /// A MuJoCo model
    Mjcf,
    /// A MotionSolve XML deck
    Motionsolve,
}

#[derive(Args)]
pub struct Fmt {
    /// Files, folders to search for .mech files, or `-` for standard input to standard output
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and fail if there are any
    #[arg(long)]
    pub check: bool,
}

#[derive(Args)]
pub struct Recode {
    /// Text files, folders to search for .mech files, or `-` for standard input to standard output
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Their encoding, such as `utf-16le` or `shift_jis`, if it is not Windows-1252
    #[arg(long, value_name = "ENCODING")]
    pub from: Option<String>,
}

#[derive(Args)]
pub struct Overrides {
    /// Give a `param` another value, such as `width=4mm`; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

impl Overrides {
    pub fn checker(&self) -> Checker {
        self.set.iter().fold(Checker::new(), |checker, (name, value)| checker.set(name, value))
    }
}

#[derive(Args)]
pub struct Budget {
    /// The most steps that one assertion or report may take
    #[arg(long, value_name = "STEPS")]
    budget: Option<u64>,
}

impl Budget {
    pub fn limit(&self, checker: Checker) -> Checker {
        self.budget.into_iter().fold(checker, Checker::budget)
    }
}

#[derive(Args)]
pub struct Output {
    /// The file to write, in place of standard output
    #[arg(long = "output", short = 'o', value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub path: Option<PathBuf>,
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    let named = |name: String| FORMATS.iter().find(|(known, _)| *known == name).map_or(Format::Human, |found| found.1);
    PossibleValuesParser::new(FORMATS.map(|(name, _)| name)).map(named)
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
        Some((name, value)) if !name.is_empty() && !value.is_empty() => Ok((name.to_owned(), value.to_owned())),
        _ => Err("expected a name, `=` and a value"),
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_definition_is_consistent() {
        super::Arguments::command().debug_assert();
    }
}
