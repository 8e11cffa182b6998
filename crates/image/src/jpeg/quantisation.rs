//! The steps that libjpeg rounds coefficients to at each quality.

/// The example tables of ITU-T T.81 annex K, which libjpeg scales, in the file's zigzag order.
const STANDARD_LUMA: [u32; 64] = [
    16, 11, 12, 14, 12, 10, 16, 14, 13, 14, 18, 17, 16, 19, 24, 40, 26, 24, 22, 22, 24, 49, 35, 37,
    29, 40, 58, 51, 61, 60, 57, 51, 56, 55, 64, 72, 92, 78, 64, 68, 87, 69, 55, 56, 80, 109, 81,
    87, 95, 98, 103, 104, 103, 62, 77, 113, 121, 112, 100, 120, 92, 101, 103, 99,
];
const STANDARD_CHROMA_START: [u32; 15] =
    [17, 18, 18, 24, 21, 24, 47, 26, 26, 47, 99, 66, 56, 66, 99];
const STANDARD_CHROMA_REST: u32 = 99;

/// The luma table for a quality, and then the chroma table.
pub(super) fn steps(quality: u8) -> impl Iterator<Item = u8> {
    let quality = u32::from(quality);
    let percent = if quality < 50 {
        5000 / quality
    } else {
        200 - 2 * quality
    };
    STANDARD_LUMA
        .into_iter()
        .chain(STANDARD_CHROMA_START)
        .chain(std::iter::repeat(STANDARD_CHROMA_REST))
        .take(2 * 64)
        .map(move |standard| ((standard * percent + 50) / 100).clamp(1, 255) as u8)
}
