//! Pictures in each format, and in any slot of a material.

use image::ImageFormat;
use model::Format;

use crate::common::{Draft, codes, data_uri, picture, png};

#[test]
fn each_format_gives_its_size_and_its_alpha() {
    let (webp, basis) = (Some("EXT_texture_webp"), Some("KHR_texture_basisu"));
    for (format, extension, bytes, alpha) in [
        (Format::Png, None, picture(ImageFormat::Png, 0), 0),
        (Format::Jpeg, None, picture(ImageFormat::Jpeg, 255), 255),
        (Format::WebP, webp, picture(ImageFormat::WebP, 0), 0),
        (Format::Ktx2, basis, include_bytes!("../pictures/etc1s_cut.ktx2").into(), 0),
        (Format::Ktx2, basis, include_bytes!("../pictures/etc1s_opaque.ktx2").into(), 255),
        (Format::Ktx2, basis, include_bytes!("../pictures/uastc_cut.ktx2").into(), 0),
        (Format::Ktx2, basis, include_bytes!("../pictures/uastc_opaque.ktx2").into(), 255),
    ] {
        let model = Draft::masked(&data_uri(&format.media_type(), &bytes), extension).model();
        let picture = &model.pictures()[model.materials[0].base_color().unwrap().pictures[0]];
        assert_eq!((picture.format, picture.longest_side()), (Some(format), Some(8)));
        let [left, right] = [1, 6].map(|x| picture.pixels().unwrap().get_pixel(x, 3).0);
        let is_near = |found: u8, wanted: u8| found.abs_diff(wanted) <= 12;
        assert!(left.into_iter().zip([200, 40, 40, 255]).all(|(a, b)| is_near(a, b)), "{format:?}: {left:?}");
        assert!(is_near(right[3], alpha), "{format:?}: {right:?}");
    }
}

#[test]
fn the_slots_of_any_extension_are_found_and_extras_are_not_slots() {
    let model = Draft::masked(&data_uri("image/png", &png()), None)
        .edited(
            r#"/extensionsUsed=["KHR_materials_sheen","ACME_fur"]; /materials/0/extras={"noteTexture":{"index":0}}"#,
        )
        .edited(r#"/materials/0/extensions={"KHR_materials_sheen":{"sheenColorTexture":{"index":0}}}"#)
        .edited(r#"/materials/0/extensions/ACME_fur={"furTexture":{"index":0}}"#)
        .model();
    let slots: Vec<&str> = model.materials[0].bindings.iter().map(|binding| binding.slot.as_str()).collect();
    assert_eq!(slots, ["furTexture", "sheenColorTexture", "baseColorTexture"]);
}

const BASIS: Option<&str> = Some("KHR_texture_basisu");
const UASTC: &[u8] = include_bytes!("../pictures/uastc_opaque.ktx2");

/// The UASTC texture with one word of its header changed.
fn ktx2_with(offset: usize, word: u32) -> Draft {
    let mut bytes = UASTC.to_vec();
    bytes[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
    Draft::masked(&data_uri("image/ktx2", &bytes), BASIS)
}

#[test]
fn a_ktx2_must_be_basis_with_sides_that_are_multiples_of_four() {
    let (format, width) = (12, 20);
    for (draft, words) in [(ktx2_with(width, 6), "6 by 8 pixels"), (ktx2_with(format, 43), "ETC1S or UASTC")] {
        let reading = draft.read();
        assert_eq!(codes(&reading), ["IMAGE_DATA_INVALID"]);
        assert!(reading.problems[0].message.contains(words), "{:?}", reading.problems);
    }
}

#[test]
fn a_ktx2_with_no_fallback_must_be_required() {
    let optional = Draft::masked(&data_uri("image/ktx2", UASTC), BASIS).edited("/extensionsRequired");
    assert_eq!(codes(&optional.read()), ["NON_REQUIRED_EXTENSION"]);
    let fallback = format!(r#"/images/-={{"uri":"{}"}}; /textures/0/source=1"#, data_uri("image/png", &png()));
    assert_eq!(optional.edited(&fallback).model().materials[0].base_color().unwrap().pictures, [0, 1]);
}

#[test]
fn a_header_gives_the_bits_of_a_pixel_and_of_a_channel() {
    let mut deep = std::io::Cursor::new(Vec::new());
    image::DynamicImage::new_rgb16(4, 4).write_to(&mut deep, ImageFormat::Png).unwrap();
    for (draft, bits) in [
        (Draft::masked(&data_uri("image/png", &png()), None), (32.0, 8)),
        (Draft::masked(&data_uri("image/png", deep.get_ref()), None), (32.0, 16)),
        (ktx2_with(12, 0), (8.0, 8)),
        // By `vkFormat`: RGBA8, RGBA16F, BC1 and ASTC 8x8.
        (ktx2_with(12, 43), (32.0, 8)),
        (ktx2_with(12, 97), (64.0, 16)),
        (ktx2_with(12, 131), (4.0, 8)),
        (ktx2_with(12, 171), (2.0, 8)),
    ] {
        let header = draft.read().model.unwrap().pictures()[0].header.unwrap();
        assert_eq!((header.gpu_bits, header.channel_bits), bits);
    }
}

#[test]
fn specular_glossiness_gives_the_colour_factor() {
    let model = Draft::triangle()
        .edited(r#"/extensionsUsed=["KHR_materials_pbrSpecularGlossiness"]"#)
        .edited(r#"/materials=[{"extensions":{"KHR_materials_pbrSpecularGlossiness":{"diffuseFactor":[1,1,1,0.25]}}}]"#)
        .model();
    assert_eq!(model.materials[0].color.w, 0.25);
}
