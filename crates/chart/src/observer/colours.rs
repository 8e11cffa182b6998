//! Names what became of a diagnostic chart's colours.

use optotype_base::finding::{Finding, finding};
use optotype_base::geom::{Delivered, MapsRects, Rect, Size};
use optotype_stats::median;

use super::comparison::Placed;
use super::means::mean_colour;
use crate::target::layout::Frame;
use crate::target::swatches::{self, GREYS, PRIMARIES};

/// In levels. Sixteen-bit colour moves a grey by up to 7, and limited range moves black by 16.
const GREY_SLACK: f64 = 9.0;
/// Display P3 moves the green by 60. A JPEG bleeds colour, and more so into a small block.
const COLOUR_SLACK: f64 = 20.0;
const BLEED_BY_BLOCK_PX: f64 = 200.0;
const CHANNELS: [&str; 3] = ["red", "green", "blue"];

type Colour = [f64; 3];

finding! {
    /// Red, green and blue arrive in one another's channels, as when BGR is read as RGB. OpenCV and
    /// most screen grabbers give BGR, so convert the buffer before encoding it.
    pub ChannelsSwapped(order: [usize; 3]) = "channels_swapped", Fault at Capture;
    let moves = (0..3)
        .filter(|&channel| order[channel] != channel)
        .map(|from| format!("{} arrives as {}", CHANNELS[from], CHANNELS[order[from]]));
    let cause = if order == [2, 1, 0] { ", as when a BGR buffer is read as RGB" } else { "" };
    message("The channels are swapped: {}{cause}.", Vec::from_iter(moves).join(", "));
    fix("Convert the buffer to RGB before encoding it. OpenCV and most screen grabbers give BGR.");

    /// The greys or colours of `check`'s chart are not those drawn. The message names the cause: a
    /// gamma, video's limited range, dimming, a tint or a colour profile. Capture in sRGB, with no
    /// filter or overlay. A picture that has only lost its colour is a note.
    pub ToneChanged(greys: [f64; 5]) = "tone_changed", Fault at Capture;
    let [black, dark, middle, light, white] = greys;
    message("The contrast has changed: black arrives as {black:.0} and white as {white:.0}, \
             and greys 64, 128 and 192 as {dark:.0}, {middle:.0} and {light:.0}.");
    fix("Turn off HDR, and any filter or overlay between the page and the capture.");

    LimitedRange(black: f64, white: f64) = "tone_changed", Fault at Capture;
    message("The picture is in video's limited range: \
             black arrives as {black:.0} and white as {white:.0}.");
    fix("Decode the stream as limited range, or have it sent in full range.");

    Dimmed(black: f64, white: f64) = "tone_changed", Fault at Capture;
    message("The picture is dimmed to {:.0}%: black arrives as {black:.0} and white as {white:.0}.",
            100.0 * white / 255.0);
    fix("Wake the screen, and close the dialog or overlay that shades it.");

    Gamma(middle: f64) = "tone_changed", Fault at Capture;
    let gamma = (middle.max(1.0) / 255.0).ln() / (128f64 / 255.0).ln();
    message("Grey 128 arrives as {middle:.0}, which is a gamma of {gamma:.2}.");
    fix("Capture in sRGB, with HDR off, and convert between linear light and sRGB only once.");

    Tinted(grey: Colour) = "tone_changed", Fault at Capture;
    let [red, green, blue] = grey;
    message("The picture is tinted: grey 192 arrives as ({red:.0}, {green:.0}, {blue:.0}).");
    fix("Turn off the night light or the colour filter.");

    ColourProfile(primary: usize, arrived: Colour) = "tone_changed", Fault at Capture;
    message("The greys are right, and {} {:?} arrives as {arrived:.0?}, as under a colour profile.",
            CHANNELS[primary], PRIMARIES[primary]);
    fix("Convert the capture to sRGB, or start Chromium with --force-color-profile=srgb.");

    NoColour = "tone_changed", Note at Encode;
    message("The picture has no colour, which a page may need to be understood.");
    fix("Send it in colour, unless that is meant.");

    NoBackground = "transparent", Fault at Capture;
    message("Where the page has no background of its own, the image is dark: \
             it was captured transparent, and its alpha was dropped.");
    fix("Capture with an opaque background (in Playwright and Puppeteer, leave out \
         omitBackground), or lay the screenshot over white first.");
}

/// Each swatch as it arrived.
pub struct Arrived {
    greys: [Colour; 5],
    primaries: [Colour; 3],
    block_px: f64,
}

impl Arrived {
    /// From the blocks that are in view and not `hidden`. `None` unless every colour has one.
    pub fn measure(
        placed: &Placed<'_>,
        chart: Size,
        frame: &Frame,
        hidden: &[Rect<Delivered>],
    ) -> Option<Self> {
        let Placed {
            pixels,
            map,
            in_view,
            ..
        } = placed;
        let taken = frame.taken();
        let mut samples = Vec::new();
        let mut block_px = 0.0;
        for (block, colour) in swatches::blocks(chart) {
            let middle = block.grown(-0.35 * block.width());
            let clear_of = block.grown(-0.15 * block.width());
            let there = map.apply_rect(&middle);
            let is_bare = taken
                .iter()
                .all(|mark| mark.intersection(&clear_of).is_none());
            let is_hidden = hidden
                .iter()
                .any(|area| area.intersection(&there).is_some());
            if is_bare && !is_hidden && in_view.intersection(&there) == Some(there) {
                samples.push((colour, mean_colour(pixels, there).map(f64::from)));
                let whole = map.apply_rect(&block);
                block_px = whole.width().min(whole.height());
            }
        }
        let typical = |drawn: [u8; 3]| {
            let own = samples.iter().filter(|(colour, _)| *colour == drawn);
            consensus(&Vec::from_iter(own.map(|&(_, seen)| seen)))
        };
        let greys: Option<Vec<Colour>> = GREYS.into_iter().map(typical).collect();
        let primaries: Option<Vec<Colour>> = PRIMARIES.into_iter().map(typical).collect();
        Some(Self {
            greys: greys?.try_into().ok()?,
            primaries: primaries?.try_into().ok()?,
            block_px,
        })
    }

    pub fn findings(mut self) -> Vec<Finding> {
        let mut findings = Vec::new();
        // Only the white blocks are clear, so the lightest grey says how they should have come.
        if level(self.greys[4]) < level(self.greys[3]) - GREY_SLACK {
            findings.push(NoBackground.raise());
            self.greys[4] = self.expected_white();
        }
        if let Some(order) = self.swapped_order() {
            findings.push(ChannelsSwapped(order).raise());
            for colour in self.greys.iter_mut().chain(&mut self.primaries) {
                *colour = order.map(|channel| colour[channel]);
            }
        }
        findings.extend(self.tone());
        findings
    }

    /// Where the other greys lead: on along their line, or else to full white.
    fn expected_white(&self) -> Colour {
        let [black, _, middle, light, _] = self.greys;
        let on_line = |channel: usize, drawn: f64| {
            black[channel] + (light[channel] - black[channel]) * drawn / 192.0
        };
        let is_straight = (on_line(1, 128.0) - middle[1]).abs() < GREY_SLACK / 2.0;
        [0, 1, 2].map(|channel| {
            if is_straight {
                on_line(channel, 255.0)
            } else {
                255.0
            }
        })
    }

    /// The channel in which each of red, green and blue arrived, if those are not their own.
    fn swapped_order(&self) -> Option<[usize; 3]> {
        if self.is_grey() {
            return None;
        }
        let strongest = |colour: Colour| {
            let channels = 0..3;
            channels.max_by(|&a, &b| colour[a].total_cmp(&colour[b]))
        };
        let order = self.primaries.map(|colour| strongest(colour).unwrap_or(0));
        let is_an_order = (0..3).all(|channel| order.contains(&channel));
        (is_an_order && order != [0, 1, 2]).then_some(order)
    }

    fn is_grey(&self) -> bool {
        self.primaries
            .iter()
            .all(|&colour| spread(colour) < GREY_SLACK)
    }

    fn tone(&self) -> Option<Finding> {
        if spread(self.greys[3]) > COLOUR_SLACK {
            return Some(Tinted(self.greys[3]).raise());
        }
        let levels = self.greys.map(level);
        let moved = |index: usize| (levels[index] - f64::from(GREYS[index][1])).abs() > GREY_SLACK;
        if (0..5).any(moved) {
            return Some(changed_greys(levels));
        }
        if self.is_grey() {
            return Some(NoColour.raise());
        }
        let index = self.most_moved_primary()?;
        Some(ColourProfile(index, self.primaries[index]).raise())
    }

    fn most_moved_primary(&self) -> Option<usize> {
        let moved_by = |index: usize| {
            let drawn = PRIMARIES[index].map(f64::from);
            let gaps =
                (0..3).map(|channel| (self.primaries[index][channel] - drawn[channel]).abs());
            gaps.fold(0.0, f64::max)
        };
        let most = (0..3).max_by(|&a, &b| moved_by(a).total_cmp(&moved_by(b)))?;
        (moved_by(most) > COLOUR_SLACK + BLEED_BY_BLOCK_PX / self.block_px).then_some(most)
    }
}

/// `None` if the blocks of one colour disagree, as when the chart is not where it was thought to be.
fn consensus(samples: &[Colour]) -> Option<Colour> {
    let of = |channel: usize| median(&Vec::from_iter(samples.iter().map(|seen| seen[channel])));
    let typical = [of(0)?, of(1)?, of(2)?];
    let gaps = samples
        .iter()
        .map(|&seen| (level(seen) - level(typical)).abs());
    (median(&Vec::from_iter(gaps))? < GREY_SLACK).then_some(typical)
}

/// JPEG keeps this sum, whatever it does to the colour.
fn level([red, green, blue]: Colour) -> f64 {
    0.299 * red + 0.587 * green + 0.114 * blue
}

fn spread([red, green, blue]: Colour) -> f64 {
    red.max(green).max(blue) - red.min(green).min(blue)
}

/// `levels` are those of black, three greys and white.
fn changed_greys(levels: [f64; 5]) -> Finding {
    let [black, _, middle, _, white] = levels;
    let is = |level: f64, expected: f64| (level - expected).abs() <= GREY_SLACK;
    let is_straight = is(middle, (black + white) / 2.0);
    if is_straight && (black - 16.0).abs() < 5.0 && (white - 235.0).abs() < 5.0 {
        LimitedRange(black, white).raise()
    } else if is_straight && is(black, 0.0) && !is(white, 255.0) {
        Dimmed(black, white).raise()
    } else if is(black, 0.0) && is(white, 255.0) && !is(middle, 128.0) {
        Gamma(middle).raise()
    } else {
        ToneChanged(levels).raise()
    }
}
