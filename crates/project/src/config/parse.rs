//! From TOML text to a tree.

use std::collections::BTreeMap;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::tree::{Data, Node};
use crate::error::{Error, Mistake, Origin, Source};

pub(super) fn parse(source: &Arc<Source>) -> Result<Node, Error> {
    if let Some(start) = source.conflict_marker() {
        return Err(Origin::new(source, start..start + 7).mistake("there are merge conflict markers here").into());
    }
    let (table, errors) = DeTable::parse_recoverable(&source.text);
    // One slip sets off several errors along its line, so only the first is kept.
    let mut by_line = BTreeMap::new();
    for error in &errors {
        let origin = Origin::new(source, error.span().unwrap_or(0..0));
        let line = origin.place().line;
        by_line.entry(line).or_insert_with(|| {
            let help = source.text.lines().nth(line - 1).and_then(likely_cause);
            Mistake { help: help.map(String::from), ..origin.mistake(error.message().trim()) }
        });
    }
    let mut mistakes: Vec<Mistake> = by_line.into_values().collect();
    let root = convert(Spanned::new(0..0, DeValue::Table(table.into_inner())), source, &mut mistakes);
    if mistakes.is_empty() { Ok(root) } else { Err(Error { mistakes }) }
}

/// What a paste or a habit may have put in a line that is not TOML, and is hard to see there.
fn likely_cause(line: &str) -> Option<&'static str> {
    if line.contains("```") {
        Some("the fence of a Markdown code block was pasted too: delete it")
    } else if line.contains('\u{a0}') {
        Some("this line has a no-break space, as text from a web page may: type a plain space")
    } else if line.contains(['\u{201c}', '\u{2018}']) {
        Some("this line has curly quotes: type straight ones")
    } else if line.contains('\\') {
        Some("a backslash in double quotes starts an escape: write a path with /, and a regex in 'single quotes'")
    } else {
        None
    }
}

fn convert(value: Spanned<DeValue>, source: &Arc<Source>, mistakes: &mut Vec<Mistake>) -> Node {
    let origin = Origin::new(source, value.span());
    let data = match value.into_inner() {
        DeValue::String(text) => Data::Text(text.into_owned()),
        DeValue::Integer(number) => match i64::from_str_radix(number.as_str(), number.radix()) {
            Ok(number) => Data::Integer(number),
            Err(_) => unusable_number(number.as_str(), &origin, mistakes),
        },
        DeValue::Float(number) => match number.as_str().parse::<f64>() {
            Ok(number) if number.is_finite() => Data::Float(number),
            _ => unusable_number(number.as_str(), &origin, mistakes),
        },
        DeValue::Boolean(flag) => Data::Flag(flag),
        DeValue::Datetime(date) => Data::Date(date.to_string()),
        DeValue::Array(items) => Data::List(items.into_iter().map(|item| convert(item, source, mistakes)).collect()),
        DeValue::Table(table) => {
            let mut entries = BTreeMap::new();
            for (key, value) in table {
                let node = Node { key: Origin::new(source, key.span()), ..convert(value, source, mistakes) };
                entries.insert(key.into_inner().into_owned(), node);
            }
            Data::Table(Arc::new(entries))
        }
    };
    Node { data, key: origin.clone(), origin, was_pruned: false }
}

fn unusable_number(text: &str, origin: &Origin, mistakes: &mut Vec<Mistake>) -> Data {
    mistakes.push(origin.mistake(format!("{text} is not a number that can be used")));
    Data::Integer(0)
}
