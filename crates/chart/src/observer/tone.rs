//! How a chart's colours arrive in one image, learnt from the parts that plainly show the chart.
//! Dimming, a gamma, a colour profile and JPEG's bleeding are then no difference.

use super::levels::Levels;

/// Red, green and blue.
pub type Colour = [f32; 3];

/// Drawn colours this close on every channel are taken to arrive alike.
const BIN_WIDTH: usize = 32;
const BINS_A_CHANNEL: usize = 256 / BIN_WIDTH;
const FEWEST_SAMPLES: usize = 4;
/// In levels, at full contrast. An outline's tint moves a colour by less.
const LEAST_SLACK: f32 = 32.0;
/// In median deviations.
const SPREADS: f32 = 4.0;

/// Brightness and two differences of colour, which JPEG treats apart.
#[derive(Clone, Copy, Default)]
pub struct Shade(pub [f32; 3]);

impl Shade {
    pub fn of([red, green, blue]: Colour) -> Self {
        let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
        Self([luma, 0.564 * (blue - luma), 0.713 * (red - luma)])
    }
}

/// The least and the most of each part of some shades.
#[derive(Clone, Copy)]
pub struct Span {
    pub least: [f32; 3],
    pub most: [f32; 3],
}

impl Span {
    pub fn of(Shade(parts): Shade) -> Self {
        Self {
            least: parts,
            most: parts,
        }
    }

    #[inline]
    pub fn with(mut self, other: Self) -> Self {
        for part in 0..3 {
            self.least[part] = self.least[part].min(other.least[part]);
            self.most[part] = self.most[part].max(other.most[part]);
        }
        self
    }

    pub fn widths(self) -> [f32; 3] {
        let Self { least, most } = self;
        [most[0] - least[0], most[1] - least[1], most[2] - least[2]]
    }
}

/// What became of the colours in one bin.
#[derive(Clone, Copy)]
struct Change {
    shift: [f32; 3],
    slack: [f32; 3],
}

pub struct Tone {
    /// 1 unless the image is dimmed or washed out.
    pub contrast: f32,
    changes: Vec<Change>,
}

impl Tone {
    /// Each pair is a colour as it was drawn, and as it arrived.
    pub fn learnt(levels: Levels, pairs: impl Iterator<Item = (Colour, Colour)>) -> Self {
        let contrast = ((levels.white - levels.black) / 255.0) as f32;
        let mut shifts = vec![[const { Vec::new() }; 3]; BINS_A_CHANNEL.pow(3)];
        for (drawn, arrived) in pairs {
            let [from, to] = [drawn, arrived].map(Shade::of);
            for (part, shifts) in shifts[bin_of(drawn)].iter_mut().enumerate() {
                shifts.push(to.0[part] - contrast * from.0[part]);
            }
        }
        let change = |mut shifts: [Vec<f32>; 3]| {
            if shifts[0].len() < FEWEST_SAMPLES {
                return Change {
                    shift: [levels.black as f32, 0.0, 0.0],
                    slack: [f32::INFINITY; 3],
                };
            }
            let typical = shifts.each_mut().map(|all| middle_and_spread(all));
            Change {
                shift: typical.map(|(middle, _)| middle),
                slack: typical
                    .map(|(_, spread)| LEAST_SLACK * contrast.max(0.5) + SPREADS * spread),
            }
        };
        Self {
            contrast,
            changes: shifts.into_iter().map(change).collect(),
        }
    }

    pub fn expected(&self, drawn: Colour) -> Shade {
        let shade = Shade::of(drawn);
        let shift = self.changes[bin_of(drawn)].shift;
        Shade([0, 1, 2].map(|part| self.contrast * shade.0[part] + shift[part]))
    }

    /// How far from that it may arrive. There is no limit for a colour that was seldom seen.
    pub fn slack(&self, drawn: Colour) -> [f32; 3] {
        self.changes[bin_of(drawn)].slack
    }
}

fn bin_of(colour: Colour) -> usize {
    let bin = |channel: usize| colour[channel] as usize / BIN_WIDTH;
    (bin(0) * BINS_A_CHANNEL + bin(1)) * BINS_A_CHANNEL + bin(2)
}

fn middle_and_spread(values: &mut [f32]) -> (f32, f32) {
    let middle = median(values);
    for value in values.iter_mut() {
        *value = (*value - middle).abs();
    }
    (middle, median(values))
}

pub fn median(values: &mut [f32]) -> f32 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f32::total_cmp).1
}
