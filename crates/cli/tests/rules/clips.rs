use serde_json::json;

use crate::gltf::{Gltf, between, cube};
use crate::trial::{Trial, alone, fails, passes};

/// The cube, moved through these places in turn, one each second.
fn moving(places: &[[f64; 3]]) -> Gltf {
    let keys: Vec<(f64, [f64; 3])> = (0..).map(f64::from).zip(places.iter().copied()).collect();
    cube().keyed("Walk", 0, "translation", &keys)
}

/// A hat on the cube, which a clip lifts by this much.
fn hat(lift: f64) -> Gltf {
    let hat = between([-0.1, 1.0, -0.1], [0.1, 1.2, 0.1]);
    cube().part("hat", hat).keyed(
        "Wave",
        1,
        "translation",
        &[(0.0, [0.0; 3]), (1.0, [0.0, lift, 0.0]), (2.0, [0.0; 3])],
    )
}

pub(crate) fn trials() -> Vec<Trial> {
    let all = |keys: &str, model: Gltf| alone(&format!("clips.all = {{ {keys} }}"), model);
    let (rest, up, ahead) = ([0.0; 3], [0.0, 0.2, 0.0], [3.0, 0.0, 4.0]);
    let turned = |to: [f64; 4]| cube().keyed("Walk", 0, "rotation", &[(0.0, [0.0, 0.0, 0.0, 1.0]), (1.0, to)]);
    let scaled = |to: f64| cube().keyed("Walk", 0, "scale", &[(0.0, [1.0; 3]), (1.0, [to; 3]), (2.0, [1.0; 3])]);
    let keyed_at = |times: [f64; 2]| cube().keyed("Walk", 0, "translation", &[(times[0], rest), (times[1], up)]);
    let no_mesh =
        Gltf::default().node(json!({ "name": "hips" })).keyed("Walk", 0, "translation", &[(0.0, rest), (1.0, up)]);
    let groups = "clips.all.loop_m = 1\nclips.walks = { match = '^Walk', loop_m = 0.1 }";
    let shoe = between([-0.1, 0.0, 0.5], [0.1, 0.1, 0.7]);
    let one_foot_slides =
        cube().part("shoe", shoe).keyed("Walk", 1, "translation", &[(0.0, rest), (1.0, [0.3, 0.0, 0.0]), (2.0, rest)]);
    let boulder = between([-1.0, 1.0, -1.0], [1.0, 3.0, 1.0]);
    let thrown = cube().part("boulder", boulder).keyed("Throw", 1, "translation", &[(0.0, rest), (1.0, ahead)]);
    vec![
        passes("clips/loop-pop", all("loop_m = 0", moving(&[rest, up, rest]))),
        passes("clips/loop-pop", all("loop_m = 0", moving(&[rest, ahead]))),
        passes("clips/loop-pop", all("loop_m = 0", turned([0.0, 0.0, 0.0, -1.0]))),
        passes("clips/loop-pop", all("loop_m = '20 cm'", moving(&[rest, up]))),
        fails("clips/loop-pop", all("loop_m = '19 cm'", moving(&[rest, up]))).measuring(0.2).saying("through \"cube\""),
        fails("clips/loop-pop", all("loop_m = 0.1", turned([0.0, 1.0, 0.0, 0.0]))).measuring(2_f64.sqrt()),
        fails("clips/loop-pop", all("loop_m = 0.1", no_mesh)).measuring(0.2).saying("hips"),
        fails("clips/loop-pop", alone(groups, moving(&[rest, up]))).saying("the limit is 0.1 m"),
        passes("clips/drift", all("travel_m = 0", moving(&[rest, ahead, up]))),
        fails("clips/drift", all("travel_m = 1", moving(&[rest, ahead]))).measuring(5.0),
        passes("clips/under-ground", all("sink_m = 0", moving(&[rest, up]))),
        fails("clips/under-ground", all("sink_m = 0.1", moving(&[rest, [0.0, -0.3, 0.0], rest])))
            .measuring(0.3)
            .saying("at 1 s"),
        // Half a turn about X. Its deepest is between the two keys.
        fails("clips/under-ground", all("sink_m = 1.1", turned([1.0, 0.0, 0.0, 0.0]))),
        passes("clips/stretch", all("stretch_m = 0", turned([0.0, 1.0, 0.0, 0.0]))),
        passes("clips/stretch", all("stretch_m = 0", scaled(0.5))),
        fails("clips/stretch", all("stretch_m = 0.1", scaled(2.0))).measuring(2_f64.sqrt()),
        passes("clips/comes-apart", all("apart_m = 0.05", hat(0.04))),
        passes("clips/comes-apart", all("apart_m = 0.05", hat(-0.6))),
        passes("clips/comes-apart", alone("clips.all.apart_m = 0.05\nfloating.ignore = 'hat'", hat(0.5))),
        passes("clips/comes-apart", alone("clips.all.apart_m = 0.05\nfloating.ignore = 'boulder'", thrown)),
        fails("clips/comes-apart", all("apart_m = 0.05", hat(0.5))).measuring(0.5).saying("\"hat\""),
        passes("clips/foot-slide", all("slide_m = 0", moving(&[rest, up, [0.5, 0.2, 0.0], [0.5, 0.0, 0.0]]))),
        passes("clips/foot-slide", all("slide_m = 0", one_foot_slides)),
        fails("clips/foot-slide", all("slide_m = 0.1", moving(&[rest, ahead]))).measuring(5.0),
        fails("clips/foot-slide", all("slide_m = 0.1", moving(&[rest, [0.3, 0.0, 0.0], rest]))).measuring(0.3),
        passes("clips/late-start", all("start_s = '50 ms'", keyed_at([1.0 / 24.0, 1.0]))),
        fails("clips/late-start", all("start_s = 0.05", keyed_at([0.5, 1.0]))).measuring(0.5),
        passes("clips/still", all("moves = true", moving(&[rest, [0.0, 0.002, 0.0], rest]))),
        fails("clips/still", all("moves = true", moving(&[up, up]))).measuring(0.0),
        fails("ingest/not-run", all("moves = true", keyed_at([0.0, 1e9]))).saying("clip_frames"),
        passes("ingest/not-run", alone("", keyed_at([0.0, 1e9]))),
        passes("project/unused-rule", all("match = 'alk', moves = true", moving(&[rest, up]))),
        fails("project/unused-rule", all("match = '^Wlak', moves = true", moving(&[rest, up]))).saying("\"Walk\""),
    ]
}
