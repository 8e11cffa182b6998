//! Faults that are injected on a seeded schedule, after MobileBench-OL (arXiv 2601.20335).

pub mod cover;

use std::fmt;
use std::str::FromStr;

use optotype_base::error::{Error, Result, reject};
use optotype_base::seeded::Draws;
use optotype_base::{keywords, stored_as_text};

use crate::editions::Edition;

keywords! {
    pub enum NoiseKind {
        /// The input arrives twice.
        Repeat = "repeat",
        /// It never arrives.
        Unexecuted = "unexecuted",
        /// The next screen is a loading screen.
        Delay = "delay",
        /// A dialog swallows input until it is closed.
        Popup = "popup" | "pop-up",
    }
}

const KINDS: [NoiseKind; 4] = [
    NoiseKind::Repeat,
    NoiseKind::Unexecuted,
    NoiseKind::Delay,
    NoiseKind::Popup,
];

/// Each kind's chance at a step. At most one happens.
#[derive(Clone, Debug, PartialEq)]
pub struct Noise(Vec<(NoiseKind, f64)>);

impl FromStr for Noise {
    type Err = Error;

    /// For stored text, which leaves nothing to an edition's defaults.
    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text, Edition::FIRST)
    }
}

impl Noise {
    /// Reads `kind` or `kind=rate`, with commas between. `mixed` stands for all the kinds.
    pub fn parse(text: &str, edition: Edition) -> Result<Self> {
        let without_rate = text.split(',').filter(|part| !part.contains('=')).count();
        let default_rate = edition.defaults.agent.noise_rate / without_rate as f64;
        let mut rates = Vec::new();
        for part in text.split(',') {
            rates.extend(rates_in(part, default_rate)?);
        }
        // The schedule must not depend on the order in which they were written.
        rates.sort_by_key(|&(kind, _)| kind);
        let has_twins = rates.windows(2).any(|two| two[0].0 == two[1].0);
        let total: f64 = rates.iter().map(|(_, rate)| rate).sum();
        if has_twins || total > 1.0 + 1e-9 {
            reject!(
                "`{text}` names a kind of noise twice, or its rates add up to more than 1; \
                 correct it"
            );
        }
        Ok(Self(rates))
    }

    /// It depends on nothing that an arm does, so both arms of a pair meet the same schedule.
    pub fn at(&self, seed: u64, pair: &str, step: usize) -> Option<NoiseKind> {
        let mut draw = Draws::new(seed, &format!("noise {pair} {step}")).between(0.0, 1.0);
        for &(kind, rate) in &self.0 {
            draw -= rate;
            if draw < 0.0 {
                return Some(kind);
            }
        }
        None
    }

    pub fn covers_pages(&self) -> bool {
        self.0
            .iter()
            .any(|(kind, _)| matches!(kind, NoiseKind::Delay | NoiseKind::Popup))
    }
}

fn rates_in(part: &str, default_rate: f64) -> Result<Vec<(NoiseKind, f64)>> {
    let (name, rate) = match part.split_once('=') {
        Some((name, rate)) => (name, rate.trim().parse()),
        None => (part, Ok(default_rate)),
    };
    let Ok(rate @ 0.0..=1.0) = rate else {
        reject!("`{part}` needs a rate from 0 to 1, as in popup=0.2")
    };
    if name.trim().eq_ignore_ascii_case("mixed") {
        let share = rate / KINDS.len() as f64;
        return Ok(KINDS.map(|kind| (kind, share)).into());
    }
    Ok(vec![(name.parse()?, rate)])
}

impl fmt::Display for Noise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.0.iter().map(|(kind, rate)| format!("{kind}={rate}"));
        f.write_str(&parts.collect::<Vec<_>>().join(","))
    }
}

stored_as_text!(Noise);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kinds_without_a_rate_share_a_fifth_of_the_steps() {
        let written = |text: &str| text.parse::<Noise>().unwrap().to_string();
        assert_eq!(written("Pop-up"), "popup=0.2");
        assert_eq!(written("delay, repeat"), "repeat=0.1,delay=0.1");
        assert_eq!(
            written("mixed=0.4"),
            "repeat=0.1,unexecuted=0.1,delay=0.1,popup=0.1"
        );
    }

    #[test]
    fn a_bad_rate_or_a_kind_named_twice_is_refused() {
        for text in [
            "",
            "delay=20%",
            "delay=nan",
            "delay,delay",
            "delay=0.6,popup=0.6",
        ] {
            assert!(text.parse::<Noise>().is_err(), "{text}");
        }
    }

    #[test]
    fn each_kind_comes_at_its_rate() {
        const STEPS: usize = 20_000;
        let noise: Noise = "repeat=0.05,unexecuted=0.1,delay=0.2,popup=0.4"
            .parse()
            .unwrap();
        let at = |step: usize| noise.at(1, &format!("task {}", step / 20), step % 20);
        for &(kind, rate) in &noise.0 {
            let count = (0..STEPS).filter(|&step| at(step) == Some(kind)).count();
            let expected = STEPS as f64 * rate;
            let deviation = (expected * (1.0 - rate)).sqrt();
            assert!(
                (count as f64 - expected).abs() < 3.5 * deviation,
                "{kind}: {count}"
            );
        }
    }
}
