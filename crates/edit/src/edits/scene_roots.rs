use std::collections::BTreeSet;

use geometry::DMat4;
use model::Json;
use serde_json::json;

use crate::document::references::List;
use crate::json::JsonMut;
use crate::{Document, Error, Result};

/// Leaves each scene with the nodes that it held, and with only roots in its list.
pub fn correct_scene_roots(document: &mut Document) -> Result<()> {
    let mut parents = vec![None; document.list(List::Nodes).len()];
    for (parent, node) in document.list(List::Nodes).iter().enumerate() {
        node.indices("children").for_each(|child| parents[child] = Some(parent));
    }
    for scene in 0..document.list(List::Scenes).len() {
        let listed = roots_of(document, scene);
        let is_below_listed = |node: usize| ancestors(&parents, node).any(|above| listed.contains(&above));
        let (below, tops): (BTreeSet<usize>, BTreeSet<usize>) = listed.iter().partition(|&&node| is_below_listed(node));
        document.json["scenes"][scene]
            .retain_items("nodes", |node| !node.as_index().is_some_and(|n| below.contains(&n)));
        for node in tops {
            if parents[node].is_some() {
                part_from_parent(document, &parents, node)?;
                parents[node] = None;
            }
        }
    }
    Ok(())
}

fn roots_of(document: &Document, scene: usize) -> BTreeSet<usize> {
    document.list(List::Scenes)[scene].indices("nodes").collect()
}

fn ancestors(parents: &[Option<usize>], node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(parents[node], |&above| parents[above])
}

/// The node stays where it was, in every scene that held it.
fn part_from_parent(document: &mut Document, parents: &[Option<usize>], node: usize) -> Result<()> {
    let (moved, own) = (document.moved_nodes(), &document.source.nodes[node]);
    let is_offset = !own.world.abs_diff_eq(own.local, 1e-9)
        || ancestors(parents, node)
            .any(|above| moved.contains(&node) && document.source.nodes[above].local != DMat4::IDENTITY);
    if ancestors(parents, node).any(|above| moved.contains(&above)) || (is_offset && moved.contains(&node)) {
        return Err(Error::new(format!("a clip needs {} to stay under its parent", document.node_label(node))));
    }
    if is_offset {
        document.set_local(node, own.world)?;
    }
    for scene in 0..document.list(List::Scenes).len() {
        let listed = roots_of(document, scene);
        if !listed.contains(&node) && ancestors(parents, node).any(|above| listed.contains(&above)) {
            document.json["scenes"][scene].push_item("nodes", json!(node));
        }
    }
    if let Some(parent) = parents[node] {
        document.json["nodes"][parent].retain_items("children", |child| child.as_index() != Some(node));
    }
    Ok(())
}
