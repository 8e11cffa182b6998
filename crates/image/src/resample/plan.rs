//! The steps of one resize, which are Pillow's.

use optotype_base::geom::Size;

use super::weights::{Axis, Taps};
use crate::fit::Fit;
use crate::path::ImagePath;
use crate::rows::reduced;
use crate::settings::{Filter, PassOrder};

/// `thumbnail` averages whole pixels for as long as that leaves the filter this reduction.
const REDUCING_GAP: u32 = 2;

/// libjpeg can reduce an image this many times as it decodes it, or by a smaller power of two.
const LARGEST_DRAFT_SCALE: u32 = 8;

/// How many times `thumbnail` has a JPEG reduced as it is decoded. It leaves the gap above the
/// limits that it was given, and not above the size that it makes.
pub(crate) fn draft_scale(path: &ImagePath, stored: Size) -> u32 {
    if path.fit != Fit::Thumbnail || path.never_drafts {
        return 1;
    }
    let frame = path.limits().frame(stored);
    let room = (stored.width / frame.width).min(stored.height / frame.height) / REDUCING_GAP;
    1 << room.clamp(1, LARGEST_DRAFT_SCALE).ilog2()
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Resize {
    pub from: Size,
    pub to: Size,
    filter: Filter,
    order: PassOrder,
    /// How many times the decoder has reduced the image.
    draft_scale: u32,
    /// The width and height of the boxes that are averaged before the filter.
    boxes: Size,
    as_first_released: bool,
}

impl Resize {
    pub fn of(path: &ImagePath, from: Size, draft_scale: u32) -> Self {
        let to = path.output_size(from);
        let has_gap = path.fit == Fit::Thumbnail && path.filter != Filter::Nearest;
        let box_side = |from: u32, to: u32| {
            if has_gap {
                (from / draft_scale / to / REDUCING_GAP).max(1)
            } else {
                1
            }
        };
        Self {
            from,
            to,
            filter: path.filter,
            order: path.pass_order(),
            draft_scale,
            boxes: Size::new(
                box_side(from.width, to.width),
                box_side(from.height, to.height),
            ),
            as_first_released: path.as_first_released,
        }
    }

    /// The boxes that are averaged first, if any are.
    pub fn reduction(self) -> Option<Size> {
        (self.boxes.area() > 1).then_some(self.boxes)
    }

    /// The size that the filter starts from.
    pub fn filtered(self) -> Size {
        let decoded = reduced(self.from, self.draft_scale);
        Size::new(
            decoded.width.div_ceil(self.boxes.width),
            decoded.height.div_ceil(self.boxes.height),
        )
    }

    pub fn goes_down_first(self) -> bool {
        let removed = |from: u32, to: u32| i64::from(from) - i64::from(to);
        let rows = removed(self.filtered().height, self.to.height);
        let columns = removed(self.filtered().width, self.to.width);
        match self.order {
            PassOrder::Pillow13 => rows > 0 && rows > 2 * columns,
            PassOrder::AcrossFirst => false,
            PassOrder::DownFirst => true,
        }
    }

    /// Across, and then down.
    pub fn taps(self) -> [Vec<Taps>; 2] {
        let Self {
            from, to, boxes, ..
        } = self;
        let axes = [
            Axis::new(from.width, boxes.width * self.draft_scale, to.width),
            Axis::new(from.height, boxes.height * self.draft_scale, to.height),
        ];
        axes.map(|axis| match self.filter {
            Filter::Nearest if !self.as_first_released => axis.nearest_by_steps(),
            filter => axis.taps(filter),
        })
    }
}
