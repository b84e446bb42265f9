//! Changes to the buffer and the JSON of one mesh in each layout, Draco and meshopt among them.
#![no_main]

#[path = "../../crates/model/tests/common/mod.rs"]
mod common;

use std::sync::LazyLock;

use common::{Draft, scramble};

static BASES: LazyLock<Vec<Draft>> = LazyLock::new(scramble::layouts);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [base, edits, changes @ ..] = bytes else { return };
    let mut draft = BASES[usize::from(*base) % BASES.len()].clone();
    let (to_document, to_buffer) = changes.split_at(changes.len().min(usize::from(edits % 4) * 4));
    scramble::buffer(&mut draft, to_buffer);
    scramble::document(&mut draft, to_document);
    pipeline_gate_fuzz::read("model.glb", draft.glb());
});
