//! `mech run`: one line of JSON in, one out.

use std::io::{self, BufRead, Read};

use super::output::{self, Console};
use super::{Status, args, inputs};
use crate::api::Error;
use crate::api::simulation::{LONGEST_REQUEST, Unopened};

pub fn run(args: &args::Run, console: &Console) -> Result<Status, Error> {
    if args.file.as_os_str() == "-" {
        return Err(Error::new("the requests come on standard input, so the mechanism must be in a file"));
    }
    let mut simulation =
        match args.budget.limit(args.overrides.checker()).open(inputs::load(&args.file)?, args.study.as_deref()) {
            Ok(simulation) => simulation,
            Err(Unopened::Errors(sources, errors)) => return Ok(console.show(&sources, &errors).max(Status::Failed)),
            Err(Unopened::Usage(error)) => return Err(error),
        };
    let (mut input, unreadable) =
        (io::stdin().lock(), |error: io::Error| Error::new(format!("cannot read a request: {error}")));
    loop {
        let mut line = Vec::new();
        let length = input.by_ref().take(LONGEST_REQUEST as u64).read_until(b'\n', &mut line).map_err(unreadable)?;
        let answer = if length == 0 {
            return Ok(Status::Passed);
        } else if length == LONGEST_REQUEST && !line.ends_with(b"\n") {
            input.skip_until(b'\n').map_err(unreadable)?;
            serde_json::json!({ "error": format!("a request may have {LONGEST_REQUEST} bytes") }).to_string()
        } else {
            simulation.answer(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}'))
        };
        output::print(answer + "\n")?;
    }
}
