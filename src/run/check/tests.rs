//! Sound stacks, with another resizer and encoder than ours, raise no finding.

use std::time::Duration;

use image::codecs::jpeg::JpegEncoder;
use image::imageops::{FilterType, resize};
use optotype_base::geom::{Point, Size};
use optotype_base::seeded::Draws;
use optotype_chart::screen::Screen;
use optotype_image::ImagePath;
use rayon::prelude::*;

use super::clicks::PROBES;
use super::examiner::{Examiner, chart_number};
use crate::analysis::check::{Check, Examination, Expectations, Look, LookKind};
use crate::analysis::clicks::Click;
use crate::device::{Abilities, Screenshot};
use crate::editions::Edition;
use crate::schema::delivery::Delivery;

const NEAR_CORNERS: [[f64; 2]; 4] = [[0.07, 0.05], [0.93, 0.95], [0.93, 0.05], [0.07, 0.95]];

#[derive(Debug)]
struct SoundStack {
    screen: Screen,
    max_edge: u32,
    delivered: Size,
    quality: u8,
    filter: FilterType,
}

impl SoundStack {
    fn drawn(seed: u64) -> Self {
        let mut draws = Draws::new(seed, "clean paths");
        let screens: Vec<String> = Screen::presets().into_keys().collect();
        let screen: Screen = screens[draws.below(screens.len())].parse().unwrap();
        let max_edge = 384 + draws.below(900) as u32;
        let quality = 70 + draws.below(26) as u8;
        let round = [f64::floor, f64::round, f64::ceil][draws.below(3)];
        let filters = [
            FilterType::Triangle,
            FilterType::CatmullRom,
            FilterType::Lanczos3,
        ];
        let ratio = (f64::from(max_edge) / f64::from(screen.pixels().long_edge())).min(1.0);
        Self {
            screen,
            max_edge,
            delivered: screen
                .pixels()
                .sides()
                .map(|side| round(side * ratio) as u32)
                .into(),
            quality,
            filter: filters[draws.below(3)],
        }
    }

    fn look(&self, examiner: &Examiner, kind: LookKind) -> Look {
        let chart = examiner
            .charts
            .chart(chart_number(kind), self.screen)
            .unwrap();
        let small = resize(
            &chart.pixels(),
            self.delivered.width,
            self.delivered.height,
            self.filter,
        );
        let mut file = Vec::new();
        small
            .write_with_encoder(JpegEncoder::new_with_quality(&mut file, self.quality))
            .unwrap();
        examiner
            .look(kind, Screenshot::new(file, self.screen, 0.0))
            .unwrap()
    }

    /// Its tool takes the image's pixels, and rounds where they land.
    fn click(&self, [x, y]: [f64; 2]) -> Click {
        let [width, height] = self.delivered.sides();
        let [across, down] = self.screen.points();
        let sent = Point::new((x * width).round(), (y * height).round());
        let landed = Point::new(
            (sent.x * across / width).round(),
            (sent.y * down / height).round(),
        );
        Click {
            marker: None,
            converted: false,
            sent,
            intended: None,
            landed: Some(landed),
            refusal: None,
        }
    }
}

fn assert_clean(seed: u64) {
    let stack = SoundStack::drawn(seed);
    let examiner = Examiner::new(
        Edition::newest(),
        seed,
        Delivery::Server,
        None,
        Duration::ZERO,
    )
    .unwrap();
    let examined = Examination {
        device: String::new(),
        abilities: Abilities::default(),
        looks: vec![
            stack.look(&examiner, LookKind::Plain),
            stack.look(&examiner, LookKind::Busy),
        ],
        clicks: PROBES
            .into_iter()
            .chain(NEAR_CORNERS)
            .map(|at| stack.click(at))
            .collect(),
    };
    let expected = Expectations {
        screen: Some(stack.screen),
        size: Some(ImagePath::default().with_max_edge(Some(stack.max_edge))),
        agent_converts: false,
        rule: None,
    };
    let check = Check::of(&examined, &expected);
    assert_eq!(check.findings, [], "{seed}: {stack:?}");
    assert!(check.round_trip.is_some(), "{seed}: {stack:?}");
}

#[test]
fn a_few_clean_paths_raise_no_fault() {
    (0..2).into_par_iter().for_each(assert_clean);
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_two_hundred_clean_paths_raise_no_fault() {
    (0..200).into_par_iter().for_each(assert_clean);
}
