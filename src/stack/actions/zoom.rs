//! Measures the image that a zoom gave: which region it shows, and whether in more detail.

use image::RgbImage;
use image::imageops::grayscale;
use optotype_base::geom::{Captured, Delivered, MapsRects, OnScreen, Point, Rect, Transform};
use optotype_chart::observer::inspect;
use optotype_chart::screen::ScreenInternals;
use optotype_image::decode_as_stored;

use super::detail::lacks_detail;
use super::locate::Sums;
use crate::stack::clicks::Frame;

/// The correlation that needs no further search, and the least that is believed.
const SURE: f64 = 0.95;
const LIKELY: f64 = 0.6;
/// A side of the region may be off by this share of its length.
const NEAR: f64 = 0.05;
/// A tool may show this many times the region's width or height, round its middle.
const MOST_CONTEXT: f64 = 1.6;

#[derive(Clone, Copy)]
pub enum Zoomed {
    Of {
        shown: Rect<OnScreen>,
        /// The screen's pixels to each of the screenshot's, if it has only the screenshot's detail.
        lost_detail: Option<f64>,
    },
    /// All of the page.
    Screenshot,
    Unknown,
}

impl Zoomed {
    /// `drawn` are the charts that it may be of. `None` if the file is no image.
    pub fn measure(
        file: &[u8],
        drawn: impl Iterator<Item = RgbImage>,
        frame: &Frame,
        region: Rect<Delivered>,
    ) -> Option<Self> {
        let zoom = grayscale(&decode_as_stored(file).ok()?.pixels);
        let cut = Sums::of(&zoom);
        let to_chart = frame.to_image.inverse().then(&frame.page.to_pixels());
        let asked = to_chart.apply_rect(&region);
        let charts = Vec::from_iter(drawn.map(|chart| grayscale(&chart)));
        let charts = Vec::from_iter(charts.iter().map(|grey| (grey, Sums::of(grey))));
        let best = |guesses: &[Rect<Captured>]| {
            let found = charts.iter();
            let found = found.filter_map(|(grey, sums)| Some((*grey, sums.locate(&cut, guesses)?)));
            found.max_by(|(_, a), (_, b)| a.1.total_cmp(&b.1))
        };

        let mut found = best(&[asked])?;
        if found.1.1 < SURE {
            if shows_the_whole_page(file) {
                return Some(Self::Screenshot);
            }
            let elsewhere = best(&mistakes(region, &to_chart, frame))?;
            if elsewhere.1.1 > found.1.1 {
                found = elsewhere;
            }
        }
        let (chart, (area, likeness)) = found;
        if likeness < LIKELY {
            return Some(Self::Unknown);
        }
        let times = to_chart.gains()[0];
        let is_blurred = lacks_detail(&zoom, chart, &area, times);
        Some(Self::Of {
            shown: frame.page.to_pixels().inverse().apply_rect(&area),
            lost_detail: is_blurred.then_some(times),
        })
    }
}

pub fn is_same_region(asked: &Rect<OnScreen>, shown: &Rect<OnScreen>) -> bool {
    let (middle, wanted) = (shown.centre(), asked.centre());
    let axes = [
        (middle.x - wanted.x, shown.width(), asked.width()),
        (middle.y - wanted.y, shown.height(), asked.height()),
    ];
    let fits = |(off, side, asked): (f64, f64, f64)| {
        off.abs() <= NEAR * asked && (1.0 - 2.0 * NEAR..=MOST_CONTEXT).contains(&(side / asked))
    };
    axes.into_iter().all(fits)
}

fn shows_the_whole_page(file: &[u8]) -> bool {
    let frame = inspect(file, None).ok().as_ref().and_then(Frame::of);
    frame.is_some_and(|frame| {
        let page = frame.to_image.apply_rect(&frame.page.bounds());
        let [width, height] = frame.image.sides();
        page.width() <= 1.05 * width && page.height() <= 1.05 * height
    })
}

/// The regions that a tool would show if it scaled, shifted, widened or misread this one.
fn mistakes(
    region: Rect<Delivered>,
    to_chart: &Transform<Delivered, Captured>,
    frame: &Frame,
) -> Vec<Rect<Captured>> {
    let mapped = |gain, shift| Transform::<_, Delivered>::per_axis(gain, shift).apply_rect(&region);
    let gains = |step: f64, count: i32| (-count..=count).map(move |power| step.powi(power));
    let Point { x, y, .. } = region.centre();
    let [width, height] = frame.image.sides();

    let mut all = Vec::from_iter(gains(1.02, 60).map(|gain| mapped([gain; 2], [0.0; 2])));
    for across in gains(1.05, 16) {
        all.extend(gains(1.05, 16).map(|down| mapped([across, down], [0.0; 2])));
    }
    for across in gains(1.08, 6) {
        let round_middle = |down| mapped([across, down], [x - across * x, y - down * y]);
        all.extend(gains(1.08, 6).map(round_middle));
    }
    let shifts = |side: f64| (-12..=24).map(move |step| f64::from(step) * side / 60.0);
    for across in shifts(width) {
        all.extend(shifts(height).map(|down| mapped([1.0; 2], [across, down])));
    }
    let Rect {
        left,
        top,
        right,
        bottom,
        ..
    } = region;
    all.push(Rect::new(left, top, left + right, top + bottom));
    all.push(Rect::new(top, left, bottom, right));
    all.iter().map(|area| to_chart.apply_rect(area)).collect()
}
