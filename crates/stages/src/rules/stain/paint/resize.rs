use std::borrow::Cow;

use image::imageops;
use model::RgbaImage;

/// The texture at a size that is no larger than its own.
pub(super) fn shrunk(texture: &RgbaImage, width: u32, height: u32) -> Cow<'_, RgbaImage> {
    if texture.dimensions() == (width, height) {
        Cow::Borrowed(texture)
    } else if texture.width().is_multiple_of(width) && texture.height().is_multiple_of(height) {
        // Whole boxes of pixels keep each cell's mean, where a filter would blur its neighbours into it.
        Cow::Owned(box_means(texture, width, height))
    } else {
        Cow::Owned(imageops::resize(texture, width, height, imageops::Triangle))
    }
}

/// Each pixel is the mean of a whole box of the texture's.
fn box_means(texture: &RgbaImage, width: u32, height: u32) -> RgbaImage {
    let (across, down) = ((texture.width() / width) as usize, (texture.height() / height) as usize);
    let (row_bytes, count) = (4 * texture.width() as usize, (across * down) as u64);
    let mean = |sum: u64| if count.is_power_of_two() { sum >> count.ilog2() } else { sum / count } as u8;
    let mut means = Vec::with_capacity(4 * width as usize * height as usize);
    for band in texture.as_raw().chunks(row_bytes * down) {
        // Down the columns first, which is one flat loop.
        let mut column_sums = vec![0_u32; row_bytes];
        for row in band.chunks(row_bytes) {
            for (sum, &value) in column_sums.iter_mut().zip(row) {
                *sum += u32::from(value);
            }
        }
        for columns in column_sums.as_chunks::<4>().0.chunks(across) {
            let mut sums = [count / 2; 4];
            for column in columns {
                sums = std::array::from_fn(|channel| sums[channel] + u64::from(column[channel]));
            }
            means.extend(sums.map(mean));
        }
    }
    RgbaImage::from_raw(width, height, means).unwrap_or_default()
}
