//! The one place that draws with miette: a message, the line of TOML behind it, and help.

use std::fmt;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents, ThemeStyles,
};
use project::{Error, Finding, Place, Report, Severity};

use crate::text::{self, plain};

#[derive(Debug)]
struct Drawn {
    message: String,
    help: Option<String>,
    is_error: bool,
    source: Option<(Line, LabeledSpan)>,
}

/// One whole line of a file, whatever stretch of it is asked for.
#[derive(Debug)]
struct Line {
    place: Place,
    text: String,
}

impl SourceCode for Line {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (Place { file, line, column, .. }, whole) = (&self.place, (0, self.text.len()).into());
        let name = if file.starts_with("--set ") { "--set".into() } else { plain(file) };
        Ok(Box::new(MietteSpanContents::new_named(
            name,
            self.text.as_bytes(),
            whole,
            line - 1,
            column.saturating_sub(1),
            1,
        )))
    }
}

impl fmt::Display for Drawn {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Drawn {}

impl Diagnostic for Drawn {
    fn severity(&self) -> Option<miette::Severity> {
        Some(if self.is_error { miette::Severity::Error } else { miette::Severity::Warning })
    }

    fn help<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        self.help.as_ref().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.source.as_ref().map(|(source, _)| source as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        self.source.as_ref().map(|(_, label)| Box::new(std::iter::once(label.clone())) as _)
    }
}

fn excerpt(place: &Place, text: &str) -> Option<(Line, LabeledSpan)> {
    const WIDEST: usize = 400;
    let line = text.lines().nth(place.line.checked_sub(1)?).filter(|_| place.column < WIDEST)?.replace('\t', " ");
    let part = |skip: usize, take: usize| plain(&line.chars().take(WIDEST).skip(skip).take(take).collect::<String>());
    let start = place.column.saturating_sub(1);
    let (before, within) = (part(0, start), part(start, place.length));
    let label = LabeledSpan::underline(before.len()..before.len() + within.len());
    Some((Line { place: place.clone(), text: before + &within + &part(start + place.length, WIDEST) + "\n" }, label))
}

fn draw(drawn: &Drawn, color: bool) -> String {
    let theme = if color {
        GraphicalTheme { styles: ThemeStyles::ansi(), ..GraphicalTheme::unicode() }
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    let handler =
        GraphicalReportHandler::new_themed(theme).with_context_lines(0).with_wrap_lines(false).with_links(false);
    let mut out = String::new();
    handler
        .render_report(&mut out, drawn)
        .map_or_else(|_| format!("  {drawn}\n"), |()| out.trim_start_matches('\n').to_owned())
}

pub(crate) fn finding(finding: &Finding, report: &Report, color: bool) -> String {
    let source = finding.set_at.as_ref().and_then(|place| excerpt(place, report.context.sources.get(&place.file)?));
    let message = format!("{}: {}", plain(&finding.rule), text::message(finding));
    draw(
        &Drawn { message, help: Some(plain(&finding.help)), is_error: finding.severity == Severity::Error, source },
        color,
    )
}

pub fn error(error: &Error, color: bool) -> String {
    let drawn = error.mistakes.iter().map(|mistake| {
        let source = mistake.place().and_then(|(place, text)| excerpt(&place, text));
        let place =
            mistake.place().filter(|_| source.is_none()).map(|(place, _)| format!("{place}: ")).unwrap_or_default();
        draw(
            &Drawn {
                message: plain(&(place + &mistake.message)),
                help: mistake.help.as_deref().map(plain),
                is_error: true,
                source,
            },
            color,
        )
    });
    drawn.collect::<Vec<_>>().join("\n")
}
