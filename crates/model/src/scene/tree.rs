use serde_json::Value;

use crate::Json;

/// The hierarchy that `children` gives, however broken.
#[derive(Debug)]
pub(crate) struct Tree {
    /// The first node that claims each as a child.
    pub(crate) parents: Vec<Option<usize>>,
    /// Each further claim, as a parent and a child.
    pub(crate) second_claims: Vec<(usize, usize)>,
    /// The root above each node. `None` in or under a loop.
    pub(crate) tops: Vec<Option<usize>>,
    /// When a depth-first walk enters each node, and when it has entered all under it.
    spans: Vec<(usize, usize)>,
}

impl Tree {
    pub(crate) fn new(root: &Value) -> Self {
        let nodes = root.list("nodes");
        let (mut parents, mut second_claims) = (vec![None; nodes.len()], Vec::new());
        for (parent, node) in nodes.iter().enumerate() {
            for child in node.indices("children") {
                match parents[child] {
                    None => parents[child] = Some(parent),
                    Some(first) if first != parent => second_claims.push((parent, child)),
                    Some(_) => {}
                }
            }
        }
        let (mut tops, mut spans) = (vec![None; nodes.len()], vec![(0, 0); nodes.len()]);
        let mut clock = 0;
        for top in (0..nodes.len()).filter(|&node| parents[node].is_none()) {
            let mut stack = vec![(top, false)];
            while let Some((node, is_leaving)) = stack.pop() {
                if is_leaving {
                    spans[node].1 = clock;
                } else if tops[node].replace(top).is_none() {
                    spans[node].0 = clock;
                    clock += 1;
                    stack.push((node, true));
                    let own = nodes[node].indices("children").filter(|&child| parents[child] == Some(node));
                    stack.extend(own.map(|child| (child, false)));
                }
            }
        }
        Self { parents, second_claims, tops, spans }
    }

    /// Whether `node` is `above`, or under it.
    pub(crate) fn is_within(&self, node: usize, above: usize) -> bool {
        self.tops[node].is_some() && (self.spans[above].0..self.spans[above].1).contains(&self.spans[node].0)
    }

    /// A node that is its own ancestor, through first or second claims.
    pub(crate) fn looped_node(&self) -> Option<usize> {
        let under_loop = self.tops.iter().position(Option::is_none);
        let in_loop =
            under_loop.and_then(|node| std::iter::successors(Some(node), |&n| self.parents[n]).nth(self.tops.len()));
        in_loop.or_else(|| {
            self.second_claims.iter().find(|&&(parent, child)| self.is_within(parent, child)).map(|claim| claim.1)
        })
    }
}
