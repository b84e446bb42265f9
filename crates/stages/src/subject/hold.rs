//! Which pieces have a chain of touches to the anchor.

use geometry::Piece;

use super::{Anchor, Prepared, Subject, decal};
use crate::core::{Pattern, Skipped};

/// Positions are `f32` in the file, so a gap of exactly the limit may read a little over it.
const ROUNDING_M: f64 = 1e-6;

/// The ground, or a wall.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    pub(crate) axis: usize,
    pub(crate) at: f64,
}

impl Plane {
    const GROUND: Self = Self { axis: 1, at: 0.0 };

    fn is_reached_by(self, piece: &Piece, gap: f64) -> bool {
        piece.bounds().min[self.axis] <= self.at + gap && piece.bounds().max[self.axis] >= self.at - gap
    }
}

#[derive(Debug)]
pub(crate) struct Hold {
    pub(crate) anchor: Anchor,
    pub(crate) plane: Option<Plane>,
    /// By piece.
    pub(crate) held: Vec<bool>,
    /// The pieces that are not held, and not ignored.
    pub(crate) floating: Vec<usize>,
}

impl<'a> Subject<'a> {
    /// The distance within which two surfaces touch, with room for rounding.
    pub(crate) fn reach(&self) -> f64 {
        self.settings.contact.gap_m + ROUNDING_M
    }

    /// The pieces that can be seen. Only these hold a model up, or float.
    pub(crate) fn visible_pieces(&self) -> impl Iterator<Item = &'a Piece> {
        let prepared = self.prepared;
        let pieces = prepared.assembly().pieces().iter().enumerate();
        pieces.filter(|(index, _)| !prepared.is_collapsed(*index)).map(|(_, piece)| piece)
    }

    /// Whether a piece is never reported as loose.
    pub(crate) fn may_float(&self, piece: usize) -> bool {
        let is_ignored = self.settings.contact.ignore.is_some_and(|pattern| is_named(self.prepared, piece, pattern));
        is_ignored || self.prepared.is_collapsed(piece)
    }

    pub(crate) fn hold(&self) -> Result<&Hold, Skipped> {
        let host = match self.settings.contact.anchor {
            None | Some(Anchor::Host) => self.host()?,
            Some(_) => None,
        };
        Ok(self.derived.hold.get_or_init(|| self.find_hold(host)))
    }

    fn find_hold(&self, host: Option<&Prepared>) -> Hold {
        let (contact, assembly, reach) = (&self.settings.contact, self.prepared.assembly(), self.reach());
        let anchor = match contact.anchor {
            Some(anchor) => anchor,
            None if host.is_some() => Anchor::Host,
            None if self.visible_pieces().any(|piece| Plane::GROUND.is_reached_by(piece, reach)) => Anchor::Ground,
            None => Anchor::Body,
        };
        let plane = match anchor {
            Anchor::Ground => Some(Plane::GROUND),
            Anchor::Wall => Some(Plane { axis: 2, at: contact.wall_m }),
            Anchor::Host | Anchor::Body => None,
        };
        let is_visible = |piece: &Piece| {
            assembly.pieces().element_offset(piece).is_some_and(|index| !self.prepared.is_collapsed(index))
        };
        let mut held = if let Some(plane) = plane {
            assembly.held(reach, |piece| plane.is_reached_by(piece, reach) && is_visible(piece))
        } else if let Some(host) = host {
            assembly.held(reach, |piece| is_visible(piece) && host.assembly().touches(piece, reach))
        } else {
            self.main_body()
        };
        if let Some(distance) = contact.decal_m {
            let support = decal::Support { host, plane, distance: distance + ROUNDING_M };
            decal::hold_decals(assembly, &support, reach, &mut held);
        }
        let floating = (0..held.len()).filter(|&piece| !held[piece] && !self.may_float(piece)).collect();
        Hold { anchor, plane, held, floating }
    }

    /// For each piece, whether it is in the touching group with the most area.
    pub(crate) fn main_body(&self) -> Vec<bool> {
        let assembly = self.prepared.assembly();
        let (groups, pieces) = (assembly.groups(self.reach()), assembly.pieces());
        if groups.len() == 1 {
            return vec![true; pieces.len()];
        }
        let (mut largest, mut most_area): (&[usize], f64) = (&[], -1.0);
        for group in &groups {
            let area = group.iter().map(|&piece| pieces[piece].area()).sum();
            if area > most_area {
                (largest, most_area) = (group, area);
            }
        }
        let mut in_body = vec![false; pieces.len()];
        for &piece in largest {
            in_body[piece] = true;
        }
        in_body
    }
}

/// By its node, or by all of its materials: a trunk is not excused by the leaf that is welded to it.
fn is_named(prepared: &Prepared, piece: usize, pattern: &Pattern) -> bool {
    let (model, part) = (&prepared.model, prepared.part_of(piece));
    if model.name_of(part.node).is_some_and(|name| pattern.matches_name(name)) {
        return true;
    }
    let members = prepared.assembly().pieces()[piece].members();
    let share_a_primitive = |&a: &u32, &b: &u32| part.primitive_of(a as usize).triangles.contains(&(b as usize));
    members.chunk_by(share_a_primitive).all(|run| {
        let material = model.material(part.primitive_of(run[0] as usize));
        material.is_some_and(|material| pattern.matches_name(&material.name))
    })
}
