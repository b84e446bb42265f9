//! Pieces with no chain of touches to the anchor.

use geometry::contact::Selection;
use geometry::{DVec3, Gap, Piece, Surface};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::finding::node_label;
use crate::registry::Text;
use crate::subject::{Subject, Unknown};
use crate::units::{Length, Offset, counted, metres, place};
use crate::{Finding, Mark, Pattern, Prepared, Rule};

static PIECE: Rule = Rule::error(
    "floating/piece",
    Text {
        checks: "A piece has no chain of touches to the anchor. `measured` is its distance from the nearest held surface.",
        why: "A piece that hangs in the air looks attached from the angle at which it was modelled, and from no other.",
        configure: "floating = { gap_m = 0.005, ignore = '^(leaf|Eye)' }",
        fix: "In Edit Mode, hover over the piece and press L. Move it until it sinks into what should hold it, or delete it.",
    },
);

pub(crate) static RULES: &[&Rule] = &[&PIECE];

/// Positions are `f32` in the file, so a gap of exactly the limit may read a little over it.
const ROUNDING_M: f64 = 1e-6;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Floating {
    /// Surfaces that come this near touch. The default is 0.005.
    gap_m: Length,
    /// What holds the model. The default is the host, else the ground if a piece reaches it, else the body.
    pub(crate) anchor: Option<Anchor>,
    /// For the wall anchor, the Z of the wall. The default is 0.
    wall_m: Offset,
    /// Pieces of these nodes or materials are never reported.
    ignore: Option<Pattern>,
}

impl Default for Floating {
    fn default() -> Self {
        Self { gap_m: Length(0.005), anchor: None, wall_m: Offset(0.0), ignore: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Anchor {
    Host,
    Ground,
    Body,
    Wall,
}

/// Which pieces are held.
#[derive(Debug)]
pub(crate) struct Hold {
    anchor: Anchor,
    /// The ground or the wall, as an axis and a place along it.
    plane: Option<(usize, f64)>,
    held: Vec<bool>,
    /// Not held, and not ignored.
    pub(crate) floating: Vec<usize>,
}

impl Subject<'_> {
    /// The distance within which two surfaces touch.
    pub(crate) fn gap(&self) -> f64 {
        self.case.rules.floating.as_ref().map_or(Floating::default().gap_m, |floating| floating.gap_m).0
    }

    pub(crate) fn touches(&self, host: &Prepared, piece: &Piece) -> bool {
        host.assembly().touches(piece, self.gap() + ROUNDING_M)
    }

    pub(crate) fn hold(&self) -> Result<&Hold, Unknown> {
        let options = self.case.rules.floating.as_ref();
        let asked = options.and_then(|options| options.anchor);
        let host = if asked.is_none_or(|anchor| anchor == Anchor::Host) { self.host()? } else { None };
        Ok(self.hold.get_or_init(|| {
            let (assembly, gap) = (self.case.prepared.assembly(), self.gap() + ROUNDING_M);
            let reaches = |piece: &Piece, (axis, at): (usize, f64)| {
                piece.bounds().min[axis] <= at + gap && piece.bounds().max[axis] >= at - gap
            };
            let is_grounded = || assembly.pieces().iter().any(|piece| reaches(piece, (1, 0.0)));
            let anchor = asked
                .or(host.map(|_| Anchor::Host))
                .unwrap_or_else(|| if is_grounded() { Anchor::Ground } else { Anchor::Body });
            let plane = match anchor {
                Anchor::Ground => Some((1, 0.0)),
                Anchor::Wall => Some((2, options.map_or(0.0, |options| options.wall_m.0))),
                Anchor::Host | Anchor::Body => None,
            };
            let held = match (plane, host) {
                (Some(plane), _) => assembly.held(gap, |piece| reaches(piece, plane)),
                (None, Some(host)) => assembly.held(gap, |piece| self.touches(host, piece)),
                (None, None) => main_body(self.case.prepared, gap),
            };
            let ignore = options.and_then(|options| options.ignore.as_ref());
            let is_ignored = |piece| ignore.is_some_and(|pattern| is_named(self.case.prepared, piece, pattern));
            let floating = (0..held.len()).filter(|&piece| !held[piece] && !is_ignored(piece)).collect();
            Hold { anchor, plane, held, floating }
        }))
    }
}

fn main_body(prepared: &Prepared, gap: f64) -> Vec<bool> {
    let (groups, pieces) = (prepared.assembly().groups(gap), prepared.assembly().pieces());
    let mut held = vec![groups.len() == 1; pieces.len()];
    if groups.len() > 1 {
        let with_area =
            groups.iter().map(|group| (group.iter().map(|&piece| pieces[piece].area()).sum::<f64>(), group));
        let largest = with_area.rev().max_by(|a, b| a.0.total_cmp(&b.0));
        largest.into_iter().flat_map(|(_, group)| group).for_each(|&piece| held[piece] = true);
    }
    held
}

/// By its node, or by all of its materials: a trunk is not excused by the leaf that is welded to it.
fn is_named(prepared: &Prepared, piece: usize, pattern: &Pattern) -> bool {
    let (model, part) = (&prepared.model, prepared.part_of(piece));
    let members = prepared.assembly().pieces()[piece].members();
    let mut runs = members.chunk_by(|&a, &b| part.primitive_of(a as usize).triangles.contains(&(b as usize)));
    model.name_of(part.node).is_some_and(|name| pattern.is_match(name))
        || runs.all(|run| {
            model.material(part.primitive_of(run[0] as usize)).is_some_and(|material| pattern.is_match(&material.name))
        })
}

pub(crate) fn check(subject: &Subject, findings: &mut Vec<Finding>) -> Result<(), Unknown> {
    let (hold, prepared) = (subject.hold()?, subject.case.prepared);
    if hold.floating.is_empty() {
        return Ok(());
    }
    let pieces = prepared.assembly().pieces();
    let host = subject.case.host.filter(|_| hold.anchor == Anchor::Host).map(|host| host.assembly().surface());
    let held = prepared.assembly().select(&hold.held);
    let mut gaps: Vec<(usize, Option<(Gap, bool)>)> =
        hold.floating.iter().map(|&piece| (piece, nearest_hold(&pieces[piece], hold, &held, host))).collect();
    let length = |gap: &Option<(Gap, bool)>| gap.map_or(f64::INFINITY, |(gap, _)| gap.length());
    gaps.sort_by(|a, b| length(&b.1).total_cmp(&length(&a.1)));

    let anchor = match hold.anchor {
        Anchor::Host => "the host",
        Anchor::Ground => "the ground",
        Anchor::Body => "the main body",
        Anchor::Wall => "the wall",
    };
    let held_piece = if hold.anchor == Anchor::Body { anchor.into() } else { format!("a piece that {anchor} holds") };
    for (index, gap) in gaps {
        let (piece, node) = (&pieces[index], prepared.part_of(index).node);
        let instance =
            prepared.part_of(index).instance.map(|number| format!(" (instance {number})")).unwrap_or_default();
        let how = gap.map_or("with nothing to hold it".into(), |(gap, is_to_a_piece)| {
            format!("{} from {}", metres(gap.length()), if is_to_a_piece { &held_piece } else { anchor })
        });
        let (label, middle) = (node_label(subject.model, node), piece.bounds().center());
        let size = counted(piece.members().len(), "triangle");
        let mut finding = Finding::new(
            &PIECE,
            format!("a piece of {label}{instance} with {size} floats at {}, {how}", place(middle)),
        );
        if let Some((gap, _)) = gap {
            finding = subject.mark(finding.measuring(gap.length(), subject.gap()), || Mark::Span(gap.from, gap.to));
        }
        let finding = finding.set_by("floating.gap_m").on_node(subject.model, node).at(middle);
        findings.push(subject.mark(finding, || Mark::Triangles(piece.triangles().collect())));
    }
    Ok(())
}

/// With whether it leads to a held piece, and not to the anchor itself.
fn nearest_hold(piece: &Piece, hold: &Hold, held: &Selection, host: Option<&Surface>) -> Option<(Gap, bool)> {
    let to_plane = hold.plane.and_then(|(axis, at)| {
        let from: DVec3 =
            piece.triangles().flatten().min_by(|a, b| (a[axis] - at).abs().total_cmp(&(b[axis] - at).abs()))?;
        Some(Gap { from, to: from + DVec3::AXES[axis] * (at - from[axis]) })
    });
    let to_anchor = to_plane.or_else(|| piece.surface().gap_to(host?, f64::INFINITY));
    let limit = to_anchor.map_or(f64::INFINITY, |gap| gap.length());
    held.nearest(piece, limit).map(|gap| (gap, true)).or(to_anchor.map(|gap| (gap, false)))
}
