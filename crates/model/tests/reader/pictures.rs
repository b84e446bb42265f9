//! Pictures in each format, and in any slot of a material.

use image::ImageFormat;
use model::Format;

use crate::common::{Draft, data_uri, picture, png};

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
