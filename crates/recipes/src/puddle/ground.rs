//! What a spill feels of its host, by rays.

use geometry::{DVec3, Surface, dvec3, triangle};

/// A drop of more than this is an edge. A crack that is no deeper, and no wider, is filled.
pub(super) const LEDGE_M: f64 = 0.05;
/// The cosine of the steepest slope that a spill lies on.
const STEEPEST: f64 = 0.8;

pub(super) struct Ground {
    drawn: Surface,
    colliders: Surface,
}

/// What lies under a point.
#[derive(Clone, Copy, Debug)]
pub(super) enum Footing {
    /// The height of the ground, and of the brim if that is in a crack.
    Firm {
        bed: f64,
        level: f64,
    },
    Steep,
    Nothing,
}

/// The first face under a point.
struct Face {
    height: f64,
    /// The cosine of its slope.
    flatness: f64,
}

impl Ground {
    /// Colliders stop a spill, and it lies on what is drawn.
    pub(super) fn new(drawn: Surface, colliders: Surface) -> Self {
        Self { drawn, colliders }
    }

    /// How far a level ray goes, if something stops it within `limit`.
    pub(super) fn blocked(&self, from: DVec3, direction: DVec3, limit: f64) -> Option<f64> {
        let hits =
            [&self.drawn, &self.colliders].into_iter().filter_map(|surface| surface.cast(from, direction, limit));
        hits.map(|hit| hit.distance).reduce(f64::min)
    }

    /// The foot of what stands on the ground is level with it, and is passed over.
    fn under(&self, from: DVec3, limit: f64) -> Option<Face> {
        let flatness = |index: usize| triangle::normal(&self.drawn.triangles()[index]).normalize_or_zero().y;
        let hit = self.drawn.cast_where(from, DVec3::NEG_Y, limit, |hit| flatness(hit.triangle) > 0.0)?;
        Some(Face { height: from.y - hit.distance, flatness: flatness(hit.triangle) })
    }

    /// The height of the lower of two level banks, one to each side of a point.
    fn brim(&self, above: DVec3, aside: DVec3) -> Option<f64> {
        let bank = |way: DVec3| self.under(above + way * LEDGE_M, LEDGE_M).filter(|face| face.flatness >= STEEPEST);
        Some(bank(aside)?.height.min(bank(-aside)?.height))
    }

    pub(super) fn footing(&self, from: DVec3, limit: f64) -> Footing {
        let Some(Face { height: bed, flatness }) = self.under(from, limit) else { return Footing::Nothing };
        let above = from.with_y(from.y.min(bed + LEDGE_M));
        let ways = [DVec3::X, DVec3::Z, dvec3(1.0, 0.0, 1.0), dvec3(1.0, 0.0, -1.0)];
        let highest_brim = ways.into_iter().filter_map(|way| self.brim(above, way)).reduce(f64::max);
        match highest_brim {
            Some(level) if level > bed + 1e-6 => Footing::Firm { bed, level },
            _ if flatness >= STEEPEST => Footing::Firm { bed, level: bed },
            _ => Footing::Steep,
        }
    }

    /// How far along a level ray the ground stays firm and above `lowest`, given that it does not at `limit`.
    pub(super) fn edge(&self, from: DVec3, direction: DVec3, limit: f64, lowest: f64) -> f64 {
        let (mut firm, mut past) = (0.0, limit);
        for _ in 0..8 {
            let middle = f64::midpoint(firm, past);
            match self.footing(from + direction * middle, from.y - lowest) {
                Footing::Firm { .. } => firm = middle,
                _ => past = middle,
            }
        }
        firm
    }
}
