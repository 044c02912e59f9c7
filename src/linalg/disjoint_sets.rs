//! The connected parts of a graph, by union-find with path halving.

/// Sets of the numbers below a count, each of which starts alone.
pub struct DisjointSets(Vec<u32>);

impl DisjointSets {
    pub fn new(count: usize) -> DisjointSets {
        DisjointSets((0..count as u32).collect())
    }

    /// The least item of the same set.
    #[inline]
    pub fn root(&mut self, mut item: u32) -> usize {
        while self.0[item as usize] != item {
            self.0[item as usize] = self.0[self.0[item as usize] as usize];
            item = self.0[item as usize];
        }
        item as usize
    }

    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_is_known_by_its_least() {
        let mut sets = DisjointSets::new(6);
        [(5, 4), (1, 3), (4, 3), (5, 1)].into_iter().for_each(|(a, b)| sets.join(a, b));
        assert_eq!([0, 1, 2, 3, 4, 5].map(|item| sets.root(item)), [0, 1, 2, 1, 1, 1]);
    }
}
