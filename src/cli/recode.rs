//! `mech recode`

use std::path::Path;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::output::{self, Console};
use super::{Status, args, inputs};
use crate::api::Error;
use crate::report::printable;

pub fn run(args: &args::Recode, console: &Console) -> Result<Status, Error> {
    let named = |label: &String| {
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| Error::new(format!("`--from` takes an encoding, such as `utf-16le`, and not `{label}`")))
    };
    let from = args.from.as_ref().map(named).transpose()?;
    let results = inputs::find(&args.paths).into_iter().map(|found| recode_file(&found?, from, console));
    Ok(results.map(|result| result.unwrap_or_else(|error| console.complain(&error))).max().unwrap_or(Status::Passed))
}

fn recode_file(path: &Path, from: Option<&'static Encoding>, console: &Console) -> Result<Status, Error> {
    let name = inputs::name(path);
    let before = inputs::read(path).map_err(|error| Error::unreadable(&name, error))?;
    let after = recoded(&before, from).map_err(|why| Error::new(format!("`{name}` is left as it is, since {why}")))?;
    if inputs::is_stream(path) {
        output::to_stdout(|out| out.write_all(after.as_ref().map_or(&before, |text| text.as_bytes())))?;
    } else if let Some(text) = after {
        output::replace(path, text.as_bytes())?;
        console.say(format_args!("`{}` is now in UTF-8\n", printable(&name)));
    }
    Ok(Status::Passed)
}

/// `None` if the bytes can be read as they are, so that a second run changes nothing.
fn recoded(bytes: &[u8], from: Option<&'static Encoding>) -> Result<Option<String>, String> {
    let marked = Encoding::for_bom(bytes).map(|(marked, _)| marked);
    if text_in(marked.unwrap_or(UTF_8), bytes).is_some() {
        return Ok(None);
    } else if let Some(marked) = marked {
        return Err(format!("it starts with the mark of {}, and the rest is not: mend it in an editor", marked.name()));
    } else if from.is_none() && !bytes.contains(&0) && bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) {
        return Err(
            "some of it is UTF-8 already: mend the rest in an editor, or name its encoding with `--from`".into()
        );
    }
    let from = from.unwrap_or(WINDOWS_1252);
    let why = || format!("it is not text in {}: name its encoding, as in `--from utf-16le`", from.name());
    text_in(from, bytes).map(Some).ok_or_else(why)
}

fn text_in(encoding: &'static Encoding, bytes: &[u8]) -> Option<String> {
    let text = encoding.decode_without_bom_handling_and_without_replacement(bytes)?;
    (!text.contains('\0')).then(|| text.into_owned())
}
