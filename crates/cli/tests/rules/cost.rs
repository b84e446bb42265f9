//! What a model costs, how large it is, and the numbers that it carries.

use std::io::Cursor;

use geometry::shapes::cylinder;
use serde_json::json;

use crate::gltf::{Gltf, between, cube, film, grey, part, square, unit};
use crate::materials::as_variant;
use crate::trial::{Trial, alone, fails, measures, passes};

/// With four triangles for each side.
fn column(gltf: Gltf, name: &str, sides: u32) -> Gltf {
    gltf.part(name, cylinder(0.5, 1.0, sides))
}

pub(crate) fn trials() -> Vec<Trial> {
    let of = |model: Gltf| alone("", model);
    let placed_thrice = || of(cube().node(json!({ "mesh": 0 })).node(json!({ "mesh": 0 })));
    let instanced = || of(cube().instanced(&[[0.0; 3], [2.0, 0.0, 0.0]]));
    let with_solids = || of(cube().part("UCX_cube", unit()).part("step-col", unit()));
    // The body has 80, 40 and 12 triangles, the hat 32 and 20, and the cube its 12 at every level.
    let levels = [("Body", 20), ("Body_LOD1", 10), ("Body_LOD2", 3), ("Hat_LOD0", 8), ("Hat_lod1.001", 5)];
    let levelled = || of(levels.iter().fold(cube(), |gltf, (name, sides)| column(gltf, name, *sides)));
    let two_pictures = || {
        let normal = json!({ "normalTexture": { "index": 1 } });
        of(film(&grey(4, 4)).picture(&grey(8, 2)).on_material(normal).picture(&grey(64, 64)))
    };
    let linked = Vec::from(cube().image(json!({ "uri": "beside.png" })));
    let size = (linked.len() + grey(4, 4).len()) as f64;
    let mut with_spare_vertex = unit();
    with_spare_vertex.positions.push([9.0; 3].into());
    // A quarter turn about Z, after doubling X.
    let half = std::f64::consts::FRAC_1_SQRT_2;
    let turned = || {
        let placing = json!({ "scale": [2, 1, 1], "rotation": [0, 0, half, half], "translation": [0, -0.25, 0] });
        of(part("beam", between([0.0; 3], [1.0, 0.3, 0.7])).on_node(placing).part("far-colonly", square(9.0, 9.0)))
    };
    let weighing = |weight| cube().on_node(json!({ "extras": { "weight": weight } }));
    let variant = || of(as_variant(film(&grey(8, 8)), json!({})));
    let collider = |max| cube().part("UCX_cube", between([-0.5, 0.0, -0.5], max));
    let mut deep = Vec::new();
    image::ImageBuffer::<image::Rgb<u16>, _>::new(2, 2)
        .write_to(&mut Cursor::new(&mut deep), image::ImageFormat::Png)
        .unwrap();
    let aside = || part("crate", between([3.0, 4.0, -1.0], [5.0, 5.0, 1.0]));
    let mut trials = vec![
        passes("budget/triangles", alone("budget.triangles = { min = 12, warn = 12, max = 12 }", cube())),
        fails("budget/triangles", alone("budget.triangles.min = 13", cube())).measuring(12.0).saying("1 under"),
        passes("budget/height_m", alone("budget.height_m = '100 cm'", cube())),
        fails("budget/height_m", alone("budget.height_m = '999 mm'", cube())).measuring(1.0),
        fails("budget/height_m", alone("budget.height_m = 'ceiling'\n[game]\nceiling = 0.9", cube())).measuring(1.0),
        passes("budget/solids_offset_m", alone("budget.solids_offset_m.min = 1", cube())),
        fails("budget/solids_offset_m", alone("budget.solids_offset_m = 0", collider([0.5, 0.6, 0.5])))
            .saying("stops short of the model's top"),
        passes("budget/lod_ratio", alone("budget.lod_ratio = '1%'", cube())),
        fails(
            "budget/extras.weight",
            alone("budget.extras.weight.min = 5", weighing(7).node(json!({ "extras": { "weight": 2 } }))),
        )
        .measuring(2.0),
        fails("ingest/not-run", alone("budget.extras.weight = 5", cube())).saying("no extras have `weight`"),
    ];
    let values = [
        measures("triangles", 36.0, placed_thrice()),
        measures("triangles", 24.0, instanced()),
        measures("triangles", 24.0, with_solids()),
        measures("triangles", 124.0, levelled()),
        measures("triangles_far", 44.0, levelled()),
        measures("triangles_far", 12.0, of(cube())),
        measures("triangles_lod0", 124.0, levelled()),
        measures("triangles_lod1", 72.0, levelled()),
        measures("triangles_lod2", 44.0, levelled()),
        measures("lod_ratio", 44.0 / 72.0, levelled()),
        measures("vertices", 24.0, placed_thrice()),
        measures("vertices", 8.0, of(part("cube", with_spare_vertex.clone()))),
        measures("draw_calls", 3.0, placed_thrice()),
        measures("draw_calls", 1.0, instanced()),
        measures("draw_calls", 2.0, of(cube().primitive(unit()))),
        measures("materials", 1.0, of(cube())),
        measures("materials", 2.0, of(cube().part("cube_far", unit()).material(json!({})))),
        measures("materials", 1.0, of(cube().part("UBX_cube", unit()).material(json!({})))),
        measures("texture_size", 8.0, two_pictures()),
        measures("texture_size", 0.0, of(cube())),
        measures("texture_size", 8.0, variant()),
        measures("pictures", 1.0, variant()),
        measures("texture_bytes", 4.0 * f64::from(64 + 16 + 4 + 1), variant()),
        measures("texture_bits", 8.0, variant()),
        measures("texture_bits", 16.0, of(film(&deep))),
        measures("texture_bits", 0.0, of(cube())),
        measures("max_y_m", 1.75, turned()),
        measures("pivot_offset_m", 5.0, of(aside())),
        measures("pivot_offset_m", 5.0, of(aside().on_node(json!({ "translation": [-4, -4, 0] })))),
        measures("pivot_offset_m", 0.0, of(cube().on_node(json!({ "translation": [7, 0, 0] })))),
        measures("pivot_offset_m", 0.0, of(aside().skinned(&[1.0], [0.0; 3]))),
        measures("solids_offset_m", 0.25, of(collider([0.75, 0.9, 0.5]))),
        measures("solids_offset_m", 0.0, of(part("cube-col", unit()))),
        measures("pictures", 2.0, two_pictures()),
        measures("texture_bytes", 4.0 * f64::from((16 + 4 + 1) + (16 + 4 + 2 + 1)), two_pictures()),
        measures("geometry_bytes", f64::from(8 * 12 + 36 * 4), placed_thrice()),
        measures("file_bytes", size, alone("", linked).file("beside.png", grey(4, 4))),
        measures("nodes", 3.0, placed_thrice()),
        measures("nodes", 2.0, with_solids()),
        measures("meshes", 1.0, placed_thrice()),
        measures("meshes", 6.0, levelled()),
        measures("solids", 2.0, with_solids()),
        measures("collision_triangles", 24.0, with_solids()),
        measures("min_y_m", -0.25, turned()),
        measures("width_m", 0.3, turned()),
        measures("height_m", 2.0, turned()),
        measures("depth_m", 0.7, turned()),
        measures("width_m", 3.0, instanced()),
        measures("width_m", 1.0, of(part("cube", with_spare_vertex))),
        measures("extras.weight", 7.0, of(weighing(7))),
        measures("extras.weight", 9.5, of(cube().on_root(json!({ "asset": { "extras": { "weight": 9.5 } } })))),
    ];
    trials.extend(values.into_iter().flatten());
    trials
}
