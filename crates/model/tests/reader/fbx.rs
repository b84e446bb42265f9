//! FBX, as Blender exports it and as text written by hand.

use base64::Engine;
use geometry::{DVec3, DVec4, dvec2, dvec3};
use image::ImageFormat;
use model::{Alpha, Fault, FileFormat, Format, Limits, Model, NoFiles, Options, Reading};

use crate::common::fbx::{self, Fbx, array, property};
use crate::common::{assert_problem, clean, codes, picture, png, project, read, read_among};
use crate::poses::{assert_agrees_with_blender, assert_near, points_at};

const RIG: &[u8] = include_bytes!("../blender/rig.fbx");

fn reading(fbx: &Fbx) -> Reading {
    read("a.fbx", fbx.text().into())
}

fn packed(files: &[(&str, &[u8])]) -> Vec<u8> {
    let files = project(files);
    model::to_glb(&files[0], &files, &Options::default()).unwrap()
}

fn node<'a>(model: &'a Model, name: &str) -> &'a model::Node {
    model.nodes.iter().find(|node| node.name == name).unwrap()
}

#[test]
fn a_rig_from_blender_poses_as_blender_poses_it_and_so_does_its_glb() {
    assert_agrees_with_blender("rig.fbx", RIG);
    assert_agrees_with_blender("rig.glb", &packed(&[("rig.fbx", RIG)]));
}

#[test]
fn blenders_units_and_axes_are_not_the_artists_scale_or_rotation() {
    for (setting, bytes) in [
        ("default", &include_bytes!("../blender/props_default.fbx")[..]),
        ("applied", include_bytes!("../blender/props_applied.fbx")),
        ("z_up", include_bytes!("../blender/props_z_up.fbx")),
        ("centimetres", include_bytes!("../blender/props_centimetres.fbx")),
    ] {
        let model = clean(read("props.FBX", bytes.into()));
        assert_eq!(model.format, FileFormat::Fbx);
        for (name, angle, height) in [("Plain", 0.0, 1.0), ("Turned", 0.5, 1.0), ("Scaled", 0.0, 2.0)] {
            let (scale, rotation, _) = node(&model, name).world.to_scale_rotation_translation();
            assert!(scale.abs_diff_eq(dvec3(1.0, height, 1.0), 1e-5), "{setting}, {name}: {scale}");
            assert!(rotation.to_scaled_axis().abs_diff_eq(DVec3::Y * angle, 1e-5), "{setting}, {name}: {rotation}");
        }
        let scaled = model.near().find(|part| model.name_of(part.node) == Some("Scaled")).unwrap();
        assert_near(scaled.mesh.bounds().max, dvec3(6.0, 4.0, 3.0));
        let extras = model.json()["nodes"].as_array().unwrap().iter().find_map(|node| node.get("extras"));
        assert_eq!(extras.unwrap()["weight_kg"], 2.5);
    }
}

#[test]
fn a_file_is_measured_by_its_own_units_and_axes() {
    let square = || Fbx::square("");
    let inches_z_up = square().in_space([(0, 1), (2, 1), (1, -1)], 2.54);
    let left_handed = square().in_space([(0, 1), (1, 1), (2, -1)], 1.0);
    for (fbx, corner, normal) in [
        (square(), dvec3(1.0, 1.0, 0.0), DVec3::Z),
        (inches_z_up, dvec3(2.54, 0.0, -2.54), DVec3::Y),
        (left_handed, dvec3(1.0, 1.0, 0.0), DVec3::NEG_Z),
    ] {
        let model = clean(reading(&fbx));
        let mesh = &model.parts[0].mesh;
        assert_eq!(mesh.triangles.len(), 2);
        assert_near(mesh.positions.iter().sum::<DVec3>() / 2.0, corner);
        assert_near(geometry::triangle::normal(&mesh.triangle(0)).normalize(), normal);
        assert_eq!(model.nodes[0].world, geometry::DMat4::IDENTITY);
    }
}

#[test]
fn a_conversion_that_3ds_max_writes_on_a_root_node_is_not_the_artists() {
    let conversion = property("PreRotation", "Vector3D", "-90,0,0") + &property("RotationActive", "bool", "1");
    let inches = property("Lcl Scaling", "Lcl Scaling", "2.54,2.54,2.54");
    let mut fbx = Fbx::square(&(conversion + &inches)).in_space([(0, 1), (1, 1), (2, 1)], 1.0);
    fbx.settings += &(property("OriginalUpAxis", "int", "2") + &property("OriginalUnitScaleFactor", "double", "2.54"));
    let model = clean(reading(&fbx));
    assert_near(model.bounds().size(), dvec3(2.54, 0.0, 2.54));
    assert_eq!(model.nodes[0].world, geometry::DMat4::IDENTITY);
}

#[test]
fn a_geometric_transform_moves_one_instance_and_a_pivot_is_the_nodes_origin() {
    let pivot = ["RotationPivot", "ScalingPivot"].map(|name| property(name, "Vector3D", "100,0,0")).concat();
    let turned = pivot + &property("Lcl Rotation", "Lcl Rotation", "0,0,90");
    let lifted = property("GeometricTranslation", "Vector3D", "0,500,0");
    let model = clean(reading(&Fbx::square(&turned).node(3, "Copy", &lifted, 0).link(2, 3)));
    let bounds = |name| model.near().find(|part| model.name_of(part.node) == Some(name)).unwrap().mesh.bounds();
    assert_near(bounds("Plate").min, dvec3(0.0, -1.0, 0.0));
    assert_near(bounds("Copy").min, dvec3(0.0, 5.0, 0.0));
    assert_near(node(&model, "Plate").position(), DVec3::X);
}

#[test]
fn uv_sets_colours_and_a_textures_mapping_carry_over() {
    let mapping = property("UVSet", "KString", "\"second\"") + &property("Scaling", "Vector", "2,4,1");
    let fbx = Fbx::square("").material("").texture(11, "DiffuseColor", "a.png", &mapping);
    let model = clean(read_among(&[("a.fbx", fbx.text().as_bytes()), ("a.png", &png())]));
    let primitive = &model.parts[0].primitives[0];
    let binding = model.material(primitive).unwrap().base_color().unwrap();
    let uv = model.attribute(primitive, "TEXCOORD_1").unwrap().at(0).truncate().truncate();
    // A quarter of the way up, four times over, is the top of the image.
    assert_eq!((binding.uv_set, uv, binding.transform.transform_point2(uv)), (1, dvec2(0.0, 0.75), dvec2(0.0, 0.0)));
    assert!(model.vertex_colors(primitive).unwrap().at(0).abs_diff_eq(DVec4::new(0.214, 1.0, 0.0, 0.5), 1e-3));
}

#[test]
fn a_material_is_blended_only_if_it_is_transparent() {
    let factor = |value| property("TransparencyFactor", "Number", value);
    let tint = |value| property("TransparentColor", "Color", value);
    for (properties, opacity) in [
        (factor("1") + &tint("0,0,0"), 1.0),
        (factor("0") + &tint("1,1,1"), 1.0),
        (factor("1") + &tint("0.75,0.75,0.75"), 0.25),
        (factor("0.5") + &tint("1,0,0") + &property("Opacity", "double", "0.5"), 0.5),
    ] {
        let material = &clean(reading(&Fbx::square("").material(&properties))).materials[0];
        assert_eq!((material.color.w, material.alpha == Alpha::Blend), (opacity, opacity < 1.0), "{properties}");
    }
}

#[test]
fn a_texture_is_looked_for_by_its_relative_path_and_then_beside_the_model() {
    let naming = |path: &str| {
        let text = Fbx::square("").material("").texture(11, "DiffuseColor", path, "").text();
        let files = [("art/a.fbx", text.as_bytes()), ("art/wood.png", &png()), ("shared/wood.png", &png())];
        let named = model::named_files(&project(&files)[0], &Limits::default());
        (read_among(&files), named)
    };
    for (written, found) in [
        (r"..\shared\wood.png", "shared/wood.png"),
        ("gone/wood.png", "art/wood.png"),
        (r"C:\shared\wood.png", "art/wood.png"),
        ("/shared/wood.png", "art/wood.png"),
        ("../../shared/wood.png", "art/wood.png"),
    ] {
        let (reading, named) = naming(written);
        assert!(reading.is_whole() && reading.problems.is_empty(), "{written}: {:?}", reading.problems);
        assert_eq!(reading.files.iter().map(|file| &file.path).collect::<Vec<_>>(), [found]);
        assert!(
            reading.not_found.iter().map(String::as_str).chain([found]).all(|path| named.iter().any(|one| one == path))
        );
    }
    assert_eq!(naming("gone/wood.png").0.not_found, ["art/gone/wood.png"]);
    let (lost, _) = naming("maps/oak.png");
    assert_problem(&lost, Fault::MissingFile, "art/maps/oak.png or art/oak.png");
    assert!(lost.model.is_some() && !lost.is_whole());
}

#[test]
fn an_embedded_texture_needs_no_file() {
    let content = base64::engine::general_purpose::STANDARD.encode(png());
    let video = format!("RelativeFilename: \"wood.png\"\nContent: , \"{content}\"\n");
    let fbx = Fbx::square("").material("").texture(11, "DiffuseColor", "wood.png", "");
    let model = clean(reading(&fbx.object("Video", 12, "wood", "Clip", &video).link(12, 11)));
    assert_eq!(model.pictures()[0].bytes(), Some(&png()[..]));
}

#[test]
fn every_slots_texture_counts_and_a_tga_is_packed_as_png() {
    let fbx = Fbx::square("").material("").texture(11, "DiffuseColor", "a.TGA", "");
    let text = fbx.texture(12, "TransparentColor", "a.TGA", "").texture(13, "SpecularColor", "b.png", "").text();
    let files = [("a.fbx", text.as_bytes()), ("a.TGA", &picture(ImageFormat::Tga, 0)), ("b.png", &png())];
    let model = clean(read_among(&files));
    let formats: Vec<_> = model.pictures().iter().map(|picture| picture.format).collect();
    assert_eq!((model.materials[0].bindings.len(), formats), (2, vec![Some(Format::Tga), Some(Format::Png)]));

    for model in [model, clean(read("a.glb", packed(&files)))] {
        assert_eq!(model.materials[0].alpha, Alpha::Blend);
        assert_eq!([1, 6].map(|x| model.pictures()[0].pixels().unwrap().get_pixel(x, 0)[3]), [255, 0]);
    }
}

#[test]
fn a_lod_group_gives_lods_and_unreals_prefix_a_collider() {
    let hidden = property("Visibility", "Visibility", "0");
    let fbx = Fbx::square("").node(3, "Rock", "", 0).object("NodeAttribute", 4, "", "LodGroup", "").link(4, 3);
    let fbx = fbx
        .node(5, "high", "", 3)
        .link(2, 5)
        .node(6, "low", &hidden, 3)
        .link(2, 6)
        .node(7, "UCX_Rock", "", 0)
        .link(2, 7);
    for model in [clean(reading(&fbx)), clean(read("a.glb", packed(&[("a.fbx", fbx.text().as_bytes())])))] {
        let levels =
            |parts: Vec<&model::Part>| parts.iter().map(|part| model.nodes[part.node].level).collect::<Vec<_>>();
        assert_eq!(levels(model.near().collect()), [None, Some(0)]);
        assert_eq!(levels(model.far().collect()), [None, Some(1)]);
        assert_eq!(model.solids().count(), 1);
    }
}

#[test]
fn a_vertex_with_no_weight_follows_its_mesh_on_a_neutral_bone() {
    let fbx = Fbx::square("").skinned().take(0.0, 4.0).curve(20, "Lcl Translation", "d|Z", 400.0);
    let model = clean(reading(&fbx));
    let points = model.points();
    let movers: Vec<_> = (0..4).map(|point| model.nodes[points.mover(point)].name.as_str()).collect();
    assert_eq!(movers, ["Bone", "Bone", "Bone", "neutral_bone"]);
    assert_eq!(points_at(&model, 1.0).iter().map(|point| point.z.round()).collect::<Vec<_>>(), [1.0, 1.0, 1.0, 0.0]);
    assert!(node(&model, "Socket").is_joint);
}

#[test]
fn a_joint_that_ignores_its_parents_scale_moves_with_it_and_adds_no_joint() {
    let model = clean(reading(&Fbx::square("").skinned().take(0.0, 4.0).curve(20, "Lcl Scaling", "d|Y", 4.0)));
    let mut joints: Vec<&str> = model.joints().iter().map(|&joint| model.nodes[joint].name.as_str()).collect();
    joints.sort_unstable();
    assert_eq!(joints, ["Bone", "Socket", "neutral_bone"]);
    let points = points_at(&model, 3.0);
    assert!(points.iter().any(|point| point.distance(dvec3(1.0, 3.0, 0.0)) < 1e-6), "{points:?}");
    let socket = model.nodes.iter().position(|node| node.name == "Socket").unwrap();
    let (scale, _, position) = model.clips()[0].sample(3.0).world[socket].to_scale_rotation_translation();
    assert_near(scale, DVec3::ONE);
    assert_near(position, dvec3(0.0, 3.0, 0.0));
}

#[test]
fn a_take_runs_from_its_own_start_to_its_own_end() {
    let model = clean(reading(&Fbx::square("").blend_shape().take(1.0, 3.0).curve(
        41,
        "DeformPercent",
        "d|DeformPercent",
        100.0,
    )));
    let clip = &model.clips()[0];
    assert_eq!((clip.name.as_str(), clip.start_s, clip.end_s), ("Wave", 0.0, 2.0));
    assert_near(points_at(&model, 0.0)[0], dvec3(0.0, 0.0, 0.25));
    assert_near(points_at(&model, 2.0)[0], dvec3(0.0, 0.0, 0.75));
    assert!(clean(reading(&Fbx::square("").take(0.0, 1.0))).clips().is_empty());
}

#[test]
fn a_file_of_bones_and_keys_alone_has_joints_and_a_clip() {
    let model = clean(reading(&Fbx::default().bones().take(0.0, 4.0).curve(20, "Lcl Translation", "d|X", 400.0)));
    assert_eq!(model.joints().len(), 2);
    assert_near(points_at(&model, 2.0)[1], dvec3(2.0, 1.0, 0.0));
}

#[test]
fn all_that_is_converted_packs_into_valid_gltf() {
    let glb = packed(&[("a.fbx", fbx::rich().text().as_bytes()), ("a.png", &png())]);
    assert_eq!(codes(&read("a.glb", glb)), [""; 0]);
}

#[test]
fn nurbs_get_a_warning() {
    let surface = [
        "NurbsSurfaceOrder: 2,2\nDimensions: 2,2\nStep: 4,4\nForm: \"Open\", \"Open\"\n".into(),
        array("Points", "0,0,0,1,1,0,0,1,0,1,0,1,1,1,0,1"),
        array("KnotVectorU", "0,0,1,1"),
        array("KnotVectorV", "0,0,1,1"),
    ];
    let fbx = Fbx::square("").node(3, "Sail", "", 0).object("Geometry", 4, "", "NurbsSurface", &surface.concat());
    assert_problem(&reading(&fbx.link(4, 3)), Fault::UnreadGeometry, "\"Sail\"");
}

#[test]
fn text_reads_alike_however_it_was_saved() {
    let text = Fbx::square("").text();
    let plain = read("a.fbx", text.clone().into());
    assert_eq!(read("a.fbx", text.replace('\n', "\r\n").into()).hash, plain.hash);
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{text}").into(), text.replace('\n', "\r").into(), wide] {
        assert_eq!(clean(read("a.fbx", bytes)).parts[0].mesh.triangles.len(), 2);
    }
}

#[test]
fn a_broken_file_is_given_its_real_cause() {
    let text = Fbx::square("").text();
    for (bytes, words) in [
        (Vec::new(), "the file is empty"),
        (RIG[..RIG.len() / 2].into(), "cut short"),
        (text[..text.len() - 3].into(), "cut short"),
        (b"glTF\x02\0\0\0".into(), "a GLB file under an FBX name"),
        (text.replace("Objects", "<<<<<<< HEAD\nObjects").into(), "merge conflict markers at line 9"),
        (text.replace("0,1,2,-4", "0,1,9,-4").into(), "uses a vertex that is not there"),
        (text.replace("0,0,0,100", "0,0,nan,100").into(), "object \"Plate\": a vertex is not a number"),
    ] {
        let reading = read("a.fbx", bytes);
        assert_problem(&reading, Fault::Unreadable, words);
        assert!(reading.model.is_none());
    }
}

#[test]
fn each_limit_holds() {
    let fbx = Fbx::square("").node(3, "Copy", "", 1).link(2, 3).material("").texture(11, "DiffuseColor", "a.png", "");
    let files = project(&[("a.fbx", fbx.text().as_bytes()), ("a.png", &png())]);
    let default = Limits::default();
    for (key, limits) in [
        ("triangles", Limits { triangles: 3, ..default }),
        ("placed_meshes", Limits { placed_meshes: 1, ..default }),
        ("node_depth", Limits { node_depth: 1, ..default }),
        ("picture_size", Limits { picture_size: 7, ..default }),
        ("decoded_size", Limits { decoded_size: 10_000, ..default }),
    ] {
        let reading = model::read(&files[0], &files, &Options { limits, ..Options::default() });
        assert_problem(&reading, Fault::TooLarge, &format!("limits.{key}"));
    }
    let limits = Limits { triangles: 4, placed_meshes: 2, node_depth: 2, ..default };
    assert!(model::read(&files[0], &NoFiles, &Options { limits, ..Options::default() }).model.is_some());
}

#[test]
fn a_take_that_starts_before_zero_keeps_its_start() {
    let model = clean(reading(&Fbx::square("").take(-1.0, 3.0).curve(1, "Lcl Translation", "d|Z", 400.0)));
    assert_eq!((model.clips()[0].start_s, model.clips()[0].end_s), (0.0, 4.0));
    assert_near(points_at(&model, 2.0)[0], dvec3(0.0, 0.0, 1.0));
}

#[test]
fn a_geometric_scale_mirrors_faces_and_scales_blend_shapes() {
    let scaled = |values| Fbx::square(&property("GeometricScaling", "Vector3D", values));
    let model = clean(reading(&scaled("-1,1,1")));
    assert_near(geometry::triangle::normal(&model.parts[0].mesh.triangle(0)).normalize(), DVec3::Z);
    let dented = scaled("3,3,3").blend_shape().take(0.0, 4.0).curve(41, "DeformPercent", "d|DeformPercent", 100.0);
    assert_near(points_at(&clean(reading(&dented)), 4.0)[0], dvec3(0.0, 0.0, 3.0));
}

#[test]
fn a_physical_material_of_3ds_max_may_be_glass_and_may_switch_a_map_off() {
    let properties = [
        property("3dsMax|ClassIDa", "int", "1030429932"),
        property("3dsMax|ClassIDb", "int", "-559038463"),
        property("3dsMax|Parameters|transparency", "Float", "0.75"),
        property("3dsMax|Parameters|cutout_map_on", "Bool", "0"),
    ];
    let body = format!("ShadingModel: \"unknown\"\nProperties70: {{\n{}}}\n", properties.concat());
    let glass = Fbx::square("").object("Material", 10, "glass", "", &body).link(10, 1);
    let model = clean(reading(&glass.texture(11, "3dsMax|Parameters|cutout_map", "gone.png", "")));
    assert_eq!((model.materials[0].color.w, model.pictures().len()), (0.25, 0));
}
