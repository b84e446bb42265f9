//! What an editor's add-on uses: `--as`, `--marks`, and errors as JSON.

use serde_json::{Value, json};

use crate::common::{Scratch, errors, model};
use crate::fixtures::*;

#[test]
fn a_file_is_judged_under_another_path_and_nothing_is_written_there() {
    let (scratch, elsewhere) = (project(), Scratch::empty());
    elsewhere.write("export.glb", stack(4)).write("layer.glb", patch(0.2)).write("sign.glb", painted());
    let judge =
        |file: &str, path: &str| scratch.report(&[elsewhere.path(file).to_str().unwrap(), "--as", path, "--no-cache"]);
    let before = scratch.contents();

    for path in [CRATE, "assets/props/new/one.glb"] {
        assert_eq!(failures(&judge("export.glb", path)), [(path, "budget/triangles")]);
    }
    let report = judge("layer.glb", "assets/layers/wall_030.glb");
    assert_eq!((&report["models"][0]["host"], &report["summary"]["pass"]), (&json!(WALL), &json!(1)));
    assert_eq!(judge("sign.glb", "assets/props/other.glb")["models"][0]["measures"]["texture_size"], 1);
    assert_eq!(paths(&judge("export.glb", WALL)), [WALL]);
    assert_eq!(scratch.contents(), before);
    assert_has(&scratch.expect(2, &["check", "--as", CRATE]).err, "exactly one file");
}

#[test]
fn a_stand_in_leaves_no_stale_answer_in_the_cache() {
    let scratch = project();
    scratch.write("export.bin", stack(4)).expect(1, &["check", "export.bin", "--as", CRATE]);
    scratch.expect(0, &["check"]);
}

#[test]
fn marks_give_the_triangles_at_fault_and_the_limits() {
    let scratch = project();
    scratch.write(CRATE, hovering(&["cup"], 0.1)).expect(1, &["check"]);
    let report = scratch.report(&["--marks"]);
    let failing = model(&report, CRATE);
    assert_eq!(errors(failing), ["floating/piece"]);
    assert_eq!(failing["limits"], json!({ "triangles": { "max": 36 }, "texture_size": { "max": 1 } }));

    let marks = &failing["findings"][0]["marks"];
    let heights = |key: &str| -> Vec<f64> {
        let shapes = marks[key].as_array().unwrap().iter();
        shapes.flat_map(|shape| shape.as_array().unwrap()).map(|corner| corner[1].as_f64().unwrap()).collect()
    };
    assert_eq!(heights("triangles").len(), 36);
    assert!(heights("triangles").iter().all(|y| [1.1, 1.3].contains(y)), "{marks}");
    assert_eq!(heights("segments").iter().sum::<f64>(), 2.1);
    assert_eq!(model(&scratch.report(&[]), CRATE)["findings"][0].get("marks"), None);
}

#[test]
fn with_json_an_error_of_the_run_is_json_too() {
    let run = project().run(&["check", "--format=json", "absent.glb"]);
    assert_eq!(run.code, 2);
    assert_eq!(
        run.out.parse::<Value>().unwrap(),
        json!({ "version": 1, "error": { "message": "absent.glb does not exist" } })
    );
    assert_has(&run.err, "absent.glb does not exist");
}

#[test]
fn a_wrong_argument_is_an_error_in_json_too() {
    let run = Scratch::empty().run(&["check", "--format", "json", "--shard", "9/8"]);
    let answer: serde_json::Value = serde_json::from_str(&run.out).unwrap();
    assert!(run.code == 2 && answer["error"]["message"].as_str().unwrap().contains("9/8"), "{run:?}");
}
