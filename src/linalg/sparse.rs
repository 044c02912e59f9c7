//! Factors a sparse matrix with a symmetric pattern as `L·D·U`, in a given order and without pivoting.
//!
//! The pattern of the factors is found once. Each column is then finished from the earlier ones that meet it. The order
//! must keep pivots away from zero, unless the matrix is semidefinite and damped, which is factored as `L·Lᵀ`.

use std::ops::Range;

use multiversion::multiversion;

/// A pivot that cancels to this share of its entry is taken for zero.
const VANISHING: f64 = 1e-13;
/// One that cancels to this share may be zero too, if an earlier one was small.
const WEAK: f64 = 1e-7;

pub struct Sparse {
    /// The place of each index in the order of elimination.
    place: Vec<usize>,
    /// For each place, its stretch of `below`: the later places that it meets.
    starts: Vec<usize>,
    below: Vec<u32>,
    /// For each place, the earlier ones that meet it, each with where it does so in `below`.
    before: Vec<Vec<(u32, u32)>>,
    /// Consecutive places with the same pattern share a number.
    family: Vec<u32>,
    /// The diagonal, the lower triangle and the upper one: first of the matrix, and then of its factors.
    pub values: Vec<f64>,
    /// The places whose pivots were weak in the last factors.
    weak: Vec<usize>,
    is_symmetric: bool,
    scattered: Vec<f64>,
    gathered: Vec<f64>,
}

impl Sparse {
    /// `neighbours` lists, for each index, the others that share an entry with it.
    pub fn new(order: &[usize], neighbours: &[Vec<usize>]) -> Self {
        let size = order.len();
        let mut place = vec![0; size];
        order.iter().enumerate().for_each(|(at, &index)| place[index] = at);
        let (mut starts, mut below, mut family) = (vec![0], Vec::<u32>::new(), Vec::<u32>::new());
        // The children of each place in the elimination tree, as a list from the last one back.
        let (mut last_child, mut sibling, mut column) = (vec![None; size], vec![None; size], Vec::<u32>::new());
        for (at, &index) in order.iter().enumerate() {
            for child in std::iter::successors(last_child[at], |&child: &usize| sibling[child]) {
                column.extend_from_slice(&below[starts[child] + 1..starts[child + 1]]);
            }
            column.extend(neighbours[index].iter().map(|&other| place[other] as u32).filter(|&it| it as usize > at));
            column.sort();
            column.dedup();
            let follows =
                last_child[at].is_some_and(|child| child + 1 == at && starts[at] - starts[child] == column.len() + 1);
            family.push(if follows { family[at - 1] } else { at as u32 });
            sibling[at] = column.first().and_then(|&parent| last_child[parent as usize].replace(at));
            below.append(&mut column);
            starts.push(below.len());
        }
        let mut counts = vec![0; size];
        below.iter().for_each(|&row| counts[row as usize] += 1);
        let mut before: Vec<Vec<(u32, u32)>> = counts.into_iter().map(Vec::with_capacity).collect();
        for at in 0..size {
            (starts[at]..starts[at + 1])
                .for_each(|entry| before[below[entry] as usize].push((at as u32, entry as u32)));
        }
        let (values, scratch) = (vec![0.0; size + 2 * below.len()], vec![0.0; size]);
        Self {
            place,
            starts,
            below,
            before,
            family,
            values,
            weak: Vec::new(),
            is_symmetric: true,
            scattered: scratch.clone(),
            gathered: scratch,
        }
    }

    fn column(&self, at: usize) -> Range<usize> {
        self.starts[at]..self.starts[at + 1]
    }

    /// Where an entry of the pattern is in `values`.
    pub fn slot(&self, row: usize, column: usize) -> usize {
        let is_upper = self.place[row] < self.place[column];
        self.shared_slot(row, column) + if is_upper { self.below.len() } else { 0 }
    }

    /// Where an entry and its mirror image are kept while the matrix is symmetric.
    pub fn shared_slot(&self, row: usize, column: usize) -> usize {
        let (first, last) = (self.place[row].min(self.place[column]), self.place[row].max(self.place[column]));
        if first == last {
            return first;
        }
        self.place.len()
            + self.starts[first]
            + self.below[self.column(first)].partition_point(|&it| (it as usize) < last)
    }

    /// About how many operations a factorisation takes.
    pub fn cost(&self) -> usize {
        (0..self.place.len()).map(|at| 8 + self.column(at).len().pow(2) / 8).sum()
    }

    /// Starts a new matrix, which is symmetric until it is [mirrored](Self::mirror).
    pub fn clear(&mut self) {
        self.values[..self.place.len() + self.below.len()].fill(0.0);
        self.is_symmetric = true;
    }

    pub fn mirror(&mut self) {
        let lower = self.place.len()..self.place.len() + self.below.len();
        self.values.copy_within(lower.clone(), lower.end);
        self.is_symmetric = false;
    }

    /// Returns an index whose pivot vanished, if one did. Such an index is made to stay near zero in solutions.
    pub fn factor(&mut self) -> Option<usize> {
        let (size, count) = (self.place.len(), self.below.len());
        let (lower, upper) = (size, if self.is_symmetric { size } else { size + count });
        let mut vanished = None;
        self.weak.clear();
        for at in 0..size {
            let values = &mut self.values;
            let taken = self.before[at].iter().map(|&(k, entry)| {
                values[lower + entry as usize] * values[upper + entry as usize] * values[k as usize]
            });
            let (entry, mut pivot) = (values[at], values[at] - taken.sum::<f64>());
            if pivot.abs() <= WEAK * entry.abs() {
                self.weak.push(at);
                if pivot.abs() <= VANISHING * entry.abs() {
                    (vanished, pivot) = (Some(at), if entry == 0.0 { 1.0 } else { entry });
                }
            }
            values[at] = pivot;
            self.eliminate(at, lower, upper);
            if !self.is_symmetric {
                self.eliminate(at, upper, lower);
            }
        }
        vanished.and_then(|at| self.place.iter().position(|&place| place == at))
    }

    /// The indices whose pivots may have vanished, in the order of elimination.
    pub fn weak_indices(&self) -> impl Iterator<Item = usize> + '_ {
        self.weak.iter().filter_map(|&at| self.place.iter().position(|&place| place == at))
    }

    /// Finishes one column of the triangle at offset `own`, given the earlier ones of it and of the `other`.
    fn eliminate(&mut self, at: usize, own: usize, other: usize) {
        gather(self, at, own, other);
        let (column, values) = (self.column(at), &mut self.values);
        let reciprocal = 1.0 / values[at];
        for entry in column {
            let taken = std::mem::take(&mut self.scattered[self.below[entry] as usize]);
            values[own + entry] = (values[own + entry] - taken) * reciprocal;
        }
    }

    /// For a symmetric matrix, this is also how many eigenvalues are negative.
    pub fn negative_pivots(&self) -> usize {
        self.values[..self.place.len()].iter().filter(|pivot| pivot.is_nan() || **pivot < 0.0).count()
    }

    /// Replaces a right-hand side by the solution.
    pub fn solve(&mut self, right: &mut [f64]) {
        let (size, work) = (self.place.len(), &mut self.gathered);
        let (lower, upper) =
            (&self.values[size..], &self.values[if self.is_symmetric { size } else { size + self.below.len() }..]);
        self.place.iter().zip(&*right).for_each(|(&at, &value)| work[at] = value);
        for at in 0..size {
            let known = work[at];
            (self.starts[at]..self.starts[at + 1])
                .for_each(|entry| work[self.below[entry] as usize] -= lower[entry] * known);
        }
        for at in (0..size).rev() {
            let later =
                (self.starts[at]..self.starts[at + 1]).map(|entry| upper[entry] * work[self.below[entry] as usize]);
            work[at] = work[at] / self.values[at] - later.sum::<f64>();
        }
        self.place.iter().zip(right).for_each(|(&at, value)| *value = work[at]);
    }

    /// Solves `(A + damping·I)·x = right` for a semidefinite `A`, by Cholesky's method. It leaves `values` alone.
    ///
    /// `add_column` is given a place in the order of elimination, and adds that column of `A`, from the diagonal down,
    /// to a vector by place. A pivot that rounding has made negative counts as zero, so none is less than the damping.
    pub fn solve_damped(&self, mut add_column: impl FnMut(usize, &mut [f64]), damping: f64, right: &[f64]) -> Vec<f64> {
        let size = self.place.len();
        let [mut own, mut taken, mut roots, mut work] = [(); 4].map(|()| vec![0.0; size]);
        let mut lower = vec![0.0; self.below.len()];
        self.place.iter().zip(right).for_each(|(&at, &value)| work[at] = value);
        for at in 0..size {
            add_column(at, &mut own);
            let mut known = 0.0;
            for &(k, entry) in &self.before[at] {
                let (factor, rest) = (lower[entry as usize], entry as usize..self.starts[k as usize + 1]);
                known += factor * work[k as usize];
                let terms = self.below[rest.clone()].iter().zip(&lower[rest]);
                terms.for_each(|(&row, value)| taken[row as usize] += factor * value);
            }
            let mut rest = |row: usize| std::mem::take(&mut own[row]) - std::mem::take(&mut taken[row]);
            roots[at] = (f64::max(rest(at), 0.0) + damping).sqrt();
            self.column(at).for_each(|entry| lower[entry] = rest(self.below[entry] as usize) / roots[at]);
            work[at] = (work[at] - known) / roots[at];
        }
        for at in (0..size).rev() {
            let later = self.column(at).rev().map(|entry| lower[entry] * work[self.below[entry] as usize]);
            work[at] = later.fold(work[at], |rest, term| rest - term) / roots[at];
        }
        self.place.iter().map(|&at| work[at]).collect()
    }
}

/// Adds to `scattered` what the earlier columns take from this one. Those of a family are summed four at a time.
#[multiversion(targets("x86_64+avx2"))]
fn gather(sparse: &mut Sparse, at: usize, own: usize, other: usize) {
    let Sparse { starts, below, before, family, values, scattered, gathered, .. } = sparse;
    for run in before[at].chunk_by(|a, b| family[a.0 as usize] == family[b.0 as usize]) {
        let rows = &below[run[0].1 as usize + 1..starts[run[0].0 as usize + 1]];
        let term = |(k, entry): (u32, u32)| {
            (values[other + entry as usize] * values[k as usize], &values[own + entry as usize + 1..][..rows.len()])
        };
        let (sums, (fours, rest)) = (&mut gathered[..rows.len()], run.as_chunks::<4>());
        sums.fill(0.0);
        for four in fours {
            let (a, b, c, d) = (term(four[0]), term(four[1]), term(four[2]), term(four[3]));
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum += (a.0 * a.1[row] + b.0 * b.1[row]) + (c.0 * c.1[row] + d.0 * d.1[row]);
            }
        }
        for &one in rest {
            let (factor, column) = term(one);
            sums.iter_mut().zip(column).for_each(|(sum, value)| *sum += factor * value);
        }
        rows.iter().zip(sums).for_each(|(&row, sum)| scattered[row as usize] += *sum);
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::super::ordering::dissect;
    use super::*;

    #[test]
    fn solutions_and_signs_agree_with_dense_algebra() {
        let mut random = fastrand::Rng::with_seed(3);
        for round in 0..200 {
            let (size, density, is_symmetric) = (random.usize(1..40), 0.3 * random.f64(), round % 2 == 0);
            let (mut dense, mut neighbours) = (DMatrix::zeros(size, size), vec![Vec::new(); size]);
            for row in 0..size {
                dense[(row, row)] = if random.bool() { 20.0 } else { -20.0 };
                for column in 0..row {
                    if random.f64() < density {
                        dense[(row, column)] = random.f64();
                        dense[(column, row)] = if is_symmetric { dense[(row, column)] } else { random.f64() };
                        neighbours[row].push(column);
                        neighbours[column].push(row);
                    }
                }
            }
            let mut sparse = Sparse::new(&dissect(&neighbours), &neighbours);
            if !is_symmetric {
                sparse.mirror();
            }
            for (row, column) in
                (0..size).flat_map(|row| neighbours[row].iter().copied().chain([row]).map(move |it| (row, it)))
            {
                let slot = sparse.slot(row, column);
                sparse.values[slot] = dense[(row, column)];
            }
            assert_eq!(sparse.factor(), None);
            let right = DVector::from_fn(size, |_, _| random.f64());
            let mut solution = right.clone();
            sparse.solve(solution.as_mut_slice());
            assert!((&dense * solution - right).amax() < 1e-12);
            if is_symmetric {
                assert_eq!(
                    sparse.negative_pivots(),
                    dense.symmetric_eigenvalues().iter().filter(|&&it| it < 0.0).count()
                );
            }
        }
    }
}
