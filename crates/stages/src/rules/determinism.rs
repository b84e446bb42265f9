//! A model's bytes, against the lock and against a fresh build. These are rules on hashes, never on meshes.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Rules;
use crate::core::{Comparison, Finding, Rule, Stage, Text, shell_word};

static NOT_LOCKED: Rule = Rule::new(
    "determinism/not-locked",
    Stage::Determinism,
    Text {
        checks: "The lock has no entry for the model.",
        why: "Without one, a change to the model's bytes would go unseen.",
        configure: "determinism.locked = true",
        fix: "Run `pipeline lock` on the model, and commit the lock with it.",
    },
);

static HASH_CHANGED: Rule = Rule::new(
    "determinism/hash-changed",
    Stage::Determinism,
    Text {
        checks: "The model, a buffer or a texture is not the one whose hash is in the lock.",
        why: "A generated model that was edited by hand, or exported again by accident, no longer matches its source.",
        configure: "determinism.locked = true",
        fix: "Restore the file. If the change was meant, run `pipeline lock` on it and commit the lock.",
    },
);

static INPUTS_CHANGED: Rule = Rule::new(
    "determinism/inputs-changed",
    Stage::Determinism,
    Text {
        checks: "The model's build step, or one of that step's inputs, has changed since the lock recorded it.",
        why: "The source was edited and the game still has the old model.",
        configure: "",
        fix: "Run `pipeline build`, and commit the model and the lock.",
    },
);

pub static REBUILD_DIFFERS: Rule = Rule::new(
    "determinism/rebuild-differs",
    Stage::Determinism,
    Text {
        checks: "With `--rebuild`, two builds from scratch give different bytes. The finding says where.",
        why: "Every build then looks like a change, and nobody can tell the real ones.",
        configure: "",
        fix: "Take the date, the random seed or the machine's name out of what the exporter writes.",
    },
)
.needing_rebuild();

pub static STALE_OUTPUT: Rule = Rule::new(
    "determinism/stale-output",
    Stage::Determinism,
    Text {
        checks: "With `--rebuild`, two builds agree with each other and not with the file in the project.",
        why: "The committed model is not what its source gives.",
        configure: "",
        fix: "Run `pipeline build --force` on it, and commit the model and the lock.",
    },
)
.needing_rebuild();

pub static BUILD_FAILED: Rule = Rule::new(
    "determinism/build-failed",
    Stage::Determinism,
    Text {
        checks: "With `--rebuild`, the model's build step fails or writes no output.",
        why: "A model that cannot be built again cannot be changed.",
        configure: "",
        fix: "Run `pipeline build --force` on it to see the whole error.",
    },
)
.needing_rebuild();

pub static NOT_BUILT: Rule = Rule::new(
    "determinism/not-built",
    Stage::Determinism,
    Text {
        checks: "A build step's output is not there.",
        why: "A model that is absent is not checked.",
        configure: "",
        fix: "Run `pipeline build` before the check.",
    },
)
.warning();

pub(crate) static RULES: &[&Rule] =
    &[&NOT_LOCKED, &HASH_CHANGED, &INPUTS_CHANGED, &REBUILD_DIFFERS, &STALE_OUTPUT, &BUILD_FAILED, &NOT_BUILT];

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Determinism {
    /// The model's hash must be in the lock. Meant for generated models.
    locked: bool,
}

impl Determinism {
    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { locked } = self;
        comparison.switch("locked", *locked, new.locked);
    }
}

pub fn against_lock(rules: &Rules, path: &str, hash: &str, recorded: Option<&str>) -> Option<Finding> {
    if !rules.determinism.as_ref()?.locked || recorded == Some(hash) {
        return None;
    }
    let command = format!("`pipeline lock {}`", shell_word(path));
    let finding = match recorded {
        None => Finding::new(&NOT_LOCKED, "it is not in the lock")
            .helping(format!("Run {command}, and commit the lock with the model.")),
        Some(recorded) => {
            Finding::new(&HASH_CHANGED, format!("its hash is {hash:.12}, and the lock has {recorded:.12}"))
                .helping(format!("Restore the file. If the change was meant, run {command} and commit the lock."))
        }
    };
    // A baseline entry must not excuse the next change too.
    Some(finding.set_by("determinism.locked").about(hash))
}

pub fn inputs_changed(path: &str, cause: &str) -> Finding {
    Finding::new(&INPUTS_CHANGED, cause)
        .helping(format!("Run `pipeline build {}`, and commit the model and the lock.", shell_word(path)))
}
