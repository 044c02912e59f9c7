//! The cascade of an SVG file's attributes and style sheets, for the properties that bear on what shows.
//!
//! `simplecss` matches the selectors. It skips the rules that it does not know, so the sheets are split here.

use std::cell::Cell;

use roxmltree::{Document, Node};
use simplecss::{AttributeOperator, Element, PseudoClass, Selector};

use super::{fault, is_svg};
use crate::contour::{Fault, VISITS};

/// Those that are worked out. `transform` is apart, as the attribute has another grammar.
const READ: &str = "display visibility opacity fill fill-rule stroke fill-opacity stroke-opacity stroke-width overflow clip-path \
    transform transform-origin transform-box x y width height cx cy r rx ry d marker marker-start marker-mid marker-end";
/// Those that change what shows in a way that is not worked out, unless they are `none`.
pub const UNREAD: [&str; 12] = [
    "mask",
    "mask-image",
    "filter",
    "clip",
    "translate",
    "rotate",
    "scale",
    "offset-path",
    "animation",
    "animation-name",
    "zoom",
    "all",
];
/// The rules with an `@` that style nothing by themselves.
const IDLE: [&str; 6] = ["@font-face", "@charset", "@namespace", "@page", "@keyframes", "@-webkit-keyframes"];
/// The elements that selectors may look at, in all.
const LOOKS: usize = 25 * VISITS;

struct Declaration<'a> {
    name: String,
    value: &'a str,
    is_important: bool,
}

pub struct Sheet<'a> {
    /// The weakest first.
    rules: Vec<(Selector<'a>, std::rc::Rc<[Declaration<'a>]>)>,
    looks: Cell<usize>,
}

/// The values that are declared for one element.
pub struct Style<'a> {
    pub node: Node<'a, 'a>,
    /// The weakest first.
    declared: Vec<(String, String)>,
}

fn uncommented(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = text.split_once("/*") {
        kept += before;
        text = rest.split_once("*/").map_or("", |it| it.1);
    }
    kept + text
}

/// Splits after each of `ends` that is outside quotes and brackets.
fn split<'t>(text: &'t str, ends: &[char]) -> impl Iterator<Item = &'t str> {
    let (mut depth, mut quote, mut is_escaped) = (0usize, None, false);
    text.split_inclusive(move |character| {
        match (quote, character) {
            _ if std::mem::take(&mut is_escaped) => return false,
            (_, '\\') => is_escaped = true,
            (Some(open), _) if open == character || character == '\n' => quote = None,
            (None, '"' | '\'') => quote = Some(character),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && quote.is_none() && ends.contains(&character)
    })
}

fn declarations(block: &str) -> impl Iterator<Item = Declaration<'_>> {
    split(block, &[';']).filter_map(|text| {
        let (name, value) = text.trim_end_matches(';').split_once(':')?;
        let name = name.trim().to_lowercase().trim_start_matches("-webkit-").to_owned();
        let marked = value.rsplit_once('!').filter(|it| it.1.trim().eq_ignore_ascii_case("important"));
        let (value, is_important) = (marked.map_or(value, |it| it.0).trim(), marked.is_some());
        READ.split(' ').chain(UNREAD).any(|it| it == name).then_some(Declaration { name, value, is_important })
    })
}

/// Each `style` element with its text.
pub fn texts<'a>(document: &'a Document<'a>) -> Result<Vec<(Node<'a, 'a>, String)>, Fault> {
    let is_link = |node: &Node| node.pi().is_some_and(|it| it.target == "xml-stylesheet");
    if let Some(link) = document.root().children().find(is_link) {
        return Err(fault(link, "it has a style sheet in another file").help("put the rules in a `style` element"));
    }
    let is_css =
        |node: &Node| node.attribute("type").is_none_or(|it| it.is_empty() || it.eq_ignore_ascii_case("text/css"));
    let sheets =
        document.descendants().filter(|node| is_svg(*node) && node.tag_name().name() == "style").filter(is_css);
    let text = |node: Node| String::from_iter(node.children().filter(Node::is_text).filter_map(|it| it.text()));
    Ok(sheets.map(|node| (node, uncommented(&text(node)).replace("<!--", "").replace("-->", ""))).collect())
}

impl<'a> Sheet<'a> {
    pub fn new(texts: &'a [(Node, String)]) -> Result<Sheet<'a>, Fault> {
        let mut rules = Vec::new();
        for (node, text) in texts {
            let is_for_all = node.attribute("media").is_none_or(|it| matches!(it.trim(), "" | "all" | "screen"));
            for rule in split(text, &[';', '}']) {
                let (head, block) = rule.split_once('{').unwrap_or((rule, ""));
                let (head, block) = (head.trim(), block.trim_end().strip_suffix('}').unwrap_or(block));
                let matters = block.split(['{', '}']).chain([block]).any(|part| declarations(part).next().is_some());
                if IDLE.iter().any(|it| head.starts_with(it)) || !(matters || head.starts_with("@import")) {
                    continue;
                }
                let block_rules: std::rc::Rc<[_]> = declarations(block).collect();
                for text in split(head, &[',']).map(|it| it.trim_end_matches(',').trim()) {
                    let selector = Selector::parse(if text == ":root" { "svg" } else { text })
                        .filter(|_| is_for_all && !block.contains('{'));
                    let selector = selector.filter(|_| !text.contains(":lang")).ok_or_else(|| {
                        let shown: String = text.chars().take(60).collect();
                        fault(*node, &format!("the style sheet's rule `{shown}` cannot be read"))
                            .help("use plain selectors, such as `.cut` or `g > path`, or save the styles as attributes")
                    })?;
                    rules.push((selector, block_rules.clone()));
                }
            }
        }
        rules.sort_by_key(|rule| rule.0.specificity());
        Ok(Sheet { rules, looks: Cell::new(0) })
    }

    pub fn style<'n>(&self, node: Node<'n, 'n>) -> Result<Style<'n>, Fault> {
        let inline = uncommented(node.attribute("style").unwrap_or_default());
        let inline: Vec<_> = declarations(&inline).collect();
        let matching = self.rules.iter().filter(|rule| rule.0.matches(&Candidate { node, looks: &self.looks }));
        let mut declared: Vec<&Declaration> = matching.flat_map(|rule| rule.1.iter()).chain(&inline).collect();
        declared.sort_by_key(|it| it.is_important);
        self.looks.set(self.looks.get() + self.rules.len() + declared.len());
        if self.looks.get() > LOOKS {
            return Err(Fault { reason: "its style sheets take too long to apply".into(), ..Fault::too_large() });
        }
        Ok(Style { node, declared: declared.into_iter().map(|it| (it.name.clone(), it.value.to_owned())).collect() })
    }
}

impl Style<'_> {
    /// From a style sheet or the `style` attribute.
    pub fn css(&self, name: &str) -> Option<&str> {
        self.declared.iter().rfind(|it| it.0 == name).map(|it| &*it.1)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.css(name).or_else(|| self.node.attribute(name).map(str::trim))
    }

    pub fn is(&self, name: &str, words: &[&str]) -> bool {
        self.get(name).is_some_and(|value| words.iter().any(|word| value.eq_ignore_ascii_case(word)))
    }

    /// Whether it has a value that does anything.
    pub fn sets(&self, name: &str) -> bool {
        self.get(name).is_some() && !self.is(name, &["none", "auto", "initial", "unset", ""])
    }

    /// Whether an opacity is zero.
    pub fn is_clear(&self, name: &str) -> bool {
        self.get(name).and_then(|it| it.trim_end_matches('%').parse().ok()).is_some_and(|opacity: f64| opacity <= 0.0)
    }
}

/// The inherited properties. Where a value is not understood, it is taken to show.
#[derive(Clone, Copy)]
pub struct Paint {
    pub is_visible: bool,
    pub is_even_odd: bool,
    /// For the fill and for the stroke.
    has_colour: [bool; 2],
    has_opacity: [bool; 2],
    has_width: bool,
    has_markers: [bool; 3],
}

impl Paint {
    pub const INITIAL: Paint = Paint {
        is_visible: true,
        is_even_odd: false,
        has_colour: [true, false],
        has_opacity: [true; 2],
        has_width: true,
        has_markers: [false; 3],
    };

    pub fn within(mut self, style: &Style) -> Paint {
        let update = |flag: &mut bool, name: &str, own: bool| {
            if style.get(name).is_some() && !style.is(name, &["inherit", "unset", ""]) {
                *flag = own;
            }
        };
        update(&mut self.is_visible, "visibility", !style.is("visibility", &["hidden", "collapse"]));
        update(&mut self.is_even_odd, "fill-rule", style.is("fill-rule", &["evenodd"]));
        for (index, [name, opacity]) in [["fill", "fill-opacity"], ["stroke", "stroke-opacity"]].into_iter().enumerate()
        {
            let is_clear =
                style.get(name).and_then(|it| it.parse().ok()).is_some_and(|it: svgtypes::Color| it.alpha == 0);
            update(&mut self.has_colour[index], name, !is_clear && !style.is(name, &["none"]));
            update(&mut self.has_opacity[index], opacity, !style.is_clear(opacity));
        }
        let width = style.get("stroke-width").and_then(|it| it.parse::<svgtypes::Length>().ok());
        update(&mut self.has_width, "stroke-width", width.is_none_or(|width| width.number != 0.0));
        for (flag, own) in self.has_markers.iter_mut().zip(["marker-start", "marker-mid", "marker-end"]) {
            ["marker", own].into_iter().for_each(|name| update(flag, name, style.sets(name)));
        }
        self
    }

    pub fn fills(self) -> bool {
        self.has_colour[0] && self.has_opacity[0]
    }

    pub fn strokes(self) -> bool {
        self.has_colour[1] && self.has_opacity[1] && self.has_width
    }

    pub fn has_markers(self) -> bool {
        self.has_markers.contains(&true)
    }
}

#[derive(Clone, Copy)]
struct Candidate<'a, 'n> {
    node: Node<'n, 'n>,
    looks: &'a Cell<usize>,
}

impl<'n> Candidate<'_, 'n> {
    /// Matching backtracks, so it is cut off when the looks run out.
    fn moved(&self, node: Option<Node<'n, 'n>>) -> Option<Self> {
        self.looks.set(self.looks.get() + 1);
        node.filter(|_| self.looks.get() <= LOOKS).map(|node| Candidate { node, looks: self.looks })
    }
}

impl Element for Candidate<'_, '_> {
    fn parent_element(&self) -> Option<Self> {
        self.moved(self.node.parent_element())
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.moved(self.node.prev_sibling_element())
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.node.tag_name().name() == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator) -> bool {
        self.node.attribute(name).is_some_and(|value| operator.matches(value))
    }

    fn pseudo_class_matches(&self, class: PseudoClass) -> bool {
        class == PseudoClass::FirstChild && self.node.prev_sibling_element().is_none()
    }
}
