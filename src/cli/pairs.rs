//! `mech pairs`

use super::args::{self, TableFormat};
use super::output::{self, Console};
use super::progress::with_progress;
use super::{Status, inputs, inspect, picture, robot};
use crate::api::Error;
use crate::api::disk::Disk;
use crate::commands::{self, Meeting};
use crate::diagnostic::{Code, Diagnostic};
use crate::exchange::robot::{Entry, disabled_pairs};
use crate::report::PairTable;
use crate::source::Sources;

pub fn run(args: &args::Pairs, console: &Console) -> Result<Status, Error> {
    let mut sources = Sources::default();
    let srdf = args.against.as_deref().map(|path| inputs::add(&mut sources, path)).transpose()?;
    let claims = match srdf.map(|file| disabled_pairs(&sources, file)).transpose() {
        Ok(claims) => claims,
        Err(error) => return Ok(console.show(&sources, &[*error])),
    };
    let Some(opened) = robot::open(&args.model.file, &args.packages, &Disk, console)? else {
        return Ok(Status::Failed);
    };
    let checker = args.budget.limit(args.model.overrides.checker());
    let program = checker.compile(&opened.input)?;
    let margin = picture::length("margin", args.margin.as_deref(), &program, true)?.unwrap_or(0.0);
    let pairs = with_progress(1, |progress| commands::pairs(&program, margin, &checker.options(progress.watch(0))));
    inspect::respond(&program, pairs, console, |pairs| {
        console.show(&program.sources, &program.diagnostics);
        let table = PairTable { title: &opened.title, model: &program.model, pairs: &pairs, renamed: &opened.renamed };
        let text = match args.format {
            TableFormat::Human => table.human(),
            TableFormat::Json => table.json(),
            TableFormat::Srdf => table.srdf(),
        };
        output::deliver(args.output.path.as_deref(), &args.model.file, text)?;
        let faults: Vec<_> = claims.iter().flatten().filter_map(|entry| fault(&table, entry, margin)).collect();
        Ok(console.show(&sources, &faults))
    })
}

/// What is the matter with an entry of an SRDF. A pair of which one link has no shape cannot meet.
fn fault(table: &PairTable, entry: &Entry, margin: f64) -> Option<Diagnostic> {
    let [a, b] = entry.links.each_ref().map(String::as_str);
    let is_known = |name: &&str| {
        table.model.bodies.iter().any(|it| it.name == *name) || table.renamed.iter().any(|it| it.1 == *name)
    };
    if let Some(unknown) = [a, b].iter().find(|name| !is_known(name)) {
        return Some(Diagnostic::new(
            Code::LeftOut,
            entry.span,
            format!("the robot has no link `{unknown}`, so this entry is not checked"),
        ));
    }
    let is_named = |pair: &&commands::Pair| {
        entry.reason.eq_ignore_ascii_case("never") && [[a, b], [b, a]].contains(&table.names(pair))
    };
    let pair = table.pairs.iter().find(is_named)?;
    let meet = if margin > 0.0 { "come within the margin" } else { "meet" };
    match pair.meeting {
        Meeting::Never => None,
        Meeting::Undecided => Some(
            Diagnostic::new(Code::Undecided, entry.span, format!("it is not proved that `{a}` and `{b}` never {meet}"))
                .help("raise `--budget`"),
        ),
        _ => {
            let error = Diagnostic::new(
                Code::Refuted,
                entry.span,
                format!("`{a}` and `{b}` can {meet}, and the table says that they never do"),
            );
            let error =
                if pair.at.is_empty() { error } else { error.label(format!("they do at {}", table.pose(pair))) };
            Some(error.help(
                "remove this entry, so that the planner tests the pair; `--format srdf` writes a table that is proved",
            ))
        }
    }
}
