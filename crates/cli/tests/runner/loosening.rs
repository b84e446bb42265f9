//! A change cannot ease its own way unseen: the list under `--since`, and `--rules-from`.

use crate::common::{Scratch, snapshot};
use crate::fixtures::*;

fn changes(scratch: &Scratch, arguments: &[&str]) -> Vec<String> {
    let report = scratch.report(&[&["--since", "main"], arguments].concat());
    let [kinds, messages] = ["kind", "message"].map(|field| each(&report["since"]["changes"], field));
    kinds.iter().zip(messages).map(|(kind, message)| format!("{kind}: {message}")).collect()
}

fn changes_after(old: &str, new: &str) -> Vec<String> {
    changes(repository().edit("pipeline.toml", old, new), &[])
}

#[test]
fn each_loosening_is_listed() {
    let edits = [
        ("triangles = 36", "triangles = 37"),
        ("triangles = 36, ", ""),
        ("triangles = 36", "triangles = { warn = 36 }"),
        ("0.005", "0.05"),
        ("floating.gap_m = 0.005", "floating = false"),
        ("floating.gap_m", "floating.ignore = 'cup'\nfloating.gap_m"),
        ("on_host = true", "on_host = false"),
        ("\"refuse\"", "\"allow\""),
        ("hosts/{host}", "props/crate"),
        ("floating.gap_m", "severity.'floating/piece' = 'off'\nfloating.gap_m"),
        ("[game]", "severity.'budget/*' = 'warning'\n[game]"),
        ("[game]", "exclude = ['**/crate.glb']\n[game]"),
        ("floating.gap_m", "exclude = ['**/crate.glb']\nfloating.gap_m"),
        ("[\"assets\"]", "[\"assets/props\"]"),
        ("[game]", "names.helper = 'block'\n[game]"),
        ("[game]", "manifest.grading = [0.3]\n[game]"),
        ("[game]", "[class.easy]\nextends = 'prop'\nmatch = 'barrel'\n[game]"),
        ("[game]", "[[waive]]\npaths = ['**']\nrule = 'budget/*'\nreason = 'Later.'\n[game]"),
        ("[game]", "[[build]]\ncommand = ['make', '{output}']\noutput = 'notes.txt'\n[game]"),
        ("{ file = \"game/sizes.gd\", regex = 'CEILING = ([0-9.]+)' }", "9"),
    ];
    let shown = edits.map(|(old, new)| {
        let changes = changes_after(old, new);
        assert!(!changes.is_empty(), "{old} → {new} is not listed");
        changes.join("\n")
    });
    snapshot("guard", &shown.join("\n\n"));
}

#[test]
fn what_is_stricter_or_the_same_is_not_listed() {
    for (old, new) in [
        ("triangles = 36", "triangles = { min = 1, max = 35 }"),
        ("texture_size = 1", "texture_size = 1, solids = 0"),
        ("0.005", "\"4 mm\""),
        ("origin.on_host = true", "origin = { on_host = true, center_m = 1 }\nfloating = true"),
        ("[game]", "severity.'project/unused-waiver' = 'error'\n[game]"),
    ] {
        assert_eq!(changes_after(old, new), [""; 0], "{old} → {new}");
    }
}

#[test]
fn entries_of_the_lock_and_baseline_are_listed() {
    let scratch = project();
    scratch.expect(0, &["lock", BARREL]);
    scratch.branch_off();
    scratch.write(BARREL, stack(4)).expect(0, &["lock", BARREL, CRATE]);
    scratch.expect(0, &["baseline"]);
    assert_eq!(
        changes(&scratch, &[]),
        [
            "baseline: a baseline entry is added: budget/triangles in assets/props/barrel.glb",
            "lock: a lock entry is altered: assets/props/barrel.glb",
            "lock: a lock entry is added: assets/props/crate.glb",
        ]
    );
}

#[test]
fn a_model_that_moves_out_of_its_class_is_listed() {
    for (to, class) in
        [("assets/hosts/barrel.glb", "host"), ("assets/props/.old/barrel.glb", "none"), ("barrel.glb", "none")]
    {
        let scratch = repository();
        scratch.remove(BARREL).write(to, stack(2)).commit();
        assert_eq!(
            changes(&scratch, &[]),
            [format!("class: {BARREL} moves to {to}, and changes class: prop → {class}")]
        );
    }
}

#[test]
fn with_rules_from_a_change_cannot_approve_itself() {
    let approvals: [fn(&Scratch); 6] = [
        |it| _ = it.edit("pipeline.toml", "= 36", "= 48"),
        |it| _ = it.edit("pipeline.toml", "[game]", "exclude = ['**/barrel.glb']\n[game]"),
        |it| _ = it.write("rules/new.toml", waiver(BARREL, "budget/triangles")),
        |it| _ = it.expect(0, &["baseline"]),
        |it| _ = it.write("pipeline.toml", "default_class = 'any'\n[class.any]"),
        |it| _ = it.remove("pipeline.toml"),
    ];
    for (number, approve) in approvals.into_iter().enumerate() {
        let scratch = repository();
        approve(scratch.write(BARREL, stack(4)));
        scratch.commit();
        scratch.expect(0, &["check"]);
        for arguments in [&["--rules-from=main"][..], &["--rules-from=main", "--since=main"]] {
            assert_eq!(failures(&scratch.report(arguments)), [(BARREL, "budget/triangles")], "case {number}");
        }
        assert!(!changes(&scratch, &["--rules-from=main"]).is_empty(), "case {number}");
    }
}

#[test]
fn rules_from_honours_the_waivers_and_baseline_of_its_commit() {
    let scratch = project();
    scratch.write(BARREL, stack(4)).expect(0, &["baseline"]);
    scratch.write(CRATE, stack(4)).write("rules/waivers.toml", waiver(CRATE, "budget/triangles")).branch_off();
    scratch.remove("pipeline.baseline").remove("rules/waivers.toml").expect(1, &["check"]);
    scratch.expect(0, &["check", "--rules-from", "main"]);
}

#[test]
fn a_stage_that_was_on_by_default_is_judged_by_its_new_keys() {
    let scratch = project();
    scratch.edit("pipeline.toml", "floating.gap_m = 0.005", "floating = true").branch_off();
    scratch.edit("pipeline.toml", "floating = true", "floating.gap_m = 1");
    assert_eq!(changes(&scratch, &[]), ["limit: class prop: floating.gap_m is loosened: 5 mm → 1 m"]);
}

#[test]
fn a_new_ignore_or_a_wide_gap_that_another_rule_reads_is_listed() {
    let scratch = project();
    scratch.edit("pipeline.toml", "floating.gap_m", "standard.no_overlaps = {}\nfloating.gap_m").branch_off();
    scratch.edit("pipeline.toml", "no_overlaps = {}", "no_overlaps.ignore = '.*'");
    scratch.edit("pipeline.toml", "origin.on_host", "floating.gap_m = 100\norigin.on_host");
    let listed = changes(&scratch, &[]);
    assert_eq!(listed.len(), 2, "{listed:?}");
    assert_has(&listed[0], "class layer: floating.gap_m");
    assert_has(&listed[1], "class prop: standard.no_overlaps.ignore");
}

#[test]
fn the_models_that_pass_only_by_a_loosening_are_named() {
    let passes_by_loosening = |old: &str, new: &str| {
        let scratch = repository();
        scratch.write(BARREL, stack(4)).write(CRATE, stack(3)).edit("pipeline.toml", old, new);
        scratch.report(&["--since=main"])["since"]["passes_by_loosening"].clone()
    };
    for (old, new) in [("= 36", "= 48"), ("[game]", "exclude = ['**/barrel.glb']\n[game]")] {
        assert_eq!(passes_by_loosening(old, new), serde_json::json!([BARREL]), "{new}");
    }
    assert!(passes_by_loosening("= 36", "= 40").is_null());
}
