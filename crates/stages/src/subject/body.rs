//! The pieces that touch each other at rest, followed from pose to pose.
//!
//! Two pieces mostly go on touching by the same two triangles. So each contact is remembered, and only a pose that
//! breaks the body up is searched anew.

use std::collections::BTreeMap;
use std::sync::Arc;

use geometry::{Bvh, DVec3, DisjointSets, Gap, Mesh, Piece, Triangle, triangle};
use model::Points;

use super::Subject;

/// A piece this small across has been scaled to nothing, which is how a clip hides a thing.
const HIDDEN_SIZE_M: f64 = 1e-5;

/// The main body at rest. Triangles are numbered as in [`Points::rest`].
#[derive(Default)]
pub(crate) struct Body {
    triangles: Vec<[u32; 3]>,
    pieces: Vec<BodyPiece>,
    /// Surfaces that come this near touch.
    reach: f64,
    contacts_at_rest: Vec<Contact>,
}

struct BodyPiece {
    members: Vec<u32>,
    area: f64,
    may_float: bool,
}

/// Two pieces, and a triangle of each by which they touched in some pose.
#[derive(Clone, Copy)]
struct Contact {
    pieces: [u32; 2],
    triangles: [u32; 2],
}

/// A piece that has left the body.
pub(crate) struct LoosePiece {
    /// One of its points.
    pub(crate) point: usize,
    pub(crate) triangles: Vec<Triangle>,
    pub(crate) gap: Gap,
}

impl Subject<'_> {
    pub(crate) fn body(&self, points: &Points) -> Body {
        let first_triangles: BTreeMap<usize, usize> =
            points.parts().iter().map(|span| (span.part, span.triangles.start)).collect();
        let mut pieces = Vec::new();
        for (index, is_in_body) in self.main_body().into_iter().enumerate() {
            if is_in_body {
                let piece = &self.prepared.assembly().pieces()[index];
                let first = first_triangles[&self.prepared.part_index(index)] as u32;
                let members = piece.members().iter().map(|member| first + member).collect();
                pieces.push(BodyPiece { members, area: piece.area(), may_float: self.may_float(index) });
            }
        }
        let triangles = points.rest().triangles.clone();
        let body = Body { triangles, pieces, reach: self.reach(), contacts_at_rest: Vec::new() };
        let mut contacts = body.contacts();
        contacts.furthest_loose(&points.rest().positions, f64::INFINITY);
        Body { contacts_at_rest: contacts.known, ..body }
    }
}

impl Body {
    pub(crate) fn has_several_pieces(&self) -> bool {
        self.pieces.len() > 1
    }

    pub(crate) fn contacts(&self) -> Contacts<'_> {
        Contacts { body: self, known: self.contacts_at_rest.clone() }
    }

    fn posed_pieces(&self, positions: &[DVec3]) -> Vec<Piece> {
        let mesh = Arc::new(Mesh { positions: positions.to_vec(), triangles: self.triangles.clone() });
        self.pieces.iter().map(|piece| Piece::new(&mesh, piece.members.clone())).collect()
    }

    fn holds(&self, contact: &Contact, positions: &[DVec3]) -> bool {
        let [a, b] =
            contact.triangles.map(|index| self.triangles[index as usize].map(|point| positions[point as usize]));
        triangle::are_within(&a, &b, (self.reach * self.reach).next_up())
    }

    /// For each piece, whether it is in the set with the most area. What may float is no body, however large.
    fn largest_set(&self, sets: &mut DisjointSets) -> Vec<bool> {
        let roots: Vec<usize> = (0..self.pieces.len() as u32).map(|piece| sets.root(piece) as usize).collect();
        let mut areas = vec![0.0; roots.len()];
        for (piece, &root) in self.pieces.iter().zip(&roots).filter(|(piece, _)| !piece.may_float) {
            areas[root] += piece.area;
        }
        let largest = roots.iter().copied().min_by(|&a, &b| areas[b].total_cmp(&areas[a]));
        roots.iter().map(|&root| Some(root) == largest).collect()
    }
}

/// What is known of a body's contacts in one clip.
pub(crate) struct Contacts<'a> {
    body: &'a Body,
    known: Vec<Contact>,
}

impl Contacts<'_> {
    /// The piece that is furthest from what still hangs together, if that is more than `least`.
    pub(crate) fn furthest_loose(&mut self, positions: &[DVec3], least: f64) -> Option<LoosePiece> {
        let body = self.body;
        let mut sets = DisjointSets::new(body.pieces.len());
        self.known.retain(|contact| body.holds(contact, positions));
        for contact in &self.known {
            sets.join(contact.pieces[0], contact.pieces[1]);
        }
        // No contact closes a circle, so this many join every piece.
        if self.known.len() + 1 >= body.pieces.len() {
            return None;
        }
        let pieces = body.posed_pieces(positions);
        let bvh = Bvh::new(pieces.len(), |index| *pieces[index].bounds());
        self.find_contacts(&pieces, &bvh, &mut sets);
        let is_held = body.largest_set(&mut sets);

        let mut furthest: Option<(usize, Gap)> = None;
        for (index, piece) in pieces.iter().enumerate() {
            if is_held[index] || body.pieces[index].may_float || piece.bounds().size().length() < HIDDEN_SIZE_M {
                continue;
            }
            let least = furthest.map_or(least, |(_, gap)| gap.length());
            if let Some(gap) = gap_if_over(least, piece, &pieces, &bvh, &is_held) {
                furthest = Some((index, gap));
            }
        }
        let (index, gap) = furthest?;
        let point = body.triangles[body.pieces[index].members[0] as usize][0] as usize;
        Some(LoosePiece { point, triangles: pieces[index].triangles().collect(), gap })
    }

    /// Joins the sets that touch in this pose.
    fn find_contacts(&mut self, pieces: &[Piece], bvh: &Bvh, sets: &mut DisjointSets) {
        let reach = self.body.reach;
        let mut pairs = Vec::new();
        let was_held = self.body.largest_set(sets);
        for (a, piece) in pieces.iter().enumerate().filter(|(a, _)| !was_held[*a]) {
            let region = piece.bounds().grown(reach);
            bvh.each_near(&region, |b| {
                if (was_held[b] || a < b) && region.overlaps(pieces[b].bounds()) {
                    pairs.push([a as u32, b as u32]);
                }
            });
        }
        for &[a, b] in &pairs {
            if sets.root(a) != sets.root(b)
                && let Some(triangles) = pieces[a as usize].contact(&pieces[b as usize], reach)
            {
                self.known.push(Contact { pieces: [a, b], triangles });
                sets.join(a, b);
            }
        }
        for [a, b] in pairs {
            let (first, second) = (&pieces[a as usize], &pieces[b as usize]);
            if sets.root(a) != sets.root(b) && (first.lies_inside(second) || second.lies_inside(first)) {
                sets.join(a, b);
            }
        }
    }
}

/// The shortest way from a piece to any that is held, if it is longer than `least`.
fn gap_if_over(least: f64, piece: &Piece, pieces: &[Piece], bvh: &Bvh, is_held: &[bool]) -> Option<Gap> {
    let is_near = |other: usize| is_held[other] && piece.contact(&pieces[other], least).is_some();
    if least.is_infinite() || bvh.any_near(&piece.bounds().grown(least), is_near) {
        return None;
    }
    let mut nearest = None;
    let apart = |bounds: &geometry::Bounds| bounds.distance_squared(piece.bounds()).sqrt();
    bvh.search(f64::INFINITY, apart, |other, best| {
        if is_held[other]
            && apart(pieces[other].bounds()) < best
            && let Some(gap) = piece.surface().gap_to(pieces[other].surface(), best)
        {
            nearest = Some(gap);
            return gap.length();
        }
        best
    });
    nearest
}
