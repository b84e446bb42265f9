//! Cards that are laid a little off a face on purpose, so that the two do not flicker.

use geometry::contact::Assembly;
use geometry::{Bounds, Bvh, DVec3, Piece, Surface, Triangle, triangle};

use super::{Plane, Prepared};

/// How far a flat piece's corners may be from one plane.
const FLATNESS_M: f64 = 0.001;
/// The cosine of 5°.
const PARALLEL: f64 = 0.996;
/// A triangle that lies over several faces is halved at most this many times. Then its corners speak for it.
const MOST_SPLITS: u32 = 8;

/// What a decal may lie on, besides the model's own held pieces.
pub(super) struct Support<'a> {
    pub(super) host: Option<&'a Prepared>,
    pub(super) plane: Option<Plane>,
    pub(super) distance: f64,
}

struct Card {
    piece: usize,
    normal: DVec3,
}

/// Marks each decal as held, with all that touches it.
pub(super) fn hold_decals(assembly: &Assembly, support: &Support, reach: f64, held: &mut [bool]) {
    let pieces = assembly.pieces();
    let loose = (0..pieces.len()).filter(|&piece| !held[piece]);
    let cards: Vec<Card> =
        loose.filter_map(|piece| Some(Card { piece, normal: flat_normal(&pieces[piece])? })).collect();
    if cards.is_empty() {
        return;
    }
    let groups = assembly.groups(reach);
    let mut group_of = vec![0; pieces.len()];
    for (group, members) in groups.iter().enumerate() {
        for &piece in members {
            group_of[piece] = group;
        }
    }
    // The assembly's surface has the triangles of its pieces in order.
    let piece_of: Vec<usize> = pieces
        .iter()
        .enumerate()
        .flat_map(|(index, piece)| std::iter::repeat_n(index, piece.members().len()))
        .collect();
    let card_tree = Bvh::new(cards.len(), |card| *pieces[cards[card].piece].bounds());

    let mut waiting: Vec<usize> = (0..cards.len()).collect();
    let mut is_waiting = vec![true; cards.len()];
    while let Some(next) = waiting.pop() {
        is_waiting[next] = false;
        let card = &cards[next];
        let is_held = |triangle: usize| held[piece_of[triangle]];
        let bed = Bed { own: assembly.surface(), is_held: &is_held, support, normal: card.normal };
        if held[card.piece] || !pieces[card.piece].triangles().all(|one| bed.carries(&one, MOST_SPLITS)) {
            continue;
        }
        for &piece in &groups[group_of[card.piece]] {
            held[piece] = true;
            // A decal may lie on another.
            card_tree.each_near(&pieces[piece].bounds().grown(support.distance), |other| {
                if !is_waiting[other] && !held[cards[other].piece] {
                    is_waiting[other] = true;
                    waiting.push(other);
                }
            });
        }
    }
}

/// `None` unless the piece is flat.
fn flat_normal(piece: &Piece) -> Option<DVec3> {
    let largest = piece.triangles().max_by(|a, b| triangle::area(a).total_cmp(&triangle::area(b)))?;
    let normal = triangle::normal(&largest).try_normalize()?;
    let is_flat = piece.triangles().flatten().all(|corner| (corner - largest[0]).dot(normal).abs() <= FLATNESS_M);
    is_flat.then_some(normal)
}

/// The held faces that are parallel to one card.
struct Bed<'a> {
    own: &'a Surface,
    is_held: &'a dyn Fn(usize) -> bool,
    support: &'a Support<'a>,
    normal: DVec3,
}

impl Bed<'_> {
    /// Whether all of a triangle is near enough to the bed.
    fn carries(&self, one: &Triangle, splits_left: u32) -> bool {
        // What is near a face is a convex region, so a face that is near all three corners is near all between them.
        if self.has_face_near(one) {
            return true;
        }
        if !one.iter().all(|corner| self.has_face_near(&[*corner])) {
            return false;
        }
        let [a, b, c] = *one;
        let [ab, bc, ca] = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
        let quarters = [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]];
        splits_left == 0 || quarters.iter().all(|quarter| self.carries(quarter, splits_left - 1))
    }

    /// Whether any one face is near all of the points.
    fn has_face_near(&self, points: &[DVec3]) -> bool {
        let distance = self.support.distance;
        if let Some(plane) = self.support.plane
            && self.normal[plane.axis].abs() >= PARALLEL
            && points.iter().all(|point| (point[plane.axis] - plane.at).abs() <= distance)
        {
            return true;
        }
        let fits = |face: &Triangle| {
            triangle::normal(face).normalize_or_zero().dot(self.normal).abs() >= PARALLEL
                && points.iter().all(|&point| triangle::closest_point(face, point).distance(point) <= distance)
        };
        let region = Bounds::point(points[0]).grown(distance);
        let host = self.support.host.map(|host| host.assembly().surface());
        self.own.bvh().any_near(&region, |face| (self.is_held)(face) && fits(&self.own.triangles()[face]))
            || host.is_some_and(|host| host.bvh().any_near(&region, |face| fits(&host.triangles()[face])))
    }
}
