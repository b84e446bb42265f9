//! The one place where the bytes of a user's file become text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

#[derive(Clone, Debug)]
pub struct DecodedText<'a> {
    /// Without its byte order mark.
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    /// Some bytes were not valid in that encoding, and became U+FFFD.
    pub had_replacements: bool,
}

/// Decodes UTF-8 or UTF-16. A byte order mark decides which, if there is one.
pub fn decode_text(bytes: &[u8]) -> DecodedText<'_> {
    // JSON and TOML start with an ASCII character, which in UTF-16 has a zero byte beside it.
    let default = match bytes {
        [1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, encoding, had_replacements) = default.decode(bytes);
    DecodedText { text, encoding, had_replacements }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_encoding_is_read_with_or_without_a_mark() {
        for text in ["{é}", "\u{feff}{é}"] {
            let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for (bytes, encoding) in [(text.as_bytes(), UTF_8), (&little, UTF_16LE), (&big, UTF_16BE)] {
                let decoded = decode_text(bytes);
                assert_eq!((&*decoded.text, decoded.encoding, decoded.had_replacements), ("{é}", encoding, false));
            }
        }
    }

    #[test]
    fn bytes_of_a_local_code_page_are_replaced() {
        let decoded = decode_text(b"caf\xe9!");
        assert_eq!((&*decoded.text, decoded.had_replacements), ("caf\u{fffd}!", true));
    }
}
