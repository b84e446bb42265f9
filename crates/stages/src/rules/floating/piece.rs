//! Pieces with no chain of touches to the anchor.

use geometry::contact::Selection;
use geometry::{Bounds, DVec3, Gap, Mark, Piece};

use super::Floating;
use crate::core::units::{Unit, counted, metres, place, rounded};
use crate::core::{Finding, PieceGroup, Rule, Skipped, Stage, Text, listed, part_label};
use crate::rules::check::{Check, Needs};
use crate::subject::{Anchor, Hold, Plane, Subject};

pub static PIECE: Rule = Rule::new(
    "floating/piece",
    Stage::Floating,
    Text {
        checks: "A piece has no chain of touches to the anchor. `measured` is its distance from the nearest held surface. Pieces that touch each other are shown as one group.",
        why: "A piece that hangs in the air looks attached from the angle at which it was modelled, and from no other.",
        configure: "floating = { gap_m = 0.005, ignore = '^(leaf|Eye)' }",
        fix: "In Edit Mode, hover over the piece and press L. Move it until it sinks into what should hold it, or delete it. For a card that is meant to lie just off a face, set `floating.decal_m`.",
    },
)
.in_unit(Unit::Metres);

pub(super) const CHECK: Check<Floating> = Check { rules: &[&PIECE], run: check, needs: Needs::Model };

/// A floating piece, and the shortest way from it to anything that is held.
struct Loose {
    piece: usize,
    gap: Option<Gap>,
    /// The gap leads to a held piece, and not to the anchor itself.
    leads_to_piece: bool,
}

impl Loose {
    fn distance(&self) -> f64 {
        self.gap.map_or(f64::INFINITY, |gap| gap.length())
    }

    /// As in "9 mm from the ground".
    fn describe(&self, anchor: Anchor) -> String {
        let name = match anchor {
            Anchor::Host => "the host",
            Anchor::Ground => "the ground",
            Anchor::Body => "the main body",
            Anchor::Wall => "the wall",
        };
        match self.gap {
            None => "with nothing to hold it".into(),
            Some(gap) if self.leads_to_piece && anchor != Anchor::Body => {
                format!("{} from a piece that {name} holds", metres(gap.length()))
            }
            Some(gap) => format!("{} from {name}", metres(gap.length())),
        }
    }
}

fn check(subject: &Subject, _: &Floating, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let hold = subject.hold()?;
    if hold.floating.is_empty() {
        return Ok(());
    }
    let held = subject.prepared.assembly().select(&hold.held);
    let mut loose: Vec<Loose> = hold.floating.iter().map(|&piece| nearest_hold(subject, hold, &held, piece)).collect();
    loose.sort_by(|a, b| b.distance().total_cmp(&a.distance()));

    let mut groups = vec![None; loose.len()];
    for (id, places) in (1..).zip(touching_sets(subject, &loose)) {
        let members: Vec<&Loose> = places.iter().map(|&place| &loose[place]).collect();
        let group = describe_group(subject, hold.anchor, id, &members);
        for place in places {
            groups[place] = Some(group.clone());
        }
    }
    for (one, group) in loose.iter().zip(groups) {
        findings.push(Finding { group, ..finding(subject, hold.anchor, one) });
    }
    Ok(())
}

fn nearest_hold(subject: &Subject, hold: &Hold, held: &Selection, index: usize) -> Loose {
    let piece = &subject.prepared.assembly().pieces()[index];
    let to_anchor = match (hold.plane, subject.host()) {
        (Some(plane), _) => gap_to_plane(piece, plane),
        (None, Ok(Some(host))) if hold.anchor == Anchor::Host => {
            piece.surface().gap_to(host.assembly().surface(), f64::INFINITY)
        }
        (None, _) => None,
    };
    let to_piece = held.nearest(piece, to_anchor.map_or(f64::INFINITY, |gap| gap.length()));
    Loose { piece: index, gap: to_piece.or(to_anchor), leads_to_piece: to_piece.is_some() }
}

fn gap_to_plane(piece: &Piece, Plane { axis, at }: Plane) -> Option<Gap> {
    let height = |corner: &DVec3| (corner[axis] - at).abs();
    let from = piece.triangles().flatten().min_by(|a, b| height(a).total_cmp(&height(b)))?;
    Some(Gap { from, to: from + DVec3::AXES[axis] * (at - from[axis]) })
}

fn finding(subject: &Subject, anchor: Anchor, loose: &Loose) -> Finding {
    let (piece, part) = (&subject.prepared.assembly().pieces()[loose.piece], subject.prepared.part_of(loose.piece));
    let middle = piece.bounds().center();
    let message = format!(
        "a piece of {} with {} floats at {}, {}",
        part_label(subject.model, part),
        counted(piece.members().len(), "triangle"),
        place(middle),
        loose.describe(anchor)
    );
    let mut finding =
        Finding::new(&PIECE, message).set_by("floating.gap_m").on_node(subject.model, part.node).at(middle);
    if let Some(gap) = loose.gap {
        finding = finding.measuring(gap.length(), subject.settings.contact.gap_m);
        finding = subject.mark(finding, || Mark::Span(gap.from, gap.to));
    }
    subject.mark(finding, || Mark::Triangles(piece.triangles().collect()))
}

/// The places in `loose` of the pieces that are joined by touches, set by set, in the order of `loose`.
fn touching_sets(subject: &Subject, loose: &[Loose]) -> Vec<Vec<usize>> {
    if loose.len() == 1 {
        return vec![vec![0]];
    }
    let assembly = subject.prepared.assembly();
    let mut places = vec![None; assembly.pieces().len()];
    for (place, one) in loose.iter().enumerate() {
        places[one.piece] = Some(place);
    }
    let mut sets = Vec::new();
    for group in assembly.groups(subject.reach()) {
        let mut members: Vec<usize> = group.into_iter().filter_map(|piece| places[piece]).collect();
        if !members.is_empty() {
            members.sort_unstable();
            sets.push(members);
        }
    }
    sets.sort_unstable();
    sets
}

/// `members` has the furthest first, and is not empty.
fn describe_group(subject: &Subject, anchor: Anchor, id: usize, members: &[&Loose]) -> PieceGroup {
    let pieces = members.iter().map(|member| &subject.prepared.assembly().pieces()[member.piece]);
    let triangles = pieces.clone().map(|piece| piece.members().len()).sum();
    let middle = Bounds::around(pieces.map(|piece| *piece.bounds())).center();
    let mut labels: Vec<String> =
        members.iter().map(|member| part_label(subject.model, subject.prepared.part_of(member.piece))).collect();
    labels.sort_unstable();
    labels.dedup();
    let nearest = members[members.len() - 1];
    let (labels, size) = (listed(&labels), counted(triangles, "triangle"));
    let what = match members.len() {
        1 => format!("a piece of {labels} with {size} floats"),
        count => format!("{} of {labels} with {size} float together", counted(count, "piece")),
    };
    PieceGroup {
        id,
        pieces: members.len(),
        triangles,
        gap_m: nearest.gap.map(|gap| rounded(gap.length())),
        message: format!("{what} at {}, {}", place(middle), nearest.describe(anchor)),
    }
}
