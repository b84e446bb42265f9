//! A piece that leaves the body.

use geometry::Mark;

use super::player::{Derived, Frame, Take};
use super::watcher::{ClipRule, Figure, Watcher};
use crate::core::units::{Unit, metres};
use crate::core::{Rule, Stage, Text};
use crate::subject::{Contacts, LoosePiece};

pub(super) static RULE: ClipRule = ClipRule {
    rule: Rule::new(
        "clips/comes-apart",
        Stage::Clips,
        Text {
            checks: "A piece that touches the main body at rest, by a chain of touches, gets further than `apart_m` from all that still does. `measured` is the furthest. The class's `floating.gap_m` and `floating.ignore` count.",
            why: "A hat or a buckle that follows no bone stays behind in the air.",
            configure: "clips.all.apart_m = '5 cm'",
            fix: "Parent the object to the bone that should carry it (Ctrl+P > Bone), or give its vertices that bone's weight. If it is meant to be thrown, name it in `floating.ignore`.",
        },
    )
    .in_unit(Unit::Metres),
    key: "apart_m",
    limit: |group| Some(group.apart_m?.0),
    needs: Derived::Body,
    watch,
};

struct Furthest<'a> {
    take: &'a Take<'a>,
    contacts: Contacts<'a>,
    /// It starts at the limit, since to show that a piece is nearer than that is quicker than to measure it.
    most: f64,
    worst: Option<(LoosePiece, f64)>,
}

fn watch<'a>(take: &'a Take<'a>, limit: Option<f64>) -> Box<dyn Watcher + 'a> {
    Box::new(Furthest { take, contacts: take.actor.body.contacts(), most: limit.unwrap_or(0.0), worst: None })
}

impl Watcher for Furthest<'_> {
    fn wants_frames(&self) -> bool {
        self.take.actor.body.has_several_pieces()
    }

    fn see(&mut self, frame: &Frame) {
        if let Some(loose) = self.contacts.furthest_loose(&frame.positions, self.most) {
            self.most = loose.gap.length();
            self.worst = Some((loose, frame.time_s));
        }
    }

    fn finish(self: Box<Self>) -> Figure {
        let Some((loose, time_s)) = self.worst else { return Figure::default() };
        let actor = self.take.actor;
        let (node, mover) = (actor.points.node(loose.point), actor.points.mover(loose.point));
        let (most, time) = (metres(self.most), Unit::Seconds.show(time_s));
        let mut what_it_does = format!("leaves a piece of {} {most} from the body at {time}", actor.label(node));
        if mover != node {
            what_it_does += &format!(", as it follows {}", actor.label(mover));
        }
        Figure {
            value: self.most,
            what_it_does,
            time_s: Some(time_s),
            against_time_s: None,
            node: Some(mover),
            position: Some(loose.gap.from),
            marks: actor.marks(|| vec![Mark::Triangles(loose.triangles), Mark::Span(loose.gap.from, loose.gap.to)]),
        }
    }
}
