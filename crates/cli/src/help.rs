//! `--help`, with the commands in groups. Clap lists them under one heading.

use std::fmt::Write;

use clap::Command;

const GROUPS: [(&str, &[&str]); 5] = [
    ("Check and fix", &["check", "fix", "explain"]),
    ("Look at models", &["preview", "inspect", "diff"]),
    ("Set the standard", &["init", "budgets", "baseline", "sizes"]),
    ("Build and ship", &["build", "lock", "manifest"]),
    ("CI and editors", &["merge", "schema", "completions"]),
];

pub(crate) fn grouped(program: Command) -> Command {
    let heading = *program.get_styles().get_header();
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (title, names) in GROUPS {
        _ = write!(template, "\n{heading}{title}:{heading:#}\n");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            _ = writeln!(template, "  {:<12} {}", command.get_name(), command.get_about().unwrap_or_default());
        }
    }
    _ = write!(template, "\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    program.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::arguments::Arguments;

    #[test]
    fn every_command_is_listed() {
        let help = grouped(Arguments::command()).render_help().to_string();
        for command in Arguments::command().get_subcommands().filter(|command| !command.is_hide_set()) {
            assert!(help.contains(&format!("\n  {} ", command.get_name())), "{}", command.get_name());
        }
    }
}
