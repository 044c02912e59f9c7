//! Items grouped by a small key in one allocation, by a counting sort.

use std::ops::Range;

pub struct Buckets<T> {
    /// By key, and otherwise in the order in which they came.
    pub items: Vec<T>,
    starts: Vec<usize>,
}

impl<T: Clone + Default> Buckets<T> {
    /// Each item comes after its key, which is below `keys`.
    pub fn new(keys: usize, keyed: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; keys + 1];
        keyed.clone().for_each(|(key, _)| starts[key + 1] += 1);
        (0..keys).for_each(|key| starts[key + 1] += starts[key]);
        let (mut items, mut free) = (vec![T::default(); starts[keys]], starts.clone());
        keyed.for_each(|(key, item)| {
            items[free[key]] = item;
            free[key] += 1;
        });
        Self { items, starts }
    }

    pub fn range(&self, key: usize) -> Range<usize> {
        self.starts[key]..self.starts[key + 1]
    }

    pub fn of(&self, key: usize) -> &[T] {
        &self.items[self.range(key)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_of_one_key_keep_their_order() {
        let buckets = Buckets::new(3, [(2, 'c'), (0, 'b'), (2, 'a')].into_iter());
        assert_eq!([0, 1, 2].map(|key| String::from_iter(buckets.of(key))), ["b", "", "ca"]);
    }
}
