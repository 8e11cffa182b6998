//! Size rules: how each stack chooses the size that it sends, down to its rounding.

use optotype_base::geom::Size;
use optotype_base::keywords;

const CLAUDE_PATCH: u32 = 28;
const CLAUDE_EDGE: u32 = 1568;
const CLAUDE_PATCHES: u64 = 1568;
/// The fewest and the most squares that Qwen's own library allows an image.
const QWEN_SQUARES: [u32; 2] = [4, 16_384];
const BROWSER_USE_SIZE: [u32; 2] = [1400, 850];
const DEMO_SIZES: [[u32; 2]; 3] = [[1024, 768], [1280, 800], [1366, 768]];
const DEMO_ASPECT_TOLERANCE: f64 = 0.02;

keywords! {
    /// How a size is fitted to a path's limits.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Fit {
        /// Both sides are scaled alike, and rounded down.
        #[default]
        Truncate = "truncate",
        /// Both sides are scaled alike, and rounded to the nearest pixel, as in sharp's `inside`.
        Round = "round",
        /// Pillow's `thumbnail`: its rounding, its decoding of a JPEG at a reduced scale, and its
        /// averaging of whole pixels before the filter.
        Thumbnail = "thumbnail",
        /// Claude's rule. Unless told otherwise, its limits are an edge of 1568 and 1568 patches.
        Claude = "claude",
        /// Qwen2-VL's and Qwen2.5-VL's: each side becomes a multiple of 28, which may enlarge it.
        Qwen2 = "qwen2",
        /// The same for Qwen3-VL, with multiples of 32.
        Qwen3 = "qwen3",
        /// Stretched or enlarged to 1400x850. With a limit, it is [`Self::Round`].
        BrowserUse = "browser-use",
        /// The usual size of the same shape, if one is smaller. With a limit, it is
        /// [`Self::Round`].
        AnthropicDemo = "anthropic-demo",
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Limits {
    pub edge: Option<u32>,
    pub width: Option<u32>,
    pub area: Option<u32>,
}

impl Limits {
    /// The largest scale that is within them, and at most 1.
    fn ratio(self, source: Size) -> f64 {
        let [width, height] = source.sides();
        let ratios = [
            self.edge.map(|edge| f64::from(edge) / width.max(height)),
            self.width.map(|most| f64::from(most) / width),
            self.area
                .map(|area| (f64::from(area) / (width * height)).sqrt()),
        ];
        ratios.into_iter().flatten().fold(1.0, f64::min)
    }

    /// The largest width and height that they leave an image of this shape.
    pub fn frame(self, source: Size) -> Size {
        let [mut width, mut height] = [self.edge.unwrap_or(u32::MAX); 2];
        width = width.min(self.width.unwrap_or(u32::MAX));
        if self.area.is_some() {
            let by_area = scaled(source, self.ratio(source), f64::trunc);
            width = width.min(by_area.width);
            height = height.min(by_area.height);
        }
        Size::new(width, height)
    }
}

impl Fit {
    /// Whether it chooses a size even when it is given no limit.
    pub(crate) fn has_own_limit(self) -> bool {
        !matches!(self, Self::Truncate | Self::Round | Self::Thumbnail)
    }

    pub(crate) fn size(self, source: Size, limits: Limits) -> Size {
        let is_unlimited = limits == Limits::default();
        match self {
            // Truncating in floating point is why 2868 at 1536 gives 1535.
            Self::Truncate => scaled(source, limits.ratio(source), f64::trunc),
            Self::Thumbnail => thumbnail(source, limits.frame(source)),
            Self::Claude => claude(source, limits),
            Self::Qwen2 => qwen(source, limits, 28),
            Self::Qwen3 => qwen(source, limits, 32),
            Self::BrowserUse if is_unlimited => BROWSER_USE_SIZE.into(),
            Self::AnthropicDemo if is_unlimited => anthropic_demo(source),
            Self::Round | Self::BrowserUse | Self::AnthropicDemo => {
                inside(source, limits.frame(source))
            }
        }
    }
}

fn scaled(source: Size, ratio: f64, round: fn(f64) -> f64) -> Size {
    let sides = source.sides();
    sides.map(|side| (round(side * ratio) as u32).max(1)).into()
}

/// A side that falls on a half is rounded as libvips rounds it only if it is worked out this way.
fn inside(source: Size, frame: Size) -> Size {
    let [width, height] = source.sides();
    let [most_width, most_height] = frame.sides();
    let shrink = (width / most_width).max(height / most_height).max(1.0);
    scaled(source, 1.0 / shrink, f64::round)
}

/// One side fills the frame, and the other is whichever whole number keeps the shape best.
fn thumbnail(source: Size, frame: Size) -> Size {
    if source.width <= frame.width && source.height <= frame.height {
        return source;
    }
    let [width, height] = source.sides();
    let [most_width, most_height] = frame.sides();
    let aspect = width / height;
    let best_near = |side: f64, aspect_with: &dyn Fn(f64) -> f64| {
        let error = |whole: f64| (aspect - aspect_with(whole)).abs();
        let is_ceiling_better = side >= 1.0 && error(side.ceil()) < error(side.floor());
        (side as u32 + u32::from(is_ceiling_better)).max(1)
    };
    if most_width / most_height >= aspect {
        let width = best_near(most_height * aspect, &|width| width / most_height);
        Size::new(width, frame.height)
    } else {
        let height = best_near(most_width / aspect, &|height| most_width / height);
        Size::new(frame.width, height)
    }
}

fn claude(source: Size, limits: Limits) -> Size {
    let patch_area = u64::from(CLAUDE_PATCH * CLAUDE_PATCH);
    let patches = limits
        .area
        .map_or(CLAUDE_PATCHES, |area| u64::from(area) / patch_area);
    let mut edge = limits.edge.unwrap_or(CLAUDE_EDGE);
    if let Some(width) = limits.width {
        let at_width = u64::from(width) * u64::from(source.long_edge()) / u64::from(source.width);
        edge = u64::from(edge).min(at_width) as u32;
    }
    within_claudes_limits(source, edge, patches.max(1))
}

/// The largest size of the same shape that is within an edge and a number of Claude's patches.
pub fn within_claudes_limits(size: Size, max_edge: u32, max_patches: u64) -> Size {
    let aspect = f64::from(size.long_edge()) / f64::from(size.short_edge());
    for long in (1..=size.long_edge().min(max_edge)).rev() {
        let short = ((f64::from(long) / aspect).round_ties_even() as u32).max(1);
        let patches = [long, short].map(|side| u64::from(side.div_ceil(CLAUDE_PATCH)));
        if patches[0] * patches[1] <= max_patches {
            return size.oriented_like(long, short);
        }
    }
    size
}

/// Its own limit is on area. A limit on a side is met first, and is kept when the sides snap.
fn qwen(source: Size, limits: Limits, factor: u32) -> Size {
    let [least, most] = QWEN_SQUARES.map(|squares| squares * factor * factor);
    let most = limits.area.unwrap_or(most);
    let of_sides = Limits {
        area: None,
        ..limits
    };
    let frame = of_sides.frame(source);
    let area_bounds = [least.min(most), most].map(f64::from);
    let snapped = smart_resize(inside(source, frame), factor.into(), area_bounds);
    let within = |side: u32, most: u32| side.min(most / factor * factor).max(factor);
    Size::new(
        within(snapped.width, frame.width),
        within(snapped.height, frame.height),
    )
}

/// Qwen's: each side becomes a multiple of `factor`, and the area stays within bounds.
///
/// The operations are in its library's order, since a side that should be whole may lose a step
/// to floating point there.
fn smart_resize(size: Size, factor: f64, [least_area, most_area]: [f64; 2]) -> Size {
    let snapped = |steps: &dyn Fn(f64) -> f64| {
        let sides = size.sides();
        Size::from(sides.map(|side| (steps(side).max(1.0) * factor) as u32))
    };
    let area = size.area() as f64;
    let nearest = snapped(&|side| (side / factor).round_ties_even());
    if nearest.area() as f64 > most_area {
        snapped(&|side| (side / (area / most_area).sqrt() / factor).floor())
    } else if (nearest.area() as f64) < least_area {
        snapped(&|side| (side * (least_area / area).sqrt() / factor).ceil())
    } else {
        nearest
    }
}

fn anthropic_demo(source: Size) -> Size {
    let aspect = |size: Size| f64::from(size.width) / f64::from(size.height);
    DEMO_SIZES
        .into_iter()
        .map(Size::from)
        .find(|&usual| (aspect(usual) - aspect(source)).abs() < DEMO_ASPECT_TOLERANCE)
        .filter(|usual| usual.width < source.width)
        .unwrap_or(source)
}
