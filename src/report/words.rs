//! How numbers are written.

use optotype_stats::{Estimate, Rate};

use crate::analysis::reading::Reading;
use crate::analysis::wording::TOO_LITTLE_DATA;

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

pub fn open_interval(ends: [Option<f64>; 2]) -> String {
    let [low, high] = ends.map(|end| end.map_or("open".into(), |end| format!("{end:.1}")));
    format!("[{low}, {high}]")
}

pub fn difference(estimate: Option<Estimate>, scale: f64) -> String {
    let Some(estimate) = estimate else {
        return TOO_LITTLE_DATA.into();
    };
    let value = estimate.value * scale;
    let [low, high] = estimate.interval.map(|end| end * scale);
    format!("{value:+.1} [{low:+.1}, {high:+.1}]")
}

pub fn rate(rate: &Rate) -> String {
    if rate.n == 0 {
        return NOT_MEASURED.into();
    }
    let [low, high] = rate.interval.map(|end| end * 100.0);
    format!("{}/{} [{low:.0}%, {high:.0}%]", rate.k, rate.n)
}

pub fn smallest_text(reading: Option<&Reading>) -> String {
    let Some(reading) = reading else {
        return NOT_MEASURED.into();
    };
    if let [only] = &reading.by_size[..] {
        return rate(&only.accuracy);
    }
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
