//! A polygon whose outline is drawn in a DXF or SVG file.

use std::path::Path;

use super::{Given, Thing};
use crate::contour::{self, Fault, Region, Request};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Frame};
use crate::sema::checker::Checker;
use crate::sema::load::beside;
use crate::source::Span;
use crate::units::Dim;

impl Checker<'_> {
    /// Refuses a polygon with both `points` and `file` or with neither, and a file's properties without it.
    pub(super) fn require_one_source(&mut self, given: &Given) -> Option<()> {
        let of_file = ["file", "unit", "select", "tolerance", "fill_holes"];
        let idle = of_file.into_iter().find_map(|name| Some((name, given.span_of(name)?)));
        match (given.span_of("points"), given.span_of("file"), idle) {
            (None, None, _) => {
                let error = Diagnostic::new(Code::MissingProperty, given.span, "a polygon needs `points` or `file`");
                self.error(error.help("add `points: [(0, 0), (10, 0), (0, 10)]`, or `file: \"cam.dxf\"`"))
            }
            (Some(_), _, Some((name, span))) => {
                self.bad_value(span, format!("a polygon with `points` takes no `{name}`"))
            }
            (None, Some(_), _) if given.span_of("holes").is_some() => {
                self.bad_value(given.span_of("holes")?, "a polygon with a `file` takes its holes from that")
            }
            _ => Some(()),
        }
    }

    pub(super) fn drawn_polygon(&mut self, given: &Given) -> Option<Thing> {
        let (name, span) = (given.text("file")?, given.span_of("file")?);
        let mut length = |name: &str| match given.scalar(name) {
            Some(value) => self.constant(value, given.span_of(name)?, &format!("the {name} of a drawing")).map(Some),
            None => Some(None),
        };
        let request = Request {
            unit: length("unit")?,
            tolerance: length("tolerance")?,
            select: given.text("select"),
            fills_holes: given.is_set("fill_holes"),
        };
        let path = beside(self.sources, span.file, name);
        let key = (
            path.clone(),
            [request.unit, request.tolerance].map(|it| it.map(f64::to_bits)),
            request.select.map(str::to_owned),
            request.fills_holes,
        );
        if !self.things.drawings.contains_key(&key) {
            let region = self.read_drawing(&path, request, span);
            self.things.drawings.insert(key.clone(), region);
        }
        let region = self.things.drawings[&key].clone()?;
        self.spend(region.pieces.iter().map(|piece| piece.points.len()).sum(), span)?;
        self.warn_of_excess(&region, span);
        let (graph, holder) = (self.graph, self.holder(given)?);
        let exact = |&entry: &f64| graph.constant(entry);
        let reflect = |point| self.flips(holder).inherited().reflect(graph, point);
        let mut pieces: Vec<_> = region.pieces.iter().map(|piece| piece.map(exact)).collect();
        pieces.iter_mut().flat_map(|piece| &mut piece.points).for_each(|point| *point = reflect(*point));
        let mut bores: Vec<_> = region.bores.iter().map(|bore| bore.map(exact)).collect();
        bores.iter_mut().for_each(|bore| bore.centre[1] = reflect([Expr::ZERO, bore.centre[1], Expr::ZERO])[1]);
        self.place_pierced(given, Frame::IDENTITY, pieces, bores)
    }

    fn read_drawing(&mut self, path: &Path, request: Request, span: Span) -> Option<Region> {
        let code = || if self.files.is_past_limit(path) { Code::Limit } else { Code::BadImport };
        let bytes = self.files.read(path).map_err(|reason| Fault { code: code(), reason, help: None });
        self.spend(bytes.as_ref().map_or(0, |bytes| 10_000 + bytes.len() / 100), span)?;
        bytes.and_then(|bytes| contour::read(&bytes, request)).map(Some).unwrap_or_else(|fault| {
            let error = Diagnostic::new(fault.code, span, format!("cannot use `{}`: {}", path.display(), fault.reason));
            self.error(Diagnostic { help: fault.help, ..error })
        })
    }

    /// Says where the shape that is checked is larger than the drawing, unless the file has asked for that.
    fn warn_of_excess(&mut self, region: &Region, span: Span) {
        if region.is_coarse {
            let error = self.show(1.001 * region.error, Dim::LENGTH);
            let message =
                format!("this outline is too intricate to follow closely, so it is taken up to {error} too large");
            let warning = Diagnostic::new(Code::Approximate, span, message)
                .help(format!("to accept that, write `tolerance: {error}`"));
            self.error_once_per::<()>(span.after(), warning);
        }
        if region.filled > 0 {
            let message = format!(
                "some holes of this outline touch, cross or are too many, so {} taken as solid",
                match region.filled {
                    1 => "one is".to_owned(),
                    count => format!("{count} are"),
                }
            );
            let help = "keep each hole clear of every other edge; to accept them as solid, write `fill_holes: true`";
            self.error::<()>(Diagnostic::new(Code::Approximate, span, message).help(help));
        }
    }
}
