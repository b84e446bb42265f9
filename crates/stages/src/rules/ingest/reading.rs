//! What the reader found wrong with a file.

use model::{Fault, FileFormat, Problem};

use super::spec;
use crate::core::{Finding, Repair, Rule, Stage, Text};

const COPY_TEXTURES: &str = "Export with Path Mode set to Copy, and commit the textures that it puts beside the model.";

pub static UNREADABLE: Rule = Rule::new(
    "ingest/unreadable",
    Stage::Ingest,
    Text {
        checks: "The geometry cannot be trusted: the file is not in the format that its name says, is cut short, or has a node loop, a bad index or NaN.",
        why: "No other rule can judge it, and the game may not load it.",
        configure: "",
        fix: "Export it again with File > Export > glTF 2.0, and commit the whole file.",
    },
)
.with_fixes(&[
(FileFormat::Fbx, "Export it again with File > Export > FBX, and commit the whole file."),
(FileFormat::Obj, "Export it again with File > Export > Wavefront, and commit the whole file."),
(FileFormat::Image, "Save it again from its source, and commit the whole file."),
]);

pub static LFS_POINTER: Rule = Rule::new(
    "ingest/lfs-pointer",
    Stage::Ingest,
    Text {
        checks: "The model, a buffer or a texture is a Git LFS pointer. No waiver, baseline or severity excuses it.",
        why: "A checkout without the content would pass every model unread.",
        configure: "",
        fix: "Run `git lfs pull`. In CI, check out with LFS turned on.",
    },
)
.never_excused();

static MISSING_FILE: Rule = Rule::new(
    "ingest/missing-file",
    Stage::Ingest,
    Text {
        checks: "A buffer or texture is absent, or its name differs in letter case.",
        why: "The model loads on the artist's machine and nowhere else.",
        configure: "",
        fix: "Commit the file under exactly the name that the model uses, or export as .glb, which packs it.",
    },
)
.with_fixes(&[
    (
        FileFormat::Fbx,
        "Commit the texture beside the model, or export with Path Mode set to Copy and Embed Textures on.",
    ),
    (
        FileFormat::Obj,
        "Commit the MTL and its textures beside the model. Exporting with Path Mode set to Copy puts them there.",
    ),
]);

pub static OUTSIDE_PROJECT: Rule = Rule::new(
    "ingest/outside-project",
    Stage::Ingest,
    Text {
        checks: "A URI is absolute or remote, or it or a symbolic link leads out of the project. It is never opened.",
        why: "The file is not in the repository, and a pull request must not make CI read other files.",
        configure: "",
        fix: "Copy the file into the project, run File > External Data > Make Paths Relative, and export again.",
    },
)
.with_fixes(&[(FileFormat::Fbx, COPY_TEXTURES), (FileFormat::Obj, COPY_TEXTURES)]);

static UNSUPPORTED_EXTENSION: Rule = Rule::new(
    "ingest/unsupported-extension",
    Stage::Ingest,
    Text {
        checks: "The model requires an extension that this program does not know.",
        why: "It may change the geometry, so any measure could be wrong.",
        configure: "",
        fix: "Export without that extension, or run the tool that adds it after the gate.",
    },
);

static TOO_LARGE: Rule = Rule::new(
    "ingest/too-large",
    Stage::Ingest,
    Text {
        checks: "The model is past one of the reader's limits, which the top-level `[limits]` table can raise.",
        why: "A small file can unpack to more memory than the machine has.",
        configure: "",
        fix: "Split or reduce the model. If it is meant to be this large, raise the limit under [limits].",
    },
);

pub static BACKSLASH: Rule = Rule::new(
    "ingest/backslash",
    Stage::Ingest,
    Text {
        checks: "A URI has a backslash between its folders.",
        why: "Most loaders cannot open it, except on Windows.",
        configure: "",
        fix: "Replace each backslash in the URI with `/`, or export as .glb, which packs the file.",
    },
)
.added_as_warning()
.repaired_by(Repair::UriSpelling)
.with_fixes(&[
    (FileFormat::Fbx, "Export again with Path Mode set to Copy, and Embed Textures on."),
    (FileFormat::Obj, "Replace each backslash in the OBJ and its MTL with `/`."),
]);

static UNREAD_GEOMETRY: Rule = Rule::new(
    "ingest/unread-geometry",
    Stage::Ingest,
    Text {
        checks: "An FBX or OBJ holds surfaces that are not polygons, such as NURBS. They are in no measure.",
        why: "An engine may drop them, or draw triangles that no rule has seen.",
        configure: "",
        fix: "Convert the surfaces to polygons, and export again.",
    },
)
.added_as_warning();

pub(super) static RULES: &[&Rule] = &[
    &UNREADABLE,
    &LFS_POINTER,
    &MISSING_FILE,
    &OUTSIDE_PROJECT,
    &UNSUPPORTED_EXTENSION,
    &TOO_LARGE,
    &BACKSLASH,
    &UNREAD_GEOMETRY,
];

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
        Fault::Spec(code) => &spec::rule(code),
    };
    Finding {
        pointer: problem.pointer.clone(),
        detail: problem.file.clone(),
        count: problem.count,
        // A file that is there in another letter case only needs its URI respelt.
        repair: if problem.real_path.is_some() { Some(Repair::UriSpelling) } else { rule.repair },
        ..Finding::new(rule, &problem.message)
    }
}
