use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::Place;

/// The run itself is wrong: the config, an argument, or a file that cannot be read or written.
///
/// A model that fails is no error. It is in the [`Report`](crate::Report).
#[derive(Clone, Debug)]
pub struct Error {
    #[doc(hidden)]
    pub mistakes: Vec<Mistake>,
}

/// One cause of an [`Error`].
#[derive(Clone, Debug)]
pub struct Mistake {
    pub message: String,
    pub help: Option<String>,
    pub(crate) origin: Option<Origin>,
}

/// A file of settings, or one `--set`.
#[derive(Debug, PartialEq)]
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
}

/// A stretch of a [`Source`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Origin {
    pub(crate) source: Arc<Source>,
    pub(crate) span: Range<usize>,
}

impl Origin {
    pub(crate) fn place(&self) -> Place {
        let text = &self.source.text;
        let (before, rest) = text.split_at(text.floor_char_boundary(self.span.start));
        let within = rest[..rest.floor_char_boundary(self.span.len())].lines().next().unwrap_or_default();
        Place {
            file: self.source.name.clone(),
            line: before.matches('\n').count() + 1,
            column: before.rsplit('\n').next().unwrap_or_default().chars().count() + 1,
            length: within.chars().count(),
        }
    }

    pub(crate) fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake { origin: Some(self.clone()), ..Mistake::new(message) }
    }
}

impl Mistake {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, origin: None }
    }

    pub fn helping(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Offers the nearest of some names, or all of them if none is near and they are few.
    pub fn suggesting<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let nearness = |other: &str| {
            let (name, other) = (name.to_lowercase(), other.to_lowercase());
            (strsim::normalized_damerau_levenshtein(&name, &other) + strsim::jaro_winkler(&name, &other)) / 2.0
        };
        match known.iter().rev().max_by(|a, b| nearness(a).total_cmp(&nearness(b))) {
            Some(nearest) if nearness(nearest) < 0.55 && known.len() <= 12 => {
                self.helping(format!("choose from: {}", known.join(", ")))
            }
            Some(nearest) => self.helping(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }

    /// Where it is, and the text of that file.
    pub fn place(&self) -> Option<(Place, &str)> {
        self.origin.as_ref().map(|origin| (origin.place(), origin.source.text.as_str()))
    }
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Mistake::new(message).into()
    }

    /// In the order of the files, with repeats dropped.
    pub(crate) fn unless_empty(mut mistakes: Vec<Mistake>) -> Result<(), Self> {
        let key = |one: &Mistake| {
            (one.origin.as_ref().map(|at| (at.source.name.clone(), at.span.start)), one.message.clone())
        };
        mistakes.sort_by_cached_key(key);
        mistakes.dedup_by_key(|one| key(one));
        if mistakes.is_empty() { Ok(()) } else { Err(Self { mistakes }) }
    }
}

impl From<Mistake> for Error {
    fn from(mistake: Mistake) -> Self {
        Self { mistakes: vec![mistake] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let line = |mistake: &Mistake| {
            let place = mistake.place().map(|(place, _)| format!("{place}: ")).unwrap_or_default();
            let help = mistake.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
            format!("{place}{}{help}", mistake.message)
        };
        out.write_str(&self.mistakes.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Error {}
