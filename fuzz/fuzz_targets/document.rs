//! Changes to the JSON of a valid model that has some of everything.
#![no_main]

#[path = "../../crates/model/tests/common/mod.rs"]
mod common;

use std::sync::LazyLock;

use common::{Draft, scramble};

static BASE: LazyLock<Draft> = LazyLock::new(scramble::extended);

libfuzzer_sys::fuzz_target!(|changes: &[u8]| {
    let mut draft = BASE.clone();
    scramble::document(&mut draft, changes);
    pipeline_gate_fuzz::read("model.glb", draft.glb());
});
