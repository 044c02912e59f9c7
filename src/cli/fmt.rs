//! `mech fmt`

use std::path::Path;

use super::output::{self, Console};
use super::{Status, args, inputs};
use crate::api::{Checker, Error, Input};
use crate::diagnostic::Code;
use crate::report::printable;
use crate::source::{RECODE, decode, encode_like};
use crate::syntax;

pub fn run(args: &args::Fmt, console: &Console) -> Result<Status, Error> {
    let results = inputs::find(&args.paths).into_iter().map(|found| format_file(&found?, args.check, console));
    Ok(results.map(|result| result.unwrap_or_else(|error| console.complain(&error))).max().unwrap_or(Status::Passed))
}

fn format_file(path: &Path, only_checks: bool, console: &Console) -> Result<Status, Error> {
    let name = inputs::name(path);
    let before = inputs::read(path).map_err(|error| Error::unreadable(&name, error))?;
    let formatted = format_bytes(&before, &name, console)?;
    let after = formatted.as_ref().unwrap_or(&before);
    if only_checks && *after != before {
        return output::print(format_args!("would reformat {}\n", printable(&name))).map(|()| Status::Failed);
    }
    if inputs::is_stream(path) && !only_checks {
        // An editor puts this in place of its text, so a broken file goes back as it came.
        output::to_stdout(|out| out.write_all(after))?;
    } else if *after != before {
        output::replace(path, after)?;
    }
    Ok(Status::of(formatted.is_some()))
}

/// In the same encoding and with the same line ends, or `None` after showing why not.
fn format_bytes(bytes: &[u8], name: &str, console: &Console) -> Result<Option<Vec<u8>>, Error> {
    let text = decode(bytes);
    let Some(formatted) = syntax::format(&text.replace("\r\n", "\n").replace('\r', "\n")) else {
        let mut program = Checker::new().compile(&Input::new(name.to_owned(), Ok(bytes.to_vec()))?)?;
        program.diagnostics.retain(|diagnostic| matches!(diagnostic.code, Code::Syntax | Code::Limit));
        console.show(&program.sources, &program.diagnostics);
        console.say(format_args!("`{}` is left as it is, since it has syntax errors\n", printable(name)));
        return Ok(None);
    };
    let formatted = formatted.replace('\n', first_line_end(&text));
    // Stray bytes in a comment do no harm for as long as nothing is written.
    let encoded = if formatted == text { Some(bytes.to_vec()) } else { encode_like(bytes, &formatted) };
    if encoded.is_none() {
        let name = printable(name);
        console.say(format_args!("`{name}` is left as it is, since some of its bytes are not UTF-8: {RECODE}\n"));
    }
    Ok(encoded)
}

fn first_line_end(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}
