//! Whether a model was found, and given its class and host. The runner finds these.

use crate::core::{Rule, Stage, Text};

pub static NO_CLASS: Rule = Rule::new(
    "ingest/no-class",
    Stage::Ingest,
    Text {
        checks: "No class takes the model, and there is no `default_class`.",
        why: "A model with no class would pass with no rules.",
        configure: "",
        fix: "Move or rename it so that a class takes it. Or add it to a class's `paths`, or to `exclude`.",
    },
);

pub static AMBIGUOUS_CLASS: Rule = Rule::new(
    "ingest/ambiguous-class",
    Stage::Ingest,
    Text {
        checks: "Several classes take the model, and none of them extends all the others.",
        why: "Which rules hold must not depend on the order of the files.",
        configure: "",
        fix: "Make one class extend the others, or `exclude` the model from all but one.",
    },
);

pub static MISSING_HOST: Rule = Rule::new(
    "ingest/missing-host",
    Stage::Ingest,
    Text {
        checks: "The host that the class names for the model is absent or cannot be read.",
        why: "The rules that compare a layer with its host cannot run.",
        configure: "host = \"assets/hosts/{host}.glb\"",
        fix: "Commit or fix the host, or rename the layer after the host that it belongs to.",
    },
);

pub static UNCHECKED: Rule = Rule::new(
    "ingest/unchecked",
    Stage::Ingest,
    Text {
        checks: "The project has models in a format that is not read: one that `formats` leaves out, or USD or COLLADA.",
        why: "They would reach the game without passing the gate.",
        configure: "",
        fix: "Add the format to `formats`, or export them as glTF. If they are only source files, add them to `exclude`.",
    },
)
.warning();

pub static NOT_CHECKED_OUT: Rule = Rule::new(
    "ingest/not-checked-out",
    Stage::Ingest,
    Text {
        checks: "Git tracks models under `assets` that a sparse checkout left out, or a submodule there is empty. It is an error where `--since` finds that they changed.",
        why: "A model that is not on the disk is not checked.",
        configure: "",
        fix: "Run `git sparse-checkout add` on their folder, or `git submodule update --init`. If another job checks them, add them to `exclude`.",
    },
)
.added_as_warning();

pub(super) static RULES: &[&Rule] = &[&NO_CLASS, &AMBIGUOUS_CLASS, &MISSING_HOST, &UNCHECKED, &NOT_CHECKED_OUT];
