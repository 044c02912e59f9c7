//! `mech explain`, `completions` and `man`

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::{Generator, Shell};
use clap_mangen::Man;

use super::args::Arguments;
use super::{Status, output};
use crate::api::Error;
use crate::diagnostic::{Code, suggest};
use crate::report;

pub fn explain(name: Option<&str>) -> Result<Status, Error> {
    let text = match name {
        None => report::list_codes(),
        Some(name) => report::explain(code_named(name)?),
    };
    output::print(text).map(|()| Status::Passed)
}

fn code_named(name: &str) -> Result<Code, Error> {
    Code::ALL.iter().copied().find(|code| code.as_str().eq_ignore_ascii_case(name)).ok_or_else(|| {
        let hint = match suggest(name, Code::ALL.iter().map(|code| code.as_str())) {
            Some(close) => format!("did you mean `{close}`?"),
            None if ["proved", "conditional", "sampled"].contains(&name) => {
                "it is a verdict that passes, and docs/proofs.md says what it promises".to_owned()
            }
            None => "`mech explain` lists them".to_owned(),
        };
        Error::new(format!("there is no code `{name}`; {hint}"))
    })
}

pub fn completions(shell: Shell) -> Result<Status, Error> {
    let mut command = Arguments::command().bin_name("mech");
    command.build();
    // Some of the generators panic if a write fails, so they get a buffer.
    let mut script = Vec::new();
    shell.generate(&command, &mut script);
    output::to_stdout(|out| out.write_all(&script)).map(|()| Status::Passed)
}

pub fn man() -> Result<Status, Error> {
    output::to_stdout(write_man_page).map(|()| Status::Passed)
}

/// One page, with a section for each subcommand.
fn write_man_page(out: &mut dyn Write) -> io::Result<()> {
    let mut command = Arguments::command().disable_help_subcommand(true);
    command.build();
    let page = Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for subcommand in command.get_subcommands() {
        writeln!(out, ".SH \"MECH {}\"", subcommand.get_name().to_uppercase())?;
        let (page, mut sections) = (Man::new(subcommand.clone()), Vec::new());
        page.render_synopsis_section(&mut sections)?;
        page.render_description_section(&mut sections)?;
        page.render_options_section(&mut sections)?;
        for line in String::from_utf8_lossy(&sections).lines() {
            writeln!(out, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
    }
    writeln!(out, ".SH \"EXIT STATUS\"\n{}", command.get_after_help().cloned().unwrap_or_default())
}
