//! What a frame's rows come from: a PNG, a JPEG, or pixels in memory.

use optotype_base::geom::Size;

use crate::window::Window;

pub(crate) trait Rows {
    /// Part of a file once it is unpacked, which another thread may do.
    type Band: Clone + Default + Send;

    /// The size of the image as it is stored.
    fn size(&self) -> Size;

    /// How many times it is reduced as it is read.
    fn draft_scale(&self) -> u32 {
        1
    }

    /// The bytes of one pixel.
    fn channels(&self) -> usize;

    fn starts_with_blue(&self) -> bool {
        false
    }

    /// Adds each row to `window` and calls `arrived`. Each band that it has finished with goes
    /// back to `next_band`. `None` if the file is for the general decoder after all.
    fn read(
        &self,
        next_band: impl FnMut(Option<Self::Band>) -> Option<Self::Band>,
        window: &mut Window,
        arrived: impl FnMut(&Window),
    ) -> Option<()>;
}

/// The size of an image that is reduced `times`, with a pixel for whatever is left over.
pub(crate) fn reduced(size: Size, times: u32) -> Size {
    Size::new(size.width.div_ceil(times), size.height.div_ceil(times))
}
