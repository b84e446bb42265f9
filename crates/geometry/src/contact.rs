//! Which pieces touch which, without looking at every pair.

use std::sync::OnceLock;

use glam::DVec3;

use crate::bounds::Bounds;
use crate::bvh::Bvh;
use crate::piece::Piece;
use crate::surface::{Gap, Surface};

/// The pieces of one model, indexed in space.
#[derive(Debug)]
pub struct Assembly {
    pieces: Vec<Piece>,
    bvh: Bvh,
    surface: OnceLock<Surface>,
}

impl Assembly {
    pub fn new(pieces: Vec<Piece>) -> Self {
        let bvh = Bvh::new(pieces.len(), |index| *pieces[index].bounds());
        Self { pieces, bvh, surface: OnceLock::new() }
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// Every triangle, built on first use.
    pub fn surface(&self) -> &Surface {
        self.surface.get_or_init(|| self.pieces.iter().flat_map(Piece::triangles).collect())
    }

    /// Whether a piece of another model comes within `gap`, lies in this one's solid, or has swallowed part of it.
    pub fn touches(&self, piece: &Piece, gap: f64) -> bool {
        self.surface().is_within(piece.surface(), gap)
            || piece.lies(|point| self.encloses(point))
            || self.bvh.any_near(piece.bounds(), |own| self.pieces[own].lies_inside(piece))
    }

    /// The innermost piece round a point decides: a pillar in a room is solid, and the hollow of a thick shell is
    /// not. Where no one piece closes round the point, the pieces may still do so together.
    pub fn encloses(&self, point: DVec3) -> bool {
        let mut least_volume = f64::INFINITY;
        let mut innermost_winding = None;
        self.bvh.each_near(&Bounds::point(point), |index| {
            let piece = &self.pieces[index];
            let volume = piece.bounds().size().element_product();
            if piece.bounds().contains(point) && volume < least_volume {
                let winding = piece.surface().winding(point);
                if winding.abs() > 0.5 {
                    least_volume = volume;
                    innermost_winding = Some(winding);
                }
            }
        });
        match innermost_winding {
            Some(winding) => winding > 0.0,
            None => self.surface().encloses(point),
        }
    }

    /// Whether one of these pieces lies inside another of them.
    pub fn is_hollow_of_another(&self, piece: &Piece) -> bool {
        self.bvh.any_near(piece.bounds(), |other| {
            !std::ptr::eq(piece, &self.pieces[other]) && piece.lies_inside(&self.pieces[other])
        })
    }

    /// For each piece, whether a chain of touches leads from it to one that `anchored` picks.
    pub fn held(&self, gap: f64, anchored: impl Fn(&Piece) -> bool) -> Vec<bool> {
        let mut flood = Flood::new(self, gap);
        let seeds: Vec<usize> = (0..self.pieces.len()).filter(|&index| anchored(&self.pieces[index])).collect();
        flood.spread(seeds);
        flood.reached
    }

    pub fn select(&self, chosen: &[bool]) -> Selection<'_> {
        let pieces: Vec<&Piece> =
            self.pieces.iter().zip(chosen).filter_map(|(piece, &is)| is.then_some(piece)).collect();
        Selection { bvh: Bvh::new(pieces.len(), |index| *pieces[index].bounds()), pieces }
    }

    /// The sets of pieces that are joined by chains of touches.
    pub fn groups(&self, gap: f64) -> Vec<Vec<usize>> {
        let mut flood = Flood::new(self, gap);
        let mut groups = Vec::new();
        for seed in 0..self.pieces.len() {
            if !flood.reached[seed] {
                groups.push(flood.spread(vec![seed]));
            }
        }
        groups
    }
}

/// Some of an assembly's pieces.
#[derive(Debug)]
pub struct Selection<'a> {
    pieces: Vec<&'a Piece>,
    bvh: Bvh,
}

impl Selection<'_> {
    /// Whether a piece lies inside one of these.
    pub fn any_encloses(&self, piece: &Piece) -> bool {
        self.bvh.any_near(piece.bounds(), |index| piece.lies_inside(self.pieces[index]))
    }

    /// The shortest way from a piece to any of these, if it is less than `limit`.
    pub fn nearest(&self, piece: &Piece, limit: f64) -> Option<Gap> {
        let mut nearest = None;
        let apart = |bounds: &Bounds| bounds.distance_squared(piece.bounds()).sqrt();
        self.bvh.search(limit, apart, |index, best| {
            let other = self.pieces[index];
            if apart(other.bounds()) < best
                && let Some(gap) = piece.surface().gap_to(other.surface(), best)
            {
                nearest = Some(gap);
                return gap.length();
            }
            best
        });
        nearest
    }
}

/// A breadth-first search that drops spent branches of the tree, so a dense stack of pieces stays linear.
struct Flood<'a> {
    assembly: &'a Assembly,
    gap: f64,
    /// For each piece.
    reached: Vec<bool>,
    /// For each node of the BVH, whether every piece under it has been reached.
    spent: Vec<bool>,
}

impl<'a> Flood<'a> {
    fn new(assembly: &'a Assembly, gap: f64) -> Self {
        Self {
            assembly,
            gap,
            reached: vec![false; assembly.pieces.len()],
            spent: vec![false; assembly.bvh.nodes.len()],
        }
    }

    fn spread(&mut self, mut queue: Vec<usize>) -> Vec<usize> {
        for &seed in &queue {
            self.reached[seed] = true;
        }
        let mut next = 0;
        while let Some(&from) = queue.get(next) {
            let piece = &self.assembly.pieces[from];
            self.collect(0, piece, &piece.bounds().grown(self.gap), &mut queue);
            next += 1;
        }
        queue
    }

    fn collect(&mut self, index: usize, from: &Piece, region: &Bounds, queue: &mut Vec<usize>) {
        let Assembly { pieces, bvh, .. } = self.assembly;
        let node = &bvh.nodes[index];
        if self.spent[index] || !node.bounds.overlaps(region) {
            return;
        }
        if let Some(children) = node.children() {
            for child in children {
                self.collect(child, from, region, queue);
            }
            self.spent[index] = children.iter().all(|&child| self.spent[child]);
            return;
        }
        for item in bvh.items(node) {
            if !self.reached[item] && from.touches(&pieces[item], self.gap) {
                self.reached[item] = true;
                queue.push(item);
            }
        }
        self.spent[index] = bvh.items(node).all(|item| self.reached[item]);
    }
}
