//! Makes text from users' files safe to print.

/// Whether a character can start a new line, steer a terminal, reverse the reading order, or break XML.
fn is_active(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Spells out active characters, and breaks up the prefixes that CI runners take for commands.
pub fn plain(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'#') {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_active(letter) {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown.replace("##[", "## [").replace("##vso[", "## vso[")
}

/// The same JSON, as safe to print as [`plain`] text. Its writer has already escaped what is under a space.
pub(crate) fn plain_json(json: &str) -> String {
    let mut shown = String::with_capacity(json.len());
    let mut copied = 0;
    for (at, active) in json.match_indices(|letter| letter > '~' && is_active(letter)) {
        shown += &json[copied..at];
        for unit in active.encode_utf16() {
            shown += &format!("\\u{unit:04x}");
        }
        copied = at + active.len();
    }
    shown += &json[copied..];
    if !shown.contains("##") {
        return shown;
    }
    shown.replace("##[", "#\\u0023[").replace("##vso[", "#\\u0023vso[")
}
