use std::ops::Range;

use crate::bounds::Bounds;

const LEAF_SIZE: usize = 4;

/// A bounding volume hierarchy, split at the median so that no input makes it deep.
#[derive(Debug)]
pub struct Bvh {
    /// Node 0 is the root, and a child comes after its parent.
    pub(crate) nodes: Vec<Node>,
    order: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub(crate) bounds: Bounds,
    first: u32,
    /// Zero in a branch, whose children are `first` and the node after it.
    count: u32,
}

/// An item while the tree is being built.
struct Entry {
    center: [f32; 3],
    item: u32,
}

impl Node {
    #[inline]
    pub(crate) fn children(&self) -> Option<[usize; 2]> {
        (self.count == 0).then_some([self.first as usize, self.first as usize + 1])
    }

    fn slots(&self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

impl Bvh {
    pub fn new(count: usize, bounds_of: impl Fn(usize) -> Bounds) -> Self {
        let entry =
            |item: usize| Entry { center: bounds_of(item).center().to_array().map(|x| x as f32), item: item as u32 };
        let mut entries: Vec<Entry> = (0..count).map(entry).collect();
        let mut nodes = Vec::with_capacity(count * 2 / 3 + 1);
        if count > 0 {
            nodes.push(Node { bounds: Bounds::EMPTY, first: 0, count: count as u32 });
            split(&mut nodes, 0, &mut entries, &bounds_of);
        }
        Self { nodes, order: entries.iter().map(|entry| entry.item).collect() }
    }

    pub fn bounds(&self) -> Bounds {
        self.nodes.first().map_or(Bounds::EMPTY, |root| root.bounds)
    }

    #[inline]
    pub(crate) fn items(&self, leaf: &Node) -> impl Iterator<Item = usize> + use<'_> {
        self.order[leaf.slots()].iter().map(|&item| item as usize)
    }

    /// The items of every leaf under a node.
    pub(crate) fn items_under(&self, node: &Node) -> impl Iterator<Item = usize> + use<'_> {
        let (mut first, mut last) = (node, node);
        while let Some([left, _]) = first.children() {
            first = &self.nodes[left];
        }
        while let Some([_, right]) = last.children() {
            last = &self.nodes[right];
        }
        self.order[first.slots().start..last.slots().end].iter().map(|&item| item as usize)
    }

    /// Whether `found` holds for an item in a leaf that overlaps `region`. Stops at the first.
    pub fn any_near(&self, region: &Bounds, mut found: impl FnMut(usize) -> bool) -> bool {
        !self.nodes.is_empty() && self.any_under(0, region, &mut found)
    }

    fn any_under(&self, index: usize, region: &Bounds, found: &mut impl FnMut(usize) -> bool) -> bool {
        let node = &self.nodes[index];
        if !node.bounds.overlaps(region) {
            return false;
        }
        match node.children() {
            Some([left, right]) => self.any_under(left, region, found) || self.any_under(right, region, found),
            None => self.items(node).any(found),
        }
    }

    /// Visits each item in a leaf that overlaps `region`.
    pub fn each_near(&self, region: &Bounds, mut visit: impl FnMut(usize)) {
        self.any_near(region, |item| {
            visit(item);
            false
        });
    }

    /// Finds the cheapest item under `limit`, by branch and bound. `least` gives the least that anything in a box can
    /// cost. `visit` is given an item and the best cost so far, and returns the new best.
    pub fn search(&self, limit: f64, least: impl Fn(&Bounds) -> f64, mut visit: impl FnMut(usize, f64) -> f64) {
        if self.nodes.first().is_some_and(|root| least(&root.bounds) < limit) {
            self.search_under(0, limit, &least, &mut visit);
        }
    }

    fn search_under(
        &self,
        index: usize,
        mut best: f64,
        least: &impl Fn(&Bounds) -> f64,
        visit: &mut impl FnMut(usize, f64) -> f64,
    ) -> f64 {
        let node = &self.nodes[index];
        let Some(children) = node.children() else {
            return self.items(node).fold(best, |best, item| visit(item, best));
        };
        let [a, b] = children.map(|child| (least(&self.nodes[child].bounds), child));
        for (cost, child) in if a.0 <= b.0 { [a, b] } else { [b, a] } {
            if cost < best {
                best = self.search_under(child, best, least, visit);
            }
        }
        best
    }
}

fn split(nodes: &mut Vec<Node>, index: usize, items: &mut [Entry], bounds_of: &impl Fn(usize) -> Bounds) {
    if items.len() <= LEAF_SIZE {
        // A leaf's order is then the same whichever way the standard library partitions.
        items.sort_unstable_by_key(|entry| entry.item);
        nodes[index].bounds = Bounds::around(items.iter().map(|entry| bounds_of(entry.item as usize)));
        return;
    }
    let axis = widest_axis(items);
    let half = (items.len() / 2).next_multiple_of(LEAF_SIZE);
    items
        .select_nth_unstable_by_key(half, |entry| u64::from(ordered(entry.center[axis])) << 32 | u64::from(entry.item));

    let (first, left) = (nodes[index].first, nodes.len());
    nodes.push(Node { bounds: Bounds::EMPTY, first, count: half as u32 });
    nodes.push(Node { bounds: Bounds::EMPTY, first: first + half as u32, count: (items.len() - half) as u32 });
    let (left_items, right_items) = items.split_at_mut(half);
    split(nodes, left, left_items, bounds_of);
    split(nodes, left + 1, right_items, bounds_of);
    nodes[index] = Node { bounds: nodes[left].bounds.union(&nodes[left + 1].bounds), first: left as u32, count: 0 };
}

fn widest_axis(entries: &[Entry]) -> usize {
    let (mut low, mut high) = ([f32::INFINITY; 3], [f32::NEG_INFINITY; 3]);
    for Entry { center, .. } in entries {
        // `f32::min` and `f32::max` are slower, since they handle NaN.
        for axis in 0..3 {
            low[axis] = if center[axis] < low[axis] { center[axis] } else { low[axis] };
            high[axis] = if center[axis] > high[axis] { center[axis] } else { high[axis] };
        }
    }
    (0..3).max_by(|&a, &b| (high[a] - low[a]).total_cmp(&(high[b] - low[b]))).unwrap_or(0)
}

/// An integer that sorts as the float does.
#[inline]
fn ordered(value: f32) -> u32 {
    let bits = value.to_bits();
    bits ^ (((bits as i32 >> 31) as u32) | 0x8000_0000)
}
