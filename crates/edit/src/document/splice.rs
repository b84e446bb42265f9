//! Writes changed JSON over its old text. What did not change keeps its spelling, its order and its layout.

use std::ops::Range;

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

/// `old` is what `text` was read as.
pub(super) fn splice(text: &str, old: &Value, new: &Value) -> String {
    let body = text.trim_ascii();
    let start = text.len() - text.trim_ascii_start().len();
    let mut out = text[..start].to_owned();
    write(body, old, new, &mut out);
    out + &text[start + body.len()..]
}

/// An item of a list or a member of an object, by its place in their text.
struct Member {
    start: usize,
    key: String,
    value: Range<usize>,
}

fn write(text: &str, old: &Value, new: &Value, out: &mut String) {
    if old == new {
        return out.push_str(text);
    }
    let members = members(text).unwrap_or_default();
    let rewrite = |member: &Member, old: &Value, new: &Value| {
        let mut piece = text[member.start..member.value.start].to_owned();
        write(&text[member.value.clone()], old, new, &mut piece);
        piece
    };
    let mut pieces = Vec::new();
    match (old, new) {
        (Value::Object(old), Value::Object(new)) if text.starts_with('{') => {
            for member in &members {
                if let (Some(old), Some(new)) = (old.get(&member.key), new.get(&member.key)) {
                    pieces.push(rewrite(member, old, new));
                }
            }
            for (key, value) in new.iter().filter(|(key, _)| !old.contains_key(*key)) {
                pieces.push(format!("{}:{value}", Value::from(key.as_str())));
            }
        }
        (Value::Array(old), Value::Array(new)) if text.starts_with('[') && members.len() == old.len() => {
            let mut next = 0;
            for (index, item) in new.iter().enumerate() {
                let removed = old.len().saturating_sub(next + new.len() - index);
                next += old.iter().skip(next).take(removed + 1).position(|old| is_alike(old, item)).unwrap_or(0);
                pieces.push(old.get(next).map_or_else(|| item.to_string(), |old| rewrite(&members[next], old, item)));
                next += 1;
            }
        }
        _ => {}
    }
    let (Some(first), Some(last), false) = (members.first(), members.last(), pieces.is_empty()) else {
        return out.push_str(&new.to_string());
    };
    let separator = match members.get(1) {
        Some(second) => text[first.value.end..second.start].to_owned(),
        None => format!(",{}", &text[1..first.start]),
    };
    out.extend([&text[..first.start], &pieces.join(&separator), &text[last.value.end..]]);
}

fn is_alike(old: &Value, new: &Value) -> bool {
    old == new || ["name", "extras"].iter().any(|key| old.get(key).is_some() && old.get(key) == new.get(key))
}

fn members(text: &str) -> Option<Vec<Member>> {
    let is_object = text.starts_with('{');
    let mut rest = text.strip_prefix(['{', '['])?;
    let mut members = Vec::new();
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n', ',']);
        if rest.starts_with(['}', ']']) {
            return Some(members);
        }
        let (start, mut key) = (text.len() - rest.len(), String::new());
        if is_object {
            let mut keys = Deserializer::from_str(rest).into_iter::<String>();
            key = keys.next()?.ok()?;
            rest = rest[keys.byte_offset()..].trim_start_matches([' ', '\t', '\r', '\n', ':']);
        }
        let mut values = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let at = text.len() - rest.len();
        members.push(Member { start, key, value: at..at + values.byte_offset() });
        rest = &rest[values.byte_offset()..];
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_changed_is_written_again() {
        let text = "{\r\n  \"z\": [\r\n    {\"name\": \"a\"},\r\n    {\"name\": \"b\", \"n\": 1, \
                    \"id\": 123456789012345678901234567890}\r\n  ],\r\n  \"a\": 1.50\r\n}\r\n";
        let old: Value = serde_json::from_str(text).unwrap();
        let mut new = old.clone();
        new["z"].as_array_mut().unwrap().remove(0);
        new["z"][0]["n"] = json!(0);
        new["more"] = json!([true]);
        let wanted = "{\r\n  \"z\": [\r\n    {\"name\": \"b\", \"n\": 0, \
                      \"id\": 123456789012345678901234567890}\r\n  ],\r\n  \"a\": 1.50,\r\n  \"more\":[true]\r\n}\r\n";
        assert_eq!(splice(text, &old, &new), wanted);
    }
}
