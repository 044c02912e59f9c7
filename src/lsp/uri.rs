//! Between `file:` addresses and paths.

use crate::report::percent_encoded;

/// The path of a `file:` address. Any other, such as an unsaved file's, stands for itself.
pub fn to_path(uri: &str) -> String {
    let Some(rest) = uri.strip_prefix("file://") else { return uri.to_owned() };
    let path = unescape(rest.strip_prefix("localhost").filter(|path| path.starts_with('/')).unwrap_or(rest));
    match path.as_bytes() {
        [b'/', _, b':', ..] if cfg!(windows) => path[1..].replace('/', "\\"),
        [b'/', ..] => path,
        _ => format!("//{path}"),
    }
}

pub fn from_path(path: &str) -> String {
    let path = if cfg!(windows) { path.replace('\\', "/") } else { path.to_owned() };
    let start = match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    format!("{start}{}", percent_encoded(&path))
}

fn unescape(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or(""));
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(piece.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn paths_and_addresses_correspond() {
        for (path, uri) in [("/a b/θ%#.mech", "file:///a%20b/%CE%B8%25%23.mech"), ("//host/a", "file://host/a")] {
            assert_eq!((&*to_path(uri), &*from_path(path)), (path, uri));
        }
        assert_eq!(to_path("file://localhost/5%é"), "/5%é");
        assert_eq!(to_path("untitled:One"), "untitled:One");
    }
}
