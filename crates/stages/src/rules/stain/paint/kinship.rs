//! Whether a layer's texture was made from its host's.

use super::grain::Grain;
use super::pair::{Cell, Pair};
use super::{brightness, quantile, to_vector};

/// A cell this dark is background, which any two atlases share.
const BLACK: f64 = 2.0;
/// Grain is compared between squares of these sides, in pixels.
const GRAIN_SCALES: [usize; 3] = [1, 2, 4];
/// A host whose finest grain is weaker than this has none.
const GRAINY: f64 = 1.0;
/// The share of close cells that shows kinship by colour alone.
const MOSTLY_CLOSE: f64 = 0.5;
/// The range of brightness that those cells need where the host was toned to fit, as one plain colour always would.
const VARIED_TONES: f64 = 20.0;
/// The share of close cells that the finest grain is trusted on.
const SOME_CLOSE: f64 = 0.05;
/// The share of cells amid close ones that the coarser grain is trusted on.
const SOME_AMID_CLOSE: f64 = 0.1;
/// The correlations that show kinship. Resizing smears strong lines into faint steps, so it needs more. JPEG leaves
/// only the coarser grain.
const SMOOTH_CORRELATION: f64 = 0.9;
const RESIZED_CORRELATION: f64 = 0.6;
const FINE_CORRELATION: f64 = 0.4;
const COARSE_CORRELATION: f64 = 0.3;
/// Encoding takes grain away. Only a stranger has this share of the host's strength, with under this correlation.
const OWN_STRENGTH: f64 = 0.7;
const OWN_CORRELATION: f64 = 0.25;
/// A change in brightness between neighbours that counts as a change of tone.
const TONE_STEP: f64 = 4.0;

pub(super) fn are_kin(pair: &Pair, cells: &[Cell], is_toned: bool) -> bool {
    cells_show_kinship(pair, cells, is_toned) || share_a_line(pair)
}

fn cells_show_kinship(pair: &Pair, cells: &[Cell], is_toned: bool) -> bool {
    let is_background = |cell: &Cell| cell.is_close && cell.color.max_element() <= BLACK;
    let used: Vec<usize> = (0..cells.len()).filter(|&n| !is_background(&cells[n])).collect();
    let close: Vec<usize> = used.iter().copied().filter(|&n| cells[n].is_close).collect();
    let share = |count: usize| count as f64 / used.len().max(1) as f64;
    let grains: Vec<Grain> = GRAIN_SCALES.into_iter().map_while(|scale| Grain::of(pair, &close, scale)).collect();

    let follows_tones = has_long_run(pair.columns, pair.rows, |n| cells[n].is_close, |n| brightness(cells[n].color));
    let agrees_finely =
        |least| share(close.len()) >= SOME_CLOSE && grains.first().is_some_and(|finest| finest.agrees_above(least));
    if !grains.first().is_some_and(|finest| finest.host_strength >= GRAINY) {
        // A texture with no grain may have only its colours to be known by.
        let shares_colors = share(close.len()) >= MOSTLY_CLOSE && (!is_toned || has_varied_tones(cells, &close));
        return shares_colors || agrees_finely(SMOOTH_CORRELATION) || follows_tones;
    }
    if has_own_grain(&grains) {
        return false;
    }
    let amid_close = close.iter().filter(|&&n| pair.around(n).all(|other| cells[other].is_close)).count();
    let agrees_coarsely =
        share(amid_close) >= SOME_AMID_CLOSE && grains.iter().any(|grain| grain.agrees_above(COARSE_CORRELATION));
    let least = if pair.is_resized { RESIZED_CORRELATION } else { FINE_CORRELATION };
    agrees_finely(least) || agrees_coarsely || follows_tones
}

fn has_varied_tones(cells: &[Cell], close: &[usize]) -> bool {
    let mut tones: Vec<f64> = close.iter().map(|&n| brightness(cells[n].color)).collect();
    quantile(&mut tones, 0.9) - quantile(&mut tones, 0.1) >= VARIED_TONES
}

fn has_own_grain(grains: &[Grain]) -> bool {
    let finer = &grains[..grains.len().min(2)];
    finer.iter().all(|grain| grain.correlation < OWN_CORRELATION)
        && finer.iter().any(|grain| grain.layer_strength > OWN_STRENGTH * grain.host_strength)
}

/// In a lossless copy one line of pixels will do, so paint may cover nearly all of it.
fn share_a_line(pair: &Pair) -> bool {
    let (width, height) = (pair.host.width() as usize, pair.host.height() as usize);
    let [host, layer] = [&pair.host, &pair.layer].map(|texture| texture.as_raw().as_chunks::<4>().0);
    let tone = |n: usize| brightness(to_vector([host[n][0], host[n][1], host[n][2]]));
    !pair.is_resized && has_long_run(width, height, |n| host[n] == layer[n] && host[n][3] > 0, tone)
}

/// Whether the places of a grid agree across three quarters of some row or column, through many changes of tone.
fn has_long_run(columns: usize, rows: usize, agrees: impl Fn(usize) -> bool, tone: impl Fn(usize) -> f64) -> bool {
    let line_has_run = |first: usize, stride: usize, length: usize| {
        // So long a run takes in the middle.
        if !agrees(first + length / 2 * stride) {
            return false;
        }
        let line: Vec<usize> = (first..).step_by(stride).take(length).collect();
        let fewest_changes = (length / 2).clamp(3, 7) + 1;
        line.split(|&place| !agrees(place)).any(|run| {
            let changes = run.windows(2).filter(|pair| (tone(pair[0]) - tone(pair[1])).abs() > TONE_STEP);
            4 * run.len() >= 3 * length && changes.count() >= fewest_changes
        })
    };
    (0..rows).any(|row| line_has_run(row * columns, 1, columns))
        || (0..columns).any(|column| line_has_run(column, columns, rows))
}
