//! Errors in the run itself, and the places in settings files that they point at.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A name less similar than this is a poor suggestion, so a short list of choices is shown whole.
const LEAST_SIMILARITY: f64 = 0.55;
const MOST_CHOICES_SHOWN: usize = 12;

/// The run itself is wrong: the config, an argument, or a file that cannot be read or written.
///
/// A model that fails is no error. It is in the [`Report`](crate::Report).
#[derive(Clone, Debug)]
pub struct Error {
    #[doc(hidden)]
    pub mistakes: Vec<Mistake>,
}

/// One cause of an [`Error`].
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Mistake {
    pub message: String,
    pub help: Option<String>,
    pub(crate) origin: Option<Origin>,
}

/// A stretch of one line of a text file. Lines and columns count characters, from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Place {
    /// The file's path from the project root, or the `--set` argument.
    pub file: String,
    /// The line that the stretch is on.
    pub line: usize,
    /// The column of its first character.
    pub column: usize,
    /// Its length in characters.
    pub length: usize,
}

/// The text of a settings file, or of one `--set`.
#[derive(Debug, PartialEq)]
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
    /// The byte at which each line starts. Every finding asks for a line, so it is not counted each time.
    line_starts: Vec<usize>,
}

/// A range of bytes in a [`Source`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Origin {
    pub(crate) source: Arc<Source>,
    pub(crate) span: Range<usize>,
}

impl Source {
    pub(crate) fn new(name: impl Into<String>, text: String) -> Arc<Self> {
        let mut line_starts = vec![0];
        for (index, _) in text.match_indices('\n') {
            line_starts.push(index + 1);
        }
        Arc::new(Self { name: name.into(), text, line_starts })
    }

    /// The byte at which git's first merge conflict marker starts.
    pub(crate) fn conflict_marker(&self) -> Option<usize> {
        self.line_starts.iter().copied().find(|&start| self.text[start..].starts_with("<<<<<<<"))
    }
}

impl Origin {
    pub(crate) fn new(source: &Arc<Source>, span: Range<usize>) -> Self {
        Self { source: Arc::clone(source), span }
    }

    pub(crate) fn place(&self) -> Place {
        let text = &self.source.text;
        let start = text.floor_char_boundary(self.span.start);
        let end = text.floor_char_boundary(self.span.end).max(start);
        let line = self.source.line_starts.partition_point(|&line_start| line_start <= start);
        let line_start = self.source.line_starts[line - 1];
        let first_line = text[start..end].lines().next().unwrap_or_default();
        Place {
            file: self.source.name.clone(),
            line,
            column: text[line_start..start].chars().count() + 1,
            length: first_line.chars().count(),
        }
    }

    pub(crate) fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake { origin: Some(self.clone()), ..Mistake::new(message) }
    }
}

#[doc(hidden)]
impl Mistake {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, origin: None }
    }

    pub fn helping(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Offers the nearest of the known names, or all of them if none is near and they are few.
    pub fn suggesting<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let Some(nearest) = nearest_name(name, known.iter().copied()) else { return self };
        if similarity(name, nearest) < LEAST_SIMILARITY && known.len() <= MOST_CHOICES_SHOWN {
            self.helping(format!("choose from: {}", known.join(", ")))
        } else {
            self.helping(format!("did you mean `{nearest}`?"))
        }
    }

    /// Where it is, and the text of that file.
    pub fn place(&self) -> Option<(Place, &str)> {
        let origin = self.origin.as_ref()?;
        Some((origin.place(), &origin.source.text))
    }
}

/// From 0 to 1, whatever the letter case.
fn similarity(a: &str, b: &str) -> f64 {
    let a = a.to_lowercase();
    let b = b.to_lowercase();
    (strsim::normalized_damerau_levenshtein(&a, &b) + strsim::jaro_winkler(&a, &b)) / 2.0
}

/// The first of the known names that is most like `name`.
pub(crate) fn nearest_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let mut nearest = None;
    let mut best = f64::MIN;
    for candidate in known {
        let score = similarity(name, candidate);
        if score > best {
            best = score;
            nearest = Some(candidate);
        }
    }
    nearest
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Mistake::new(message).into()
    }

    pub(crate) fn with_help(message: impl Into<String>, help: impl Into<String>) -> Self {
        Mistake::new(message).helping(help).into()
    }

    /// An error if there are any mistakes. They are put in the order of the files, and repeats are dropped.
    pub(crate) fn unless_empty(mut mistakes: Vec<Mistake>) -> Result<(), Self> {
        fn sort_key(mistake: &Mistake) -> impl Ord + use<> {
            let position = mistake.origin.as_ref().map(|origin| (origin.source.name.clone(), origin.span.start));
            (position, mistake.message.clone())
        }
        if mistakes.is_empty() {
            return Ok(());
        }
        mistakes.sort_by_cached_key(sort_key);
        mistakes.dedup_by_key(|mistake| sort_key(mistake));
        Err(Self { mistakes })
    }
}

impl From<Mistake> for Error {
    fn from(mistake: Mistake) -> Self {
        Self { mistakes: vec![mistake] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, mistake) in self.mistakes.iter().enumerate() {
            if index > 0 {
                writeln!(out)?;
            }
            if let Some(origin) = &mistake.origin {
                write!(out, "{}: ", origin.place())?;
            }
            out.write_str(&mistake.message)?;
            if let Some(help) = &mistake.help {
                write!(out, " ({help})")?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.file.starts_with("--set ") {
            out.write_str(&self.file)
        } else {
            write!(out, "{}:{}", self.file, self.line)
        }
    }
}
