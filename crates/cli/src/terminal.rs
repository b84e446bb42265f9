use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use project::Error;
use project::internal::{Mistake, Progress};

pub(crate) fn has_color(stream: &impl IsTerminal) -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !is_set("NO_COLOR")
        && (is_set("CLICOLOR_FORCE")
            || (stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")))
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

/// A bar on standard error, once a run on a terminal has lasted long enough to want one.
pub(crate) fn progress() -> Option<Progress> {
    io::stderr().is_terminal().then(|| {
        let style = ProgressStyle::with_template("checking {pos}/{len} {wide_bar}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::no_length().with_style(style);
        Arc::new(move |done: usize, total: usize| {
            if done == total {
                bar.finish_and_clear();
            } else if bar.elapsed() > Duration::from_millis(300) && !bar.is_finished() {
                bar.set_length(total as u64);
                bar.set_position(done as u64);
            }
        }) as Progress
    })
}
