//! The one place that draws with miette: a message, the line of TOML behind it, and help.

use std::fmt;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents, ThemeStyles,
};
use project::{Error, Finding, Place, Report, Severity};

use crate::located;
use crate::text::{self, plain};

/// A line is cut off here, in characters.
const LONGEST_LINE: usize = 400;

#[derive(Debug)]
struct Message {
    text: String,
    help: Option<String>,
    is_error: bool,
    excerpt: Option<Excerpt>,
}

/// One line of a file, with a stretch underlined. It gives the whole line, whatever part miette asks for.
#[derive(Debug)]
struct Excerpt {
    place: Place,
    line: String,
    underline: LabeledSpan,
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let name = if located::is_in_a_file(&self.place) { plain(&self.place.file) } else { "--set".into() };
        let (line, column) = (self.place.line - 1, self.place.column.saturating_sub(1));
        let whole = (0, self.line.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(name, self.line.as_bytes(), whole, line, column, 1)))
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl std::error::Error for Message {}

impl Diagnostic for Message {
    fn severity(&self) -> Option<miette::Severity> {
        Some(if self.is_error { miette::Severity::Error } else { miette::Severity::Warning })
    }

    fn help<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        self.help.as_ref().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.excerpt.as_ref().map(|excerpt| excerpt as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        self.excerpt.as_ref().map(|excerpt| Box::new(std::iter::once(excerpt.underline.clone())) as _)
    }
}

fn excerpt(place: &Place, file_text: &str) -> Option<Excerpt> {
    if place.column >= LONGEST_LINE {
        return None;
    }
    let line = file_text.lines().nth(place.line.checked_sub(1)?)?.replace('\t', " ");
    let mut letters = line.chars().take(LONGEST_LINE);
    let mut next = |count: usize| plain(&letters.by_ref().take(count).collect::<String>());
    let before = next(place.column.saturating_sub(1));
    let within = next(place.length);
    let after = next(LONGEST_LINE);
    let underline = LabeledSpan::underline(before.len()..before.len() + within.len());
    Some(Excerpt { place: place.clone(), line: format!("{before}{within}{after}\n"), underline })
}

fn draw(message: &Message, color: bool) -> String {
    let theme = if color {
        GraphicalTheme { styles: ThemeStyles::ansi(), ..GraphicalTheme::unicode() }
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    let handler =
        GraphicalReportHandler::new_themed(theme).with_context_lines(0).with_wrap_lines(false).with_links(false);
    let mut out = String::new();
    match handler.render_report(&mut out, message) {
        Ok(()) => out.trim_start_matches('\n').to_owned(),
        Err(_) => format!("  {message}\n"),
    }
}

pub(crate) fn finding(finding: &Finding, report: &Report, color: bool) -> String {
    let message = Message {
        text: format!("{}: {}", plain(&finding.rule), text::message(finding)),
        help: Some(plain(&finding.help)),
        is_error: finding.severity == Severity::Error,
        excerpt: finding.set_at.as_ref().and_then(|place| excerpt(place, report.context.sources.get(&place.file)?)),
    };
    draw(&message, color)
}

/// An error that stops the run, as a terminal shows it.
pub fn error(error: &Error, color: bool) -> String {
    let mut drawn = Vec::new();
    for mistake in &error.mistakes {
        let help = mistake.help.as_deref().map(plain);
        let mut message = Message { text: plain(&mistake.message), help, is_error: true, excerpt: None };
        if let Some((place, file_text)) = mistake.place() {
            message.excerpt = excerpt(&place, file_text);
            if message.excerpt.is_none() {
                message.text = plain(&format!("{place}: {}", mistake.message));
            }
        }
        drawn.push(draw(&message, color));
    }
    drawn.join("\n")
}
