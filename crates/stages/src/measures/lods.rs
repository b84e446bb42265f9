//! What is drawn at each LOD. An object with fewer LODs than the rest stays at its far one.

use std::collections::BTreeMap;

use model::{Model, Part};

pub(super) fn parts(model: &Model, lod: u32) -> impl Iterator<Item = &Part> {
    model.drawn().filter(move |part| {
        let node = &model.nodes[part.node];
        node.level.is_none_or(|level| level == lod || (level < lod && node.is_far))
    })
}

/// For each LOD in the file, the triangles of [`parts`]. A file with no LODs has only LOD 0.
pub(super) fn triangles(model: &Model) -> BTreeMap<u32, usize> {
    #[derive(Default)]
    struct Added {
        /// Replaced at the next LOD.
        passing: usize,
        staying: usize,
    }
    let mut added: BTreeMap<u32, Added> = BTreeMap::new();
    let mut staying = 0;
    for part in model.drawn() {
        let (node, count) = (&model.nodes[part.node], part.mesh.triangles.len());
        match node.level {
            Some(lod) if node.is_far => added.entry(lod).or_default().staying += count,
            Some(lod) => added.entry(lod).or_default().passing += count,
            None => staying += count,
        }
    }
    if added.is_empty() {
        return BTreeMap::from([(0, staying)]);
    }
    let mut totals = BTreeMap::new();
    for (lod, added) in added {
        staying += added.staying;
        totals.insert(lod, staying + added.passing);
    }
    totals
}
