//! Moves a part of a node's transform into its mesh and its children, so that nothing moves.

use std::collections::{BTreeMap, BTreeSet};

use geometry::{DMat3, DMat4, DVec3};
use model::Json;
use serde_json::json;

use super::transform_mesh::transform_mesh;
use crate::document::extensions::{self, INSTANCING, LIGHTS};
use crate::document::references::List;
use crate::{Document, Error, Result};

/// A transform this near to none is left alone.
const NEGLIGIBLE: f64 = 1e-6;

/// Leaves the nodes, and those above them, with a scale of 1 in the world.
pub fn apply_scale(document: &mut Document, nodes: &[usize]) -> Result<()> {
    apply(document, nodes, |world| {
        let x = (world.x_axis * world.determinant().signum()).normalize();
        let y = world.y_axis.reject_from_normalized(x).normalize();
        let mirrored_in_x = DMat3::from_cols(x, y, x.cross(y));
        // A mirror can be taken out along any axis. The one that leaves the least rotation is the one that was used.
        let signs = [DVec3::ONE, DVec3::new(-1.0, -1.0, 1.0), DVec3::new(-1.0, 1.0, -1.0)];
        let choices = if world.determinant() < 0.0 { &signs[..] } else { &signs[..1] };
        let trace = |turn: &DMat3| turn.x_axis.x + turn.y_axis.y + turn.z_axis.z;
        let turns = choices.iter().map(|&signs| mirrored_in_x * DMat3::from_diagonal(signs));
        turns.max_by(|a, b| trace(a).total_cmp(&trace(b))).unwrap_or(mirrored_in_x)
    })
}

/// Leaves the nodes, and those above them, with no rotation in the world.
pub fn apply_rotation(document: &mut Document, nodes: &[usize]) -> Result<()> {
    apply(document, nodes, |world| DMat3::from_diagonal(DVec3::from([0, 1, 2].map(|axis| world.col(axis).length()))))
}

/// `kept` gives what is left of the rotation and scale of a world transform.
fn apply(document: &mut Document, nodes: &[usize], kept: impl Fn(DMat3) -> DMat3) -> Result<()> {
    let all = &document.source.nodes;
    let (mut baked, mut seen) = (BTreeMap::new(), BTreeSet::new());
    for &first in nodes {
        for node in std::iter::successors(Some(first), |&node| all[node].parent).take_while(|&node| seen.insert(node)) {
            let world = DMat3::from_mat4(all[node].world);
            let taken = kept(world).inverse() * world;
            if !taken.is_finite() || !taken.inverse().is_finite() {
                return Err(Error::new(format!("{} has a scale of 0", document.node_label(node))));
            }
            if !taken.abs_diff_eq(DMat3::IDENTITY, NEGLIGIBLE) {
                baked.insert(node, DMat4::from_mat3(taken));
            }
        }
    }
    let locals = all.iter().map(|node| node.local).collect::<Vec<_>>();
    bake(document, &locals, &baked)
}

/// Says why [`bake`] could not change these nodes' frames, if it could not.
pub(super) fn check_bakeable(document: &Document, baked: &BTreeMap<usize, DMat4>) -> Result<()> {
    let (moved, joints) = (document.moved_nodes(), document.joints());
    for (index, node) in document.source.nodes.iter().enumerate() {
        let json = &document.json["nodes"][index];
        let is_baked = baked.contains_key(&index);
        let obstacle = match extensions::unknown_on(json) {
            _ if !is_baked && !node.parent.is_some_and(|parent| baked.contains_key(&parent)) => continue,
            _ if moved.contains(&index) => "is animated".into(),
            _ if !is_baked => continue,
            _ if joints.contains(&index) => "is a joint".into(),
            _ if json.has("camera") || json.extension(LIGHTS).is_some() => "holds a camera or a light".into(),
            _ if json.extension(INSTANCING).is_some() => "has GPU instances".into(),
            Some(name) => format!("has {name}, which may depend on its transform"),
            None => continue,
        };
        return Err(Error::new(format!("{} {obstacle}", document.node_label(index))));
    }
    Ok(())
}

/// Takes each matrix out of its node's frame, and puts it into that node's mesh and children.
pub(super) fn bake(document: &mut Document, locals: &[DMat4], baked: &BTreeMap<usize, DMat4>) -> Result<()> {
    check_bakeable(document, baked)?;
    let nodes = &document.source.nodes;
    // For each mesh, the transforms that its nodes want, each with those nodes.
    let mut wanted: BTreeMap<usize, Vec<(DMat4, Vec<usize>)>> = BTreeMap::new();
    for (index, node) in nodes.iter().enumerate() {
        let (above, own) = (node.parent.and_then(|parent| baked.get(&parent)), baked.get(&index));
        if above.is_some() || own.is_some() {
            let [above, own] = [above, own].map(|matrix| matrix.copied().unwrap_or(DMat4::IDENTITY));
            document.set_local(index, above * locals[index] * own.inverse())?;
        }
        if let Some(mesh) = node.mesh {
            // Only its joints place a skinned mesh.
            let matrix = own.filter(|_| node.skin.is_none()).copied().unwrap_or(DMat4::IDENTITY);
            let groups = wanted.entry(mesh).or_default();
            match groups
                .iter_mut()
                .find(|(other, _)| (other.inverse() * matrix).abs_diff_eq(DMat4::IDENTITY, NEGLIGIBLE))
            {
                Some((_, members)) => members.push(index),
                None => groups.push((matrix, vec![index])),
            }
        }
    }
    for (mesh, mut groups) in wanted {
        // The first group keeps the mesh, so it is changed last, after the others have taken their copies.
        groups.sort_by_key(|(matrix, _)| *matrix != DMat4::IDENTITY);
        for (number, (matrix, members)) in groups.into_iter().enumerate().rev() {
            let own =
                if number == 0 { mesh } else { document.add(List::Meshes, document.json["meshes"][mesh].clone()) };
            for node in members {
                document.json["nodes"][node]["mesh"] = json!(own);
            }
            if matrix != DMat4::IDENTITY {
                transform_mesh(document, own, matrix)?;
            }
        }
    }
    Ok(())
}
