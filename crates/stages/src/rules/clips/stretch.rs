//! Skin that a pose pulls apart.

use geometry::Mark;

use super::player::{Derived, Frame, Take};
use super::watcher::{ClipRule, Figure, Watcher};
use crate::core::units::{Unit, metres};
use crate::core::{Rule, Stage, Text};
use crate::subject::Edge;

pub(super) static RULE: ClipRule = ClipRule {
    rule: Rule::new(
        "clips/stretch",
        Stage::Clips,
        Text {
            checks: "An edge grows by more than `stretch_m` from its length at rest. `measured` is the most.",
            why: "A vertex that is weighted to the wrong bone draws a spike across the character.",
            configure: "clips.all.stretch_m = '10 cm'",
            fix: "Go to that time, select the marked vertex in Edit Mode, and look at Sidebar > Item > Vertex Weights. Remove the weight of the bone that should not move it.",
        },
    )
    .in_unit(Unit::Metres),
    key: "stretch_m",
    limit: |group| Some(group.stretch_m?.0),
    needs: Derived::Edges,
    watch,
};

struct Stretch<'a> {
    take: &'a Take<'a>,
    limit: f64,
    /// It starts at the limit, which spares most edges a square root.
    most: f64,
    worst: Option<(&'a Edge, f64)>,
}

fn watch<'a>(take: &'a Take<'a>, limit: Option<f64>) -> Box<dyn Watcher + 'a> {
    let limit = limit.unwrap_or(0.0);
    Box::new(Stretch { take, limit, most: limit, worst: None })
}

impl Watcher for Stretch<'_> {
    fn see(&mut self, frame: &Frame) {
        for edge in &self.take.actor.edges {
            let [from, to] = edge.ends_in(&frame.positions);
            let longest = edge.rest_length + self.most;
            if from.distance_squared(to) > longest * longest {
                self.most = from.distance(to) - edge.rest_length;
                self.worst = Some((edge, frame.time_s));
            }
        }
    }

    fn finish(self: Box<Self>) -> Figure {
        let Some((edge, time_s)) = self.worst else { return Figure::default() };
        let (actor, frame) = (self.take.actor, self.take.frame(time_s));
        let growth = |edge: &Edge| {
            let [from, to] = edge.ends_in(&frame.positions);
            from.distance(to) - edge.rest_length
        };
        let stretched: Vec<&Edge> = actor.edges.iter().filter(|edge| growth(edge) > self.limit).collect();
        // A stray vertex stretches all of its edges, and each of its neighbours only one.
        let count_at = |point: u32| stretched.iter().filter(|edge| edge.ends.contains(&point)).count();
        let [a, b] = edge.ends;
        let [stray, other] = if count_at(a) >= count_at(b) { [a, b] } else { [b, a] }.map(|point| point as usize);
        let (node, other_node) = (actor.points.mover(stray), actor.points.mover(other));

        let (most, time) = (metres(self.most), Unit::Seconds.show(time_s));
        let mut what_it_does = format!("stretches an edge by {most} at {time}, at a vertex of {}", actor.label(node));
        if other_node != node {
            what_it_does += &format!(" whose neighbour follows {}", actor.label(other_node));
        }
        Figure {
            value: self.most,
            what_it_does,
            time_s: Some(time_s),
            against_time_s: None,
            node: Some(node),
            position: Some(frame.positions[stray]),
            marks: actor.marks(|| {
                let edges = stretched.iter().map(|edge| edge.ends_in(&frame.positions)).collect();
                vec![actor.triangles_at(&frame, |point| point == stray), Mark::Edges(edges)]
            }),
        }
    }
}
