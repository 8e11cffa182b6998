//! Faults that are injected on a seeded schedule, after MobileBench-OL (arXiv 2601.20335).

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
    pub fn parse(text: &str, edition: Edition) -> Result<Self> {
        let parts: Vec<&str> = text.split(',').collect();
        let without_rate = parts.iter().filter(|part| !part.contains('=')).count() as f64;
        let mut rates = Vec::new();
        for part in parts {
            let (name, rate) = part.split_once('=').map_or(
                (part, Ok(edition.defaults.agent.noise_rate / without_rate)),
                |(name, rate)| (name, rate.trim().parse()),
            );
            let Ok(rate @ 0.0..=1.0) = rate else {
                reject!("`{part}` needs a rate from 0 to 1, as in popup=0.2")
            };
            let kinds = if name.trim().eq_ignore_ascii_case("mixed") {
                KINDS.into()
            } else {
                vec![name.parse()?]
            };
            rates.extend(kinds.iter().map(|&kind| (kind, rate / kinds.len() as f64)));
        }
        // The schedule must not depend on the order in which they were written.
        rates.sort_by_key(|&(kind, _)| kind);
        if rates.windows(2).any(|two| two[0].0 == two[1].0)
            || rates.iter().map(|(_, rate)| rate).sum::<f64>() > 1.0 + 1e-9
        {
            reject!(
                "`{text}` names a kind of noise twice, or its rates add up to more than 1; correct it"
            );
        }
        Ok(Self(rates))
    }
}

impl fmt::Display for Noise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &self
                .0
                .iter()
                .map(|(kind, rate)| format!("{kind}={rate}"))
                .collect::<Vec<_>>()
                .join(","),
        )
    }
}

stored_as_text!(Noise);

impl Noise {
    /// It depends on nothing that an arm does, so both arms of a pair meet the same schedule.
    pub fn at(&self, seed: u64, pair: &str, step: usize) -> Option<NoiseKind> {
        let mut draw = Draws::new(seed, &format!("noise {pair} {step}")).between(0.0, 1.0);
        let falls_in = |&&(_, rate): &&(NoiseKind, f64)| {
            draw -= rate;
            draw < 0.0
        };
        self.0.iter().find(falls_in).map(|&(kind, _)| kind)
    }

    pub fn covers_pages(&self) -> bool {
        self.0
            .iter()
            .any(|(kind, _)| matches!(kind, NoiseKind::Delay | NoiseKind::Popup))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kinds_without_a_rate_share_a_fifth_of_the_steps() {
        let written = |text: &str| text.parse::<Noise>().map(|noise| noise.to_string()).ok();
        assert_eq!(written("Pop-up").unwrap(), "popup=0.2");
        assert_eq!(written("delay, repeat").unwrap(), "repeat=0.1,delay=0.1");
        assert_eq!(
            written("mixed=0.4").unwrap(),
            "repeat=0.1,unexecuted=0.1,delay=0.1,popup=0.1"
        );
        assert_eq!(
            [
                "",
                "delay=20%",
                "delay=nan",
                "delay,delay",
                "delay=0.6,popup=0.6"
            ]
            .map(written),
            [const { None }; 5]
        );
    }

    #[test]
    fn each_kind_comes_at_its_rate() {
        let noise: Noise = "repeat=0.05,unexecuted=0.1,delay=0.2,popup=0.4"
            .parse()
            .unwrap();
        for &(kind, rate) in &noise.0 {
            let count = (0..20_000)
                .filter(|step| noise.at(1, &format!("task {}", step / 20), step % 20) == Some(kind))
                .count();
            assert!(
                (count as f64 - 20_000.0 * rate).abs()
                    < 3.5 * (20_000.0 * rate * (1.0 - rate)).sqrt(),
                "{kind}: {count}"
            );
        }
    }
}
