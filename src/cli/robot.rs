//! Lets a command take a URDF or MJCF file in place of a `.mech` file.

use std::path::Path;

use super::output::Console;
use super::{args, inputs};
use crate::api::{Error, Input};
use crate::exchange::robot::{self, Request};
use crate::source::{Files, Sources};

/// The source of a file, or what a robot has been translated into.
pub struct Opened {
    pub input: Input,
    pub is_robot: bool,
    pub title: String,
    pub renamed: Vec<(String, String)>,
}

pub fn request(file: &Path, packages: &args::Packages) -> Result<Request, Error> {
    let package = |(name, folder): &(String, String)| match Path::new(folder).is_dir() {
        true => Ok((name.clone(), inputs::folder(&Path::new(folder).join("package.xml")))),
        false => Err(Error::new(format!("there is no folder `{folder}` for the package `{name}`"))),
    };
    let packages = packages.package.iter().map(package).collect::<Result<_, _>>()?;
    Ok(Request { folder: inputs::folder(file), packages, ..Request::default() })
}

/// `None` for a robot that has errors. They are shown, and so are its warnings.
pub fn open(
    file: &Path,
    packages: &args::Packages,
    files: &dyn Files,
    console: &Console,
) -> Result<Option<Opened>, Error> {
    let mut input = inputs::load(file)?;
    if !robot::is_robot(&input.text) {
        let title = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        return Ok(Some(Opened { input, is_robot: false, title, renamed: Vec::new() }));
    }
    let mut sources = Sources::default();
    let own = sources.add(&input.path, &input.text);
    let imported = robot::import(&mut sources, own, files, &request(file, packages)?);
    console.show(&sources, imported.as_ref().map_or_else(|errors| errors, |imported| &imported.warnings));
    Ok(imported.ok().map(|imported| {
        (input.path, input.text) = (format!("{} (imported)", input.path), imported.text);
        Opened { input, is_robot: true, title: imported.name, renamed: imported.renamed }
    }))
}
