//! The block of cells by which a chart names itself. A stored format: see docs/charts.md.
//!
//! The grid, the version field and the checksum keep their places in every version, so that any
//! release can at least say that a chart is newer than it is.

use std::sync::LazyLock;

use optotype_base::error::{Result, reject};
use optotype_base::geom::Size;

use super::cipher::{Cipher, mask};
use crate::screen::{Screen, ScreenInternals};

/// These two are of the data and a solid frame one cell thick.
pub const COLUMNS: usize = 32;
pub const ROWS: usize = 8;
/// The white surround of the code, in cells.
pub const QUIET_CELLS: f64 = 1.5;
/// Version, spec, seed, width, height, scale, need, and the layout within the version.
pub static CIPHER: Cipher<8> = Cipher {
    columns: COLUMNS,
    rows: ROWS,
    field_bits: [4, 24, 64, 14, 14, 13, 10, 5],
    mask: LazyLock::new(|| mask("code")),
};

/// The code's own coordinates, in cells.
#[derive(Clone, Copy, Debug)]
pub enum Cells {}

/// Where a chart's parts are put. A released layout never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A ladder from the largest size down, among 18 markers.
    First,
    /// The same rows in a random order, so that size is not confounded with position.
    Shuffled,
    /// Every row at the needed size, so that a call tells as much as it can about that size.
    AllAtNeed,
    /// No ladder, but small codes all over a backdrop of known colours.
    Diagnostic,
    /// `Shuffled`, over rows that are too small for any eye.
    ShuffledOverUnreadable,
    /// `AllAtNeed`, over rows that are too small for any eye.
    AtNeedOverUnreadable,
}

impl Layout {
    pub const ALL: [Self; 6] = [
        Self::First,
        Self::Shuffled,
        Self::AllAtNeed,
        Self::Diagnostic,
        Self::ShuffledOverUnreadable,
        Self::AtNeedOverUnreadable,
    ];
    const NEWEST_VERSION: u64 = 4;

    /// The chart format that has this layout.
    pub fn version(self) -> u64 {
        match self {
            Self::First => 1,
            Self::Shuffled | Self::AllAtNeed => 2,
            Self::Diagnostic => 3,
            Self::ShuffledOverUnreadable | Self::AtNeedOverUnreadable => 4,
        }
    }

    /// How many of its last rows are too small for any eye.
    pub fn unreadable_rows(self) -> usize {
        match self {
            Self::ShuffledOverUnreadable | Self::AtNeedOverUnreadable => 3,
            _ => 0,
        }
    }

    /// Tells it from the others of its version.
    fn variant(self) -> u64 {
        u64::from(matches!(self, Self::AllAtNeed | Self::AtNeedOverUnreadable))
    }

    fn of_code(version: u64, variant: u64) -> Result<Self> {
        let is_meant = |layout: &Self| layout.version() == version && layout.variant() == variant;
        let Some(layout) = Self::ALL.into_iter().find(is_meant) else {
            reject!(
                "this chart has format {version}, layout {variant}, and this release reads up to \
                 format {}; upgrade optotype",
                Self::NEWEST_VERSION
            );
        };
        Ok(layout)
    }
}

/// All that is needed to draw a chart again, given its spec.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Identity {
    pub layout: Layout,
    pub spec_id: u32,
    pub seed: u64,
    pub screen: Screen,
    pub need_pt: f64,
}

impl Identity {
    /// Whether each cell is dark, row by row, frame included.
    pub fn cells(&self) -> Vec<bool> {
        CIPHER.cells(self.fields())
    }

    /// `None` if the checksum fails.
    pub fn from_bits(bits: &[bool]) -> Option<Result<Self>> {
        CIPHER.fields(bits).map(Self::from_fields)
    }

    /// In the order of [`CIPHER`].
    fn fields(&self) -> [u64; 8] {
        let size = self.screen.pixels();
        let need_tenths = (self.need_pt * 10.0).round() as u64;
        [
            self.layout.version(),
            self.spec_id.into(),
            self.seed,
            size.width.into(),
            size.height.into(),
            self.screen.milli_scale().into(),
            need_tenths,
            self.layout.variant(),
        ]
    }

    fn from_fields(fields: [u64; 8]) -> Result<Self> {
        let [
            version,
            spec_id,
            seed,
            width,
            height,
            scale,
            need_tenths,
            variant,
        ] = fields;
        let layout = Layout::of_code(version, variant)?;
        let screen = Screen::new(Size::new(width as u32, height as u32), scale as u32)?;
        Ok(Self {
            layout,
            spec_id: spec_id as u32,
            seed,
            screen,
            need_pt: need_tenths as f64 / 10.0,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_newer_chart_is_named_as_such() {
        let error = Identity::from_bits(&CIPHER.seal([5, 0, 0, 0, 0, 0, 0, 0]))
            .unwrap()
            .unwrap_err();
        assert!(error.to_string().contains("format 5"));
    }

    proptest! {
        #[test]
        fn an_identity_reads_back_and_a_flipped_cell_is_noticed(
            seed: u64,
            layout in prop::sample::select(&Layout::ALL[..]),
            spec_id in 0..1u32 << 24,
            width in 200..16_000u32,
            scale in 500..=8000u32,
            need_tenths in 20..=1000u32,
            flipped in 0..CIPHER.data_cells().count(),
        ) {
            let screen = Screen::new(Size::new(width, 2868), scale).unwrap();
            let need_pt = f64::from(need_tenths) / 10.0;
            let identity = Identity { layout, spec_id, seed, screen, need_pt };
            let cells = identity.cells();
            let mut bits: Vec<bool> = CIPHER.data_cells()
                .map(|(column, row)| cells[row * COLUMNS + column])
                .collect();
            prop_assert_eq!(Identity::from_bits(&bits).unwrap().unwrap(), identity);
            bits[flipped] ^= true;
            prop_assert!(Identity::from_bits(&bits).is_none());
        }
    }
}
