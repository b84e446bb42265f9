//! Standard output and standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::time::Duration;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressStyle};
use project::Error;
use project::internal::{Mistake, Progress};

/// A run that is over sooner than this shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(300);

pub(crate) fn has_color(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

/// A reader that has stopped reading, such as `head`, is no error.
pub(crate) fn print(text: &str) -> Result<(), Error> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Mistake::new(format!("standard output cannot be written: {}", error.kind())).into())
        }
        _ => Ok(()),
    }
}

pub(crate) fn warn(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

pub(crate) fn show_error(error: &Error) {
    warn(&report::error(error, has_color(&io::stderr())));
}

pub(crate) fn print_error_as_json(error: &Error) {
    _ = print(&report::json(&serde_json::json!({ "version": 1, "error": { "message": error.to_string() } })));
}

/// A bar on standard error, if that is a terminal. `verb` stands before it.
pub(crate) fn progress(verb: &'static str) -> Option<Progress> {
    if !io::stderr().is_terminal() {
        return None;
    }
    let style = ProgressStyle::with_template("{prefix} {pos}/{len} {wide_bar}").ok()?;
    let bar = ProgressBar::no_length().with_style(style).with_prefix(verb);
    Some(Arc::new(move |done: usize, total: usize| {
        if done == total {
            bar.finish_and_clear();
        } else if bar.elapsed() > BAR_DELAY && !bar.is_finished() {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    }))
}
