use std::collections::BTreeSet;

use geometry::Mark;
use model::{Format, Model, Picture};

use super::is_refused;
use super::paint::{Paint, find_paint};
use crate::core::units::Unit;
use crate::core::{Finding, Rule, Skipped, Stage, Text};
use crate::rules::Rules;
use crate::rules::check::{Check, Needs};
use crate::rules::policy::Policed;
use crate::subject::{Prepared, Subject, pixels};

static HOST_REPAINTED: Rule = Rule::new(
    "stain/host-repainted",
    Stage::Stain,
    Text {
        checks: "A base colour texture of the layer is the host's, with part of it painted over, even if it is also flipped, turned or made darker. The same texture encoded again, resized or reduced to a palette is not, nor is another in like colours, nor one with almost nothing of the host's left.",
        why: "It is a second copy of the host's texture for each layer, and goes stale when the host is repainted.",
        configure: "stain.policy = \"refuse\"",
        fix: "Model the stain as a film a few millimetres off the host, with the layer's own material.",
    },
)
.in_unit(Unit::Share);

pub(super) const CHECK: Check<Policed> = Check { rules: &[&HOST_REPAINTED], run: check, needs: Needs::Model };

/// The least share that a message gives, so that a speck does not read as nothing.
const LEAST_SHOWN: f64 = 0.001;

/// Decodes the layer's textures that the rule will compare, which is most of its time.
pub fn decode_ahead(rules: &Rules, layer: &Prepared, host: Option<&Prepared>) {
    if is_refused(rules) && host.is_some_and(|host| !color_textures(&host.model).is_empty()) {
        for index in color_textures(&layer.model) {
            // A failure is kept with the texture, and the rule reports it.
            _ = layer.model.pictures()[index].pixels();
        }
    }
}

fn color_textures(model: &Model) -> BTreeSet<usize> {
    let materials = model.possible_materials().into_iter().flatten().map(|index| &model.materials[index]);
    materials.filter_map(|material| material.base_color()?.pictures.first().copied()).collect()
}

fn check(subject: &Subject, _: &Policed, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let host = &subject.required_host()?.model;
    let originals: Vec<&Picture> = color_textures(host).into_iter().map(|index| &host.pictures()[index]).collect();
    for index in color_textures(subject.model) {
        let own = &subject.model.pictures()[index];
        let Some((original, paint)) = nearest_original(own, &originals)? else { continue };
        let share = paint.share();
        if share == 0.0 {
            continue;
        }
        let shown = Unit::Share.show(share.max(LEAST_SHOWN));
        let message = format!("{} is the host's {} with {shown} of it painted over", own.label, original.label);
        let finding = Finding::new(&HOST_REPAINTED, message)
            .measuring(share, 0.0)
            .set_by("stain.policy")
            .at_pointer(format!("/images/{index}"));
        findings.push(subject.mark(finding, || Mark::Texels {
            picture: index,
            width: paint.columns,
            cells: paint.cells,
        }));
    }
    Ok(())
}

/// The host's texture that `own` was made from, if any. A host may have two that are each other's repaint, and the
/// layer may use either, so it is the one that leaves the least paint.
fn nearest_original<'a>(own: &Picture, originals: &[&'a Picture]) -> Result<Option<(&'a Picture, Paint)>, Skipped> {
    if own.bytes().is_some() && originals.iter().any(|original| original.bytes() == own.bytes()) {
        return Ok(None);
    }
    let mut nearest: Option<(&Picture, Paint)> = None;
    for &original in originals {
        let theirs =
            original.pixels().map_err(|cause| format!("the host's {} cannot be decoded: {cause}", original.label))?;
        if let Some(paint) = find_paint(theirs, pixels(own)?, own.format == Some(Format::Jpeg))
            && nearest.as_ref().is_none_or(|(_, least)| paint.share() < least.share())
        {
            nearest = Some((original, paint));
        }
    }
    Ok(nearest)
}
