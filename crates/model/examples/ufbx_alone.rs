//! Loads each FBX that is named, and does nothing with it. The benchmark sets this beside a whole check.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let mut triangles = 0;
    for path in std::env::args().skip(1) {
        let scene = ufbx::load_memory(&std::fs::read(&path)?, ufbx::LoadOpts::default())
            .map_err(|error| format!("{path}: {}", &*error.description))?;
        triangles += scene.meshes.iter().map(|mesh| mesh.num_triangles).sum::<usize>();
    }
    println!("{triangles} triangles");
    Ok(())
}
