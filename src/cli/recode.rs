//! `mech recode`

use std::path::Path;

use encoding_rs::{Encoding, WINDOWS_1252};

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
    if Encoding::for_bom(bytes).is_some() || str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0')) {
        return Ok(None);
    } else if from.is_none() && !bytes.contains(&0) && bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) {
        return Err(
            "some of it is UTF-8 already: mend the rest in an editor, or name its encoding with `--from`".into()
        );
    }
    let from = from.unwrap_or(WINDOWS_1252);
    let text = from.decode_without_bom_handling_and_without_replacement(bytes).filter(|text| !text.contains('\0'));
    let why = || format!("it is not text in {}: name its encoding, as in `--from utf-16le`", from.name());
    text.map(|text| Some(text.into_owned())).ok_or_else(why)
}
