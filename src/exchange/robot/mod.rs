//! From URDF or MJCF to `.mech` source.
//!
//! Each is read into one [`Robot`], placed as it stands with every joint at zero. That is then written out.

mod element;
mod loops;
mod mjcf;
mod model;
mod reader;
mod source;
mod srdf;
mod trajectory;
mod urdf;

use std::path::PathBuf;

use super::import::abridge;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{FileId, Files, Sources, parse_xml};
use element::Read;
use reader::Reader;
pub use srdf::{Entry, disabled_pairs};

/// Every path is absolute.
#[derive(Default)]
pub struct Request {
    /// The folder of the robot's own file.
    pub folder: PathBuf,
    /// The folder of the result, if that is known. The files that it names are then given from there.
    pub home: Option<PathBuf>,
    pub packages: Vec<(String, PathBuf)>,
    pub srdf: Option<FileId>,
    /// A table for the joints to follow, and its path.
    pub trajectory: Option<(FileId, PathBuf)>,
}

pub struct Imported {
    pub name: String,
    pub text: String,
    pub warnings: Vec<Diagnostic>,
    /// Each name in the text that differs from that of its link or joint, with the latter.
    pub renamed: Vec<(String, String)>,
}

/// Whether a text is meant as URDF or MJCF, be it sound or not.
pub fn is_robot(text: &str) -> bool {
    let names = ["robot", "mujoco", "sdf"];
    text.trim_start().starts_with('<')
        && match parse_xml(text.trim_start()) {
            Ok(document) => names.contains(&document.root_element().tag_name().name()),
            Err(_) => names.iter().any(|name| text.contains(&format!("<{name}"))),
        }
}

pub fn import(
    sources: &mut Sources,
    file: FileId,
    files: &dyn Files,
    request: &Request,
) -> Result<Imported, Vec<Diagnostic>> {
    let mut reader = Reader::new(sources, files, request);
    let written = translate(&mut reader, file);
    let (mut errors, warnings): (Vec<_>, Vec<_>) = reader.finish().into_iter().partition(Diagnostic::is_error);
    match written {
        Ok(mut imported) if errors.is_empty() => {
            let comments = warnings.iter().map(|it| format!("// {}\n", crate::report::printable(&it.message)));
            imported.text.extend(["\n".to_owned()].into_iter().chain(comments));
            Ok(Imported {
                text: crate::syntax::format(&imported.text).unwrap_or(imported.text),
                warnings: abridge(warnings),
                ..imported
            })
        }
        other => {
            errors.extend(other.err().map(|error| *error));
            Err(abridge(errors))
        }
    }
}

fn translate(reader: &mut Reader, file: FileId) -> Read<Imported> {
    let root = element::parse(reader.sources, file)?;
    let mut robot = match &*root.name {
        "robot" => urdf::read(reader, &root)?,
        "mujoco" => mjcf::read(reader, root)?,
        _ => {
            let error = Diagnostic::new(Code::BadDeck, root.span, "this is neither URDF nor MJCF");
            return Err(error.help("convert it to one of those").into());
        }
    };
    robot.hold_floating_base(reader);
    loops::choose_drives(&mut robot);
    if let Some(srdf) = reader.request.srdf {
        srdf::apply(reader, &mut robot, srdf)?;
    }
    let path = reader
        .request
        .trajectory
        .as_ref()
        .map(|(table, path)| trajectory::read(reader, &robot, *table, path))
        .transpose()?;
    Ok(source::write(&robot, path.as_ref(), reader))
}
