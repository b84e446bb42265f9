//! Tells a picture that was painted over from one that was encoded again, and from a stranger in like colours.
//!
//! Both are cut into cells. A cell is *kept* if it has the host's colour and the host's own pattern, which no stranger
//! has by chance. It is *painted* if its colour has moved by more than the encoding explains. A repainted picture has
//! both kinds.

use std::borrow::Cow;
use std::collections::BTreeSet;

use geometry::DVec3;
use image::imageops;
use model::{Model, Picture, RgbaImage};

use crate::registry::Text;
use crate::subject::{Subject, Unknown};
use crate::units::Unit;
use crate::{Finding, Mark, Prepared, Rule};

pub(super) static HOST_REPAINTED: Rule = Rule::error(
    "stain/host-repainted",
    Text {
        checks: "A base colour picture of the layer is the host's, with part of it painted over.",
        why: "It is a second copy of the host's picture for each layer, and goes stale when the host is repainted.",
        configure: "stain.policy = \"refuse\"",
        fix: "Model the stain as a film a few millimetres off the host, with the layer's own material.",
    },
);

/// The side of a cell in pixels. JPEG keeps the mean of each such block almost exactly.
const CELL: u32 = 8;
/// The spread of a cell's brightness, out of 255, from which it has a pattern.
const PATTERN: f64 = 1.5;
/// The least change in a cell's mean colour, out of 255, that counts as paint.
const PAINT: f64 = 10.0;
/// The share of the host's patterned cells that must be kept for the picture to be the host's.
const KINSHIP: f64 = 0.1;

fn color_pictures(model: &Model) -> BTreeSet<usize> {
    let materials =
        model.drawn().flat_map(|part| part.primitives.iter()).filter_map(|primitive| model.material(primitive));
    materials.filter_map(|material| material.base_color()?.pictures.first().copied()).collect()
}

pub(super) fn check(subject: &Subject, host: &Prepared, findings: &mut Vec<Finding>) -> Result<(), Unknown> {
    let originals: Vec<&Picture> =
        color_pictures(&host.model).into_iter().map(|index| &host.model.pictures()[index]).collect();
    for index in color_pictures(subject.model).into_iter().filter(|_| !originals.is_empty()) {
        let own = &subject.model.pictures()[index];
        if originals.iter().any(|original| own.bytes().is_some() && original.bytes() == own.bytes()) {
            continue;
        }
        let mut kin = Vec::new();
        for original in &originals {
            let theirs = original
                .pixels()
                .map_err(|cause| format!("the host's {} cannot be decoded: {cause}", original.label))?;
            kin.extend(painted_cells(theirs, crate::cut_edge::pixels(own)?).map(|cells| (original, cells)));
        }
        // A host may have two pictures that are each other's repaint, and the layer may use either.
        let painted = |cells: &[bool]| cells.iter().filter(|&&cell| cell).count() as f64 / cells.len() as f64;
        let Some((original, (width, cells))) =
            kin.into_iter().min_by(|a, b| painted(&a.1.1).total_cmp(&painted(&b.1.1)))
        else {
            continue;
        };
        if cells.contains(&true) {
            let share = painted(&cells);
            let message = format!(
                "{} is the host's {} with {} of it painted over",
                own.label,
                original.label,
                Unit::Share.show(share.max(0.001))
            );
            let finding = Finding::new(&HOST_REPAINTED, message)
                .measuring(share, 0.0)
                .set_by("stain.policy")
                .at_pointer(format!("/images/{index}"));
            findings.push(subject.mark(finding, || Mark::Texels { picture: index, width, cells }));
        }
    }
    Ok(())
}

/// How one cell of the layer's picture compares with the host's.
struct Cell {
    /// The largest change in the mean of a channel.
    shift: f64,
    /// The largest spread of a channel in the host's, which is what bleeds when colour is stored at half size.
    contrast: f64,
    /// The spread of the host's brightness.
    pattern: f64,
    /// The spread of the change in brightness.
    grain: f64,
}

impl Cell {
    fn compare(host: &RgbaImage, layer: &RgbaImage, column: u32, row: u32) -> Self {
        let (mut count, mut host_sum, mut host_squares, mut change) = (0_i32, [0_i32; 3], [0_i32; 3], [0_i32; 3]);
        let (mut light_squares, mut change_squares) = (0_i32, 0_i32);
        let light = |[red, green, blue]: [i32; 3]| red + 2 * green + blue;
        let (left, right) = (column * CELL, ((column + 1) * CELL).min(host.width()));
        for y in row * CELL..((row + 1) * CELL).min(host.height()) {
            let line = (y * host.width() + left) as usize * 4..(y * host.width() + right) as usize * 4;
            for (theirs, own) in
                host.as_raw()[line.clone()].as_chunks::<4>().0.iter().zip(layer.as_raw()[line].as_chunks::<4>().0)
            {
                let color = [0, 1, 2].map(|n| i32::from(theirs[n]));
                // Encoders discard the colour under clear pixels.
                let moved =
                    [0, 1, 2].map(|n| if theirs[3] == 0 && own[3] == 0 { 0 } else { i32::from(own[n]) - color[n] });
                for n in 0..3 {
                    host_sum[n] += color[n];
                    host_squares[n] += color[n] * color[n];
                    change[n] += moved[n];
                }
                (count, light_squares, change_squares) =
                    (count + 1, light_squares + light(color).pow(2), change_squares + light(moved).pow(2));
            }
        }
        let mean = |sum: i32| f64::from(sum) / f64::from(count);
        let spread = |sum: i32, squares: i32| (mean(squares) - mean(sum).powi(2)).max(0.0).sqrt();
        Self {
            shift: DVec3::from(change.map(mean)).abs().max_element(),
            contrast: (0..3).map(|n| spread(host_sum[n], host_squares[n])).fold(0.0, f64::max),
            pattern: spread(light(host_sum), light_squares) / 4.0,
            grain: spread(light(change), change_squares) / 4.0,
        }
    }
}

/// The cells in a row, and whether each is painted. `None` if the layer's picture is not the host's.
fn painted_cells(host: &RgbaImage, layer: &RgbaImage) -> Option<(u32, Vec<bool>)> {
    let (width, height) = (host.width().min(layer.width()), host.height().min(layer.height()));
    let is_resized = host.dimensions() != layer.dimensions();
    let fitted = |picture| shrunk(picture, width, height);
    let (host, layer, columns) = (fitted(host), fitted(layer), width.div_ceil(CELL));
    let cells: Vec<Cell> =
        (0..columns * height.div_ceil(CELL)).map(|n| Cell::compare(&host, &layer, n % columns, n / columns)).collect();

    let patterned = cells.iter().filter(|cell| cell.pattern >= PATTERN).count();
    let is_kept = |cell: &&Cell| match patterned {
        // A plain host has only its exact colour to be known by.
        0 => cell.shift <= 1.5 && cell.grain <= 1.0,
        _ => cell.pattern >= PATTERN && cell.shift <= 4.0 + 0.1 * cell.contrast && cell.grain <= 0.6 * cell.pattern,
    };
    let mut kept: Vec<f64> = cells.iter().filter(is_kept).map(|cell| cell.grain).collect();
    let needed = if patterned == 0 { cells.len() as f64 / 2.0 } else { patterned as f64 * KINSHIP };
    if (kept.len() as f64) < needed.max(2.0) {
        return None;
    }
    // The kept cells show how rough the encoding is. Where it is exact, any real change is paint.
    let place = kept.len() * 3 / 4;
    let noise = *kept.select_nth_unstable_by(place, f64::total_cmp).1;
    let is_exact = noise == 0.0 && !is_resized;
    let is_painted = |cell: &Cell| match is_exact {
        true => cell.shift > PAINT || cell.grain > 2.0 * PAINT,
        false => cell.shift > PAINT + 1.5 * noise + 0.35 * cell.contrast,
    };
    Some((columns, cells.iter().map(is_painted).collect()))
}

fn shrunk(picture: &RgbaImage, width: u32, height: u32) -> Cow<'_, RgbaImage> {
    if picture.dimensions() == (width, height) {
        Cow::Borrowed(picture)
    } else {
        Cow::Owned(imageops::resize(picture, width, height, imageops::Triangle))
    }
}
