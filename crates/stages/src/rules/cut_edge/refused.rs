use std::collections::BTreeMap;

use geometry::{Mark, triangle};
use model::{Alpha, Model, Part, Primitive};

use super::alpha::{Cutter, Texture};
use crate::core::units::counted;
use crate::core::{Finding, Rule, Skipped, Stage, Text, material_label};
use crate::rules::check::{Check, Needs};
use crate::rules::policy::Policed;
use crate::subject::{Subject, Uvs, pixels};

static REFUSED: Rule = Rule::new(
    "cut-edge/refused",
    Stage::CutEdge,
    Text {
        checks: "On part of a drawn triangle, the alpha is under the cutoff (`MASK`) or under 0.05 (`BLEND`). That is the base colour texture's, times the colour factor's, times the vertex colour's. Variants and fallback textures count.",
        why: "A cut edge shimmers and thins out with distance, and the GPU pays for the clear part too.",
        configure: "cut_edge.policy = \"refuse\"",
        fix: "Model the outline with the Knife tool (K). Then unplug Alpha on the Principled BSDF, and set it to 1.",
    },
);

static IDLE_MASK: Rule = Rule::new(
    "cut-edge/idle-mask",
    Stage::CutEdge,
    Text {
        checks: "A material is a mask, and its alpha cuts nothing from the triangles that it is on.",
        why: "The GPU tests alpha at every pixel for nothing.",
        configure: "cut_edge.policy = \"refuse\"",
        fix: "Unplug Alpha on the Principled BSDF and set it to 1, so that the material exports as opaque.",
    },
)
.warning();

pub(super) const CHECK: Check<Policed> = Check { rules: &[&REFUSED, &IDLE_MASK], run: check, needs: Needs::Model };

const BLEND_CUTOFF: f64 = 0.05;

/// A primitive that can be drawn with some material.
#[derive(Clone, Copy)]
struct Use<'a> {
    part: &'a Part,
    primitive: &'a Primitive,
}

/// The triangles that one material cuts.
struct Cut<'a> {
    triangles: Vec<(&'a Part, usize)>,
    /// The encoding of the base colour texture that they were cut with, if it plays a part.
    texture: Option<usize>,
    has_vertex_alpha: bool,
}

fn check(subject: &Subject, _: &Policed, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let mut result = Ok(());
    for (material, uses) in uses_by_material(subject.model) {
        match check_material(subject, material, &uses) {
            Ok(Some(finding)) => {
                let finding = finding.about(&subject.model.materials[material].name).set_by("cut_edge.policy");
                findings.push(finding.at_pointer(format!("/materials/{material}")));
            }
            Ok(None) => {}
            Err(skipped) => result = Err(skipped),
        }
    }
    result
}

/// Of the materials that are not opaque, at every LOD and in every variant.
fn uses_by_material(model: &Model) -> BTreeMap<usize, Vec<Use<'_>>> {
    let mut uses: BTreeMap<usize, Vec<Use>> = BTreeMap::new();
    for part in model.drawn() {
        for primitive in part.primitives.iter() {
            for material in model.materials_of(primitive).into_iter().flatten() {
                if model.materials[material].alpha != Alpha::Opaque {
                    uses.entry(material).or_default().push(Use { part, primitive });
                }
            }
        }
    }
    uses
}

fn check_material(subject: &Subject, index: usize, uses: &[Use]) -> Result<Option<Finding>, Skipped> {
    let (model, material) = (subject.model, &subject.model.materials[index]);
    let cutoff = match material.alpha {
        Alpha::Mask { cutoff } => cutoff,
        Alpha::Opaque | Alpha::Blend => BLEND_CUTOFF,
    };
    // An engine draws one encoding of the texture, and it may be any of them.
    let mut encodings: Vec<Option<usize>> =
        material.base_color().iter().flat_map(|binding| &binding.pictures).map(|&picture| Some(picture)).collect();
    if encodings.is_empty() {
        encodings.push(None);
    }
    let mut skipped = None;
    for encoding in encodings {
        match find_cut(model, index, encoding, cutoff, uses) {
            Ok(cut) if cut.triangles.is_empty() => {}
            Ok(cut) => return Ok(Some(refusal(subject, index, cutoff, &cut))),
            Err(cause) => skipped = Some(cause),
        }
    }
    match skipped {
        Some(cause) => Err(cause),
        None if material.alpha == Alpha::Blend => Ok(None),
        None => {
            let message = format!("{} is a mask that cuts nothing", material_label(model, index));
            Ok(Some(Finding::new(&IDLE_MASK, message)))
        }
    }
}

fn find_cut<'a>(
    model: &'a Model,
    material: usize,
    encoding: Option<usize>,
    cutoff: f64,
    uses: &[Use<'a>],
) -> Result<Cut<'a>, Skipped> {
    let material = &model.materials[material];
    let may_have_alpha = |&picture: &usize| model.pictures()[picture].header.is_none_or(|it| it.may_have_alpha);
    let encoding = encoding.filter(may_have_alpha);
    let texture = match (encoding, material.base_color()) {
        (Some(picture), Some(binding)) => Some(Texture { pixels: pixels(&model.pictures()[picture])?, binding }),
        _ => None,
    };
    let mut cutter = Cutter::new(texture, material.color.w, cutoff);
    let mut cut = Cut { triangles: Vec::new(), texture: encoding, has_vertex_alpha: false };
    for &Use { part, primitive } in uses {
        let colors = model.vertex_colors(primitive);
        if colors.is_none() && !cutter.can_cut_alone() {
            continue;
        }
        let uvs = texture.map(|texture| Uvs::of(model, primitive, texture.binding)).transpose()?;
        for index in primitive.triangles.clone() {
            let corners = part.mesh.triangles[index];
            let alphas = corners.map(|corner| colors.as_ref().map_or(1.0, |colors| colors.at(corner).w));
            let uvs = corners.map(|corner| uvs.as_ref().map(|uvs| uvs.at(corner)).unwrap_or_default());
            if triangle::area(&part.mesh.triangle(index)) > 0.0 && cutter.cuts(&uvs, alphas)? {
                cut.triangles.push((part, index));
                cut.has_vertex_alpha |= alphas.iter().any(|&alpha| alpha < 1.0);
            }
        }
    }
    Ok(cut)
}

fn refusal(subject: &Subject, material: usize, cutoff: f64, cut: &Cut) -> Finding {
    let (model, factor) = (subject.model, subject.model.materials[material].color.w);
    let mut sources = Vec::new();
    if let Some(picture) = cut.texture {
        sources.push(model.pictures()[picture].label.as_str());
    }
    if cut.has_vertex_alpha {
        sources.push("its vertex colours");
    }
    if factor < 1.0 || sources.is_empty() {
        sources.push("its colour factor");
    }
    let message = format!(
        "{} cuts an edge out of {}, where the alpha of {} is under {cutoff}",
        material_label(model, material),
        counted(cut.triangles.len(), "triangle"),
        sources.join(" times that of ")
    );
    let (part, first) = cut.triangles[0];
    let finding = Finding::new(&REFUSED, message)
        .measuring(cut.triangles.len() as f64, 0.0)
        .on_node(model, part.node)
        .at(triangle::center(&part.mesh.triangle(first)));
    subject.mark(finding, || match cut.texture.map(|picture| (picture, model.pictures()[picture].pixels())) {
        Some((picture, Ok(pixels))) if !cut.has_vertex_alpha => {
            let cells = pixels.pixels().map(|pixel| f64::from(pixel[3]) / 255.0 * factor < cutoff).collect();
            Mark::Texels { picture, width: pixels.width(), cells }
        }
        _ => Mark::Triangles(cut.triangles.iter().map(|(part, index)| part.mesh.triangle(*index)).collect()),
    })
}
