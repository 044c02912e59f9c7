//! What each diagnostic code means. The text is the manual's page, which has a section for each.

use crate::diagnostic::Code;

const PAGE: &str = include_str!("../../docs/diagnostics.md");

/// The body of the code's section.
pub fn markdown(code: Code) -> &'static str {
    let body = |section: &'static str| section.strip_prefix(code.as_str())?.strip_prefix(['\n', '\r']);
    PAGE.split("\n## ").find_map(body).unwrap_or_default().trim()
}

/// The section's first line, which is a sentence that stands alone.
pub fn headline(code: Code) -> &'static str {
    markdown(code).lines().next().unwrap_or_default()
}

/// What the section says before its first example, on one line.
pub fn description(code: Code) -> String {
    markdown(code)
        .lines()
        .take_while(|line| !line.starts_with("```"))
        .flat_map(str::split_whitespace)
        .collect::<Vec<_>>()
        .join(" ")
}

/// The section as plain text, with its examples indented.
pub fn explain(code: Code) -> String {
    let mut out = format!("{}[{}]\n\n", code.severity().as_str(), code.as_str());
    let mut is_in_example = false;
    for line in markdown(code).lines() {
        if line.starts_with("```") {
            is_in_example = !is_in_example;
        } else {
            out.extend([if is_in_example && !line.is_empty() { "    " } else { "" }, line, "\n"]);
        }
    }
    out
}

/// Every code and its headline, a line each.
pub fn list_codes() -> String {
    let width = Code::ALL.iter().map(|code| code.as_str().len()).max().unwrap_or(0);
    let row = |&code: &Code| format!("{:width$}  {:7}  {}\n", code.as_str(), code.severity().as_str(), headline(code));
    Code::ALL.iter().map(row).collect()
}
