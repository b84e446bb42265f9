//! A model's bytes, against the lock and against a fresh build. These are rules on hashes, never on meshes.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::registry::Text;
use crate::{Finding, Rule, Rules};

static NOT_LOCKED: Rule = Rule::error(
    "determinism/not-locked",
    Text {
        checks: "The lock has no entry for the model.",
        why: "Without one, a change to the model's bytes would go unseen.",
        configure: "determinism.locked = true",
        fix: "Run `pipeline lock` on the model, and commit the lock with it.",
    },
);
static HASH_CHANGED: Rule = Rule::error(
    "determinism/hash-changed",
    Text {
        checks: "The model, a buffer or a picture is not the one whose hash is in the lock.",
        why: "A generated model that was edited by hand, or exported again by accident, no longer matches its source.",
        configure: "determinism.locked = true",
        fix: "Restore the file. If the change was meant, run `pipeline lock` on it and commit the lock.",
    },
);
static INPUTS_CHANGED: Rule = Rule::error(
    "determinism/inputs-changed",
    Text {
        checks: "The model's build step, or one of that step's inputs, has changed since the lock recorded it.",
        why: "The source was edited and the game still has the old model.",
        configure: "",
        fix: "Run `pipeline build`, and commit the model and the lock.",
    },
);
pub static REBUILD_DIFFERS: Rule = Rule::error(
    "determinism/rebuild-differs",
    Text {
        checks: "With `--rebuild`, two builds from scratch give different bytes. The finding says where.",
        why: "Every build then looks like a change, and nobody can tell the real ones.",
        configure: "",
        fix: "Take the date, the random seed or the machine's name out of what the exporter writes.",
    },
);
pub static STALE_OUTPUT: Rule = Rule::error(
    "determinism/stale-output",
    Text {
        checks: "With `--rebuild`, two builds agree with each other and not with the file in the project.",
        why: "The committed model is not what its source gives.",
        configure: "",
        fix: "Run `pipeline build --force` on it, and commit the model and the lock.",
    },
);
pub static BUILD_FAILED: Rule = Rule::error(
    "determinism/build-failed",
    Text {
        checks: "With `--rebuild`, the model's build step fails or writes no output.",
        why: "A model that cannot be built again cannot be changed.",
        configure: "",
        fix: "Run `pipeline build --force` on it to see the whole error.",
    },
);
pub static NOT_BUILT: Rule = Rule::warning(
    "determinism/not-built",
    Text {
        checks: "A build step's output is not there.",
        why: "A model that is absent is not checked.",
        configure: "",
        fix: "Run `pipeline build` before the check.",
    },
);

pub(crate) static RULES: &[&Rule] =
    &[&NOT_LOCKED, &HASH_CHANGED, &INPUTS_CHANGED, &REBUILD_DIFFERS, &STALE_OUTPUT, &BUILD_FAILED, &NOT_BUILT];

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Determinism {
    /// The model's hash must be in the lock. Meant for generated models.
    locked: bool,
}

/// A path as one word of a shell command that a reader may paste.
pub fn quoted(path: &str) -> String {
    let path = if path.starts_with('-') { format!("./{path}") } else { path.into() };
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    if is_plain { path } else { format!("'{}'", path.replace('\'', r"'\''")) }
}

pub fn against_lock(rules: &Rules, path: &str, hash: &str, recorded: Option<&str>) -> Option<Finding> {
    if !rules.determinism.as_ref()?.locked || recorded == Some(hash) {
        return None;
    }
    let command = format!("`pipeline lock {}`", quoted(path));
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
        .helping(format!("Run `pipeline build {}`, and commit the model and the lock.", quoted(path)))
}
