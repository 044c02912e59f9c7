//! Laws and splines by other routes than the checker's: accelerations that are integrated twice, and Gauss-Seidel.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;

use super::{between, pick};

/// A segment's name, and its acceleration over the first half, to any scale. The second half is the opposite.
type Shape = (&'static str, fn(f64) -> f64);

/// The acceleration of the first five has no jump.
const SHAPES: [Shape; 8] = [
    ("cycloidal", |u| (TAU * u).sin()),
    ("poly345", |u| u * (1.0 - u) * (1.0 - 2.0 * u)),
    ("poly4567", |u| (u * (1.0 - u)).powi(2) * (1.0 - 2.0 * u)),
    ("modified_sine", |u| if u < 0.125 { (4.0 * PI * u).sin() } else { (4.0 * PI / 3.0 * (u - 0.125)).cos() }),
    ("modified_trapezoid", |u| (4.0 * PI * u.min(0.5 - u).min(0.125)).sin()),
    ("parabolic", |_| 1.0),
    ("harmonic", |u| (PI * u).cos()),
    ("segment", |u| 1.0 - 2.0 * u),
];
/// Over the first half.
const PANELS: usize = 16;

#[derive(Clone)]
struct Segment {
    name: &'static str,
    push: fn(f64) -> f64,
    /// The lift and the speed at the start of each panel, and at the middle.
    known: Vec<[f64; 2]>,
    inputs: [f64; 2],
    values: [f64; 2],
}

#[derive(Clone)]
pub struct Law {
    segments: Vec<Segment>,
    pub repeats: bool,
}

/// The lift and the speed after a step, by Gauss's rule of three points.
fn advanced(push: fn(f64) -> f64, [lift, speed]: [f64; 2], from: f64, step: f64) -> [f64; 2] {
    let offset = 0.15f64.sqrt();
    let parts = [(0.5 - offset, 5.0), (0.5, 8.0), (0.5 + offset, 5.0)]
        .map(|(at, weight)| (at, weight / 18.0 * step * push(from + at * step)));
    let gained: f64 = parts.iter().map(|(at, part)| part * (1.0 - at) * step).sum();
    [lift + speed * step + gained, speed + parts.iter().map(|it| it.1).sum::<f64>()]
}

impl Segment {
    fn new((name, push): Shape, inputs: [f64; 2], values: [f64; 2]) -> Self {
        let (mut known, step) = (vec![[0.0; 2]], 0.5 / PANELS as f64);
        (0..PANELS).for_each(|panel| known.push(advanced(push, known[panel], panel as f64 * step, step)));
        Self { name, push, known, inputs, values }
    }

    fn at(&self, input: f64) -> [f64; 3] {
        let (width, rise) = (self.inputs[1] - self.inputs[0], self.values[1] - self.values[0]);
        let u = ((input - self.inputs[0]) / width).clamp(0.0, 1.0);
        if self.name == "linear" {
            return [self.values[0] + rise * u, rise / width, 0.0];
        }
        let (near, step) = (u.min(1.0 - u), 0.5 / PANELS as f64);
        let panel = (near / step).floor();
        let [lift, speed] = advanced(self.push, self.known[panel as usize], panel * step, near - panel * step);
        let (scale, sign) = (0.5 * rise / self.known[PANELS][0], if u < 0.5 { 1.0 } else { -1.0 });
        [
            self.values[usize::from(u >= 0.5)] + sign * scale * lift,
            scale * speed / width,
            sign * scale * (self.push)(near) / (width * width),
        ]
    }
}

impl Law {
    /// It runs over one turn from `from`. With a `smoothness` of 1 its speed has no jump, and with 2 nor has its acceleration.
    pub fn random(random: &mut Rng, [from, start, end]: [f64; 3], height: f64, smoothness: u8) -> Self {
        let (count, mut segments) = (random.usize(2..=4), Vec::<Segment>::new());
        for index in 1..=count {
            let before = segments.last().map_or([from, start], |it| [it.inputs[1], it.values[1]]);
            let to = from
                + TAU / count as f64 * (index as f64 + if index < count { between(random, -0.2, 0.2) } else { 0.0 });
            let (shape, value) = match random.u8(..5) {
                0 if 1 < index && index < count => (("dwell", SHAPES[5].1), before[1]),
                1 if smoothness == 0 => (("linear", SHAPES[5].1), start + height * between(random, 0.2, 1.0)),
                _ => (
                    pick(random, &SHAPES[..if smoothness == 2 { 5 } else { 8 }]),
                    start + height * between(random, 0.2, 1.0),
                ),
            };
            segments.push(Segment::new(shape, [before[0], to], [before[1], if index < count { value } else { end }]));
        }
        Self { segments, repeats: true }
    }

    /// The value, and its first two derivatives.
    pub fn at(&self, input: f64) -> [f64; 3] {
        let (first, last) = (&self.segments[0], &self.segments[self.segments.len() - 1]);
        let rounds = ((input - first.inputs[0]) / TAU).floor();
        let input = input - if self.repeats { rounds * TAU } else { 0.0 };
        let [value, speed, push] = self.segments.iter().find(|it| input < it.inputs[1]).unwrap_or(last).at(input);
        match self.repeats {
            true => [value + rounds * (last.values[1] - first.values[0]), speed, push],
            false if rounds == 0.0 => [value, speed, push],
            false => [value, 0.0, 0.0],
        }
    }

    /// As one line, whose segments are in falling order. It needs `_ease`.
    pub fn written(&self, value: impl Fn(f64) -> String) -> String {
        let segment = |it: &Segment| match it.name {
            "dwell" => format!("dwell {{ to: {} rad }}", it.inputs[1]),
            name => {
                let shape = if name == "segment" { ", shape: _ease" } else { "" };
                format!("{name} {{ to: {} rad, value: {}{shape} }}", it.inputs[1], value(it.values[1]))
            }
        };
        let (segments, first): (Vec<_>, _) = (self.segments.iter().rev().map(segment).collect(), &self.segments[0]);
        let (from, start, repeats) = (first.inputs[0], value(first.values[0]), self.repeats);
        format!(
            "law lift {{ from: {from} rad, start: {start}, repeat: {repeats}, {} }}\nlet _ease(u) = u^2 * (3 - 2 * u)",
            segments.join(", ")
        )
    }
}

/// The natural spline through some points, or the straight lines. It keeps its end values.
pub fn spline(inputs: Vec<f64>, values: Vec<f64>, is_smooth: bool) -> impl Fn(f64) -> f64 + Clone {
    let (count, mut bends) = (inputs.len(), vec![0.0; inputs.len()]);
    for row in (1..count - 1).cycle().take(if is_smooth { 60 * (count - 2) } else { 0 }) {
        let (before, after) = (inputs[row] - inputs[row - 1], inputs[row + 1] - inputs[row]);
        let kink = (values[row + 1] - values[row]) / after - (values[row] - values[row - 1]) / before;
        bends[row] = (6.0 * kink - before * bends[row - 1] - after * bends[row + 1]) / (2.0 * (before + after));
    }
    move |input| {
        let row = inputs.partition_point(|&it| it <= input).clamp(1, count - 1);
        let width = inputs[row] - inputs[row - 1];
        let share = ((input - inputs[row - 1]) / width).clamp(0.0, 1.0);
        let part =
            |row: usize, share: f64| share * values[row] + (share.powi(3) - share) * bends[row] * width * width / 6.0;
        part(row - 1, 1.0 - share) + part(row, share)
    }
}
