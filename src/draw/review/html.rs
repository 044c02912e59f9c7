//! Pieces of HTML. Only [`text`] and [`prose`] take the user's words; the others take markup.

use crate::report::Xml;

/// A table is cut short here.
const MOST_ROWS: usize = 500;

pub fn text(words: &str) -> String {
    Xml(words).to_string()
}

pub fn code(source: &str) -> String {
    element("code", "", text(source))
}

/// A message, with what it has between backticks as code.
pub fn prose(words: &str) -> String {
    words.split('`').enumerate().map(|(index, piece)| if index % 2 == 1 { code(piece) } else { text(piece) }).collect()
}

pub fn element(tag: &str, class: &str, content: String) -> String {
    let class = if class.is_empty() { String::new() } else { format!(" class=\"{class}\"") };
    format!("<{tag}{class}>{content}</{tag}>")
}

/// Nothing, if it has no content.
pub fn section(title: &str, content: String) -> String {
    if content.is_empty() { content } else { element("section", "", element("h2", "", text(title)) + &content) }
}

/// Nothing, if it has no rows. A column without entries is left out.
pub fn table<const N: usize>(heads: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut rows = rows.into_iter();
    let shown: Vec<[String; N]> = rows.by_ref().take(MOST_ROWS).collect();
    if shown.is_empty() {
        return String::new();
    }
    let columns: Vec<usize> = (0..N).filter(|&column| shown.iter().any(|row| !row[column].is_empty())).collect();
    let row = |tag: &str, cells: &[String; N]| {
        element("tr", "", columns.iter().map(|&column| element(tag, "", cells[column].clone())).collect()) + "\n"
    };
    let head = element("thead", "", row("th", &heads.map(text)));
    let body = element("tbody", "", shown.iter().map(|cells| row("td", cells)).collect());
    let more = Some(rows.count()).filter(|&more| more > 0).map(|more| element("p", "note", format!("and {more} more")));
    element("table", "", head + &body) + &more.unwrap_or_default()
}
