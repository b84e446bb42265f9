//! What names and `MSFT_lod` make of a node.

use model::{Model, Part, Role};
use serde_json::json;

use crate::common::Draft;

/// A triangle on a node for each name. `a/b` is `b` under the earlier `a`, and `(a)` has no mesh.
fn named(names: &str) -> Draft {
    let mut draft = Draft::triangle().edited("/nodes=[]; /scenes/0/nodes=[]");
    let paths: Vec<&str> = names.split(' ').collect();
    for path in &paths {
        let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
        let group = name.strip_prefix('(').and_then(|name| name.strip_suffix(')'));
        let node =
            draft.push("nodes", group.map_or(json!({ "name": name, "mesh": 0 }), |name| json!({ "name": name })));
        let siblings = match paths.iter().position(|other| *other == parent) {
            Some(parent) => &mut draft.json["nodes"][parent]["children"],
            None => &mut draft.json["scenes"][0]["nodes"],
        };
        *siblings = siblings.as_array().into_iter().flatten().cloned().chain([node.into()]).collect();
    }
    draft
}

fn names<'a>(model: &Model, parts: impl Iterator<Item = &'a Part>) -> String {
    parts.map(|part| model.nodes[part.node].name.as_str()).collect::<Vec<_>>().join(" ")
}

fn near_and_far(draft: &Draft) -> [String; 2] {
    let model = draft.model();
    [names(&model, model.near()), names(&model, model.far())]
}

#[test]
fn a_name_gives_a_role_in_any_case_and_on_a_copy() {
    for (role, list) in [
        (Role::Solid, "a-colonly a_colonly a$colonly a-convcolonly a_convcolonly a$convcolonly"),
        (Role::Solid, "a-collider a_collider a$collider UCX_a UBX_a USP_a UCP_a ucx_a_LOD1 A-ColOnly.001 é-colonly"),
        (Role::DrawnAndSolid, "a-col a_col a$col a-convcol a_convcol a$convcol A-COL.014 a_LOD0-col"),
        (Role::Solid, "a-colonly2 hull-colonly_01 a-convcolonly__ a-collider.1"),
        (Role::DrawnAndSolid, "a-rigid a$rigid a_rigid_2 a-col.1 a-col7"),
        (Role::NotDrawn, "a-noimp a_NoImp a$noimp a-navmesh a-occonly_01"),
        (Role::Helper, "WGT-hand wgt-hand.002"),
        (Role::Drawn, "protocol collider a-color a-colonly2b a_col_b aUCX_b UCXa aWGT-b WGT_a Icosphere"),
    ] {
        for node in named(list).model().nodes {
            assert_eq!(node.role, role, "{}", node.name);
        }
    }
}

#[test]
fn spaces_may_follow_a_hint() {
    let model = Draft::triangle().edited(r#"/nodes/0/name="wall-colonly 2""#).model();
    assert_eq!(model.nodes[0].role, Role::Solid);
}

#[test]
fn most_roles_pass_only_to_children_with_no_name() {
    for (parent, role) in [("a-colonly", Role::Solid), ("a-col", Role::DrawnAndSolid), ("a-navmesh", Role::NotDrawn)] {
        let draft =
            named(&format!("{parent} {parent}/b {parent}/b/c {parent}/d")).edited("/nodes/1/name; /nodes/2/name");
        let roles: Vec<Role> = draft.model().nodes.iter().map(|node| node.role).collect();
        assert_eq!(roles, [role, role, role, Role::Drawn], "{parent}");
    }
}

#[test]
fn a_helper_and_noimp_take_every_descendant() {
    let model = named("a-noimp a-noimp/b a-noimp/b/c-col WGT-d WGT-d/e WGT-d/e/f-colonly g").model();
    assert_eq!(names(&model, model.helpers()), "WGT-d e f-colonly");
    assert_eq!(names(&model, model.drawn().chain(model.solids())), "g");
}

#[test]
fn a_mesh_name_gives_only_col_and_convcol() {
    for (name, role, is_convex) in [
        ("a-col", Role::DrawnAndSolid, false),
        ("a-convcol.001", Role::DrawnAndSolid, true),
        ("a-rigid", Role::Drawn, false),
        ("UCX_a", Role::Drawn, false),
    ] {
        let model = named("crate").edited(&format!("/meshes/0/name={}", json!(name))).model();
        assert_eq!((model.nodes[0].role, model.nodes[0].is_convex), (role, is_convex), "{name}");
    }
}

#[test]
fn an_icosphere_is_a_helper_only_if_it_is_bare_unskinned_and_beside_a_skin() {
    let helpers = |edits: &str| {
        let draft = Draft::rich().edited(r#"/meshes/-={"primitives":[{"attributes":{"POSITION":0}}]}"#);
        let draft = draft.edited(r#"/nodes/-={"name":"icosphere.001","mesh":1}; /scenes/0/nodes/-=4"#);
        draft.edited(edits).read().model.unwrap().helpers().count()
    };
    assert_eq!(helpers("/scene=0"), 1);
    // As `gltfpack -kn` leaves it.
    assert_eq!(helpers(r#"/nodes/4/mesh; /nodes/4/children=[5]; /nodes/-={"mesh":1}"#), 1);
    assert_eq!(helpers(r#"/nodes/4/name="Icosphere_eye""#), 0);
    assert_eq!(helpers("/meshes/1/primitives/0/material=0"), 0);
    assert_eq!(helpers("/meshes/0/primitives/0/material; /nodes/4/mesh=0; /nodes/4/skin=0"), 0);
    assert_eq!(helpers("/nodes/0/skin; /skins"), 0);
}

#[test]
fn near_is_the_finest_level_and_far_is_each_objects_coarsest() {
    for (nodes, near, far) in [
        ("a b", "a b", "a b"),
        ("a_near a_far b", "a_near b", "a_far b"),
        ("a_LOD0 a_LOD1 a_LOD2 b_lod0.001 B_Lod1", "a_LOD0 b_lod0.001", "a_LOD2 B_Lod1"),
        ("a_LOD2 a_LOD10 a_LOD9", "a_LOD2", "a_LOD10"),
        ("Body Body_LOD1 Hat", "Body Hat", "Body_LOD1 Hat"),
        ("a.001 a.001_LOD1", "a.001", "a.001_LOD1"),
        ("a.001 a_LOD1.001", "a.001", "a_LOD1.001"),
        ("Body-col Body_LOD1", "Body-col", "Body_LOD1"),
        ("Body-col Body-col_LOD1", "Body-col", "Body-col_LOD1"),
        // A detail with no coarser level is dropped at a distance, unless nothing has one.
        ("a_near a_far b_near", "a_near b_near", "a_far"),
        ("a_near b_LOD0 c", "a_near b_LOD0 c", "a_near b_LOD0 c"),
        ("a_near b_far", "a_near", "b_far"),
        ("a_far b", "a_far b", "a_far b"),
        ("a_LOD1 a_LOD2 b_LOD0-colonly", "a_LOD1", "a_LOD2"),
        ("(a_near) (a_near)/x (a_far) (a_far)/y (a_far)/z-colonly", "x", "y"),
        ("(a) (a)/a_LOD0 (a)/a_LOD1 (a)/sign", "a_LOD0 sign", "a_LOD1 sign"),
        ("a a/a_LOD1", "a", "a_LOD1"),
        ("(a) (a)/x (a_LOD1) (a_LOD1)/y", "x", "y"),
    ] {
        assert_eq!(near_and_far(&named(nodes)), [near, far], "{nodes}");
    }
}

#[test]
fn a_level_of_msft_lod_stands_in_for_its_node() {
    let draft = named("(group) (group)/fine (group)/other middle (coarse) (coarse)/child")
        .edited(r#"/extensionsUsed=["MSFT_lod"]; /nodes/1/extensions={"MSFT_lod":{"ids":[3,4]}}; /scenes/0/nodes=[0]"#)
        .edited("/nodes/0/translation=[0,5,0]; /nodes/1/translation=[0,1,0]; /nodes/4/translation=[0,2,0]");
    assert_eq!(near_and_far(&draft), ["fine other", "other child"]);
    assert_eq!(draft.model().far().last().unwrap().mesh.bounds().min.y, 7.0);
    assert_eq!(near_and_far(&draft.edited("/scene; /scenes")), ["fine other", "other child"]);
}

#[test]
fn a_shared_level_of_msft_lod_stands_in_for_each_node_in_the_scene() {
    let draft = named("(a) (a)/fine (b) (b)/fine (c) (c)/fine (coarse) (coarse)/child")
        .edited(r#"/extensionsUsed=["MSFT_lod"]; /nodes/2/translation=[0,5,0]; /nodes/4/translation=[0,9,0]"#)
        .edited("/nodes/6/translation=[0,1,0]; /nodes/7/translation=[0,2,0]");
    let draft = [1, 3, 5]
        .iter()
        .fold(draft, |draft, node| draft.edited(&format!(r#"/nodes/{node}/extensions={{"MSFT_lod":{{"ids":[6]}}}}"#)));
    for (roots, heights) in [("[0,2,4]", &[3.0, 8.0, 12.0][..]), ("[0,2]", &[3.0, 8.0]), ("[2]", &[8.0])] {
        let model = draft.clone().edited(&format!("/scenes/0/nodes={roots}")).model();
        assert_eq!(model.far().map(|part| part.mesh.bounds().min.y).collect::<Vec<_>>(), heights);
        assert_eq!(model.near().count(), heights.len());
    }
}

#[test]
fn a_coarser_level_of_a_drawn_material_is_drawn() {
    let draft = Draft::triangle().edited(r#"/extensionsUsed=["MSFT_lod"]; /meshes/0/primitives/0/material=0"#);
    let draft = draft.edited(r#"/materials=[{"extensions":{"MSFT_lod":{"ids":[2]}}},{},{}]"#);
    assert_eq!(draft.model().drawn_materials(), [Some(0), Some(2)].into());
}

#[test]
fn the_material_of_a_variant_is_possible_but_not_counted_as_drawn() {
    let mappings = r#"{"KHR_materials_variants":{"mappings":[{"material":1,"variants":[0]}]}}"#;
    let model = Draft::triangle()
        .edited(r#"/extensionsUsed=["MSFT_lod","KHR_materials_variants"]; /meshes/0/primitives/0/material=0"#)
        .edited(r#"/extensions={"KHR_materials_variants":{"variants":[{"name":"red"}]}}"#)
        .edited(&format!("/meshes/0/primitives/0/extensions={mappings}"))
        .edited(r#"/materials=[{},{"extensions":{"MSFT_lod":{"ids":[3]}}},{},{}]"#)
        .model();
    assert_eq!(model.drawn_materials(), [Some(0)].into());
    assert_eq!(model.possible_materials(), [Some(0), Some(1), Some(3)].into());
    assert_eq!(model.materials_of(&model.parts[0].primitives[0]), [Some(0), Some(1), Some(3)]);
}

#[test]
fn an_unnamed_node_goes_by_the_name_above_it_cut_to_a_length() {
    let draft = named("a a/b").edited("/nodes/1/name");
    assert_eq!(draft.model().name_of(1), Some("a"));
    let long = draft.edited(&format!("/nodes/0/name={}", json!("肉".repeat(9000))));
    assert_eq!(long.model().name_of(1), Some("肉".repeat(341).as_str()));
}
