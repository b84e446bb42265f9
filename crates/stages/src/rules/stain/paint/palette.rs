//! A texture that was saved with a palette loses its rare colours, and that is not paint.

use foldhash::{HashMap, HashSet};
use model::RgbaImage;

use super::pair::{CHANGED_PIXEL, Colors, Pair};
use super::{PAINT, SPECK_PIXELS};

/// The most colours that a palette has.
const MOST_COLORS: usize = 256;
/// The other texture must have this many times as many, or neither was reduced from the other.
const RICHER: usize = 2;
/// Encoders do not always pick the nearest colour, so a pixel may move this many times as far.
const SLACK: i32 = 3;
/// The most that a host's palette is taken to have moved a pixel. Paint on the layer is not in that palette either.
const MOST_HOST_LOSS: i32 = 48;

pub(super) struct Palette {
    colors: Vec<[u8; 3]>,
    is_hosts: bool,
    /// For colours of the other texture, how far the nearest of the palette is.
    losses: HashMap<[u8; 3], i32>,
}

/// The largest difference in a channel.
fn distance(a: [u8; 3], b: [u8; 3]) -> i32 {
    (0..3).map(|channel| i32::from(a[channel].abs_diff(b[channel]))).max().unwrap_or(0)
}

/// `None` if there are more than `most`.
fn colors(texture: &RgbaImage, most: usize) -> Option<Vec<[u8; 3]>> {
    let mut colors = HashSet::default();
    for pixel in texture.pixels() {
        colors.insert([pixel[0], pixel[1], pixel[2]]);
        if colors.len() > most {
            return None;
        }
    }
    Some(colors.into_iter().collect())
}

impl Palette {
    /// That of whichever texture has far fewer colours than the other.
    pub(super) fn of_reduced(pair: &Pair) -> Option<Self> {
        for (reduced, other, is_hosts) in [(&pair.layer, &pair.host, false), (&pair.host, &pair.layer, true)] {
            if let Some(palette) = colors(reduced, MOST_COLORS)
                && colors(other, RICHER * palette.len()).is_none()
            {
                return Some(Self { colors: palette, is_hosts, losses: HashMap::default() });
            }
        }
        None
    }

    /// Whether a cell has changed by no more than the palette forces it to.
    pub(super) fn explains(&mut self, pair: &Pair, cell: usize) -> bool {
        let (mut excess, mut changed_pixels) = (0, 0);
        for Colors { host, layer } in pair.pixels(cell) {
            let allowed =
                if self.is_hosts { (SLACK * self.loss(layer)).min(MOST_HOST_LOSS) } else { SLACK * self.loss(host) };
            let beyond = (distance(host, layer) - allowed).max(0);
            excess += beyond;
            changed_pixels += u32::from(beyond > CHANGED_PIXEL);
        }
        f64::from(excess) / f64::from(pair.side * pair.side) <= PAINT && changed_pixels < SPECK_PIXELS
    }

    fn loss(&mut self, color: [u8; 3]) -> i32 {
        let nearest = || self.colors.iter().map(|&own| distance(own, color)).min().unwrap_or(0);
        *self.losses.entry(color).or_insert_with(nearest)
    }
}
