//! What every target asks of the reader.

use model::{File, Limits, NoFiles, Options};

/// Reads a file and decodes its pictures. A file that gives no model must give a reason.
pub fn read(name: &str, bytes: Vec<u8>) {
    // Low enough that an allocation which libFuzzer objects to is one that no limit guarded.
    let limits =
        Limits { decoded_size: 4 << 20, triangles: 20_000, placed_meshes: 2000, picture_size: 512, ..Limits::default() };
    let reading = model::read(&File::new(name, bytes), &NoFiles, &Options { limits, ..Options::default() });
    assert!(reading.model.is_some() || !reading.problems.is_empty());
    for picture in reading.model.iter().flat_map(model::Model::pictures) {
        _ = picture.pixels();
    }
}
