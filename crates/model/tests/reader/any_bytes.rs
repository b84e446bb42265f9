//! Any bytes give a model or an error, and never a panic.

use std::sync::LazyLock;

use model::{Fault, File, Limits, Options};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::common::{Draft, exercise, fbx, png, project, scramble};

static EXTENDED: LazyLock<Draft> = LazyLock::new(scramble::extended);
static LAYOUTS: LazyLock<Vec<Draft>> = LazyLock::new(scramble::layouts);
static OPTIONS: LazyLock<Options> = LazyLock::new(|| Options {
    limits: Limits { decoded_size: 4 << 20, triangles: 20_000, picture_size: 512, ..Limits::default() },
    ..Options::default()
});

const MTL: &str = "newmtl m\nKd 1 0 0\nmap_Kd -s 2 2 a.png\n";
const OBJ: &str = "mtllib a.mtl\no a\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 2 1\nvt 0 0\nvn 0 0 1\n\
    usemtl m\nf 1/1/1 2/1/1 3/1/1 4/1/1 5/1/1\ng b\nf -1 -2 -3\nl 1 2\n";

/// A sound file in each format that is converted.
fn converted() -> [(&'static str, Vec<u8>); 4] {
    [
        ("a.fbx", include_bytes!("../blender/rig.fbx").into()),
        ("a.fbx", fbx::rich().text().into()),
        ("a.obj", OBJ.into()),
        ("a.png", png()),
    ]
}

/// Whether it gave a model.
fn read(name: &str, bytes: Vec<u8>) -> bool {
    let reading =
        model::read(&File::new(name, bytes), &project(&[("a.mtl", MTL.as_bytes()), ("a.png", &png())]), &OPTIONS);
    let Some(model) = reading.model else {
        assert!(reading.problems.iter().any(|problem| problem.fault.is_read_failure()), "no cause is given");
        return false;
    };
    assert!(model.parts.iter().flat_map(|part| part.mesh.iter().flatten()).all(|corner| corner.is_finite()));
    exercise(&model);
    true
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn noise_is_refused(start in 0..24_usize, noise in vec(any::<u8>(), 0..64), as_text: bool) {
        let name = if as_text { "model.gltf" } else { "model.glb" };
        prop_assert!(!read(name, [&EXTENDED.glb()[..start], &noise].concat()));
    }

    #[test]
    fn a_file_that_is_cut_short_is_refused(end: Index, as_text: bool) {
        let (name, bytes) = if as_text { ("model.gltf", EXTENDED.gltf().into()) } else { ("model.glb", EXTENDED.glb()) };
        prop_assert!(!read(name, bytes[..end.index(bytes.len())].to_vec()));
    }

    #[test]
    fn changed_bytes_give_a_report(base: Index, changes in vec(any::<(Index, u8)>(), 1..4)) {
        let mut bytes = base.get(&LAYOUTS).glb();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        read("model.glb", bytes);
    }

    #[test]
    fn damaged_bytes_in_another_format_give_a_report(base: Index, changes in vec(any::<(Index, u8)>(), 1..4)) {
        let (name, mut bytes) = base.get(&converted()).clone();
        for (at, byte) in changes {
            *at.get_mut(&mut bytes) = byte;
        }
        read(name, bytes);
    }

    // Most changed bytes stop the parser. Changed numbers get past it, to the conversion.
    #[test]
    fn changed_numbers_in_another_format_give_a_report(is_obj: bool, changes in vec(any::<u8>(), 3..15)) {
        let (name, text) = if is_obj { ("a.obj", OBJ.into()) } else { ("a.fbx", fbx::rich().text()) };
        read(name, scramble::numbers(&text, &changes).into());
    }

    #[test]
    fn a_changed_document_gives_a_report(changes in vec(any::<u8>(), 4..20)) {
        let mut draft = EXTENDED.clone();
        scramble::document(&mut draft, &changes);
        read("model.glb", draft.glb());
    }

    #[test]
    fn a_changed_layout_gives_a_report(base: Index, to_buffer in vec(any::<u8>(), 0..12), to_document in vec(any::<u8>(), 0..9)) {
        let mut draft = base.get(&LAYOUTS).clone();
        scramble::buffer(&mut draft, &to_buffer);
        scramble::document(&mut draft, &to_document);
        read("model.glb", draft.glb());
    }
}

#[test]
fn the_models_that_are_changed_start_out_sound() {
    for (name, bytes) in converted() {
        assert!(read(name, bytes), "{name}");
    }
    for draft in LAYOUTS.iter().chain([&*EXTENDED]) {
        let problems = draft.read().problems;
        assert!(problems.iter().all(|one| matches!(one.fault, Fault::Spec(code) if !code.is_error)), "{problems:?}");
    }
}
