//! How far tolerances move some values, found by trying builds. Each end is reached by a real build, but is no bound.

use crate::model::Model;

/// The least and the greatest of each of the `nominal` values, over each tolerance's two ends, and the two builds in
/// which all tolerances push that value the same way.
///
/// `values_in` takes the SI value of each tolerance, and gives `None` for a build that cannot be made.
pub fn band(model: &Model, nominal: &[f64], mut values_in: impl FnMut(&[f64]) -> Option<Vec<f64>>) -> Vec<[f64; 2]> {
    let mut ends: Vec<[f64; 2]> = nominal.iter().map(|&value| [value; 2]).collect();
    let mut try_build = |build: &[f64]| {
        let values = values_in(build).unwrap_or_else(|| nominal.to_vec());
        for ([low, high], &value) in ends.iter_mut().zip(&values).filter(|(ends, _)| !ends[0].is_nan()) {
            (*low, *high) = (low.min(value), high.max(value));
        }
        values
    };
    let centre: Vec<f64> = model.tolerances.iter().map(|it| model.params[it.param].nominal).collect();
    let mut rises = vec![Vec::new(); nominal.len()];
    for (index, tolerance) in model.tolerances.iter().enumerate() {
        let [low, high] = [tolerance.low, tolerance.high].map(|end| {
            let mut build = centre.clone();
            build[index] = end;
            try_build(&build)
        });
        for (value, rises) in rises.iter_mut().enumerate() {
            rises.push(Some(high[value] - low[value]).filter(|rise| rise.is_finite()).unwrap_or(0.0));
        }
    }
    let contributors = model.contributors();
    for (rises, sign) in rises.iter().flat_map(|rises| [(rises, -1.0), (rises, 1.0)]) {
        let mut build = centre.clone();
        for contributor in &contributors {
            // In a zone, the coordinates share one radius.
            let effect = contributor.effect(rises);
            for index in contributor.tolerances.clone().filter(|_| effect > 0.0) {
                let (own, share) = (&model.tolerances[index], sign * rises[index] / effect);
                build[index] = 0.5 * (own.low + own.high + share * (own.high - own.low));
            }
        }
        if build != centre {
            try_build(&build);
        }
    }
    ends
}
