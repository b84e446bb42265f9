use crate::core::{Finding, Rule, Stage, Text};

pub static NOT_RUN: Rule = Rule::new(
    "ingest/not-run",
    Stage::Ingest,
    Text {
        checks: "A stage, a limited measure or a custom rule needs something that the model does not give, such as a texture's pixels.",
        why: "A rule that could not run must not count as a pass.",
        configure: "",
        fix: "Give the model what the message names. Textures are read as PNG, JPEG, WebP, TGA or KTX2.",
    },
)
.meaning_not_run();

pub fn not_run(stage: Stage, cause: &str) -> Finding {
    let message = format!("the {} stage could not run: {cause}", stage.name());
    Finding::new(&NOT_RUN, message).set_by(stage.name()).about(stage.name())
}

/// For a file that a key names, such as a skeleton, and that cannot serve.
pub(crate) fn bad_reference(stage: Stage, key: &str, cause: &str) -> Finding {
    not_run(stage, cause).set_by(key).helping(format!("Correct `{key}` in the config, or the file that it names."))
}

pub(crate) fn not_measured(measure: &str, cause: &str) -> Finding {
    let message = format!("{measure} could not be measured: {cause}");
    Finding::new(&NOT_RUN, message).set_by(&format!("budget.{measure}")).about(measure)
}
