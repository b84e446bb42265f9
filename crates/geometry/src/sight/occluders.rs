//! Whether anything at all stands in a ray's way. That needs no nearest hit, and is asked millions of times.

use glam::DVec3;

use crate::bounds::Bounds;
use crate::bvh::Bvh;
use crate::triangle::{self, Triangle};

#[derive(Clone, Copy, Debug)]
pub struct Occluder {
    pub triangle: Triangle,
    /// Otherwise its back is culled, and hides nothing.
    pub is_double_sided: bool,
}

impl Occluder {
    /// Whether it hides `point` from an eye that is far off along `direction`.
    #[inline]
    fn hides(&self, point: DVec3, direction: DVec3) -> bool {
        (self.is_double_sided || triangle::normal(&self.triangle).dot(direction) > 0.0)
            && triangle::ray_hit(&self.triangle, point, direction).is_some()
    }
}

/// Four boxes, laid out so that the compiler tests a ray against all of them at once.
#[derive(Clone, Copy, Debug)]
struct WideNode {
    /// By axis, then by child. They are relative to the middle of the tree, and padded for the rounding to `f32`.
    min: [[f32; 4]; 3],
    max: [[f32; 4]; 3],
    children: [Child; 4],
}

#[derive(Clone, Copy, Debug)]
enum Child {
    None,
    Branch(u32),
    Leaf { first: u32, count: u8 },
}

/// Opaque triangles in a tree with four children to a node.
#[derive(Debug)]
pub struct Occluders {
    /// In the order of the leaves.
    occluders: Vec<Occluder>,
    nodes: Vec<WideNode>,
    bounds: Bounds,
}

impl Occluders {
    pub fn new(all: &[Occluder]) -> Self {
        let bvh = Bvh::new(all.len(), |index| triangle::bounds(&all[index].triangle));
        let mut tree = Self { occluders: Vec::with_capacity(all.len()), nodes: Vec::new(), bounds: bvh.bounds() };
        if !all.is_empty() {
            tree.add_node(&bvh, 0, all);
        }
        tree
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Joins a node of a binary tree with its children, and returns the new node's index.
    fn add_node(&mut self, bvh: &Bvh, index: usize, all: &[Occluder]) -> u32 {
        let opened = |index: usize| bvh.nodes[index].children().map_or(vec![index], Vec::from);
        let (middle, padding) = (self.bounds.center(), self.bounds.size().max_element() * 1e-5);
        let mut node = WideNode { min: [[0.0; 4]; 3], max: [[0.0; 4]; 3], children: [Child::None; 4] };
        let own = self.nodes.len();
        self.nodes.push(node);
        for (slot, index) in opened(index).into_iter().flat_map(opened).enumerate() {
            let child = &bvh.nodes[index];
            for axis in 0..3 {
                node.min[axis][slot] = (child.bounds.min[axis] - middle[axis] - padding) as f32;
                node.max[axis][slot] = (child.bounds.max[axis] - middle[axis] + padding) as f32;
            }
            node.children[slot] = if child.children().is_some() {
                Child::Branch(self.add_node(bvh, index, all))
            } else {
                let first = self.occluders.len();
                self.occluders.extend(bvh.items(child).map(|item| all[item]));
                Child::Leaf { first: first as u32, count: (self.occluders.len() - first) as u8 }
            };
        }
        self.nodes[own] = node;
        own as u32
    }
}

/// Casts one ray after another. It first tries what stopped the last one, since neighbours share their occluders.
#[derive(Debug)]
pub struct Tracer<'a> {
    tree: &'a Occluders,
    last_leaf: &'a [Occluder],
    stack: Vec<Child>,
    work: u64,
}

impl<'a> Tracer<'a> {
    pub fn new(tree: &'a Occluders) -> Self {
        Self { tree, last_leaf: &[], stack: Vec::new(), work: 0 }
    }

    /// The rays, nodes and triangles tested so far: a measure of time that is the same on every machine.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Whether an eye that is far off along `direction` sees `point`.
    pub fn is_clear(&mut self, point: DVec3, direction: DVec3) -> bool {
        self.work += 2;
        if self.tree.nodes.is_empty() {
            return true;
        }
        if self.any_hides(self.last_leaf, point, direction) {
            return false;
        }
        let origin = (point - self.tree.bounds.center()).to_array().map(|x| x as f32);
        // A finite reciprocal keeps NaN out of the box test.
        let inverse = direction.recip().to_array().map(|x| x.clamp(-1e18, 1e18) as f32);
        self.stack.clear();
        self.stack.push(Child::Branch(0));
        while let Some(child) = self.stack.pop() {
            match child {
                Child::None => {}
                Child::Branch(index) => {
                    self.work += 1;
                    let node = &self.tree.nodes[index as usize];
                    let is_met = node.is_met(origin, inverse);
                    for (child, is_met) in node.children.iter().zip(is_met) {
                        if is_met {
                            self.stack.push(*child);
                        }
                    }
                }
                Child::Leaf { first, count } => {
                    let leaf = &self.tree.occluders[first as usize..][..usize::from(count)];
                    if self.any_hides(leaf, point, direction) {
                        self.last_leaf = leaf;
                        return false;
                    }
                }
            }
        }
        true
    }

    fn any_hides(&mut self, leaf: &[Occluder], point: DVec3, direction: DVec3) -> bool {
        for occluder in leaf {
            self.work += 1;
            if occluder.hides(point, direction) {
                return true;
            }
        }
        false
    }
}

impl WideNode {
    /// Which boxes a ray meets, given the reciprocal of its direction.
    #[inline]
    fn is_met(&self, origin: [f32; 3], inverse: [f32; 3]) -> [bool; 4] {
        let (mut enter, mut leave) = ([0.0_f32; 4], [f32::INFINITY; 4]);
        for axis in 0..3 {
            let (near, far) = if inverse[axis] < 0.0 { (&self.max, &self.min) } else { (&self.min, &self.max) };
            for slot in 0..4 {
                let to_near = (near[axis][slot] - origin[axis]) * inverse[axis];
                let to_far = (far[axis][slot] - origin[axis]) * inverse[axis];
                enter[slot] = if to_near > enter[slot] { to_near } else { enter[slot] };
                leave[slot] = if to_far < leave[slot] { to_far } else { leave[slot] };
            }
        }
        [0, 1, 2, 3].map(|slot| enter[slot] <= leave[slot])
    }
}
