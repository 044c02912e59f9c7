//! Names and properties for the source that an import writes.

use rustc_hash::FxHashMap;

/// Apart from the keywords, the words that a name must not be.
const RESERVED: &str = "where because if then else or and not in at near x y z pi true false ground time axis";

pub fn is_reserved(name: &str) -> bool {
    crate::syntax::KEYWORDS.into_iter().chain(RESERVED.split(' ')).any(|word| word == name)
}

/// A block of properties on one line; nothing if there are none.
pub fn block(properties: impl IntoIterator<Item = String>) -> String {
    let properties: Vec<String> = properties.into_iter().collect();
    if properties.is_empty() { String::new() } else { format!(" {{ {} }}", properties.join(", ")) }
}

/// For each name that is taken, the last number that was added to it.
#[derive(Default)]
pub struct Names(FxHashMap<String, usize>);

impl Names {
    /// The name itself if it is free, and otherwise `name_2`, `name_3` and so on.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.0.contains_key(&name) {
            let count = self.0.entry(wanted.to_owned()).and_modify(|count| *count += 1).or_default();
            name = format!("{wanted}_{count}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}
