//! Every rule and measure, on models whose answers follow from how they were made.
//!
//! A new rule needs a `passes` and a `fails` in its family's file. A new measure needs a `measures` that is not 0.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/gltf.rs"]
mod gltf;
mod trial;

use stages::registry;

macro_rules! families {
    ($($family:ident),+) => {
        fn all_trials() -> Vec<trial::Trial> {
            [$($family::trials()),+].into_iter().flatten().collect()
        }

        $(
            #[test]
            fn $family() {
                trial::run_all($family::trials());
            }
        )+
    };
}

mod clearance;
mod clips;
mod cost;
mod custom;
mod cut_edge;
mod decals;
mod determinism;
mod floating;
mod health;
mod ingest;
mod materials;
mod origin;
mod placed;
mod rig;
mod room;
mod skeleton;
mod stain;
mod standard;
mod surfaces;
mod tile;
mod together;
mod uv;
mod variants;
mod waste;

families!(
    clearance,
    clips,
    cost,
    custom,
    cut_edge,
    decals,
    determinism,
    floating,
    health,
    ingest,
    materials,
    origin,
    placed,
    rig,
    room,
    skeleton,
    stain,
    standard,
    surfaces,
    tile,
    together,
    uv,
    variants,
    waste
);

/// The `spec/` codes and `ingest/unread-geometry` have tests beside the reader, and a checkout's in `runner`.
#[test]
fn every_rule_and_measure_has_a_passing_and_a_failing_trial() {
    let trials = all_trials();
    let mut missing = Vec::new();
    let is_tested_elsewhere =
        |name: &str| name.starts_with("spec/") || ["ingest/unread-geometry", "ingest/not-checked-out"].contains(&name);
    for rule in registry::all().filter(|rule| !is_tested_elsewhere(&rule.name)) {
        for (must_pass, kind) in [(true, "passing"), (false, "failing")] {
            if !trials.iter().any(|trial| trial.rule().name == rule.name && trial.must_pass() == must_pass) {
                missing.push(format!("{} has no {kind} trial", rule.name));
            }
        }
    }
    assert!(missing.is_empty(), "{}", missing.join("\n"));
}
