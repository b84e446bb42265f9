//! How the faint steps in brightness between neighbours compare. Strong ones are left out, since two textures of
//! bricks may share every line of mortar.

use super::pair::Pair;
use super::{brightness, quantile, to_vector};

/// The most cells whose grain is compared.
const MOST_CELLS: usize = 2048;
/// With fewer faint steps than this, a correlation means nothing.
const FEWEST_STEPS: usize = 16;
/// Weaker grain than this is only rounding.
const LEAST_STRENGTH: f64 = 0.3;
/// How many standard errors a correlation must clear a threshold by.
const STANDARD_ERRORS: f64 = 2.0;

/// A brightness, or a step in it, in each texture.
#[derive(Clone, Copy, Default)]
struct Both {
    host: f64,
    layer: f64,
}

pub(super) struct Grain {
    steps: usize,
    pub(super) correlation: f64,
    /// The root mean square of the steps.
    pub(super) host_strength: f64,
    pub(super) layer_strength: f64,
}

impl Grain {
    /// Within some cells, between neighbouring squares of `scale` pixels.
    pub(super) fn of(pair: &Pair, cells: &[usize], scale: usize) -> Option<Self> {
        let across = pair.side as usize / scale;
        if across < 2 {
            return None;
        }
        let mut steps = Vec::new();
        for &cell in cells.iter().step_by(cells.len().div_ceil(MOST_CELLS).max(1)) {
            let squares = squares(pair, cell, scale);
            let beside = squares.chunks(across).flat_map(|row| row.iter().zip(&row[1..]));
            let below = squares.iter().zip(&squares[across..]);
            steps.extend(beside.chain(below).map(|(a, b)| Both { host: b.host - a.host, layer: b.layer - a.layer }));
        }
        Self::of_steps(steps)
    }

    fn of_steps(mut steps: Vec<Both>) -> Option<Self> {
        let mut sizes: Vec<f64> = steps.iter().map(|step| step.host.abs()).collect();
        let faint = 2.0 * quantile(&mut sizes, 0.5) + 1.0;
        steps.retain(|step| step.host.abs() <= faint);
        if steps.len() < FEWEST_STEPS {
            return None;
        }
        let (mut host_squares, mut layer_squares, mut products) = (0.0, 0.0, 0.0);
        for step in &steps {
            // The edge of a stain must not outweigh the rest.
            let layer = step.layer.clamp(-2.0 * faint, 2.0 * faint);
            host_squares += step.host * step.host;
            layer_squares += layer * layer;
            products += step.host * layer;
        }
        let count = steps.len() as f64;
        let (host_strength, layer_strength) = ((host_squares / count).sqrt(), (layer_squares / count).sqrt());
        let correlation = products / count / (host_strength * layer_strength).max(1e-9);
        Some(Self { steps: steps.len(), correlation, host_strength, layer_strength })
    }

    pub(super) fn agrees_above(&self, least: f64) -> bool {
        self.host_strength >= LEAST_STRENGTH && self.correlation >= least + STANDARD_ERRORS / (self.steps as f64).sqrt()
    }
}

/// The mean brightness of each square of a cell, row by row.
fn squares(pair: &Pair, cell: usize, scale: usize) -> Vec<Both> {
    let (side, area) = (pair.side as usize, (scale * scale) as f64);
    let across = side / scale;
    let mut squares = vec![Both::default(); across * across];
    for (n, colors) in pair.pixels(cell).enumerate() {
        let square = &mut squares[n / side / scale * across + n % side / scale];
        square.host += brightness(to_vector(colors.host)) / area;
        square.layer += brightness(to_vector(colors.layer)) / area;
    }
    squares
}
