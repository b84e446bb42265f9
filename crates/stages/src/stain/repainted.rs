use std::collections::BTreeSet;

use model::{Format, Model, Picture};

use super::paint::painted_cells;
use crate::registry::Text;
use crate::subject::{Subject, Unknown};
use crate::units::Unit;
use crate::{Finding, Mark, Prepared, Rule};

pub(super) static HOST_REPAINTED: Rule = Rule::error(
    "stain/host-repainted",
    Text {
        checks: "A base colour picture of the layer is the host's, with part of it painted over. The same picture encoded again or resized is not, nor is another in like colours, nor one with almost nothing of the host's left.",
        why: "It is a second copy of the host's picture for each layer, and goes stale when the host is repainted.",
        configure: "stain.policy = \"refuse\"",
        fix: "Model the stain as a film a few millimetres off the host, with the layer's own material.",
    },
);

pub(super) fn color_pictures(model: &Model) -> BTreeSet<usize> {
    let materials = model.drawn_materials().into_iter().flatten().map(|index| &model.materials[index]);
    materials.filter_map(|material| material.base_color()?.pictures.first().copied()).collect()
}

pub(super) fn check(subject: &Subject, host: &Prepared, findings: &mut Vec<Finding>) -> Result<(), Unknown> {
    let originals: Vec<&Picture> =
        color_pictures(&host.model).into_iter().map(|index| &host.model.pictures()[index]).collect();
    for index in color_pictures(subject.model).into_iter().filter(|_| !originals.is_empty()) {
        let own = &subject.model.pictures()[index];
        if originals.iter().any(|original| own.bytes().is_some() && original.bytes() == own.bytes()) {
            continue;
        }
        let mut kin = Vec::new();
        for original in &originals {
            let theirs = original
                .pixels()
                .map_err(|cause| format!("the host's {} cannot be decoded: {cause}", original.label))?;
            let is_jpeg = own.format == Some(Format::Jpeg);
            kin.extend(painted_cells(theirs, crate::cut_edge::pixels(own)?, is_jpeg).map(|cells| (original, cells)));
        }
        // A host may have two pictures that are each other's repaint, and the layer may use either.
        let painted = |cells: &[bool]| cells.iter().filter(|&&cell| cell).count() as f64 / cells.len() as f64;
        let Some((original, (width, cells))) =
            kin.into_iter().min_by(|a, b| painted(&a.1.1).total_cmp(&painted(&b.1.1)))
        else {
            continue;
        };
        if cells.contains(&true) {
            let share = painted(&cells);
            let message = format!(
                "{} is the host's {} with {} of it painted over",
                own.label,
                original.label,
                Unit::Share.show(share.max(0.001))
            );
            let finding = Finding::new(&HOST_REPAINTED, message)
                .measuring(share, 0.0)
                .set_by("stain.policy")
                .at_pointer(format!("/images/{index}"));
            findings.push(subject.mark(finding, || Mark::Texels { picture: index, width, cells }));
        }
    }
    Ok(())
}
