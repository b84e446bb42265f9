//! TOML as a tree in which every value knows where it was written, so that it can be merged and still be blamed.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{Mistake, Origin, Source};

#[derive(Clone, Debug)]
pub(crate) enum Data {
    Text(String),
    Integer(i64),
    Float(f64),
    Flag(bool),
    Date(String),
    List(Vec<Node>),
    Table(BTreeMap<String, Node>),
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) data: Data,
    pub(crate) origin: Origin,
    /// Of its key, or of itself in a list.
    pub(crate) key: Origin,
    /// A mistaken value was taken out of it, so what it now lacks is no news.
    pub(crate) was_pruned: bool,
}

/// The text of a file as editors save it: UTF-8 or UTF-16, with or without a byte order mark, with any line ends.
pub(crate) fn decode(name: &str, bytes: &[u8]) -> Result<Arc<Source>, Mistake> {
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|pair| unit(*pair)).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let line = bytes[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
            Mistake::new(format!("{name} is not UTF-8 at line {line}")).helping("save it with the encoding UTF-8")
        })?,
    };
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    Ok(Arc::new(Source { name: name.into(), text }))
}

/// What a paste or a habit may have put in a line that is not TOML, and is hard to see there.
fn likely_cause(line: &str) -> Option<&'static str> {
    [
        ("```", "the fence of a Markdown code block was pasted too: delete it"),
        ("\u{a0}", "this line has a no-break space, as text from a web page may: type a plain space"),
        ("\u{201c}", "this line has curly quotes: type straight ones"),
        ("\u{2018}", "this line has curly quotes: type straight ones"),
        ("\\", "a backslash in double quotes starts an escape: write a path with /, and a regex in 'single quotes'"),
    ]
    .into_iter()
    .find_map(|(sign, cause)| line.contains(sign).then_some(cause))
}

impl Node {
    pub(crate) fn parse(source: &Arc<Source>) -> Result<Self, Vec<Mistake>> {
        let at = |span| Origin { source: Arc::clone(source), span };
        if let Some(start) = source
            .text
            .match_indices("<<<<<<<")
            .map(|(at, _)| at)
            .find(|&at| at == 0 || source.text[..at].ends_with('\n'))
        {
            return Err(vec![at(start..start + 7).mistake("there are merge conflict markers here")]);
        }
        let (table, errors) = DeTable::parse_recoverable(&source.text);
        let mistake = |error: &toml::de::Error| {
            let origin = at(error.span().unwrap_or(0..0));
            let line = source.text.lines().nth(origin.place().line - 1).unwrap_or_default();
            Mistake { help: likely_cause(line).map(String::from), ..origin.mistake(error.message().trim()) }
        };
        let mut mistakes: Vec<Mistake> = errors.iter().map(mistake).collect();
        // One slip sets off several errors along its line.
        let line = |mistake: &Mistake| mistake.place().map(|(place, _)| place.line);
        mistakes.sort_by_cached_key(line);
        mistakes.dedup_by_key(|mistake| line(mistake));
        let root = convert(Spanned::new(0..0, DeValue::Table(table.into_inner())), None, source, &mut mistakes);
        if mistakes.is_empty() { Ok(root) } else { Err(mistakes) }
    }

    /// An empty table, blamed on this node.
    pub(crate) fn emptied(&self) -> Self {
        Self {
            data: Data::Table(BTreeMap::new()),
            origin: self.origin.clone(),
            key: self.key.clone(),
            was_pruned: false,
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        if let Data::Table(table) = &self.data { table.get(key) } else { None }
    }

    pub(crate) fn table_mut(&mut self) -> Option<&mut BTreeMap<String, Self>> {
        if let Data::Table(table) = &mut self.data { Some(table) } else { None }
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&String, &Self)> {
        (if let Data::Table(table) = &self.data { Some(table) } else { None }).into_iter().flatten()
    }

    pub(crate) fn items(&self) -> &[Self] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    fn number(&self) -> Option<f64> {
        match self.data {
            Data::Integer(number) => Some(number as f64),
            Data::Float(number) => Some(number),
            _ => None,
        }
    }

    fn is_amount(&self) -> bool {
        self.number().is_some() || self.text().is_some()
    }

    pub(crate) fn is_table(&self) -> bool {
        matches!(self.data, Data::Table(_))
    }

    /// Moves the given keys out, into a table of their own.
    pub(crate) fn take(&mut self, keys: &[&str]) -> Self {
        let taken = self.table_mut().map(|table| keys.iter().filter_map(|key| table.remove_entry(*key)).collect());
        Self { data: Data::Table(taken.unwrap_or_default()), ..self.emptied() }
    }

    /// The node at a path, or the last one on the way to it. A number steps into a list.
    pub(crate) fn nearest(&self, path: &[impl AsRef<str>]) -> &Self {
        // A key may itself hold dots, as in `budget."extras.weight"`.
        let step = (1..=path.len()).find_map(|taken| {
            let key = path[..taken].iter().map(AsRef::as_ref).collect::<Vec<_>>().join(".");
            let child = self.get(&key).or_else(|| self.items().get(key.parse::<usize>().ok()?))?;
            Some(child.nearest(&path[taken..]))
        });
        step.unwrap_or(self)
    }

    /// Where to point: at a value, or at the key of a table.
    pub(crate) fn blame(&self) -> &Origin {
        if self.is_table() { &self.key } else { &self.origin }
    }

    /// Lays another tree over this one, key by key.
    pub(crate) fn overlay(&mut self, over: &Self) {
        self.overlay_within(over, false);
    }

    fn overlay_within(&mut self, over: &Self, is_limit: bool) {
        if is_limit && over.is_table() && self.is_amount() {
            // A bare limit is a maximum, and must outlive a `min` or `warn` that is laid over it.
            *self = Self { data: Data::Table([("max".into(), self.clone())].into()), ..over.emptied() };
        }
        if let Some(min) = self.get("min").filter(|_| is_limit && over.is_amount())
            && min.number().zip(over.number()).is_none_or(|(min, max)| min <= max)
        {
            // A new ceiling says nothing of the floor. The old warning line goes with the old ceiling.
            let limit = [("min".into(), min.clone()), ("max".into(), over.clone())];
            *self = Self { data: Data::Table(limit.into()), ..over.emptied() };
            return;
        }
        match (&mut self.data, &over.data) {
            (Data::Table(under), Data::Table(table)) => {
                for (key, value) in table {
                    let is_limit = is_limit || ["budget", "total"].contains(&key.as_str());
                    under
                        .entry(key.clone())
                        .and_modify(|old| old.overlay_within(value, is_limit))
                        .or_insert_with(|| value.clone());
                }
            }
            // `floating = true` asks for the stage, and keeps what it inherits.
            (Data::Table(_), Data::Flag(true)) => {}
            _ => *self = over.clone(),
        }
    }

    /// Each value that is no table, and each empty table, under its dotted key.
    pub(crate) fn leaves(&self) -> BTreeMap<String, &Self> {
        let mut leaves = BTreeMap::new();
        for (key, child) in self.entries() {
            let below = child.leaves();
            leaves.extend(below.is_empty().then(|| (key.clone(), child)));
            leaves.extend(below.into_iter().map(|(rest, leaf)| (format!("{key}.{rest}"), leaf)));
        }
        leaves
    }
}

/// Inline TOML, the same however the value was laid out.
impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.data {
            Data::Text(text) => out.write_str(&quoted(text)),
            Data::Integer(number) => write!(out, "{number}"),
            Data::Float(number) => write!(out, "{number}"),
            Data::Flag(flag) => write!(out, "{flag}"),
            Data::Date(date) => out.write_str(date),
            Data::List(items) => write!(out, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Data::Table(table) => {
                let pairs: Vec<String> = table.iter().map(|(name, value)| format!("{} = {value}", key(name))).collect();
                write!(out, "{{ {} }}", pairs.join(", "))
            }
        }
    }
}

/// A TOML string on one line. Stored hashes depend on this spelling, so it is not left to a library.
pub(crate) fn quoted(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

pub(crate) fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if is_bare { name.into() } else { quoted(name) }
}

fn convert(value: Spanned<DeValue>, key: Option<Origin>, source: &Arc<Source>, mistakes: &mut Vec<Mistake>) -> Node {
    let at = |span| Origin { source: Arc::clone(source), span };
    let origin = at(value.span());
    let mut impossible = |text: &str| {
        mistakes.push(origin.mistake(format!("{text} is not a number that can be used")));
        Data::Integer(0)
    };
    let data = match value.into_inner() {
        DeValue::String(text) => Data::Text(text.into_owned()),
        DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
            .map_or_else(|_| impossible(number.as_str()), Data::Integer),
        DeValue::Float(number) => number
            .as_str()
            .parse()
            .ok()
            .filter(|x: &f64| x.is_finite())
            .map_or_else(|| impossible(number.as_str()), Data::Float),
        DeValue::Boolean(flag) => Data::Flag(flag),
        DeValue::Datetime(date) => Data::Date(date.to_string()),
        DeValue::Array(items) => {
            Data::List(items.into_iter().map(|item| convert(item, None, source, mistakes)).collect())
        }
        DeValue::Table(table) => {
            let entry = |(key, value): (Spanned<_>, _)| {
                let node = convert(value, Some(at(key.span())), source, mistakes);
                (String::from(key.into_inner()), node)
            };
            Data::Table(table.into_iter().map(entry).collect())
        }
    };
    Node { data, key: key.unwrap_or_else(|| origin.clone()), origin, was_pruned: false }
}
