//! Which monomials a Taylor model keeps, and how they multiply.

use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

/// A set of monomials, closed under division. Index 0 is the constant and index `1 + v` is variable `v`.
#[derive(Debug)]
pub struct Basis {
    pub(super) variables: usize,
    /// Each monomial as its variables in rising order, repeats included. Sorted by degree.
    pub(super) monomials: Vec<Vec<u16>>,
    /// For each monomial, the ordered pairs of non-constant monomials whose product it is.
    pub(super) factors: Vec<Vec<(u16, u16)>>,
    /// For each monomial but the constant, the monomial left after removing its last variable.
    pub(super) parents: Vec<u16>,
    /// For each variable, the runs `m, m·v, m·v², …` of length two or more.
    pub(super) runs: Vec<Vec<Vec<u16>>>,
    /// For each variable, its square, if that is kept.
    pub(super) squares: Vec<Option<u16>>,
    pub(super) degree: usize,
}

pub(super) static CONSTANT: Basis = Basis {
    variables: 0,
    monomials: Vec::new(),
    factors: Vec::new(),
    parents: Vec::new(),
    runs: Vec::new(),
    squares: Vec::new(),
    degree: 0,
};

/// The number of coefficients of a model in one wide variable.
pub const CURVE_TERMS: usize = 8;

impl Basis {
    /// The basis for `wide` variables that range far, followed by `narrow` ones that stay near their centre and so
    /// need fewer powers.
    pub fn get(wide: usize, narrow: usize) -> &'static Self {
        type Cache = FxHashMap<(usize, usize), &'static Basis>;
        static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
        let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        cache.entry((wide, narrow)).or_insert_with(|| Box::leak(Box::new(Self::new(wide, narrow))))
    }

    fn new(wide: usize, narrow: usize) -> Self {
        // A monomial is kept if its weight is at most `order`; a wide variable weighs 1.
        let (order, narrow_weight) = match (wide, narrow) {
            (1, 0) => (CURVE_TERMS - 1, 1),
            (0, 0..=2) => (4, 1),
            (0, 3..=12) => (2, 1),
            (0, _) => (1, 1),
            (1, 1..=2) => (6, 2),
            (1, 3..=4) => (6, 3),
            (1, _) | (2, 0..=4) => (5, 3),
            (2, _) | (3, 0..=4) => (4, 3),
            (3..=6, _) => (3, 2),
            _ => (2, 2),
        };
        let variables = wide + narrow;
        let weight = |v: u16| if usize::from(v) < wide { 1 } else { narrow_weight };
        let mut monomials: Vec<Vec<u16>> = vec![Vec::new()];
        let mut parents = vec![0];
        let mut next = 0;
        while let Some(parent) = monomials.get(next).cloned() {
            let spent: usize = parent.iter().map(|&v| weight(v)).sum();
            for v in (parent.last().copied().unwrap_or(0)..variables as u16).filter(|&v| spent + weight(v) <= order) {
                monomials.push([&parent[..], &[v]].concat());
                parents.push(next as u16);
            }
            next += 1;
        }
        let index: FxHashMap<&[u16], u16> = monomials.iter().zip(0..).map(|(m, i)| (&m[..], i)).collect();
        let product = |a: &[u16], b: &[u16]| {
            let mut joined = [a, b].concat();
            joined.sort_unstable();
            index.get(&joined[..]).copied()
        };
        let mut factors = vec![Vec::new(); monomials.len()];
        let weights: Vec<usize> = monomials.iter().map(|monomial| monomial.iter().map(|&v| weight(v)).sum()).collect();
        for (a, i) in monomials.iter().zip(0u16..).skip(1) {
            let fits = |&(_, j): &(_, u16)| weights[usize::from(i)] + weights[usize::from(j)] <= order;
            for (b, j) in monomials.iter().zip(0..).skip(1).take_while(|(b, _)| a.len() + b.len() <= order).filter(fits)
            {
                if let Some(k) = product(a, b) {
                    factors[usize::from(k)].push((i, j));
                }
            }
        }
        let runs_of = |v: u16| {
            let starts = monomials.iter().zip(0u16..).filter(|(m, _)| !m.contains(&v));
            let run = |start| std::iter::successors(Some(start), |&m| product(&monomials[usize::from(m)], &[v]));
            starts.map(|(_, start)| run(start).collect::<Vec<_>>()).filter(|run| run.len() > 1).collect()
        };
        let runs = (0..variables as u16).map(runs_of).collect();
        let squares = (0..variables as u16).map(|v| product(&[v], &[v])).collect();
        let degree = monomials.last().map_or(0, Vec::len);
        Self { variables, monomials, factors, parents, runs, squares, degree }
    }

    pub fn variables(&self) -> usize {
        self.variables
    }

    /// The highest total degree kept.
    pub fn degree(&self) -> usize {
        self.degree
    }

    pub fn terms(&self) -> usize {
        self.monomials.len().max(1)
    }
}
