//! Closes in on a least value of a function of one variable. It finds one dip, and proves nothing.

/// The share of the wider side that each trial cuts off.
pub const GOLDEN: f64 = 0.381_966_011_250_105;

/// A bracket round the lowest place found so far.
pub struct GoldenSection {
    ends: [f64; 2],
    best: f64,
}

impl GoldenSection {
    /// `ends` are in rising order, and `best` lies between them.
    pub fn new(ends: [f64; 2], best: f64) -> Self {
        Self { ends, best }
    }

    pub fn best(&self) -> f64 {
        self.best
    }

    fn wider_side(&self) -> usize {
        usize::from(self.ends[1] - self.best > self.best - self.ends[0])
    }

    /// The place to try next.
    pub fn trial(&self) -> f64 {
        self.best + GOLDEN * (self.ends[self.wider_side()] - self.best)
    }

    /// Narrows the bracket by whether the function is lower at [`Self::trial`] than at the best place.
    pub fn narrow(&mut self, is_lower: bool) {
        let (side, trial) = (self.wider_side(), self.trial());
        if is_lower {
            self.ends[1 - side] = std::mem::replace(&mut self.best, trial);
        } else {
            self.ends[side] = trial;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_a_kink_from_any_start() {
        let height = |x: f64| (x - 0.3).abs();
        for start in [-0.9, 0.0, 0.29, 1.5] {
            let mut search = GoldenSection::new([-1.0, 2.0], start);
            (0..50).for_each(|_| search.narrow(height(search.trial()) < height(search.best())));
            assert!(height(search.best()) < 1e-9, "{start}");
        }
    }
}
