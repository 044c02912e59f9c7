//! Counts and lists, as messages word them.

/// `1 plane` or `3 planes`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a`, `b` and `c`, cut short if there are many.
pub fn listed(names: &[&str]) -> String {
    let mut quoted: Vec<String> = names.iter().take(6).map(|name| format!("`{name}`")).collect();
    let last = if names.len() > 6 { Some(format!("{} more", names.len() - 6)) } else { quoted.pop() };
    let last = last.unwrap_or_default();
    if quoted.is_empty() { last } else { format!("{} and {last}", quoted.join(", ")) }
}

/// The first `most` items between commas, and then how many more there are.
pub fn some_of<T>(all: &[T], most: usize, describe: impl Fn(&T) -> String) -> String {
    let more = (all.len() > most).then(|| format!("and {} more", all.len() - most));
    all.iter().take(most).map(describe).chain(more).collect::<Vec<_>>().join(", ")
}
