//! The hierarchy that `children` gives, however broken.

use std::ops::Range;

use serde_json::Value;

use crate::json::Json;

#[derive(Debug)]
pub(crate) struct Tree {
    /// The first node that claims each as a child.
    pub(crate) parents: Vec<Option<usize>>,
    pub(crate) second_claims: Vec<Claim>,
    /// The root above each node. `None` in or under a loop.
    pub(crate) roots: Vec<Option<usize>>,
    /// Numbering the nodes depth first, the numbers of each node and of all under it.
    subtrees: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    pub(crate) parent: usize,
    pub(crate) child: usize,
}

enum Step {
    Enter(usize),
    Leave(usize),
}

impl Tree {
    pub(crate) fn new(root: &Value) -> Self {
        let nodes = root.list("nodes");
        let mut parents = vec![None; nodes.len()];
        let mut second_claims = Vec::new();
        for (parent, node) in nodes.iter().enumerate() {
            for child in node.indices("children") {
                match parents[child] {
                    None => parents[child] = Some(parent),
                    Some(first) if first != parent => second_claims.push(Claim { parent, child }),
                    Some(_) => {}
                }
            }
        }

        let mut roots = vec![None; nodes.len()];
        let mut subtrees = vec![0..0; nodes.len()];
        let mut entered = 0;
        for root in (0..nodes.len()).filter(|&node| parents[node].is_none()) {
            let mut stack = vec![Step::Enter(root)];
            while let Some(step) = stack.pop() {
                match step {
                    Step::Leave(node) => subtrees[node].end = entered,
                    // Its parent lists it twice.
                    Step::Enter(node) if roots[node].is_some() => {}
                    Step::Enter(node) => {
                        roots[node] = Some(root);
                        subtrees[node].start = entered;
                        entered += 1;
                        stack.push(Step::Leave(node));
                        let children = nodes[node].indices("children").filter(|&child| parents[child] == Some(node));
                        stack.extend(children.map(Step::Enter));
                    }
                }
            }
        }
        Self { parents, second_claims, roots, subtrees }
    }

    /// Whether `node` is `above`, or under it.
    pub(crate) fn is_within(&self, node: usize, above: usize) -> bool {
        self.roots[node].is_some() && self.subtrees[above].contains(&self.subtrees[node].start)
    }

    /// A node that is its own ancestor, through first or second claims.
    pub(crate) fn looped_node(&self) -> Option<usize> {
        if let Some(mut node) = self.roots.iter().position(Option::is_none) {
            // It may only hang under the loop. This many steps up are sure to end inside it.
            for _ in 0..self.parents.len() {
                node = self.parents[node]?;
            }
            return Some(node);
        }
        self.second_claims.iter().find(|claim| self.is_within(claim.parent, claim.child)).map(|claim| claim.child)
    }
}
