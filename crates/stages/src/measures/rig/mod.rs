//! Skins, morph targets and clips.

mod clip_length_s;
mod clips;
mod influences;
mod joints;
mod morph_targets;
mod unweighted_vertices;

pub(super) static MEASURES: &[&super::Measure] = &[
    &joints::MEASURE,
    &influences::MEASURE,
    &unweighted_vertices::MEASURE,
    &morph_targets::MEASURE,
    &clips::MEASURE,
    &clip_length_s::MEASURE,
];
