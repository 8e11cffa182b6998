//! How numbers are written.

use optotype_stats::{Estimate, Rate};

use crate::stack::reading::Reading;

pub const TOO_LITTLE_DATA: &str = "too little data";
pub const NOT_MEASURED: &str = "not measured";
pub const PIXEL_OBSERVER: &str = "Pixel observer (template matching, not a model)";

pub fn count(n: usize, thing: &str) -> String {
    let ending = if n == 1 { "" } else { "s" };
    format!("{n} {thing}{ending}")
}

pub fn kilobytes(bytes: f64) -> String {
    format!("{:.0}", bytes / 1000.0)
}

pub fn or_unknown(value: Option<f64>, decimals: usize) -> String {
    value.map_or("unknown".into(), |value| format!("{value:.decimals$}"))
}

pub fn dollars(amount: Option<f64>) -> String {
    match amount {
        Some(usd) if usd > 0.0 && usd < 0.1 => format!("${usd:.4}"),
        Some(usd) => format!("${usd:.2}"),
        None => "unknown".into(),
    }
}

/// As in `1,464,000`.
pub fn thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// An end that is `None` lies beyond what was measured.
pub fn bounds(ends: [Option<f64>; 2]) -> String {
    match ends {
        [Some(low), Some(high)] => format!("({low:.1} to {high:.1})"),
        [Some(low), None] => format!("(at least {low:.1})"),
        [None, Some(high)] => format!("(at most {high:.1})"),
        [None, None] => "(too few to bound)".into(),
    }
}

pub fn difference(estimate: Option<Estimate>, scale: f64) -> String {
    let Some(estimate) = estimate else {
        return TOO_LITTLE_DATA.into();
    };
    let value = estimate.value * scale;
    let [low, high] = estimate.interval.map(|end| end * scale);
    format!("{value:+.1} ({low:+.1} to {high:+.1})")
}

pub fn rate(rate: &Rate) -> String {
    if rate.n == 0 {
        return NOT_MEASURED.into();
    }
    let [low, high] = rate.interval.map(|end| end * 100.0);
    format!("{} of {} ({low:.0}% to {high:.0}%)", rate.k, rate.n)
}

/// A share with no interval. It is rounded down, so that 100% is never said of less.
pub fn so_many_of(rate: &Rate) -> String {
    match (rate.k, rate.n) {
        (_, 0) => NOT_MEASURED.into(),
        (k, n) if k == 0 || k == n => format!("{k} of {n}"),
        (k, n) => format!("{k} of {n} ({}%)", 100 * k / n),
    }
}

pub fn smallest_text(reading: Option<&Reading>) -> String {
    smallest_text_in("pt", reading)
}

pub fn smallest_text_in(unit: &str, reading: Option<&Reading>) -> String {
    let Some(reading) = reading else {
        return NOT_MEASURED.into();
    };
    if let [only] = &reading.by_size[..] {
        return format!("{} at {} {unit}", so_many_of(&only.accuracy), only.pt);
    }
    match (reading.min_pt, reading.off_ladder) {
        (None, _) => format!("none up to {} {unit}", reading.by_size[0].pt),
        (Some(pt), Some(_)) => match reading.interval[1] {
            Some(high) if high > pt => {
                format!("{pt} {unit} so far; could be up to {}", high.ceil())
            }
            Some(_) => format!("{pt} {unit} or smaller"),
            None => format!("{pt} {unit} so far; could be larger"),
        },
        (Some(pt), None) => about_size(pt, unit, reading.interval),
    }
}

/// In whole points, rounded so as to promise no more than was measured.
fn about_size(pt: f64, unit: &str, [low, high]: [Option<f64>; 2]) -> String {
    let doubt = match (low.map(f64::floor), high.map(f64::ceil)) {
        (Some(low), Some(high)) => format!("{low} to {high}"),
        (None, Some(high)) => format!("up to {high}"),
        (_, None) => "larger".into(),
    };
    format!("about {} {unit}; could be {doubt}", pt.ceil())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_and_a_count_are_written_as_they_are_said() {
        assert_eq!(
            about_size(13.7, "pt", [Some(9.1), None]),
            "about 14 pt; could be larger"
        );
        assert_eq!(
            about_size(11.2, "pt", [Some(9.9), Some(12.1)]),
            "about 12 pt; could be 9 to 13"
        );
        assert_eq!(
            [7, 1000, 1_064_005].map(thousands),
            ["7", "1,000", "1,064,005"]
        );
    }
}
