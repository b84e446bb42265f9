//! Whether a file could be read and classed at all.

use model::spec::Code;
use model::{Fault, Json, Problem};

use crate::finding::node_label;
use crate::registry::Text;
use crate::subject::{Subject, Unknown};
use crate::{Finding, Rule, Severity, Stage};

pub static UNREADABLE: Rule = Rule::error(
    "ingest/unreadable",
    Text {
        checks: "The geometry cannot be trusted: the file is not glTF 2.0, is cut short, or has a node loop, a bad index or NaN.",
        why: "No other rule can judge it, and the game may not load it.",
        configure: "",
        fix: "Export it again with File > Export > glTF 2.0, and commit the whole file.",
    },
);
pub static LFS_POINTER: Rule = Rule::error(
    "ingest/lfs-pointer",
    Text {
        checks: "The model, a buffer or a picture is a Git LFS pointer. No waiver, baseline or severity excuses it.",
        why: "A checkout without the content would pass every model unread.",
        configure: "",
        fix: "Run `git lfs pull`. In CI, check out with LFS turned on.",
    },
);
static MISSING_FILE: Rule = Rule::error(
    "ingest/missing-file",
    Text {
        checks: "A buffer or picture is absent, or its name differs in letter case.",
        why: "The model loads on the artist's machine and nowhere else.",
        configure: "",
        fix: "Commit the file under exactly the name that the model uses, or export as .glb, which packs it.",
    },
);
pub static OUTSIDE_PROJECT: Rule = Rule::error(
    "ingest/outside-project",
    Text {
        checks: "A URI is absolute or remote, or it or a symbolic link leads out of the project. It is never opened.",
        why: "The file is not in the repository, and a pull request must not make CI read other files.",
        configure: "",
        fix: "Copy the file into the project, run File > External Data > Make Paths Relative, and export again.",
    },
);
static UNSUPPORTED_EXTENSION: Rule = Rule::error(
    "ingest/unsupported-extension",
    Text {
        checks: "The model requires an extension that this program does not know.",
        why: "It may change the geometry, so any measure could be wrong.",
        configure: "",
        fix: "Export without that extension, or run the tool that adds it after the gate.",
    },
);
static TOO_LARGE: Rule = Rule::error(
    "ingest/too-large",
    Text {
        checks: "The model is past one of the reader's limits, which the top-level `[limits]` table can raise.",
        why: "A small file can unpack to more memory than the machine has.",
        configure: "",
        fix: "Split or reduce the model. If it is meant to be this large, raise the limit under [limits].",
    },
);
static BACKSLASH: Rule = Rule::warning(
    "ingest/backslash",
    Text {
        checks: "A URI has a backslash between its folders.",
        why: "Most loaders cannot open it, except on Windows.",
        configure: "",
        fix: "Replace each backslash in the URI with `/`, or export as .glb, which packs the file.",
    },
);
static UNREAD_GEOMETRY: Rule = Rule::warning(
    "ingest/unread-geometry",
    Text {
        checks: "An FBX or OBJ holds surfaces that are not polygons, such as NURBS. They are in no measure.",
        why: "An engine may drop them, or draw triangles that no rule has seen.",
        configure: "",
        fix: "Convert the surfaces to polygons, and export again.",
    },
);
static EMPTY: Rule = Rule::error(
    "ingest/empty",
    Text {
        checks: "The default scene has no triangle or collision shape, and the file has no animation.",
        why: "An empty model meets every budget.",
        configure: "",
        fix: "Select the objects before exporting, or untick Include > Selected Objects.",
    },
);
static STRAY_HELPER: Rule = Rule::warning(
    "ingest/stray-helper",
    Text {
        checks: "A rig's bone shape was exported. It is left out of every measure.",
        why: "The game will draw it, and tools will take it for part of the model.",
        configure: "",
        fix: "Delete or hide the bone shape, and export with Include > Visible Objects.",
    },
);
pub static NO_CLASS: Rule = Rule::error(
    "ingest/no-class",
    Text {
        checks: "No class takes the model, and there is no `default_class`.",
        why: "A model with no class would pass with no rules.",
        configure: "",
        fix: "Move or rename it so that a class takes it. Or add it to a class's `paths`, or to `exclude`.",
    },
);
pub static AMBIGUOUS_CLASS: Rule = Rule::error(
    "ingest/ambiguous-class",
    Text {
        checks: "Several classes take the model, and none of them extends all the others.",
        why: "Which rules hold must not depend on the order of the files.",
        configure: "",
        fix: "Make one class extend the others, or `exclude` the model from all but one.",
    },
);
pub static MISSING_HOST: Rule = Rule::error(
    "ingest/missing-host",
    Text {
        checks: "The host that the class names for the model is absent or cannot be read.",
        why: "The rules that compare a layer with its host cannot run.",
        configure: "host = \"assets/hosts/{host}.glb\"",
        fix: "Commit or mend the host, or rename the layer after the host that it belongs to.",
    },
);
pub static UNCHECKED: Rule = Rule::warning(
    "ingest/unchecked",
    Text {
        checks: "A class takes the place of an FBX, OBJ, USD or COLLADA file, which this program does not read.",
        why: "It would reach the game without passing the gate.",
        configure: "",
        fix: "Export it as glTF. If it is only a source file, add it to `exclude`.",
    },
);
pub static NOT_RUN: Rule = Rule::error(
    "ingest/not-run",
    Text {
        checks: "A stage or a limited measure needs something that the model does not give, such as a picture's pixels.",
        why: "A rule that could not run must not count as a pass.",
        configure: "",
        fix: "Give the model what the message names. Pictures are read as PNG, JPEG, WebP or KTX2.",
    },
);

pub(crate) static RULES: &[&Rule] = &[
    &UNREADABLE,
    &LFS_POINTER,
    &MISSING_FILE,
    &OUTSIDE_PROJECT,
    &UNSUPPORTED_EXTENSION,
    &TOO_LARGE,
    &BACKSLASH,
    &UNREAD_GEOMETRY,
    &EMPTY,
    &STRAY_HELPER,
    &crate::strata::BAD_STRATA,
    &NO_CLASS,
    &AMBIGUOUS_CLASS,
    &MISSING_HOST,
    &UNCHECKED,
    &NOT_RUN,
];

pub(crate) fn spec_rule(code: &Code) -> Rule {
    Rule {
        name: format!("spec/{}", code.name).into(),
        severity: if code.is_error { Severity::Error } else { Severity::Warning },
        checks: code.summary,
        why: "Engines may refuse a file that strays from glTF 2.0, or each draw it differently.",
        configure: "".into(),
        fix: code.fix,
    }
}

pub fn finding(problem: &Problem) -> Finding {
    let rule = match problem.fault {
        Fault::Unreadable => &UNREADABLE,
        Fault::LfsPointer => &LFS_POINTER,
        Fault::MissingFile => &MISSING_FILE,
        Fault::OutsideProject => &OUTSIDE_PROJECT,
        Fault::UnsupportedExtension => &UNSUPPORTED_EXTENSION,
        Fault::TooLarge => &TOO_LARGE,
        Fault::Backslash => &BACKSLASH,
        Fault::UnreadGeometry => &UNREAD_GEOMETRY,
        Fault::Spec(code) => &spec_rule(code),
    };
    Finding { pointer: problem.pointer.clone(), count: problem.count, ..Finding::new(rule, &problem.message) }
}

pub fn not_run(stage: Stage, cause: &str) -> Finding {
    Finding::new(&NOT_RUN, format!("the {} stage could not run: {cause}", stage.name()))
        .set_by(stage.name())
        .about(stage.name())
}

pub(crate) fn not_measured(measure: &str, cause: &str) -> Finding {
    Finding::new(&NOT_RUN, format!("{measure} could not be measured: {cause}"))
        .set_by(&format!("budget.{measure}"))
        .about(measure)
}

pub(crate) fn check(subject: &Subject, findings: &mut Vec<Finding>) -> Result<(), Unknown> {
    let model = subject.model;
    if model.drawn().chain(model.solids()).next().is_none() && model.json().list("animations").is_empty() {
        findings.push(Finding::new(&EMPTY, "the scene has no triangles, collision shapes or animations"));
    }
    for part in model.helpers().filter(|part| part.instance.is_none_or(|instance| instance == 0)) {
        let message =
            format!("{} is a rig's bone shape, and is left out of every measure", node_label(model, part.node));
        findings.push(Finding::new(&STRAY_HELPER, message).on_node(model, part.node));
    }
    findings.extend(crate::strata::check(model));
    Ok(())
}
