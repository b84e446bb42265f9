//! What a URI in a model refers to. Nothing is opened here.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use crate::file::join_relative;

codes! {
    fix: "Keep the file beside the model or under the project, and export again with relative paths.";
    error INVALID_URI: "A URI, or the data in a data URI, is malformed.";
    warning NON_RELATIVE_URI: "A URI is absolute, so it works on one machine at best.";
}

#[derive(Debug, PartialEq)]
pub(crate) enum Target {
    Data {
        media_type: String,
        bytes: Vec<u8>,
    },
    /// A path from the project root.
    Path(String),
    /// Not relative: how it is not.
    Absolute(&'static str),
    AboveRoot,
    Invalid(&'static str),
}

pub(crate) fn resolve(model_path: &str, uri: &str) -> Target {
    if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
        return data(&uri[5..]);
    }
    let path = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let first = path.split('/').next().unwrap_or_default();
    if let Some((scheme, _)) = first.split_once(':') {
        let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
        return match scheme {
            _ if !is_scheme => Target::Invalid("it has a colon with no scheme before it"),
            _ if scheme.len() == 1 || scheme.eq_ignore_ascii_case("file") => Target::Absolute(OWN_DISK),
            _ => Target::Absolute("a remote address"),
        };
    }
    if path.starts_with('/') {
        return Target::Absolute(OWN_DISK);
    }
    join_relative(model_path, &path).map_or(Target::AboveRoot, Target::Path)
}

/// The project path that a model's URI leads to. `None` for a data URI, and for one that is never opened.
pub fn uri_path(model_path: &str, uri: &str) -> Option<String> {
    // Spares decoding its data.
    if uri.starts_with("data:") {
        return None;
    }
    match resolve(model_path, uri) {
        Target::Path(path) => Some(path),
        _ => None,
    }
}

pub(crate) fn has_backslash(uri: &str) -> bool {
    percent_decode_str(uri).any(|byte| byte == b'\\')
}

const OWN_DISK: &str = "a path on someone's own disk";

/// Browsers and the Khronos validator do without the closing `=`.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

fn data(rest: &str) -> Target {
    let Some((head, payload)) = rest.split_once(',') else {
        return Target::Invalid("the data URI has no comma");
    };
    let (head, is_base64) = head.strip_suffix(";base64").map_or((head, false), |head| (head, true));
    let mut parts = head.split(';');
    let media_type = parts.next().unwrap_or_default().to_ascii_lowercase();
    if !parts.all(|parameter| parameter.contains('=')) || !(media_type.is_empty() || media_type.contains('/')) {
        return Target::Invalid("the data URI's media type is malformed");
    }
    let payload: std::borrow::Cow<[u8]> = percent_decode_str(payload).into();
    let bytes = if is_base64 { BASE64.decode(&payload).ok() } else { Some(payload.into_owned()) };
    bytes.map_or(Target::Invalid("the data URI is not valid base64"), |bytes| Target::Data { media_type, bytes })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_decoded_and_stay_under_the_root() {
        let path = |text: &str| Target::Path(text.into());
        for (uri, target) in [
            ("wood%20grain.png", path("a/b/wood grain.png")),
            ("50%.png", path("a/b/50%.png")),
            ("..\\tex\\./wood.png", path("a/tex/wood.png")),
            ("../../wood.png", path("wood.png")),
            ("../../../a/wood.png", Target::AboveRoot),
            ("%2e%2e/%2e%2e%2f%2e%2e/wood.png", Target::AboveRoot),
            ("C:\\Users\\wood.png", Target::Absolute(OWN_DISK)),
            ("%2Fetc/wood.png", Target::Absolute(OWN_DISK)),
            ("\\\\server\\wood.png", Target::Absolute(OWN_DISK)),
            ("https://example.com/wood.png", Target::Absolute("a remote address")),
        ] {
            assert_eq!(resolve("a/b/model.gltf", uri), target, "{uri}");
        }
    }
}
