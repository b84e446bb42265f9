//! The `pipeline` program.

mod arguments;
mod build;
mod check;
mod commands;
mod diff;
mod explain;
mod fix;
mod help;
mod preview;
mod terminal;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};
use project::internal::Mistake;

use self::arguments::Arguments;

// Reading a model's JSON is mostly small allocations, at which glibc's allocator is slow.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let matches = help::grouped(Arguments::command()).try_get_matches().unwrap_or_else(|error| exit_on(&error));
    let command = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| exit_on(&error)).command;
    // A panic within one model is caught and reported as that model's failure, so it is not printed as well.
    std::panic::set_hook(Box::new(|panic| {
        if !project::internal::is_catching_panics() {
            terminal::warn(&format!("pipeline has a bug, which is worth reporting: {panic}\n"));
        }
    }));
    let prints_json = command.prints_json();
    match commands::run(command) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            terminal::show_error(&error);
            if prints_json {
                terminal::print_error_as_json(&error);
            }
            ExitCode::from(2)
        }
    }
}

/// For arguments that cannot be parsed, and for `--help` and `--version`.
fn exit_on(error: &clap::Error) -> ! {
    let words: Vec<_> = std::env::args_os().collect();
    let asks_for_json =
        words.iter().any(|word| word == "--format=json") || words.windows(2).any(|pair| pair == ["--format", "json"]);
    if error.use_stderr() && asks_for_json {
        let text = error.to_string();
        let cause = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
        terminal::print_error_as_json(&Mistake::new(cause).into());
    }
    error.exit()
}
