//! Turns a model and its findings into what the renderer draws.

use std::collections::BTreeMap;

use geometry::Mark;
use geometry::silhouette::Silhouette;
use project::internal::{Preview, PreviewFinding};
use project::{Severity, Stage};
use render::{Body, Fault, Moment, Setting, Subject, Walk};
use report::text::plain;
use stages::clearance::Kind;
use stages::units::counted;
use stages::{Finding, Game, registry};

/// As the clearance stage casts them.
const RAY_SPACING_M: f64 = 0.05;
const MAX_RAYS: usize = 100_000;

/// How to draw the faults that a waiver or the baseline excuses.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Waived {
    /// After the others, and saying so.
    Labelled,
    AsFailures,
}

/// With no setting. The error says why there is nothing to draw.
pub(super) fn of<'a>(path: &str, preview: &'a Preview, waived: Waived) -> Result<Subject<'a>, String> {
    let mut title = plain(path);
    if let Some(&count) = preview.outcome.measures.get("triangles") {
        title += &format!(": {}", counted(count as usize, "triangle"));
    }
    let faults = faults(&preview.findings, waived);
    Ok(Subject { title, model: preview.model()?, host: preview.host(), faults, setting: None })
}

/// Failures first. Floating pieces that touch each other are one fault.
fn faults(findings: &[PreviewFinding], waived: Waived) -> Vec<Fault<'_>> {
    let is_excused = |judged: &PreviewFinding| judged.waived && waived == Waived::Labelled;
    let mut findings = Vec::from_iter(findings);
    findings.sort_by_key(|judged| (is_excused(judged), judged.severity != Severity::Error));

    let mut faults: Vec<Fault> = Vec::new();
    let mut fault_of_group = BTreeMap::new();
    for judged in findings {
        let finding = &judged.finding;
        if let Some(group) = &finding.group {
            let index = *fault_of_group.entry(group.id).or_insert(faults.len());
            if let Some(fault) = faults.get_mut(index) {
                fault.marks.extend(&finding.marks);
                continue;
            }
        }
        faults.push(fault(finding, is_excused(judged)));
    }
    for index in fault_of_group.into_values() {
        keep_shortest_span(&mut faults[index].marks);
    }
    faults
}

fn fault(finding: &Finding, is_excused: bool) -> Fault<'_> {
    let message = match &finding.group {
        Some(group) if group.pieces > 1 => &group.message,
        _ => &finding.message,
    };
    let note = if is_excused { " (waived)" } else { "" };
    let Finding { time_s, against_time_s, .. } = *finding;
    Fault {
        rule: &finding.rule,
        is_excused,
        label: plain(&format!("{}{note}: {message}", finding.rule)),
        marks: finding.marks.iter().collect(),
        moment: finding.clip_index.map(|clip| Moment { clip, time_s, against_time_s }),
        is_of_skeleton: registry::stage_of(&finding.rule) == Some(Stage::Rig),
    }
}

fn keep_shortest_span(marks: &mut Vec<&Mark>) {
    let length = |mark: &Mark| if let Mark::Span(from, to) = mark { from.distance(*to) } else { f64::INFINITY };
    let spans = marks.extract_if(.., |mark| matches!(mark, Mark::Span(..)));
    let shortest = spans.min_by(|a, b| length(a).total_cmp(&length(b)));
    marks.extend(shortest);
}

/// Where a player meets the model, if its class or build step says.
pub(super) fn setting(preview: &Preview, game: &Game) -> Option<Setting> {
    if let Some(walks) = &preview.walks {
        let walks =
            walks.iter().map(|walk| Walk { caption: walk.caption.clone(), from: walk.from.into(), to: walk.to.into() });
        return Some(Setting::Room { walks: walks.collect() });
    }
    let passage = preview.outcome.passage.as_ref()?;
    let body = most_telling_body(game, &passage.passes);
    Some(match passage.kind {
        Kind::Wall => {
            let way = *preview.outcome.measures.get("way_m")?;
            Setting::Corridor { square: game.named("square").ok()?, way, body }
        }
        Kind::Doorway => Setting::Doorway { opening: passage.opening, body, rays: open_rays(preview).map(Box::new) },
    })
}

/// The widest that passes, or else the narrowest that does not.
fn most_telling_body(game: &Game, passes: &[String]) -> Option<Body> {
    let mut bodies = Vec::new();
    for (name, &width) in &game.bodies {
        bodies.push(Body { name: name.clone(), width, passes: passes.contains(name) });
    }
    bodies.sort_by(|a, b| a.width.total_cmp(&b.width));
    bodies.iter().rfind(|body| body.passes).or(bodies.first()).cloned()
}

fn open_rays(preview: &Preview) -> Option<Silhouette> {
    let layer = preview.model().ok()?;
    let mut rays = Silhouette::over(&preview.host().unwrap_or(layer).bounds(), RAY_SPACING_M, MAX_RAYS)?;
    for model in preview.host().into_iter().chain([layer]) {
        rays.block(model.near().flat_map(|part| part.mesh.iter()));
    }
    Some(rays)
}
