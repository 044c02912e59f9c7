//! The coefficients of a Taylor model. Up to eight stay inline, padded with zeros, so that sums run in vector lanes.

use std::ops::{Deref, DerefMut};

use super::basis::CURVE_TERMS;

#[derive(Clone, Debug)]
pub(super) struct Coefficients {
    inline: [f64; CURVE_TERMS],
    count: usize,
    /// Holds them all if they are more than fit inline.
    spilled: Option<Box<[f64]>>,
}

/// The sum of absolute values, in an order that has short chains of additions.
#[inline]
pub(super) fn norm(terms: &[f64]) -> f64 {
    let (blocks, rest) = terms.as_chunks::<4>();
    let lanes = blocks.iter().fold([0.0; 4], |sum: [f64; 4], block| std::array::from_fn(|i| sum[i] + block[i].abs()));
    rest.iter().fold((lanes[0] + lanes[2]) + (lanes[1] + lanes[3]), |sum, term| sum + term.abs())
}

impl Coefficients {
    #[inline]
    pub fn zeros(count: usize) -> Self {
        Self { inline: [0.0; CURVE_TERMS], count, spilled: (count > CURVE_TERMS).then(|| vec![0.0; count].into()) }
    }

    #[inline]
    pub fn constant(value: f64) -> Self {
        Self { inline: std::array::from_fn(|i| if i == 0 { value } else { 0.0 }), count: 1, spilled: None }
    }

    #[inline]
    pub fn curve(inline: [f64; CURVE_TERMS]) -> Self {
        Self { inline, count: CURVE_TERMS, spilled: None }
    }

    /// For more than fit inline.
    #[inline]
    pub fn long(terms: Box<[f64]>) -> Self {
        Self { inline: [0.0; CURVE_TERMS], count: terms.len(), spilled: Some(terms) }
    }

    #[inline]
    pub fn of(terms: impl ExactSizeIterator<Item = f64>) -> Self {
        if terms.len() > CURVE_TERMS {
            return Self::long(terms.collect());
        }
        let mut short = Self::zeros(terms.len());
        short.iter_mut().zip(terms).for_each(|(own, term)| *own = term);
        short
    }

    #[inline]
    pub fn as_curve(&self) -> Option<&[f64; CURVE_TERMS]> {
        (self.count == CURVE_TERMS).then_some(&self.inline)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn first(&self) -> f64 {
        self.spilled.as_ref().map_or(self.inline[0], |terms| terms[0])
    }

    #[inline]
    pub fn norm(&self) -> f64 {
        self.spilled.as_ref().map_or_else(|| norm(&self.inline), |terms| norm(terms))
    }

    /// The norm of all but the first.
    #[inline]
    pub fn variation(&self) -> f64 {
        self.spilled.as_ref().map_or_else(|| norm(&self.inline[1..]), |terms| norm(&terms[1..]))
    }

    #[inline]
    pub fn scaled(&self, factor: f64) -> Self {
        let spilled = self.spilled.as_ref().map(|terms| terms.iter().map(|term| term * factor).collect());
        Self { inline: self.inline.map(|term| term * factor), count: self.count, spilled }
    }

    /// The sum with a multiple of `other`, and the norm of the terms that changed, if both are inline.
    #[inline(always)]
    pub fn inline_sum(&self, factor: f64, other: &Self) -> Option<(Self, f64)> {
        let count = self.count.max(other.count);
        if count > CURVE_TERMS {
            return None;
        }
        let inline: [f64; CURVE_TERMS] = std::array::from_fn(|i| self.inline[i] + factor * other.inline[i]);
        Some((Self { inline, count, spilled: None }, if other.count == 1 { inline[0].abs() } else { norm(&inline) }))
    }

    /// Adds a multiple of `other`, growing to its length, and returns the norm of the terms that changed.
    #[inline]
    pub fn add_scaled(&mut self, factor: f64, other: &Self) -> f64 {
        let Some((sum, changed)) = self.inline_sum(factor, other) else { return self.add_spilled(factor, other) };
        (self.inline, self.count) = (sum.inline, sum.count);
        changed
    }

    fn add_spilled(&mut self, factor: f64, other: &Self) -> f64 {
        if self.count < other.count {
            let mut grown = Self::zeros(other.count);
            grown[..self.count].copy_from_slice(self);
            *self = grown;
        }
        self.iter_mut().zip(other.iter()).for_each(|(own, term)| *own += factor * term);
        norm(&self[..other.count])
    }
}

impl Deref for Coefficients {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        self.spilled.as_deref().unwrap_or_else(|| &self.inline[..self.count])
    }
}

impl DerefMut for Coefficients {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f64] {
        match &mut self.spilled {
            Some(terms) => terms,
            None => &mut self.inline[..self.count],
        }
    }
}
