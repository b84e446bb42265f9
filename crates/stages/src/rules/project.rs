//! Warnings about the config itself. The runner finds them, since only it sees the whole project.

use crate::core::{Rule, Text};

pub static UNUSED_WAIVER: Rule = Rule::of_project(
    "project/unused-waiver",
    Text {
        checks: "A waiver excuses no finding.",
        why: "It will hide the next real fault of its kind.",
        configure: "",
        fix: "Delete the waiver, or fix its `paths`.",
    },
)
.warning();

pub static UNUSED_RULE: Rule = Rule::of_project(
    "project/unused-rule",
    Text {
        checks: "In a run over the whole project, a class's `paths` or `match` takes no model, or a `clearance.expect` value or a `clips` group applies to nothing.",
        why: "After a slip in a glob or a regex, the models that it was meant for pass without its rules.",
        configure: "",
        fix: "Correct it to the path, value or clip that the finding suggests, or delete it.",
    },
)
.added_as_warning();

pub(crate) static RULES: &[&Rule] = &[&UNUSED_WAIVER, &UNUSED_RULE];
