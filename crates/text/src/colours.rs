//! Tells ink from paper.

use image::{GrayImage, RgbImage};

use crate::area::Area;

/// A channel that differs by less than this may be JPEG's noise, or a gradient.
const FAINTEST: u8 = 8;

/// With JPEG's weights, since JPEG keeps this channel sharp and blurs the others.
pub fn luma([red, green, blue]: [u8; 3]) -> u8 {
    ((77 * u16::from(red) + 150 * u16::from(green) + 29 * u16::from(blue)) >> 8) as u8
}

pub fn grey(pixels: &RgbImage) -> GrayImage {
    let mut grey = GrayImage::new(pixels.width(), pixels.height());
    for (level, colour) in grey.iter_mut().zip(pixels.as_raw().as_chunks().0) {
        *level = luma(*colour);
    }
    grey
}

/// The largest difference in any channel.
pub fn distance(a: [u8; 3], b: [u8; 3]) -> u8 {
    let [red, green, blue] = [0, 1, 2].map(|channel| a[channel].abs_diff(b[channel]));
    red.max(green).max(blue)
}

/// The mean of the colours that have the commonest luma.
pub fn commonest(colours: impl Iterator<Item = [u8; 3]> + Clone) -> Option<[u8; 3]> {
    let mut counts = [0_u32; 256];
    colours
        .clone()
        .for_each(|colour| counts[usize::from(luma(colour))] += 1);
    // Noise spreads one colour over several levels, so neighbours vote too.
    let votes = |level: usize| {
        let near = &counts[level.saturating_sub(2)..(level + 3).min(256)];
        counts[level] + near.iter().sum::<u32>()
    };
    let level = (0..256)
        .filter(|&level| counts[level] > 0)
        .max_by_key(|&level| votes(level))?;
    mean(colours.filter(|&colour| usize::from(luma(colour)) == level))
}

/// The colour of the strokes' cores: the tenth of what is drawn that is least like the paper.
pub fn ink(pixels: &RgbImage, area: Area, paper: [u8; 3]) -> Option<[u8; 3]> {
    // The sum over channels prefers a core to the coloured fringe of subpixel antialiasing.
    let strength = |colour: [u8; 3]| -> usize {
        (0..3)
            .map(|channel| usize::from(colour[channel].abs_diff(paper[channel])))
            .sum()
    };
    let drawn = area
        .pixels(pixels)
        .filter(|&colour| distance(colour, paper) >= FAINTEST);
    let mut counts = [0_usize; 3 * 255 + 1];
    drawn
        .clone()
        .for_each(|colour| counts[strength(colour)] += 1);
    let wanted = counts.iter().sum::<usize>().div_ceil(10);
    let mut seen = 0;
    let weakest = counts.iter().rposition(|count| {
        seen += count;
        seen >= wanted
    })?;
    mean(drawn.filter(|&colour| strength(colour) >= weakest))
}

fn mean(colours: impl Iterator<Item = [u8; 3]>) -> Option<[u8; 3]> {
    let (count, sums) = colours.fold((0, [0_u64; 3]), |(count, sums), colour| {
        (
            count + 1,
            [0, 1, 2].map(|channel| sums[channel] + u64::from(colour[channel])),
        )
    });
    (count > 0).then(|| sums.map(|sum| ((sum + count / 2) / count) as u8))
}
