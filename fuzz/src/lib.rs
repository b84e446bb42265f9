//! What every target asks of the reader.

#[path = "../../crates/model/tests/common/mod.rs"]
mod common;

use std::sync::LazyLock;

use model::{File, Limits, Options};

/// The limits are low enough that an allocation which libFuzzer objects to is one that none of them guarded.
static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
    let limits = Limits {
        decoded_size: 4 << 20,
        triangles: 20_000,
        placed_meshes: 2000,
        picture_size: 512,
        clip_frames: 1000,
        ..Limits::default()
    };
    Options { limits, ..Options::default() }
});

static SIDE_FILES: LazyLock<Vec<File>> = LazyLock::new(|| vec![File::new("a.png", common::png())]);

/// Reads a file, decodes its textures and plays its clips. A file that gives no model must give a reason.
pub fn read(name: &str, bytes: Vec<u8>) {
    // An OBJ may be its own material library, so that one input reaches both parsers.
    let mut files = SIDE_FILES.clone();
    files.push(File::new("a.mtl", bytes.clone()));
    let file = File::new(name, bytes);
    let reading = model::read(&file, &files, &OPTIONS);
    match &reading.model {
        Some(model) => common::exercise(model),
        None => assert!(reading.problems.iter().any(|problem| problem.fault.is_read_failure())),
    }
    model::named_files_with(&file, &files, &OPTIONS.limits);
    if !reading.format.has_json() {
        _ = model::to_glb(&file, &files, &OPTIONS);
    }
}
