//! Every rule and measure, on models whose answers follow from how they were made.
//!
//! A new rule needs a `passes` and a `fails` in its family's file. A new measure needs a `measures` that is not 0.

#[path = "../common/mod.rs"]
mod common;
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
mod cost;
mod cut_edge;
mod determinism;
mod floating;
mod health;
mod ingest;
mod materials;
mod origin;
mod placed;
mod rig;
mod room;
mod stain;
mod standard;
mod surfaces;
mod together;
mod uv;
mod waste;

families!(
    clearance,
    cost,
    cut_edge,
    determinism,
    floating,
    health,
    ingest,
    materials,
    origin,
    placed,
    rig,
    room,
    stain,
    standard,
    surfaces,
    together,
    uv,
    waste
);

/// The `spec/` codes have tests of their own, beside the reader.
#[test]
fn every_rule_and_measure_has_a_passing_and_a_failing_trial() {
    let trials = all_trials();
    let mut missing = Vec::new();
    for rule in registry::all().filter(|rule| !rule.name.starts_with("spec/")) {
        let (passing, failing): (Vec<_>, Vec<_>) =
            trials.iter().filter(|trial| trial.rule().name == rule.name).partition(|trial| trial.must_pass());
        missing.extend(passing.is_empty().then(|| format!("{} has no passing trial", rule.name)));
        missing.extend(failing.is_empty().then(|| format!("{} has no failing trial", rule.name)));
    }
    assert!(missing.is_empty(), "{}", missing.join("\n"));
}
