//! What shows in an SVG file. Each element is read, or is on the list of those with no area, or is refused.
//!
//! Strokes count as having no width, and the page as having no edge. `usvg` would resolve more, but it turns arcs into
//! cubics in single precision, which stray from a circle by a thousand times the resolution.

mod shapes;
mod space;
mod style;

use roxmltree::Node;
use rustc_hash::FxHashMap;
use svgtypes::{FuncIRI, ViewBox};

use super::clip::clipped;
use super::curve::{Map, Path, Point};
use super::outlines::notches;
use super::{Effort, Fault, Marks, Request, Sketch, Stroke};
use crate::source::{SourceFile, parse_xml};
use space::{Space, Way};
use style::{Paint, Sheet, Style, UNREAD};

const DEPTH: usize = 300;
const TEXT: [&str; 2] = ["text", "flowRoot"];
const ANIMATIONS: [&str; 5] = ["animate", "animateMotion", "animateTransform", "animateColor", "set"];
/// The other elements that draw nothing where they stand.
const DEFINITIONS: &str = "defs title desc metadata style script view symbol clipPath mask marker pattern filter \
    linearGradient radialGradient meshgradient hatch solidColor color-profile cursor font font-face";
/// So many bytes of attributes take about as long to read as a visit does.
const BYTES_IN_A_VISIT: usize = 200;

pub fn read(text: &str, request: Request) -> Result<Sketch, Fault> {
    let document = parse_xml(text).map_err(|(offset, reason)| at(text, offset, &reason))?;
    let root = document.root_element();
    if root.tag_name().name() != "svg" {
        return Err(fault(root, "it is XML, but not SVG"));
    }
    let scale = request.unit.map_or_else(|| space::metres_per_unit(root), |unit| Ok(Point::repeat(unit)))?;
    // Of two elements with one id, the first counts.
    let by_id = root.descendants().rev().filter_map(|node| Some((node.attribute("id")?, node))).collect();
    let texts = style::texts(&document)?;
    let mut reader = Reader { by_id, sheet: Sheet::new(&texts)?, select: request.select, effort: Effort::default() };
    let (space, is_selected) = (Space::of_page(root), request.select.is_none());
    let marks = reader
        .element(root, Context { space, paint: Paint::INITIAL, is_selected, is_clip: false, user: None, depth: 0 })?;
    if marks.is_empty() {
        let reason = match request.select {
            Some(name) => format!("it shows no curve in an element whose id or label is `{name}`"),
            None => "it has no closed outline, and shows no curve at all".to_owned(),
        };
        return Err(
            Fault::new(reason).help("text is left out, as is all that is hidden or has neither fill nor stroke")
        );
    }
    Ok(Sketch { marks, to_metres: Map::new_nonuniform_scaling(&Point::new(scale.x, -scale.y)) })
}

fn at(text: &str, offset: usize, reason: &str) -> Fault {
    Fault::new(format!("at line {}, {reason}", SourceFile::new("", text).position(offset as u32).line))
}

fn fault(node: Node, reason: &str) -> Fault {
    at(node.document().input_text(), node.range().start, reason)
}

fn unread(node: Node, what: &str, mend: &str) -> Fault {
    fault(node, &format!("{what} cannot be read"))
        .help(format!("{mend}; if it is no part of the shape, hide it or `select` what is"))
}

/// An editor's own elements are in its own namespace, and never show.
fn is_svg(node: Node) -> bool {
    let own = node.tag_name().namespace();
    node.is_element()
        && (own == node.document().root_element().tag_name().namespace() || own == Some("http://www.w3.org/2000/svg"))
}

fn is_definition(node: Node) -> bool {
    DEFINITIONS.split(' ').chain(ANIMATIONS).any(|name| name == node.tag_name().name())
}

fn is_label(node: Node) -> bool {
    let is_called = |node: Option<Node>, name: &str| node.is_some_and(|it| it.tag_name().name() == name);
    is_called(node.parent_element(), "switch") && is_called(node.next_sibling_element(), "text")
}

/// As for a viewer that has no extensions, and is set to English.
fn passes_conditions(node: Node) -> bool {
    let is_english = |tag: &str| tag.trim().split('-').next().is_some_and(|it| it.eq_ignore_ascii_case("en"));
    !node.has_attribute("requiredExtensions")
        && node.attribute("systemLanguage").is_none_or(|tags| tags.split(',').any(is_english))
}

/// What an element takes from those around it.
#[derive(Clone, Copy)]
struct Context<'a> {
    space: Space,
    paint: Paint,
    is_selected: bool,
    /// Within a `clipPath`, where every shape is an area, whatever its paint.
    is_clip: bool,
    /// The `use` that names this very element.
    user: Option<Node<'a, 'a>>,
    depth: usize,
}

struct Reader<'a> {
    by_id: FxHashMap<&'a str, Node<'a, 'a>>,
    sheet: Sheet<'a>,
    select: Option<&'a str>,
    effort: Effort,
}

impl<'a> Reader<'a> {
    /// What an element shows, in its parent's coordinates.
    fn element(&mut self, node: Node<'a, 'a>, outer: Context<'a>) -> Result<Marks, Fault> {
        let bytes: usize = node.attributes().map(|it| it.value().len()).sum();
        self.effort.spend(0, 1 + bytes / BYTES_IN_A_VISIT)?;
        let is_used_symbol = outer.user.is_some() && node.tag_name().name() == "symbol";
        if outer.depth > DEPTH {
            return Err(fault(node, &format!("it holds itself, or is more than {DEPTH} elements deep")));
        } else if !is_svg(node) || !passes_conditions(node) || is_definition(node) && !is_used_symbol {
            return Ok(Marks::default());
        }
        let style = self.sheet.style(node)?;
        let is_named = |name| node.attributes().any(|it| matches!(it.name(), "id" | "label") && it.value() == name);
        let is_selected = outer.is_selected || self.select.is_some_and(is_named);
        let context =
            Context { paint: outer.paint.within(&style), is_selected, user: None, depth: outer.depth + 1, ..outer };
        let animation = node.children().find(|it| is_svg(*it) && ANIMATIONS.contains(&it.tag_name().name()));
        if let Some(animation) = animation.filter(|_| is_selected && !TEXT.contains(&node.tag_name().name())) {
            return Err(unread(animation, "an animation", "save one still frame"));
        } else if style.is("display", &["none"]) && !is_used_symbol || style.is_clear("opacity") && !outer.is_clip {
            return Ok(Marks::default());
        }
        let marks = self.content(&style, context, outer.user)?;
        if marks.is_empty() {
            return Ok(marks);
        }
        let is_variable = |name: &&str| style.get(name).is_some_and(|it| it.contains("var("));
        let unknown = UNREAD
            .into_iter()
            .find(|name| style.sets(name))
            .or(["display", "visibility"].into_iter().find(is_variable));
        if let Some(name) = unknown {
            return Err(unread(
                node,
                &format!("the `{name}` of this `{}`", node.tag_name().name()),
                "draw its result as paths",
            ));
        }
        Ok(self.clip(&style, marks, context)?.mapped(&outer.space.transform(&style)?))
    }

    fn children(&mut self, node: Node<'a, 'a>, context: Context<'a>) -> Result<Marks, Fault> {
        let mut marks = Marks::default();
        for child in node.children().filter(Node::is_element) {
            marks.extend(self.element(child, context)?);
        }
        Ok(marks)
    }

    /// What an element draws, in its own coordinates.
    fn content(&mut self, style: &Style<'a>, context: Context<'a>, user: Option<Node>) -> Result<Marks, Fault> {
        let (node, name) = (style.node, style.node.tag_name().name());
        match name {
            "svg" | "symbol" if node.parent_element().is_some() => self.viewport(style, context, user),
            "svg" | "g" | "a" => self.children(node, context),
            "switch" => {
                let chosen = node.children().find(|&it| is_svg(it) && !is_definition(it) && passes_conditions(it));
                chosen.map_or_else(|| Ok(Marks::default()), |chosen| self.element(chosen, context))
            }
            "use" => {
                let link = node.attributes().filter(|it| it.name() == "href").min_by_key(|it| it.namespace());
                let used = link.and_then(|it| self.by_id.get(it.value().trim().strip_prefix('#')?));
                let used = *used.ok_or_else(|| fault(node, "`use` names no shape or group of this file"))?;
                let marks = self.element(used, Context { user: Some(node), ..context })?;
                Ok(marks.mapped(&Map::new_translation(&context.space.point(node, "x", "y")?)))
            }
            _ if !context.is_selected || !context.paint.is_visible => Ok(Marks::default()),
            _ if shapes::SHAPES.contains(&name) => self.shape(style, context),
            _ if TEXT.contains(&name) && !context.is_clip => Ok(Marks::default()),
            // Diagram editors write each label twice: as HTML, and as text for viewers that have none.
            "foreignObject" if is_label(node) && !context.is_clip => Ok(Marks::default()),
            "image" => Err(unread(node, "an `image`", "trace it")),
            _ => Err(unread(node, &format!("the element `{name}`"), "turn it into paths")),
        }
    }

    fn shape(&mut self, style: &Style, Context { paint, space, is_clip, .. }: Context) -> Result<Marks, Fault> {
        if paint.has_markers() && !is_clip && !matches!(style.node.tag_name().name(), "rect" | "circle" | "ellipse") {
            return Err(unread(style.node, "the markers on a line", "turn them into paths"));
        } else if !(is_clip || paint.fills() || paint.strokes()) {
            return Ok(Marks::default());
        }
        let mut paths = shapes::subpaths(style, space)?;
        // One straight line has no inside, so without a stroke it does not show.
        paths.retain(|path| paint.strokes() || !matches!(&path[..], [only] if only.is_line()));
        self.effort.spend(paths.iter().map(Vec::len).sum(), 0)?;
        if is_clip {
            return Ok(Marks { fills: vec![paths], ..Marks::default() });
        }
        // A fill closes what the pen leaves open.
        let is_open = |path: &&Path| {
            let gap = super::GAP * super::size_of([*path]);
            path.first().zip(path.last()).is_some_and(|(first, last)| (first.start() - last.end()).norm() > gap)
        };
        let cut_holes = if paint.fills() { notches(&paths, paint.is_even_odd)? } else { 0 };
        let fills = if paint.fills() { super::holes::painted(paths.clone(), paint.is_even_odd)? } else { Vec::new() };
        let lines = paths.iter().filter(|path| !paint.fills() || is_open(path));
        Ok(Marks { strokes: lines.map(|path| Stroke { path: path.clone(), layer: None }).collect(), fills, cut_holes })
    }

    /// An `svg` within another, or a `symbol`. The `use` that names it may give its size.
    fn viewport(&mut self, style: &Style<'a>, context: Context<'a>, user: Option<Node>) -> Result<Marks, Fault> {
        let (node, space) = (style.node, context.space);
        let side = |name, way| {
            let text = user.and_then(|it| it.attribute(name)).or(node.attribute(name)).filter(|&it| it != "auto");
            space.length(node, name, text.or(Some("100%")), way).map(Option::unwrap_or_default)
        };
        let size = Point::new(side("width", Way::Across)?, side("height", Way::Down)?);
        let (map, inner) = match space::attribute::<ViewBox>(node, "viewBox")? {
            _ if size.min() <= 0.0 => return Ok(Marks::default()),
            Some(view) => (space::fitted(node, view, size)?, Point::new(view.w, view.h)),
            None => (Map::identity(), size),
        };
        let mut marks = self.children(node, Context { space: space.within(inner), ..context })?.mapped(&map);
        if !style.is("overflow", &["visible", "auto", "inherit"]) {
            let frame = shapes::rectangle(Point::zeros(), size, Point::zeros());
            marks = self.cut(node, marks, &Marks { fills: vec![vec![frame]], ..Marks::default() })?;
        }
        Ok(marks.mapped(&Map::new_translation(&space.point(node, "x", "y")?)))
    }

    /// Applies an element's `clip-path`. One that names no `clipPath` clips nothing.
    fn clip(&mut self, style: &Style, marks: Marks, context: Context<'a>) -> Result<Marks, Fault> {
        let Some(text) = style.get("clip-path").filter(|_| style.sets("clip-path")) else { return Ok(marks) };
        let FuncIRI(id) = FuncIRI::from_str(text).map_err(|_| unreadable_clip(style.node))?;
        let Some(&node) = self.by_id.get(id).filter(|it| it.tag_name().name() == "clipPath") else { return Ok(marks) };
        if node.attribute("clipPathUnits") == Some("objectBoundingBox") || context.depth > DEPTH {
            return Err(unreadable_clip(style.node));
        }
        let around: Vec<Node> = node.ancestors().filter(Node::is_element).collect();
        self.effort.spend(0, around.len())?;
        let paint = around
            .iter()
            .rev()
            .try_fold(Paint::INITIAL, |it, &node| self.sheet.style(node).map(|own| it.within(&own)))?;
        let inner = Context { paint, is_selected: true, is_clip: true, depth: context.depth + 1, ..context };
        // A clip that many shapes share is not that many times more of the drawing.
        let (own, curves) = (self.sheet.style(node)?, self.effort.curves);
        let windows = self.children(node, inner)?.mapped(&context.space.transform(&own)?);
        self.effort.curves = curves;
        let marks = self.cut(style.node, marks, &windows)?;
        self.clip(&own, marks, inner)
    }

    fn cut(&mut self, node: Node, marks: Marks, windows: &Marks) -> Result<Marks, Fault> {
        self.effort.spend(0, marks.curves() * windows.curves().max(1))?;
        clipped(marks, windows)?.ok_or_else(|| unreadable_clip(node))
    }
}

fn unreadable_clip(node: Node) -> Fault {
    unread(
        node,
        &format!("the clip on this `{}`", node.tag_name().name()),
        "intersect the shape with it, or release it",
    )
}
