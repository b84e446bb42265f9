//! FBX and OBJ. An input is a whole file, or else changes to the numbers of a valid FBX, which get past the parser.
#![no_main]

#[path = "../../crates/model/tests/common/mod.rs"]
mod common;

use std::sync::LazyLock;

use common::{fbx, scramble};

static BASE: LazyLock<String> = LazyLock::new(|| fbx::rich().text());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"Kaydara") || bytes.starts_with(b"; FBX") {
        pipeline_gate_fuzz::read("model.fbx", bytes.to_vec());
    } else if bytes.len() < 32 {
        pipeline_gate_fuzz::read("model.fbx", scramble::numbers(&BASE, bytes).into());
    } else {
        pipeline_gate_fuzz::read("model.obj", bytes.to_vec());
    }
});
