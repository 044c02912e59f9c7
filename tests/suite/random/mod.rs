//! Random mechanisms, checked against formulas that share no code with the checker, and against each other.

/// Adds a statement to a trial for each line.
macro_rules! state {
    ($trial:expr, $($format:tt)*) => {{
        let text = format!($($format)*);
        $trial.lines.extend(text.lines().map(str::to_owned))
    }};
}

mod campaign;
mod drawing;
mod families;
mod judge;
mod law;
mod linkage;
mod oracle;
mod outline;
mod properties;
mod relations;
mod solid;
mod subject;
mod trial;
mod view;
mod vocabulary;

use fastrand::Rng;
use parry3d_f64::math::Vector;

fn between(random: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * random.f64()
}

/// Between two powers of ten, with each decade as likely as the next.
fn magnitude(random: &mut Rng, low: f64, high: f64) -> f64 {
    10f64.powf(between(random, low, high))
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// The text, or just as often nothing.
fn perhaps(random: &mut Rng, text: String) -> String {
    if random.bool() { text } else { String::new() }
}

fn spot(random: &mut Rng) -> Vector {
    Vector::from_array([0; 3].map(|_| between(random, -1.0, 1.0)))
}

fn direction(random: &mut Rng) -> Vector {
    std::iter::repeat_with(|| spot(random)).find(|spot| spot.length() > 0.2).unwrap().normalize()
}

fn tuple(vector: Vector) -> String {
    format!("({:e}, {:e}, {:e})", vector.x, vector.y, vector.z)
}

/// The properties that are not empty, between braces.
fn braces(properties: &[String]) -> String {
    let stated: Vec<&str> = properties.iter().map(String::as_str).filter(|it| !it.is_empty()).collect();
    if stated.is_empty() { String::new() } else { format!("{{ {} }}", stated.join(", ")) }
}
