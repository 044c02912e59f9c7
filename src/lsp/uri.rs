//! Between `file:` addresses and paths.

use url::Url;

/// The path of a `file:` address. Any other, such as an unsaved file's, stands for itself.
pub fn to_path(uri: &str) -> String {
    let path = Url::parse(uri).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
    path.map_or_else(|| uri.to_owned(), |path| path.to_string_lossy().into_owned())
}

/// The address of an absolute path. Anything else is taken to be an address already.
pub fn from_path(path: &str) -> String {
    Url::from_file_path(path).map_or_else(|()| path.to_owned(), String::from)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn paths_and_addresses_correspond() {
        for (path, uri) in [("/a b/θ%#.mech", "file:///a%20b/%CE%B8%25%23.mech"), ("untitled:One", "untitled:One")] {
            assert_eq!((&*to_path(uri), &*from_path(path)), (path, uri));
        }
        assert_eq!(to_path("file://localhost/5%é"), "/5%é");
    }
}
