//! OBJ with its MTL, and loose textures.

use geometry::dvec2;
use image::ImageFormat;
use model::{Alpha, Fault, FileFormat, Limits, Model, Options, RgbaImage, Wrap};

use crate::common::{assert_problem, clean, picture, png, project, read, read_among};

const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n";
const PAINTED: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl old oak\nf 1/1 2/1 3/1\n";

fn with_library(lines: &str, textures: &[(&str, &[u8])]) -> Model {
    let library = format!("newmtl old oak\n{lines}\n");
    clean(read_among(&[&[("a.obj", PAINTED.as_bytes()), ("a.mtl", library.as_bytes())], textures].concat()))
}

#[test]
fn a_concave_polygon_is_covered_exactly() {
    let text = "v 0 0 0\nv 2 0 0\nv 2 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\nf 3 2 1 6 5 4";
    let model = clean(read("a.obj", text.into()));
    let areas: Vec<f64> = model.parts[0].mesh.iter().map(|one| geometry::triangle::normal(&one).y / 2.0).collect();
    assert_eq!((areas.len(), areas.iter().map(|area| area.abs()).sum::<f64>()), (4, 3.0));
}

#[test]
fn objects_and_groups_give_names_and_so_roles() {
    for keyword in ["o", "g"] {
        let text = format!("{CORNERS}{keyword} old crate\nf -3 -2 -1\nl 1 2\n{keyword} UCX_crate\nf 1/1 2 \\\n 3\n");
        let model = clean(read("a.OBJ", text.into()));
        assert_eq!(model.near().map(|part| model.name_of(part.node).unwrap()).collect::<Vec<_>>(), ["old crate"]);
        assert_eq!((model.format, model.solids().count()), (FileFormat::Obj, 1));
    }
}

#[test]
fn text_reads_alike_however_it_was_saved() {
    let library = "newmtl old oak\nKd 0.5 0 0\n";
    let saved = |save: &dyn Fn(&str) -> Vec<u8>| read_among(&[("a.obj", &save(PAINTED)), ("a.mtl", &save(library))]);
    assert_eq!(saved(&|text| text.replace('\n', "\r\n").into()).hash, saved(&|text| text.into()).hash);
    assert_ne!(saved(&|text| text.replace("Kd 0.5", "Kd 0.6").into()).hash, saved(&|text| text.into()).hash);
    for reading in [
        saved(&|text| text.replace('\n', "\r").into()),
        saved(&|text| text.replace('\n', " \t\r\n  ").into()),
        saved(&|text| text.replace('\n', " # note\n").into()),
        saved(&|text| format!("\u{feff}{}", text.trim_end()).into()),
        saved(&|text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        saved(&|text| [b"# caf\xe9\n", text.as_bytes()].concat()),
    ] {
        let model = clean(reading);
        assert_eq!(model.material(&model.parts[0].primitives[0]).unwrap().color.x, 0.5);
    }
}

#[test]
fn options_may_stand_before_a_name_with_spaces() {
    for line in
        ["map_Kd 2 old oak.png", "map_kd -bm 0.5 -mm 0 1 -cc off 2 old oak.png", "map_Kd -blendu on \"2 old oak.png\""]
    {
        assert_eq!(with_library(line, &[("2 old oak.png", &png())]).pictures()[0].longest_side(), Some(8));
    }
    let model = with_library("map_Kd -s 2 2 1 -o 0.5 0 -clamp on maps\\a.png", &[("maps/a.png", &png())]);
    let binding = model.materials[0].base_color().unwrap();
    assert_eq!(
        (binding.wrap, binding.transform.transform_point2(dvec2(1.0, 1.0))),
        ([Wrap::Clamp; 2], dvec2(2.5, 1.0))
    );
}

#[test]
fn each_library_finds_its_textures_from_its_own_folder() {
    let text =
        format!("mtllib my woods.mtl ../lib/b.MTL\n{CORNERS}f 1 2 3\nusemtl oak\nf 1 2 3\nusemtl tin\nf 1 2 3\n");
    let files: [(&str, &[u8]); 4] = [
        ("art/a.obj", text.as_bytes()),
        ("art/my woods.mtl", b"newmtl oak\nd 0.5\nTr 0.9\nnewmtl unused\nmap_Kd gone.png\n"),
        ("lib/b.MTL", b"newmtl tin\nmap_Bump -bm 1 tin.png\n"),
        ("lib/tin.png", &png()),
    ];
    let reading = read_among(&files);
    let named = model::named_files_with(&project(&files)[0], &project(&files), &Limits::default());
    assert!(reading.files.len() == 3 && reading.files.iter().all(|file| named.contains(&file.path)), "{named:?}");
    let model = clean(reading);
    assert_eq!(model.drawn_materials(), [None, Some(0), Some(1)].into());
    assert_eq!((model.materials[0].alpha, model.materials[0].color.w), (Alpha::Blend, 0.5));
    assert!(model.materials[1].binding("normalTexture").is_some());
}

#[test]
fn an_opacity_in_a_file_of_its_own_becomes_the_base_colours_alpha() {
    let mask = model::write::png(&RgbaImage::from_fn(2, 1, |x, _| [200 * x as u8, 0, 0, 255].into()));
    let textures: [(&str, &[u8]); 2] = [("a.png", &png()), ("mask.png", &mask)];
    for (lines, color) in [("map_Kd a.png\nmap_d mask.png", [200, 40, 40]), ("map_d mask.png", [255; 3])] {
        let model = with_library(lines, &textures);
        let pixels = model.pictures()[model.materials[0].base_color().unwrap().pictures[0]].pixels().unwrap();
        let [left, right] = [0, pixels.width() - 1].map(|x| pixels.get_pixel(x, 0).0);
        assert_eq!((model.materials[0].alpha, &left[..3], left[3], right[3]), (Alpha::Blend, &color[..], 0, 200));
    }
}

#[test]
fn roughness_and_metalness_are_packed_into_one_texture() {
    let grey = |value: u8| model::write::png(&RgbaImage::from_pixel(4, 4, [value, value, value, 255].into()));
    let library = b"newmtl old oak\nmap_Pr r.png\nmap_Pm m.png\n";
    let files =
        project(&[("a.obj", PAINTED.as_bytes()), ("a.mtl", library), ("r.png", &grey(60)), ("m.png", &grey(90))]);
    let model = clean(read("a.glb", model::to_glb(&files[0], &files, &Options::default()).unwrap()));
    let binding = model.materials[0].binding("metallicRoughnessTexture").unwrap();
    assert_eq!(model.pictures()[binding.pictures[0]].pixels().unwrap().get_pixel(0, 0).0, [255, 60, 90, 255]);
}

#[test]
fn a_side_file_that_cannot_be_had_is_named() {
    let pointer = b"version https://git-lfs.github.com/spec/v1\n";
    let (obj, library) = (("a.obj", PAINTED.as_bytes()), ("a.mtl", &b"newmtl old oak\nmap_Kd a.png\nmap_Ke a.png"[..]));
    assert_problem(&read_among(&[obj]), Fault::MissingFile, "a.mtl");
    assert_problem(&read_among(&[obj, ("a.mtl", pointer)]), Fault::LfsPointer, "a.mtl");
    assert_problem(&read_among(&[obj, library]), Fault::MissingFile, "a.png");
    assert_problem(&read_among(&[obj, library, ("a.png", pointer)]), Fault::LfsPointer, "a.png");
    assert_problem(&read_among(&[obj, library, ("a.png", &png()[..50])]), Fault::Unreadable, "a.png is cut short");
    clean(read("a.obj", format!("mtllib unused.mtl\n{CORNERS}f 1 2 3").into()));
}

#[test]
fn a_broken_file_is_given_its_real_cause() {
    for (text, words) in [
        (String::new(), "the file is empty"),
        ("d\u{86}\0\0.text".into(), "not a Wavefront OBJ"),
        (format!("{CORNERS}f 1 2 4\n"), "line 5 uses vertex 4"),
        (format!("{CORNERS}f 1 2 -4\n"), "line 5 uses vertex -4"),
        (format!("{CORNERS}f 0 1 2\n"), "line 5 uses vertex 0"),
        (format!("{CORNERS}v 0,5 0 0\nf 1 2 3\n"), "line 5 has `0,5`"),
        (format!("{CORNERS}v 1"), "cut short"),
        (format!("{CORNERS}<<<<<<< HEAD\nf 1 2 3\n=======\n>>>>>>> theirs\n"), "merge conflict markers at line 5"),
    ] {
        assert_problem(&read("a.obj", text.into()), Fault::Unreadable, words);
    }
    assert_problem(&read("a.obj", format!("{CORNERS}surf 0 1 0 1 1 2 3\n").into()), Fault::UnreadGeometry, "free-form");
}

#[test]
fn a_loose_texture_is_a_model_that_draws_it() {
    for (path, format) in [
        ("a.png", ImageFormat::Png),
        ("a.JPG", ImageFormat::Jpeg),
        ("a.webp", ImageFormat::WebP),
        ("a.tga", ImageFormat::Tga),
    ] {
        let bytes = picture(format, 255);
        let reading = read(path, bytes.clone());
        assert_eq!(reading.hash, blake3::hash(&bytes));
        let model = clean(reading);
        assert_eq!(
            (model.format, model.parts.len(), model.possible_materials()),
            (FileFormat::Image, 0, [Some(0)].into())
        );
        assert_eq!(model.pictures()[model.materials[0].bindings[0].pictures[0]].longest_side(), Some(8));
    }
    assert_problem(&read("a.png", png()[..50].into()), Fault::Unreadable, "cut short");
    assert_problem(&read("a.png", "8BPS".into()), Fault::Unreadable, "a Photoshop file under an image name");
}

#[test]
fn a_numbered_name_is_no_comment_and_optional_values_may_be_left_out() {
    let faces = "usemtl Material #25\nf 1/2 2/2 3/2\nusemtl Material #26\nf 1 2 3\nusemtl\nf 1 2 3\n";
    let text = format!("mtllib a.mtl\n{CORNERS}vt 0.5\n{faces}");
    let library = b"newmtl Material #25\nmap_Kd Map #1.png\nnewmtl Material #26\nd -halo 0.5\n";
    let model = clean(read_among(&[("a.obj", text.as_bytes()), ("a.mtl", library), ("Map #1.png", &png())]));
    let primitives = &model.parts[0].primitives;
    let alphas: Vec<_> = primitives.iter().map(|one| model.material(one).map(|material| material.color.w)).collect();
    assert_eq!(alphas, [Some(1.0), Some(0.5), None]);
    assert_eq!(model.pictures().len(), 1);
    assert_eq!(model.attribute(&primitives[0], "TEXCOORD_0").unwrap().at(0).x, 0.5);
}
