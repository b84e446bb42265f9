//! The JSON text of a model.

use std::borrow::Cow;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;

use super::diagnose;
use crate::file_format::FileFormat;
use crate::limits::{Limits, within};
use crate::problem::{Fault, Log, Problem};
use crate::schema::TYPE_MISMATCH;
use crate::text::decode_text;

codes! {
    fix: "Export the model again. If it was edited by hand, save it as UTF-8 with no byte order mark.";
    error INVALID_JSON: "The document is not JSON in UTF-8 with no byte order mark.";
}

pub(crate) fn parse(bytes: &[u8], limits: &Limits, log: &mut Log) -> Result<Value, Problem> {
    let text = decode(bytes, log);
    if !is_plainly_small(text.as_bytes(), limits) {
        let Survey { depth, memory } = survey(text.as_bytes());
        within(depth, limits.json_depth, "json_depth", "levels of nested JSON")?;
        within(memory, limits.decoded_size, "decoded_size", "bytes or so of parsed JSON")?;
    }
    // Some exporters pad the JSON chunk with zeros, where spaces belong.
    let unpadded = text.trim_end_matches('\0');
    if unpadded.len() < text.len() {
        breach!(log, INVALID_JSON, "", "the JSON is padded with zero bytes, not spaces");
    }
    match parse_str(unpadded).or_else(|error| parse_str(&replace_unparsable(unpadded)).map_err(|_| error)) {
        Ok(root) if root.is_object() => Ok(root),
        Ok(_) => {
            breach!(log, TYPE_MISMATCH, "", "the document is not an object");
            Err(Problem::new(Fault::Unreadable, "it is JSON, but not a glTF document"))
        }
        Err(error) => {
            breach!(log, INVALID_JSON, "", "{error}");
            let cause = if error.is_eof() { "it is cut short" } else { "it is not valid JSON" };
            // A binary file is known by its own bytes, which decoding has spoilt.
            let content = if text.contains('\0') { bytes } else { text.as_bytes() };
            Err(diagnose::explain(content, FileFormat::Gltf, format!("{cause}: {error}")))
        }
    }
}

fn parse_str(text: &str) -> serde_json::Result<Value> {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    let root = Value::deserialize(&mut parser)?;
    parser.end().map(|()| root)
}

/// Reads the text that editors really save, and logs how it breaks the specification.
fn decode<'a>(bytes: &'a [u8], log: &mut Log) -> Cow<'a, str> {
    let decoded = decode_text(bytes);
    if decoded.encoding != UTF_8 {
        breach!(log, INVALID_JSON, "", "the JSON is UTF-16, not UTF-8");
        return decoded.text;
    }
    if Encoding::for_bom(bytes).is_some() {
        breach!(log, INVALID_JSON, "", "the JSON starts with a byte order mark");
    }
    if decoded.had_replacements {
        let line = decoded.text.lines().take_while(|line| !line.contains('\u{fffd}')).count() + 1;
        breach!(log, INVALID_JSON, "", "the JSON is not UTF-8 at line {line}: a name may be in a local code page");
    }
    decoded.text
}

/// What parsing a text will cost.
struct Survey {
    depth: u64,
    /// About how many bytes it takes once parsed, which can be 100 times its length.
    memory: u64,
}

// The least that `serde_json` allocates for an object and for a list, and what each further member takes.
const OBJECT: u64 = 640;
const LIST: u64 = 128;
const MEMBER: u64 = size_of::<Value>() as u64;

/// Whether a text has too few brackets to reach a limit. To count them is quicker than a survey.
fn is_plainly_small(text: &[u8], limits: &Limits) -> bool {
    // A count that fits in a byte is vectorised.
    let count = |chunk: &[u8]| chunk.iter().map(|byte| u8::from(matches!(byte, b'{' | b'['))).sum::<u8>();
    text.len() as u64 <= limits.decoded_size / OBJECT
        && text.chunks(128).map(|chunk| u64::from(count(chunk))).sum::<u64>() <= limits.json_depth
}

fn survey(text: &[u8]) -> Survey {
    let mut depth = 0_u64;
    let mut deepest = 0;
    let mut memory = 0;
    let mut bytes = text.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'{' | b'[' => {
                depth += 1;
                deepest = deepest.max(depth);
                memory += if *byte == b'{' { OBJECT } else { LIST };
            }
            b',' => memory += MEMBER,
            b'}' | b']' => depth = depth.saturating_sub(1),
            b'"' => {
                // Skips the string, and the byte after each backslash in it.
                while bytes.find(|&&byte| byte == b'"' || byte == b'\\') == Some(&b'\\') {
                    bytes.next();
                }
            }
            _ => {}
        }
    }
    Survey { depth: deepest, memory }
}

/// JSON allows numbers past `f64` and half a surrogate pair, and `serde_json` does not.
fn replace_unparsable(text: &str) -> Cow<'_, str> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|[0-9][0-9.]*(?:[eE][+-]?[0-9]+)?"#).expect("a valid regex"));
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})|\\.")
            .expect("a valid regex")
    });
    let whole_pairs = |found: &Captures| if found.get(1).is_some() { r"\ufffd" } else { &found[0] }.to_owned();
    TOKEN.replace_all(text, |token: &Captures| match token[0].parse::<f64>() {
        Ok(number) if number.is_infinite() => format!("{:e}", f64::MAX),
        _ => ESCAPE.replace_all(&token[0], whole_pairs).into_owned(),
    })
}
