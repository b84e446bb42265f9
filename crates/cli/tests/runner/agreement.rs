//! However a project is edited, a cached, sharded or `--since` run agrees with a cold run over all of it.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::common::{Scratch, cube};
use crate::fixtures::*;
use crate::shards::merged;

const MODELS: &[&str] = &[
    BARREL,
    CRATE,
    SIGN,
    WALL,
    LAYER,
    "assets/hosts/desk.glb",
    "assets/layers/desk_060.glb",
    "assets/layers/wall_100.glb",
];

/// Each is a rules file of its own, so that any of them can be in force together.
const RULES: &[&str] = &[
    "severity.'budget/*' = 'warning'",
    "help.'floating/piece' = 'Ask the lead.'",
    "exclude = ['**/crate.glb']",
    "names.helper = 'cup'",
    "limits.triangles = 40",
    "[class.cask]\nextends = 'prop'\nmatch = 'barrel'\nbudget.triangles = 12\ndeterminism.locked = true",
    "[class.all_props]\nextends = 'prop'\npaths = ['assets/props/[cs]*']\ntogether = { total.triangles = 30, distinct_geometry = true }",
    "[class.set]\nextends = 'layer'\npaths = ['assets/layers/*']\ntogether = { values = [0.6], hosts = ['assets/hosts/*'] }",
    "[[waive]]\npaths = ['assets/props/*']\nrule = 'budget/triangles'\nreason = 'Later.'\nup_to = 48",
    "[[build]]\ncommand = ['cp', 'assets/hosts/wall.glb', '{output}']\ninputs = ['assets/hosts/wall.glb']\noutput = 'assets/hosts/desk.glb'",
];

#[derive(Clone, Debug)]
enum Edit {
    Model(&'static str, u32),
    Remove(&'static str),
    Picture(u32),
    Ceiling(&'static str),
    ToggleRule(usize),
    Run(&'static str),
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        5 => (select(MODELS), 0..12_u32).prop_map(|(path, shape)| Edit::Model(path, shape)),
        2 => select([MODELS, &[PAINT, "pipeline.lock", "pipeline.baseline"]].concat()).prop_map(Edit::Remove),
        1 => (1..3_u32).prop_map(Edit::Picture),
        1 => select(&["0.7", "4"][..]).prop_map(Edit::Ceiling),
        5 => (0..RULES.len()).prop_map(Edit::ToggleRule),
        3 => select(&["lock", "baseline", "build"][..]).prop_map(Edit::Run),
    ]
}

fn apply(scratch: &Scratch, edit: &Edit) {
    let shape = |shape| match shape {
        0 => b"broken".to_vec(),
        1..=5 => stack(shape),
        6 | 7 => hovering(&["cup"], f64::from(shape) / 50.0),
        8 | 9 => painted(),
        10 => patch(0.3),
        _ => cube(),
    };
    match *edit {
        Edit::Model(path, number) => _ = scratch.write(path, shape(number)),
        Edit::Remove(path) => _ = std::fs::remove_file(scratch.path(path)),
        Edit::Picture(side) => _ = scratch.write(PAINT, picture(side)),
        Edit::Ceiling(height) => _ = scratch.write("game/sizes.gd", format!("CEILING = {height}")),
        Edit::ToggleRule(index) => {
            let path = format!("rules/{index}.toml");
            _ = if scratch.path(&path).exists() { scratch.remove(&path) } else { scratch.write(&path, RULES[index]) };
        }
        Edit::Run(command) => _ = scratch.run(&[command]),
    }
}

/// What `--since` reports is as in the whole run, and what it leaves out is as it was at the base.
fn compare(since: &Value, whole: &Value, base: &Value) {
    let holds = |report: &Value, list: &str, item: &Value| report[list].as_array().unwrap().contains(item);
    for list in ["models", "findings"] {
        for item in since[list].as_array().unwrap() {
            assert!(holds(whole, list, item), "--since made up {item:#}");
        }
        // Whether a waiver is used is known only to a run that checks all of its models.
        for item in whole[list].as_array().unwrap().iter().filter(|item| item["rule"] != "project/unused-waiver") {
            assert!(holds(since, list, item) || holds(base, list, item), "--since missed {item:#}");
        }
    }
}

proptest! {
    #![proptest_config(Config {
        cases: std::env::var("PROPTEST_CASES").map_or(16, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        max_shrink_iters: 60,
        ..Config::default()
    })]

    #[test]
    fn every_way_to_run_gives_the_same_verdicts(
        history in prop::collection::vec(edit(), 0..10),
        change in prop::collection::vec(edit(), 1..4),
        shards in 1..4_usize,
    ) {
        let scratch = project();
        scratch.write("assets/props/constant.glb", stack(3));
        history.iter().for_each(|edit| apply(&scratch, edit));
        scratch.branch_off();
        let base = scratch.report(&[]);
        let json = |arguments: &[&str]| scratch.run(&[&["check", "--format=json"], arguments].concat());
        for edit in &change {
            apply(&scratch, edit);
            let (cold, cached, since) = (json(&["--no-cache", "--jobs=1"]), json(&[]), json(&["--since=main"]));
            assert_eq!((cached.code, &cached.out), (cold.code, &cold.out));
            compare(&since.out.parse().unwrap(), &cold.out.parse().unwrap(), &base);
        }
        for arguments in [&["--no-cache"], &["--since=main"]] {
            let (whole, merged) = (json(arguments), merged(&scratch, shards, arguments, "json"));
            assert_eq!((merged.code, merged.out), (whole.code, whole.out), "{}", merged.err);
        }
    }
}
