//! The commands with which a lead writes a standard and sees where the budget goes.

mod common;

use common::{Scratch, block, cube, errors, glb, model, repository, snapshot};
use geometry::{DMat4, DVec3, shapes};
use serde_json::Value;

/// It stands on its origin, and has this many triangles, which must divide by four.
fn column(triangles: u32) -> Vec<u8> {
    glb([("column", shapes::cylinder(0.5, 1.0, triangles / 4).transformed(&DMat4::from_translation(DVec3::Y / 2.0)))])
}

/// Small blocks with their middles at these places.
fn blocks(places: &[[f64; 3]]) -> Vec<u8> {
    glb(["first", "second"].into_iter().zip(places).map(|(name, &place)| (name, block(place, [0.2; 3]))))
}

fn succeed(scratch: &Scratch, arguments: &[&str]) -> String {
    let run = scratch.run(arguments);
    assert_eq!(run.code, 0, "{run:?}");
    run.out
}

fn refuse(scratch: &Scratch, arguments: &[&str], says: &str) {
    let run = scratch.run(arguments);
    assert!(run.code == 2 && run.err.contains(says), "{run:?}");
}

/// Eight usual props and a dense one, a wall-hung set, a banner, two faults and three walls.
fn library() -> Scratch {
    let scratch = Scratch::empty();
    for triangles in [40, 60, 80, 100, 120, 140, 160, 200, 4000] {
        scratch.write(&format!("art/props/column_{triangles}.glb"), column(triangles));
    }
    for triangles in [12, 16, 20] {
        scratch.write(&format!("art/walls/wall_{triangles}.glb"), column(triangles));
    }
    scratch
        .write("art/props/banner.glb", blocks(&[[0.0, 2.0, 0.1]]))
        .write("art/props/shelves.glb", blocks(&[[0.0, 1.0, 0.1], [0.0, 2.0, 0.1]]))
        .write("art/props/lantern.glb", blocks(&[[0.0, 2.0, 0.0], [0.0, 2.25, 0.0]]))
        .write("art/props/hovering.glb", blocks(&[[0.0, 0.15, 0.0]]));
    scratch
}

#[test]
fn the_starter_config_works_and_so_does_each_line_that_it_comments_out() {
    let scratch = Scratch::empty();
    scratch.write("props/crate.glb", cube()).write("props/altar.glb", column(6000));
    succeed(&scratch, &["init"]);
    assert_eq!(errors(model(&scratch.report(&[]), "props/altar.glb")), ["budget/triangles"]);

    let commented = regex::Regex::new(r"(?m)^# (\[|[a-z_.]+ = )").unwrap();
    scratch.write("pipeline.toml", &*commented.replace_all(&scratch.read("pipeline.toml"), "$1"));
    scratch.write("characters/base.glb", std::fs::read(repository().join("assets/characters/keeper.glb")).unwrap());
    let report = scratch.report(&[]);
    // The waiver leaves only what a line that was commented out adds.
    assert_eq!(errors(model(&report, "props/altar.glb")), ["budget/untextured_triangles"]);
    assert_eq!(errors(model(&report, "characters/base.glb")), [""; 0]);
}

#[test]
fn init_overwrites_nothing_and_reads_no_stranger_of_a_rules_folder() {
    for arguments in [&["init"][..], &["init", "--fit"]] {
        let scratch = Scratch::empty();
        scratch.write("crate.glb", cube()).write("rules/combat.toml", "damage = 3");
        succeed(&scratch, arguments);
        succeed(&scratch, &["check"]);
        scratch.write("pipeline.toml", "# Mine.");
        refuse(&scratch, arguments, "already exists");
        assert_eq!(scratch.read("pipeline.toml"), "# Mine.");
    }
}

#[test]
fn a_fitted_config_passes_today_and_fails_what_is_new_or_worse() {
    let scratch = library();
    let said = succeed(&scratch, &["init", "--fit"]);
    snapshot("init_fit", &format!("{said}\n{}", scratch.read("pipeline.toml")));
    succeed(&scratch, &["check"]);
    let report = scratch.report(&[]);
    assert_eq!(model(&report, "art/props/shelves.glb")["status"], "pass");
    assert_eq!(model(&report, "art/props/lantern.glb")["status"], "waived");
    assert_eq!(report["findings"], serde_json::json!([]));

    scratch
        .write("art/walls/new.glb", column(48))
        .write("art/props/column_4000.glb", column(4004))
        .write("art/props/hovering.glb", blocks(&[[0.0, 0.16, 0.0]]));
    let report = scratch.report(&[]);
    assert_eq!(errors(model(&report, "art/walls/new.glb")), ["budget/triangles"]);
    assert_eq!(errors(model(&report, "art/props/column_4000.glb")), ["budget/triangles"]);
    assert_eq!(errors(model(&report, "art/props/hovering.glb")), ["origin/reach-under"]);
}

#[test]
fn a_fit_copes_with_odd_names_and_broken_files() {
    let scratch = Scratch::empty();
    for folder in ["a/Props [old]", "b/props_old_", "b/{x,y}", "b/été", "c/Props [old]", "c/props_hung", "."] {
        scratch
            .write(&format!("{folder}/it's [1].GLB"), blocks(&[[0.0, 0.15, 0.0]]))
            .write(&format!("{folder}/hung, {{2}}.glb"), blocks(&[[0.0, 2.0, 0.0]]))
            .write(&format!("{folder}/broken.glb"), "no model")
            .write(&format!("{folder}/crate.glb"), cube());
    }
    let said = succeed(&scratch, &["init", "--fit"]);
    assert_eq!(said.matches("broken.glb cannot be read whole").count(), 7, "{said}");
    let report = scratch.report(&[]);
    assert_eq!([&report["summary"]["fail"], &report["summary"]["waived"]], [0, 7], "{report}");
}

#[test]
fn a_fit_writes_nothing_without_models_or_over_lfs_pointers() {
    let scratch = Scratch::empty();
    refuse(&scratch, &["init", "--fit"], "no model");
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 12\n", "0".repeat(64));
    scratch.write("crate.glb", cube()).write("altar.glb", pointer);
    refuse(&scratch, &["init", "--fit"], "git lfs pull");
    assert!(!scratch.path("pipeline.toml").exists());
}

#[test]
fn budgets_shows_each_class_and_what_a_new_limit_would_change() {
    let scratch = library();
    scratch.write(
        "pipeline.toml",
        "[class.prop]\npaths = ['art/props/**']\nbudget = { triangles = 200, height_m.min = '10 cm' }\n\
         [class.wall]\npaths = ['art/walls/**']\nbudget.triangles = 16\ntogether.total.vertices = 100",
    );
    let sets = ["--set", "class.prop.budget.triangles=150", "--set", "class.wall.budget.triangles=20"];
    snapshot("budgets", &succeed(&scratch, &[&["budgets"], &sets[..]].concat()));
    assert!(!succeed(&scratch, &["budgets", "art/walls"]).contains("prop"));
}

#[test]
fn inspect_says_where_each_limit_was_set_and_what_each_node_is() {
    let scratch = Scratch::new("[profile.phone]\nclass.hero.budget.triangles_far = 10");
    let rules = "[class.prop]\npaths = ['*.glb']\nbudget = { triangles = 100, materials = 1 }\n\n\
                 [class.hero]\nextends = 'prop'\nmatch = 'altar'\nbudget.triangles = 4000";
    let names = ["altar_near", "altar_far", "UCX_altar", "step-col", "WGT-root"];
    scratch.write("rules/props.toml", rules);
    scratch.write("altar.glb", glb(names.map(|name| (name, block([0.0, 0.5, 0.0], [1.0; 3])))));
    let shown = succeed(&scratch, &["inspect", "altar.glb", "--profile=phone", "--set=class.prop.budget.solids=2"]);
    // The file's size follows from the writer.
    let lines: Vec<&str> = shown.lines().filter(|line| !line.contains("file_bytes")).collect();
    snapshot("inspect", &lines.join("\n"));

    scratch.write("broken.glb", "no model");
    assert!(succeed(&scratch, &["inspect", "broken.glb"]).contains("ingest/unreadable"));
    refuse(&scratch, &["inspect", "pipeline.toml"], "not a model");
    refuse(&scratch, &["inspect", "absent.glb"], "absent.glb");
}

#[test]
fn explain_knows_every_rule_and_suggests_the_nearest() {
    let scratch = Scratch::empty();
    let list = succeed(&scratch, &["explain"]);
    stages::registry::all().for_each(|rule| assert!(list.contains(&*rule.name), "{}", rule.name));
    let shown =
        ["floating/piece", "uv1_overlap", "ingest/lfs-pointer"].map(|rule| succeed(&scratch, &["explain", rule]));
    snapshot("explain", &shown.join("\n"));
    refuse(&scratch, &["explain", "floating/peice"], "floating/piece");
}

/// A class for each rule, with the line that `explain` gives for it.
fn every_example() -> String {
    let class = |rule: &stages::Rule| {
        let pattern = r"(?<host>never)_(?<value>\d+)";
        format!("[class.'{}']\nmatch = '{pattern}'\nhost = 'host.glb'\n{}\n", rule.name, rule.configure)
    };
    let classes: String = stages::registry::all().filter(|rule| !rule.configure.is_empty()).map(class).collect();
    let classes = classes.replace("host = 'host.glb'\nhost =", "host =");
    let game = "[game]\nsquare = 3\nstep = 0.3\ntallest = 2\nbodies.party = 0.8";
    format!("default_class = 'other'\n[class.other]\n{game}\n{classes}")
}

#[test]
fn each_example_that_explain_gives_is_valid_config() {
    let scratch = Scratch::new(&every_example());
    succeed(scratch.write("crate.glb", cube()), &["check"]);
}

#[test]
fn the_schema_accepts_the_example_project_and_rejects_a_typo() {
    let schema: Value = serde_json::from_str(&succeed(&Scratch::empty(), &["schema"])).unwrap();
    let validator = jsonschema::draft7::new(&schema).unwrap();
    let accepts = |text: &str| validator.is_valid(&toml::from_str(text).unwrap());
    let folders = ["rules", "assets/recipes"].map(|folder| std::fs::read_dir(repository().join(folder)).unwrap());
    let files = folders.into_iter().flatten().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    for path in files.chain([repository().join("pipeline.toml")]) {
        assert!(accepts(&std::fs::read_to_string(&path).unwrap()), "{}", path.display());
    }
    assert!(accepts(&every_example()));
    for (line, right, wrong) in [
        ("assets = ['art']", "assets", "asets"),
        ("class.a.budget.triangles = 1", "triangles", "trangles"),
        ("class.a.budget.uv7_overlap = { warn = '1%' }", "warn", "warning"),
        ("class.a.floating.anchor = 'wall'", "wall", "floor"),
        ("class.a.floating = false", "false", "3"),
        ("class.a.stain.policy = 'allow'", "policy", "polcy"),
        ("class.a.standard.names.file = 'x'", "names", "name"),
        ("class.a.severity.'origin/off-center' = 'off'", "center", "centre"),
        ("severity.'spec/*' = 'warning'", "warning", "warn"),
        ("help.'budget/extras.mass' = 'Ask Design.'", "budget", "budgets"),
        ("profile.phone.class.a.budget.triangles = 1", "budget", "budgets"),
        ("waive = [{ paths = ['a'], rule = 'floating/piece', reason = 'x' }]", ", reason = 'x'", ""),
        ("build = [{ recipe = 'blocks', output = 'a.glb' }]", "blocks", "block"),
    ] {
        assert!(accepts(line), "{line}");
        assert!(!accepts(&line.replace(right, wrong)), "{line} with {wrong}");
    }
}

#[test]
fn completions_know_the_commands_in_each_shell() {
    let scratch = Scratch::empty();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = succeed(&scratch, &["completions", shell]);
        assert!(script.contains("budgets") && script.contains("no-waivers"), "{shell}");
    }
    refuse(&scratch, &["completions", "dos"], "bash");
}

#[test]
fn a_profile_lies_over_the_config_and_under_set() {
    let scratch = Scratch::new(
        "default_class = 'prop'\nclass.base.budget.triangles = 100\nclass.prop.extends = 'base'\n\
         [profile.phone]\nclass.base.budget.triangles = 20",
    );
    scratch.write("column.glb", column(40));
    let limit = |arguments: &[&str]| scratch.report(arguments)["models"][0]["findings"][0]["limit"].as_u64();
    assert_eq!(limit(&[]), None);
    assert_eq!(limit(&["--profile=phone"]), Some(20));
    assert_eq!(limit(&["--profile=phone", "--set=class.base.budget.triangles=30"]), Some(30));
    assert_eq!(limit(&[]), None);
    refuse(&scratch, &["check", "--profile=phon"], "phone");
    // A profile's mistake shows before anyone selects it.
    refuse(scratch.edit("pipeline.toml", "triangles = 20", "trangles = 20"), &["check"], "triangles");
}

#[test]
fn limits_take_the_units_that_people_type() {
    let scratch = Scratch::new("default_class = 'a'\n[class.a]");
    scratch.write("crate.glb", cube());
    for (limit, expected) in [
        ("file_bytes.min=2 MB", 2e6),
        ("file_bytes.min=2KiB", 2048.0),
        ("width_m=30 cm", 0.3),
        ("triangles.min=1.5k", 1500.0),
    ] {
        let report = scratch.report(&["--set", &format!("class.a.budget.{limit}")]);
        assert_eq!(report["models"][0]["findings"][0]["limit"], expected, "{limit}");
    }
    for (limit, says) in [("width_m=2 MB", "cm"), ("lod_ratio=36", "36%"), ("triangles=-1", "never negative")] {
        refuse(&scratch, &["check", "--set", &format!("class.a.budget.{limit}")], says);
    }
}

#[test]
fn a_leads_own_help_shows_in_the_findings() {
    let scratch = Scratch::new(
        "default_class = 'a'\nhelp.'together/*' = 'Ask the level team.'\n[class.a]\nbudget.triangles = 1\n\
         together.total.triangles = 1\nhelp.'budget/triangles' = 'See the wiki.'",
    );
    let report = scratch.write("crate.glb", cube()).report(&[]);
    assert!(report["models"][0]["findings"][0]["help"].as_str().unwrap().ends_with("See the wiki."));
    assert!(report["findings"][0]["help"].as_str().unwrap().ends_with("Ask the level team."));
}

#[test]
fn many_leftovers_go_to_the_baseline_and_not_the_config() {
    let scratch = Scratch::empty();
    for number in 0..30 {
        let mesh = block([0.0, 0.5, 0.0], [1.0; 3]);
        scratch.write(&format!("{number}.glb"), glb([("box", if number < 12 { mesh.flipped() } else { mesh })]));
    }
    let said = succeed(&scratch, &["init", "--fit"]);
    assert!(said.contains("budget/inside_out_shells in 12 models"), "{said}");
    assert!(!scratch.read("pipeline.toml").contains("[[waive]]"));
    assert_eq!(scratch.report(&[])["summary"]["waived"], 12);
    assert_eq!(scratch.report(&["--no-waivers"])["summary"]["fail"], 12);
}

#[test]
fn a_fit_excuses_no_other_node_and_leaves_what_can_be_fixed_to_fix() {
    let scratch = Scratch::empty();
    let stack = |gaps: [f64; 2]| {
        let cup = |x, gap| block([x, 1.1 + gap, 0.0], [0.2; 3]);
        glb([("table", block([0.0, 0.5, 0.0], [1.0; 3])), ("cup", cup(-0.3, gaps[0])), ("mug", cup(0.3, gaps[1]))])
    };
    scratch.write("a.glb", stack([0.0, 0.0])).write("b.glb", stack([0.0, 0.0])).write("laid.glb", stack([0.3, 0.0]));
    scratch.write("hovers.glb", blocks(&[[0.0, 0.15, 0.0]]));
    succeed(&scratch, &["init", "--fit"]);
    assert!(succeed(&scratch, &["fix", "--unsafe"]).contains("fixed hovers.glb"));
    let report = scratch.write("laid.glb", stack([0.3, 0.1])).report(&[]);
    assert_eq!(errors(model(&report, "laid.glb")), ["floating/piece"]);
}

#[test]
fn the_starter_reads_the_formats_that_are_there() {
    let scratch = Scratch::empty();
    scratch.write("sign.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    succeed(&scratch, &["init"]);
    assert_eq!(scratch.report(&[])["summary"]["models"], 1);
}

#[test]
fn a_fit_reads_each_model_in_one_format() {
    let triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    let twins = Scratch::empty();
    let flat = geometry::Mesh::from_triangles(&[[geometry::DVec3::ZERO, geometry::DVec3::X, geometry::DVec3::Y]]);
    twins.write("gltf/crate.glb", glb([("crate", flat)])).write("obj/Crate.obj", triangle);
    assert!(succeed(&twins, &["init", "--fit"]).contains("left out 1 OBJ file"));
    let report = twins.report(&[]);
    assert_eq!((&report["summary"]["models"], &report["findings"]), (&1.into(), &serde_json::json!([])));

    let mixed = Scratch::empty();
    mixed.write("gltf/crate.glb", cube()).write("obj/crate.obj", triangle);
    succeed(&mixed, &["init", "--fit"]);
    assert_eq!(mixed.report(&[])["summary"]["models"], 2, "a name alone makes no twin");
}

#[test]
fn a_fit_gives_characters_a_skeleton_and_clip_rules() {
    let read = |path: &str| std::fs::read(repository().join(path)).unwrap();
    let scratch = Scratch::empty();
    scratch.write("a.glb", read("assets/characters/keeper.glb")).write("b.glb", read("assets/characters/keeper.glb"));
    succeed(&scratch, &["init", "--fit"]);
    assert_eq!(scratch.report(&[])["summary"]["pass"], 2);
    let report = scratch.write("c.glb", read("assets/faults/keeper_limps.glb")).report(&[]);
    assert_eq!(errors(model(&report, "c.glb")), ["rig/skeleton-differs", "clips/loop-pop"]);
}

#[test]
fn each_platform_gives_classes_to_extend() {
    for (platform, class, triangles, rule) in [
        ("vrchat", "vrchat-mobile-excellent", 7500, "budget/triangles"),
        ("roblox", "roblox-mesh", 20_000, "custom/roblox-triangles"),
        ("khronos", "khronos-planner", 40_000, "budget/triangles"),
    ] {
        let scratch = Scratch::new(&format!("[class.own]\nextends = '{class}'\npaths = ['*.glb']"));
        scratch.write("at.glb", column(triangles)).write("over.glb", column(triangles + 4));
        succeed(&scratch, &["init", "--with", platform]);
        let report = scratch.report(&[]);
        assert!(!errors(model(&report, "at.glb")).contains(&rule), "{report}");
        assert!(errors(model(&report, "over.glb")).contains(&rule), "{report}");
        refuse(&scratch, &["init", "--with", platform], "already exists");
    }
}
