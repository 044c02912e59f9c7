//! `mech import` and `mech export`

use std::path::Path;

use super::args::{self, Target};
use super::output::{self, Console};
use super::{Status, inputs, inspect, picture};
use crate::api::Error;
use crate::api::disk::Disk;
use crate::exchange::{self, robot};
use crate::source::Sources;

pub fn import(args: &args::Import, console: &Console) -> Result<Status, Error> {
    let mut sources = Sources::default();
    let deck = inputs::add(&mut sources, &args.deck)?;
    let translated = if robot::is_robot(sources.file(deck).text()) {
        let mut request = super::robot::request(&args.deck, &args.packages)?;
        request.home = args.output.path.as_deref().filter(|path| !inputs::is_stream(path)).map(inputs::folder);
        request.srdf = args.srdf.as_deref().map(|path| inputs::add(&mut sources, path)).transpose()?;
        if let Some(path) = &args.trajectory {
            request.trajectory = Some((
                inputs::add(&mut sources, path)?,
                inputs::folder(path).join(path.file_name().unwrap_or_default()),
            ));
        }
        robot::import(&mut sources, deck, &Disk, &request)
            .map(|it| exchange::Translated { text: it.text, warnings: it.warnings })
    } else if args.srdf.is_some() || args.trajectory.is_some() || !args.packages.package.is_empty() {
        return Err(Error::new("`--srdf`, `--path` and `--package` are for URDF and MJCF"));
    } else {
        exchange::import(deck, sources.file(deck).text())
    };
    match translated {
        Ok(model) => {
            output::deliver(args.output.path.as_deref(), &args.deck, model.text)?;
            Ok(console.show(&sources, &model.warnings))
        }
        Err(errors) => Ok(console.show(&sources, &errors)),
    }
}

pub fn export(args: &args::Export, console: &Console) -> Result<Status, Error> {
    let path = args.output.path.as_deref();
    let target = args
        .to
        .or(path.and_then(target_of))
        .ok_or_else(|| Error::new("say what to write: `--to dxf`, `svg`, `mjcf` or `motionsolve`"))?;
    if (args.hole.is_some() || args.kerf.is_some()) && !matches!(target, Target::Dxf | Target::Svg) {
        return Err(Error::new("`--hole` and `--kerf` are for `--to dxf` and `--to svg`"));
    }
    let program = inspect::compile(&args.model)?;
    let hole = picture::length("hole", args.hole.as_deref(), &program, false)?;
    let cut =
        exchange::Cut { hole, kerf: picture::length("kerf", args.kerf.as_deref(), &program, true)?.unwrap_or(0.0) };
    let target = match target {
        Target::Dxf => exchange::Target::Dxf,
        Target::Svg => exchange::Target::Svg,
        Target::Mjcf => exchange::Target::Mjcf,
        Target::Motionsolve => exchange::Target::MotionSolve,
    };
    inspect::respond(&program, exchange::export(&program, target, cut), console, |file| {
        output::deliver(path, &args.model.file, file.text)?;
        Ok(console.show(&program.sources, &file.warnings))
    })
}

fn target_of(path: &Path) -> Option<Target> {
    clap::ValueEnum::from_str(path.extension()?.to_str()?, true).ok()
}
