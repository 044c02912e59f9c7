//! Mutations that keep a text close to valid, so that the fuzzers get past the parsers.

use fastrand::Rng;

const NUMBERS: [&str; 22] = [
    "0",
    "1",
    "2",
    "3",
    "-1",
    "0.5",
    "10",
    "45",
    "90",
    "180",
    "360",
    "720",
    "1000",
    "1e-3",
    "1e-7",
    "1e-12",
    "1e-300",
    "1e6",
    "1e12",
    "1e15",
    "1e308",
    "4294967296",
];
const ENDINGS: [&str; 10] = [" +- 0.1", " +- 5", " * 0", " / 0", "^2", "^-1", "^0.5", "deg", " * 1e9", " * 1e-9"];

/// Changes a word, a number or a line of the first `size` bytes, or leaves the change to libFuzzer. Returns the new size.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let text = std::str::from_utf8(&data[..size]).ok().filter(|_| random.usize(..4) > 0);
    match text.and_then(|text| mutated(text, &mut random)).filter(|text| text.len() <= max_size) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn mutated(text: &str, random: &mut Rng) -> Option<String> {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric() && !"_.".contains(character));
    let is_number = |word: &&str| word.starts_with(|character: char| character.is_ascii_digit());
    let (numbers, names): (Vec<&str>, Vec<&str>) = words.filter(|word| !word.is_empty()).partition(is_number);
    let numbers: Vec<&str> = numbers.iter().map(|number| number.trim_end_matches(char::is_alphabetic)).collect();
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let mut pick = |choices: &[&'_ str]| random.choice(0..choices.len());
    let (number, name, line) = (numbers[pick(&numbers)?], names[pick(&names)?], lines[pick(&lines)?]);
    let (old, new) = match random.usize(..9) {
        0 | 1 => (number, random.choice(NUMBERS)?.to_owned()),
        2 => (number, (*random.choice(&numbers)?).to_owned()),
        3 => (number, format!("{:.4}", number.parse::<f64>().ok()? * 2.0 * random.f64())),
        4 => (number, format!("{number}{}", random.choice(ENDINGS)?)),
        5 | 6 => (name, (*random.choice(&names)?).to_owned()),
        7 => (line, String::new()),
        _ => (line, format!("{line}{}", line.replacen(name, random.choice(&names)?, 1))),
    };
    let start = old.as_ptr().addr() - text.as_ptr().addr();
    Some([&text[..start], &new, &text[start + old.len()..]].concat())
}
