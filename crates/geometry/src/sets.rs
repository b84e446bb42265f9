/// Union-find over the numbers below a count.
#[derive(Debug)]
pub struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// Starts with each number in the set of its parent, which must not be greater than it.
    pub(crate) fn with_parents(parents: Vec<u32>) -> Self {
        Self { parents }
    }

    #[inline]
    pub fn root(&mut self, mut item: u32) -> u32 {
        while self.parents[item as usize] != item {
            let grandparent = self.parents[self.parents[item as usize] as usize];
            self.parents[item as usize] = grandparent;
            item = grandparent;
        }
        item
    }

    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }

    /// Each root is mostly within two steps, which are taken with no branch for a mesh to mispredict.
    #[inline]
    pub(crate) fn join_three(&mut self, items: [u32; 3]) {
        let [a, b, c] = items.map(|item| self.parents[item as usize]);
        let [above_a, above_b, above_c] = [a, b, c].map(|parent| self.parents[parent as usize]);
        let roots = [self.root(above_a), self.root(above_b), self.root(above_c)];
        let least = roots[0].min(roots[1]).min(roots[2]);
        for item in [roots[0], roots[1], roots[2], a, b, c] {
            self.parents[item as usize] = least;
        }
    }

    /// The positions in `members`, grouped by the set that each is in.
    pub fn group(&mut self, members: impl Iterator<Item = u32>) -> Vec<Vec<u32>> {
        // No parent is greater than its child, so one pass leads each number straight to its root.
        for item in 0..self.parents.len() {
            self.parents[item] = self.parents[self.parents[item] as usize];
        }
        let roots: Vec<u32> = members.map(|member| self.parents[member as usize]).collect();
        let mut group_of = vec![u32::MAX; self.parents.len()];
        let mut groups: Vec<Vec<u32>> = Vec::new();
        let mut start = 0;
        for run in roots.chunk_by(|a, b| a == b) {
            let group = &mut group_of[run[0] as usize];
            if *group == u32::MAX {
                *group = groups.len() as u32;
                groups.push(Vec::new());
            }
            let end = start + run.len() as u32;
            groups[*group as usize].extend(start..end);
            start = end;
        }
        groups
    }
}
