//! Any bytes, as a `.glb`. Seed it with real models.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| pipeline_gate_fuzz::read("model.glb", bytes.to_vec()));
