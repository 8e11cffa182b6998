//! How numbers are written.

use optotype_stats::{Estimate, Rate};

use crate::analysis::reading::Reading;

pub fn count(n: usize, thing: &str) -> String {
    format!("{n} {thing}{}", if n == 1 { "" } else { "s" })
}

pub fn or_unknown(value: Option<f64>, decimals: usize) -> String {
    value.map_or("unknown".into(), |value| format!("{value:.decimals$}"))
}

pub fn dollars(amount: Option<f64>) -> String {
    amount.map_or("unknown".into(), |usd| {
        if usd > 0.0 && usd < 0.1 {
            format!("${usd:.4}")
        } else {
            format!("${usd:.2}")
        }
    })
}

pub fn open_interval(ends: [Option<f64>; 2]) -> String {
    let [low, high] = ends.map(|end| end.map_or("open".into(), |end| format!("{end:.1}")));
    format!("[{low}, {high}]")
}

fn signed(estimate: Estimate, scale: f64) -> String {
    let [value, low, high] =
        [estimate.value, estimate.interval[0], estimate.interval[1]].map(|figure| figure * scale);
    format!("{value:+.1} [{low:+.1}, {high:+.1}]")
}

pub fn difference(estimate: Option<Estimate>, scale: f64) -> String {
    estimate.map_or("too little data".into(), |estimate| signed(estimate, scale))
}

pub fn rate(rate: &Rate) -> String {
    let [low, high] = rate.interval.map(|end| end * 100.0);
    if rate.n == 0 {
        "not measured".into()
    } else {
        format!("{}/{} [{low:.0}%, {high:.0}%]", rate.k, rate.n)
    }
}

pub fn smallest_text(reading: Option<&Reading>) -> String {
    let Some(reading) = reading else {
        return "not measured".into();
    };
    let size = match (reading.min_pt, reading.off_ladder) {
        (None, _) => format!("none up to {} pt", reading.by_size[0].pt),
        (Some(pt), Some(_)) => format!("{pt} pt or smaller"),
        (Some(pt), None) => format!("{pt:.1} pt"),
    };
    match reading.interval {
        [None, None] => format!("{size} [too few charts]"),
        ends => format!("{size} {}", open_interval(ends)),
    }
}
