use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, imageops};

use super::*;

/// From -1 to 1.
fn chance(seed: u8, x: u32, y: u32) -> f64 {
    f64::from(blake3::hash(&[seed, x as u8, y as u8]).as_bytes()[0]) / 127.5 - 1.0
}

fn picture(side: u32, tone: impl Fn(u32, u32) -> f64) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, y| [130.0, 115.0, 100.0, 999.0].map(|base| (base + tone(x, y)) as u8).into())
}

/// Every seed has the same mortar.
fn bricks(seed: u8, tones: f64, grain: f64) -> RgbaImage {
    picture(128, |x, y| {
        let x = (x + y / 16 % 2 * 16) % 128;
        let is_mortar = x % 32 < 2 || y % 16 < 2;
        if is_mortar { 70.0 } else { tones * chance(seed, 200 + x / 32, y / 16) + grain * chance(seed, x, y) }
    })
}

fn kinds(seed: u8) -> [(&'static str, RgbaImage); 6] {
    [
        ("grain", picture(128, |x, y| 20.0 * chance(seed, x, y))),
        ("blocks", picture(128, |x, y| 30.0 * chance(seed, x / 4, y / 4))),
        ("swatches", picture(128, |x, y| 90.0 * chance(seed, x / 8, y / 8))),
        ("bricks", bricks(seed, 25.0, 10.0)),
        ("even bricks", bricks(seed, 0.0, 10.0)),
        ("flat bricks", bricks(seed, 25.0, 0.0)),
    ]
}

/// With a red square in its middle.
fn stained(picture: &RgbaImage, side: u32) -> RgbaImage {
    let (mut stained, corner) = (picture.clone(), i64::from(picture.width() - side) / 2);
    imageops::replace(&mut stained, &RgbaImage::from_pixel(side, side, [130, 15, 20, 255].into()), corner, corner);
    stained
}

/// Each with whether it is a JPEG.
fn encodings(picture: &RgbaImage) -> [(&'static str, RgbaImage, bool); 5] {
    let jpeg = |quality| {
        let mut bytes = Vec::new();
        let colors = DynamicImage::from(picture.clone()).into_rgb8();
        colors.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, quality)).unwrap();
        image::load_from_memory(&bytes).unwrap().into_rgba8()
    };
    let resized = |side| imageops::resize(picture, side, side, imageops::Lanczos3);
    [
        ("as it is", picture.clone(), false),
        ("JPEG 90", jpeg(90), true),
        ("JPEG 50", jpeg(50), true),
        ("halved", resized(picture.width() / 2), false),
        ("doubled", resized(picture.width() * 2), false),
    ]
}

fn is_repainted(host: &RgbaImage, layer: &RgbaImage, is_jpeg: bool) -> bool {
    find_paint(host, layer, is_jpeg).is_some_and(|paint| paint.share() > 0.0)
}

#[test]
fn only_the_hosts_own_picture_with_paint_is_a_repaint_in_any_encoding() {
    let mut wrong = Vec::new();
    for ((kind, host), (_, other)) in kinds(0).into_iter().zip(kinds(1)) {
        for (what, layer, expected) in [
            ("the same", host.clone(), false),
            ("a stranger", other.clone(), false),
            ("a stained stranger", stained(&other, 40), false),
            ("2% paint", stained(&host, 18), true),
            ("40% paint", stained(&host, 80), true),
        ] {
            for (encoding, layer, is_jpeg) in encodings(&layer) {
                if is_repainted(&host, &layer, is_jpeg) != expected {
                    wrong.push(format!("{kind}, {what}, {encoding}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_lossless_copy_shows_a_speck_and_a_flood() {
    for (kind, host) in kinds(0) {
        assert!(is_repainted(&host, &stained(&host, 4), false), "a speck on {kind}");
        assert!(is_repainted(&host, &stained(&host, 116), false), "a flood on {kind}");
    }
}

#[test]
fn one_texel_of_a_small_palette_is_paint() {
    let palette = |seed| picture(8, |x, y| 90.0 * chance(seed, x, y));
    assert!(is_repainted(&palette(0), &stained(&palette(0), 1), false));
    assert!(!is_repainted(&palette(0), &palette(1), false));
}

#[test]
fn a_black_background_makes_no_kin() {
    let atlas = |seed| picture(128, |x, y| if x < 32 { 60.0 * chance(seed, x / 8, y / 8) } else { -200.0 });
    assert!(!is_repainted(&atlas(0), &atlas(1), false));
    assert!(is_repainted(&atlas(0), &stained(&atlas(0), 8), false));
}

fn darkened(picture: &RgbaImage) -> RgbaImage {
    let mut darker = picture.clone();
    for pixel in darker.pixels_mut() {
        for channel in &mut pixel.0[..3] {
            *channel = (f64::from(*channel) * 0.9).round() as u8;
        }
    }
    darker
}

#[test]
fn a_copy_is_known_though_it_is_flipped_turned_or_darker() {
    type Change = fn(&RgbaImage) -> RgbaImage;
    let changes: [(&str, Change); 5] = [
        ("upside down", imageops::flip_vertical),
        ("mirrored", imageops::flip_horizontal),
        ("turned", imageops::rotate90),
        ("darker", darkened),
        ("darker and upside down", |picture| imageops::flip_vertical(&darkened(picture))),
    ];
    let mut wrong = Vec::new();
    for ((kind, host), (_, other)) in kinds(0).into_iter().zip(kinds(1)) {
        for (what, layer, expected) in [
            ("the same", host.clone(), false),
            ("a stranger", stained(&other, 40), false),
            ("paint", stained(&host, 40), true),
        ] {
            for (how, change) in changes {
                for (encoding, layer, is_jpeg) in encodings(&change(&layer)).into_iter().take(2) {
                    if is_repainted(&host, &layer, is_jpeg) != expected {
                        wrong.push(format!("{kind}, {what}, {how}, {encoding}"));
                    }
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_plain_texture_in_a_darker_colour_is_a_stranger() {
    let plain = picture(128, |_, _| 0.0);
    assert!(!is_repainted(&plain, &stained(&darkened(&plain), 40), false));
}

#[test]
fn a_palette_that_loses_a_rare_colour_is_not_paint() {
    let mut rich = picture(128, |x, y| f64::from(x) / 2.0 + 20.0 * chance(0, x, y));
    for (x, y, pixel) in rich.enumerate_pixels_mut() {
        pixel[1] += (3.0 + 3.0 * chance(1, x, y)) as u8;
        if x < 16 && y < 16 {
            pixel[2] += 30;
        }
    }
    let mut reduced = rich.clone();
    for pixel in reduced.pixels_mut() {
        let red = pixel[0] / 4 * 4 + 2;
        *pixel = [red, red - 12, red - 30, 255].into();
    }
    assert!(!is_repainted(&rich, &reduced, false) && !is_repainted(&reduced, &rich, false));
    assert!(is_repainted(&rich, &stained(&reduced, 16), false) && is_repainted(&reduced, &stained(&rich, 16), false));
}
