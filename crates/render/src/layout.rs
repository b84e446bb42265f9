//! Puts views side by side, and encodes the result.

use geometry::dvec2;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, imageops};

use crate::canvas::Canvas;

const GUTTER: f64 = 4.0;
const TITLE_HEIGHT: f64 = 28.0;
const JPEG_QUALITY: u8 = 85;

/// The views are of one size. `top` is left empty.
fn grid(views: &[Canvas], columns: usize, top: f64) -> Canvas {
    let step = views[0].size() + GUTTER;
    let columns = columns.min(views.len());
    let cells = dvec2(columns as f64, views.len().div_ceil(columns) as f64);
    let mut sheet = Canvas::blank(cells * step - GUTTER + dvec2(0.0, top));
    for (index, view) in views.iter().enumerate() {
        let corner = dvec2((index % columns) as f64, (index / columns) as f64) * step;
        imageops::replace(&mut sheet.pixels, &view.pixels, corner.x as i64, (corner.y + top) as i64);
    }
    sheet
}

/// Rows of one view or more, under a title.
pub(crate) fn png(title: &str, views: &[Canvas], columns: usize) -> Vec<u8> {
    let mut sheet = grid(views, columns, TITLE_HEIGHT);
    sheet.caption(title, 1);
    model::write::png(&sheet.pixels)
}

/// One row of one view or more.
pub(crate) fn jpeg(views: &[Canvas]) -> Vec<u8> {
    let pixels = DynamicImage::from(grid(views, views.len(), 0.0).pixels).into_rgb8();
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY)
        .encode_image(&pixels)
        .expect("a picture encodes into memory");
    bytes
}
