//! Servers that shrink large images, and pointers that only seem to be behind one.

use std::io::Cursor;

use image::{ImageReader, Rgb, RgbImage};
use optotype_base::seeded::Draws;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::faults;
use super::simulation::pick;
use crate::mock::{Answer, Mock, answer_from};
use crate::scripted::between;
use crate::simulation::{assert_nineteen_in_twenty, many_seeds};
use crate::support::{Scratch, assert_mentions, codes, list, string};

const SMALL_SIZES: [[u32; 2]; 3] = [[480, 270], [400, 300], [200, 420]];
const LARGE_SIZES: [[u32; 2]; 4] = [[960, 540], [800, 600], [1100, 460], [500, 900]];
const TARGET_PX: f64 = 16.0;

/// What becomes of a point on a large image.
#[derive(Clone, Copy, Debug)]
enum Flaw {
    AreaCap(f64),
    EdgeCap(f64),
    /// Its standard deviation, in pixels.
    Scatter(f64),
    /// The share of clicks that go anywhere.
    Wild(f64),
    Shift(f64),
    /// The share of the way from the centre that is left.
    DrawnToTheCentre(f64),
    OneSpot,
    /// On small images too.
    GainEverywhere(f64),
}

impl Flaw {
    fn gain(self, [width, height]: [f64; 2]) -> f64 {
        match self {
            Self::AreaCap(area) => (area / (width * height)).sqrt().min(1.0),
            Self::EdgeCap(edge) => (edge / width.max(height)).min(1.0),
            Self::GainEverywhere(gain) => gain,
            _ => 1.0,
        }
    }

    fn moved(self, at: f64, side: f64, luck: &mut Draws) -> f64 {
        match self {
            Self::Scatter(px) => at + px * luck.normal(),
            Self::Shift(px) => at - px,
            Self::DrawnToTheCentre(share) => side / 2.0 + share * (at - side / 2.0),
            Self::OneSpot => side / 3.0,
            _ => at,
        }
    }
}

/// It is told where each target is, as shares of the image, and misses `wild` of them at any size.
fn pointer(flaw: Flaw, wild: f64) -> Mock {
    Mock::start(move |request| {
        let (text, image) = (request.text(), request.images().remove(0));
        let reader = ImageReader::new(Cursor::new(image)).with_guessed_format();
        let size: [u32; 2] = reader.unwrap().into_dimensions().unwrap().into();
        let size = size.map(f64::from);
        let is_large = size[0] * size[1] > 200_000.0;
        let luck = &mut Draws::new(0, &text);
        let mut shares: [f64; 2] = serde_json::from_str(between(&text, "<", ">").unwrap()).unwrap();
        let wild = match flaw {
            Flaw::Wild(share) if is_large => share,
            _ => wild,
        };
        if luck.between(0.0, 1.0) < wild {
            shares = shares.map(|_| luck.between(0.0, 1.0));
        }
        let point = [0, 1].map(|axis| {
            let at = shares[axis] * size[axis] * flaw.gain(size) + luck.normal();
            match is_large {
                true => flaw.moved(at, size[axis], luck),
                false => at,
            }
        });
        Answer::Text(json!({"point": point}).to_string())
    })
}

/// Twelve targets on each screenshot.
fn labelled(sizes: &[[u32; 2]], draws: &mut Draws) -> Scratch {
    let scratch = Scratch::new();
    let mut labels = Vec::new();
    for (number, &[width, height]) in sizes.iter().enumerate() {
        let name = format!("{number}.png");
        let image = RgbImage::from_pixel(width, height, Rgb([200 + number as u8; 3]));
        image.save(scratch.path(&name)).unwrap();
        for _ in 0..12 {
            let shares = [(); 2].map(|()| draws.between(0.05, 0.95));
            let left = shares[0] * f64::from(width) - TARGET_PX / 2.0;
            let top = shares[1] * f64::from(height) - TARGET_PX / 2.0;
            labels.push(json!({
                "image": name,
                "instruction": format!("press <{shares:?}>"),
                "bbox": [left, top, TARGET_PX, TARGET_PX],
            }));
        }
    }
    scratch.write("labels.json", json!(labels).to_string());
    scratch
}

fn calibrate(scratch: &Scratch, mock: &Mock, flags: &str) -> Value {
    let model = mock.flags("openai/m");
    let line = format!("calibrate --shots labels.json --bbox xywh {model} {flags}");
    scratch.run(&line).json
}

/// Two small screenshots, and then two large ones.
fn random_sizes(draws: &mut Draws) -> [[u32; 2]; 4] {
    let lists = [&SMALL_SIZES[..], &SMALL_SIZES, &LARGE_SIZES, &LARGE_SIZES];
    lists.map(|sizes| pick(draws, sizes))
}

fn is_named_and_mended(seed: u64) -> bool {
    let draws = &mut Draws::new(seed, "cap");
    let caps = [
        Flaw::AreaCap(draws.between(140_000.0, 340_000.0)),
        Flaw::EdgeCap(draws.between(490.0, 680.0)),
    ];
    let (cap, sizes) = (pick(draws, &caps), random_sizes(draws));
    let mock = pointer(cap, draws.between(0.0, 0.4));
    let scratch = labelled(&sizes, draws);
    let result = calibrate(&scratch, &mock, "--max-edge 1100");
    let found = faults(&result);
    let has_gain = |&[width, height]: &[u32; 2]| {
        let place = format!(" of their target on {width}x{height}");
        let (before, _) = string(&found[0]["message"]).split_once(&place)?;
        let gain: f64 = before.rsplit(' ').next()?.parse().ok()?;
        ((gain - cap.gain([width, height].map(f64::from))).abs() < 0.025).then_some(())
    };
    if codes(&result) != ["large_images_shrunk"]
        || sizes[2..].iter().any(|it| has_gain(it).is_none())
    {
        eprintln!("{seed} {cap:?} {sizes:?}\n{found:?}");
        return false;
    }
    assert!(result["recommended"].is_null());
    let flag = between(string(&found[0]["fix"]), "again with ", ",").unwrap();
    let mended = calibrate(&scratch, &mock, flag);
    assert!(codes(&mended).is_empty(), "{seed}: {}", mended["findings"]);
    true
}

fn is_given_a_multiplier(seed: u64) -> bool {
    let draws = &mut Draws::new(seed, "no cap");
    let flaws = [
        Flaw::Scatter(draws.between(10.0, 120.0)),
        Flaw::Wild(draws.between(0.5, 1.0)),
        Flaw::Shift(draws.between(15.0, 90.0)),
        Flaw::DrawnToTheCentre(draws.between(0.5, 0.9)),
        Flaw::OneSpot,
        Flaw::GainEverywhere(draws.between(0.5, 0.9)),
    ];
    let flaw = flaws[seed as usize % flaws.len()];
    let mock = pointer(flaw, draws.between(0.0, 0.4));
    let scratch = labelled(&random_sizes(draws), draws);
    let result = calibrate(&scratch, &mock, "--max-edge 1100");
    let is_given = codes(&result).contains(&"large_images_shrunk");
    if is_given {
        eprintln!("{seed} {flaw:?}\n{}", result["findings"]);
    }
    is_given
}

#[test]
fn a_cap_on_large_screenshots_is_named_with_its_gains_and_its_fix_works() {
    assert!((0..4).all(is_named_and_mended));
}

#[test]
fn a_model_that_only_misses_more_on_large_screenshots_is_given_no_multiplier() {
    // With the last seed, a cap would explain a third of the clicks that lean to the centre.
    assert!(!(0..6).chain([1089]).any(is_given_a_multiplier));
}

#[test]
#[ignore = "runs calibrate nine hundred times"]
fn acceptance_of_200_caps_and_500_poor_pointers() {
    let seeds = |count| many_seeds(count).into_par_iter();
    let named = seeds(200).filter(|&it| is_named_and_mended(it)).count();
    assert_nineteen_in_twenty(named, many_seeds(200), "caps");
    assert_eq!(
        seeds(500).filter(|&it| is_given_a_multiplier(it)).count(),
        0
    );
}

#[test]
fn a_cap_on_charts_is_named_with_its_size_and_the_flags_that_keep_within_it() {
    // 1080x1920 is shrunk to a megapixel, and then to whole patches of 28 px or of one.
    for (patch, named) in [(28.0, "728x1316"), (1.0, "751x1335")] {
        let mock = Mock::start(move |request| {
            answer_from(&request.images()[0], request, |x, y, width, height| {
                let ratio = (1_003_520.0 / (width * height)).sqrt().min(1.0);
                let gain = |side: f64| (side * ratio / patch).floor() * patch / side;
                [x * gain(width), y * gain(height)]
            })
        });
        let model = mock.flags("openai/m");
        let line = format!("calibrate {model} --screen 360x640@3 --measure pointing --charts 1");
        let result = Scratch::new().expect(1, &format!("{line} --max-edge 1920"));
        let [found] = list(&result["findings"]) else {
            panic!("{}", result["findings"])
        };
        assert_mentions(&found["message"], named);
        let flags = between(string(&found["fix"]), "than that with ", ",").unwrap();
        assert!(codes(&Scratch::new().expect(0, &format!("{line} {flags}"))).is_empty());
    }
}
