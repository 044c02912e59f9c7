//! Which monomials a Taylor model keeps, and how they multiply.

use std::ops::Range;
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

/// A set of monomials, closed under division. Index 0 is the constant and index `1 + v` is variable `v`.
#[derive(Debug)]
pub struct Basis {
    pub(super) variables: usize,
    /// For each monomial, the ordered pairs of non-constant monomials whose product it is.
    pub(super) factors: Vec<Vec<(u16, u16)>>,
    /// The same products, each unordered pair once.
    pub(super) products: Products,
    /// For each monomial, the monomial left after removing its last variable, and that variable.
    pub(super) parents: Vec<(u16, u16)>,
    /// For each variable, the runs `m, m·v, m·v², …` of length two or more.
    pub(super) runs: Vec<Vec<Vec<u16>>>,
    /// For each variable, its square, if that is kept.
    pub(super) squares: Vec<Option<u16>>,
    pub(super) degree: usize,
}

/// How the non-constant monomials multiply, laid out for speed. In each entry, monomial `i` times `j` is `k`.
#[derive(Debug)]
pub(super) struct Products {
    /// `[i, k]`
    pub squares: Vec<[u16; 2]>,
    /// `[i, j, k]`
    pub singles: Vec<[u16; 3]>,
    /// `[i, j, k, count]`, where `j` and `k` rise together.
    pub runs: Vec<[u16; 4]>,
    /// Stretches of monomials of one weight. A product is kept just if the weights add up to at most `order`.
    pub grades: Vec<(Range<usize>, usize)>,
    pub order: usize,
    /// The most ordered pairs that give one monomial.
    pub longest: usize,
}

/// A run of fewer products is quicker one by one.
const SHORTEST_RUN: usize = 4;

impl Products {
    fn new(factors: &[Vec<(u16, u16)>], weights: &[usize], order: usize) -> Self {
        let all = factors.iter().zip(0..).flat_map(|(pairs, k)| pairs.iter().map(move |&(i, j)| [i, j, k]));
        let mut pairs: Vec<[u16; 3]> = all.clone().filter(|[i, j, _]| i < j).collect();
        pairs.sort_unstable();
        let (mut singles, mut runs, mut grades) = (Vec::new(), Vec::new(), Vec::new());
        for run in pairs.chunk_by(|a, b| *b == [a[0], a[1] + 1, a[2] + 1]) {
            let [i, j, k] = run[0];
            if run.len() < SHORTEST_RUN { singles.extend(run) } else { runs.push([i, j, k, run.len() as u16]) }
        }
        let mut start = 1;
        for same in weights[1..].chunk_by(|a, b| a == b) {
            grades.push((start..start + same.len(), same[0]));
            start += same.len();
        }
        let squares = all.filter(|[i, j, _]| i == j).map(|[i, _, k]| [i, k]).collect();
        Self { squares, singles, runs, grades, order, longest: factors.iter().map(Vec::len).max().unwrap_or(0) }
    }
}

pub(super) static CONSTANT: Basis = Basis {
    variables: 0,
    factors: Vec::new(),
    products: Products {
        squares: Vec::new(),
        singles: Vec::new(),
        runs: Vec::new(),
        grades: Vec::new(),
        order: 0,
        longest: 0,
    },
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
        Self::with(wide, narrow, false)
    }

    /// If it `is_quadratic`, it keeps the products of two narrow variables too, which are many.
    pub fn with(wide: usize, narrow: usize, is_quadratic: bool) -> &'static Self {
        type Cache = FxHashMap<(usize, usize, bool), &'static Basis>;
        static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
        let (mut cache, make) =
            (CACHE.lock().unwrap_or_else(PoisonError::into_inner), || Self::new(wide, narrow, is_quadratic));
        cache.entry((wide, narrow, is_quadratic)).or_insert_with(|| Box::leak(Box::new(make())))
    }

    fn new(wide: usize, narrow: usize, is_quadratic: bool) -> Self {
        // A monomial is kept if its weight is at most `order`; a wide variable weighs 1.
        let (order, narrow_weight) = match (wide, narrow) {
            (0..=2, 3..) if is_quadratic => (4, 2),
            (3.., 1..) if is_quadratic => (2, 1),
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
        let mut parents = vec![(0, 0)];
        let mut next = 0;
        while let Some(parent) = monomials.get(next).cloned() {
            let spent: usize = parent.iter().map(|&v| weight(v)).sum();
            for v in (parent.last().copied().unwrap_or(0)..variables as u16).filter(|&v| spent + weight(v) <= order) {
                monomials.push([&parent[..], &[v]].concat());
                parents.push((next as u16, v));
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
        let at_most =
            |weight: usize| (1..monomials.len() as u16).filter(|&j| weights[usize::from(j)] <= weight).collect();
        let light: Vec<Vec<u16>> = (0..order).map(at_most).collect();
        for (a, i) in monomials.iter().zip(0u16..).skip(1) {
            for &j in &light[order - weights[usize::from(i)]] {
                product(a, &monomials[usize::from(j)]).into_iter().for_each(|k| factors[usize::from(k)].push((i, j)));
            }
        }
        let runs_of = |v: u16| {
            let fits = |i: u16| weights[usize::from(i)] + weight(v) <= order;
            let starts = monomials.iter().zip(0u16..).filter(|&(m, i)| fits(i) && !m.contains(&v));
            let run = |start| std::iter::successors(Some(start), |&m| product(&monomials[usize::from(m)], &[v]));
            starts.map(|(_, start)| run(start).collect::<Vec<_>>()).filter(|run| run.len() > 1).collect()
        };
        let runs = (0..variables as u16).map(runs_of).collect();
        let squares = (0..variables as u16).map(|v| product(&[v], &[v])).collect();
        let degree = monomials.last().map_or(0, Vec::len);
        let products = Products::new(&factors, &weights, order);
        Self { variables, products, factors, parents, runs, squares, degree }
    }

    pub fn variables(&self) -> usize {
        self.variables
    }

    /// The highest total degree kept.
    pub fn degree(&self) -> usize {
        self.degree
    }

    pub fn terms(&self) -> usize {
        self.parents.len().max(1)
    }
}
