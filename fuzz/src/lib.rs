//! What every target asks of the reader.

use std::sync::LazyLock;

use model::{Fault, File, Limits, NoFiles, Options};

/// The limits are low enough that an allocation which libFuzzer objects to is one that none of them guarded.
static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
    let (decoded_size, triangles, placed_meshes, picture_size) = (4 << 20, 20_000, 2000, 512);
    let limits = Limits { decoded_size, triangles, placed_meshes, picture_size, ..Limits::default() };
    Options { limits, ..Options::default() }
});

/// Reads a file and decodes its pictures. A file that gives no model must give a reason.
pub fn read(bytes: Vec<u8>) {
    let reading = model::read(&File::new("model.glb", bytes), &NoFiles, &OPTIONS);
    let has_cause = reading.problems.iter().any(|problem| !matches!(problem.fault, Fault::Spec(_)));
    assert!(reading.model.is_some() || has_cause);
    for picture in reading.model.iter().flat_map(model::Model::pictures) {
        _ = picture.pixels();
    }
}
