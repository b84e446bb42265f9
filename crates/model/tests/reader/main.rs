//! The reader, given models that its own writer had no part in.

extern crate pipeline_gate_model as model;

mod any_bytes;
#[path = "../common/mod.rs"]
mod common;
mod fbx;
mod layouts;
mod obj;
mod pictures;
mod placing;
mod poses;
mod roles;
mod spec;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
