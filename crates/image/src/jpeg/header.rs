//! Quality and chroma subsampling, read from a JPEG's own tables.

use super::markers;
use super::quantisation::steps;

/// Luma, Cb or Cr, as the frame's header describes it.
pub(super) struct Component {
    pub id: u8,
    pub samples_across: u8,
    pub samples_down: u8,
    pub table: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quality {
    /// The libjpeg quality whose tables are nearest to the file's.
    pub nearest: u8,
    /// Whether they are the very same.
    pub is_exact: bool,
}

#[derive(Default)]
pub(crate) struct JpegHeader {
    pub(super) tables: [Option<Vec<u32>>; 4],
    pub(super) components: Vec<Component>,
}

impl JpegHeader {
    /// `None` unless the file runs on to its end marker.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut header = Self::default();
        let mut rest = bytes.get(2..)?;
        loop {
            let Segment { marker, body, .. } = next_segment(&mut rest)?;
            match marker {
                markers::END_OF_IMAGE => return Some(header),
                markers::QUANTISATION_TABLE => header.read_tables(body)?,
                markers::BASELINE_FRAME..=markers::PROGRESSIVE_FRAME => header.read_frame(body)?,
                _ => {}
            }
        }
    }

    pub(super) fn read_frame(&mut self, body: &[u8]) -> Option<()> {
        // The components follow the precision, the size and their own count.
        let (fields, _) = body.get(6..)?.as_chunks::<3>();
        self.components = fields
            .iter()
            .map(|&[id, sampling, table]| Component {
                id,
                samples_across: sampling >> 4,
                samples_down: sampling & 15,
                table: usize::from(table & 3),
            })
            .collect();
        Some(())
    }

    pub(super) fn read_tables(&mut self, mut body: &[u8]) -> Option<()> {
        while let [id, rest @ ..] = body {
            let bytes_per_step = if id >> 4 == 0 { 1 } else { 2 };
            let (table, after) = rest.split_at_checked(64 * bytes_per_step)?;
            let steps = table.chunks(bytes_per_step).map(big_endian).collect();
            self.tables[usize::from(id & 3)] = Some(steps);
            body = after;
        }
        Some(())
    }

    /// `None` if the file lacks its frame, or a table that the frame names.
    pub fn quality(&self) -> Option<Quality> {
        if self.components.is_empty() {
            return None;
        }
        let mut stored_steps = Vec::new();
        for component in self.components.iter().take(2) {
            stored_steps.extend(self.tables[component.table].as_ref()?);
        }
        let (distance, nearest) = (1..=100)
            .map(|quality| (distance_from(quality, &stored_steps), quality))
            .min()?;
        Some(Quality {
            nearest,
            is_exact: distance == 0,
        })
    }

    pub fn chroma(&self) -> String {
        let [luma, chroma, ..] = &self.components[..] else {
            return "grey".into();
        };
        let across = luma.samples_across / chroma.samples_across.max(1);
        let down = luma.samples_down / chroma.samples_down.max(1);
        match (across, down) {
            (1, 1) => "4:4:4".into(),
            (2, 1) => "4:2:2".into(),
            (2, 2) => "4:2:0".into(),
            (1, 2) => "4:4:0".into(),
            (4, 1) => "4:1:1".into(),
            _ => format!("{across}x{down}"),
        }
    }
}

pub(super) struct Segment<'a> {
    pub marker: u8,
    /// After its marker and its length.
    pub body: &'a [u8],
    pub whole: &'a [u8],
    /// Whatever came before it, such as a scan's data.
    pub passed_over: &'a [u8],
}

pub(super) fn next_segment<'a>(rest: &mut &'a [u8]) -> Option<Segment<'a>> {
    let mut prefixes = memchr::memchr_iter(markers::PREFIX, rest);
    let start = prefixes.find(|&at| rest.get(at + 1).copied().is_some_and(starts_segment))?;
    let marker = rest[start + 1];
    let after_marker = &rest[start + 2..];
    let (length, body) = if marker == markers::END_OF_IMAGE {
        (0, &[][..])
    } else {
        let length = usize::from(u16::from_be_bytes(*after_marker.first_chunk()?));
        (length, after_marker.get(2..length)?)
    };
    let passed_over = &rest[..start];
    let whole;
    (whole, *rest) = rest[start..].split_at(2 + length);
    Some(Segment {
        marker,
        body,
        whole,
        passed_over,
    })
}

/// Scan data holds the prefix of a marker only before a stuffed zero or a restart marker.
fn starts_segment(after_prefix: u8) -> bool {
    use markers::{FIRST_RESTART, PREFIX, START_OF_IMAGE};
    !matches!(after_prefix, 0 | FIRST_RESTART..=START_OF_IMAGE | PREFIX)
}

fn big_endian(bytes: &[u8]) -> u32 {
    bytes
        .iter()
        .fold(0, |high, &byte| high << 8 | u32::from(byte))
}

/// How far these steps are, in all, from libjpeg's at a quality.
fn distance_from(quality: u8, stored_steps: &[u32]) -> u32 {
    stored_steps
        .iter()
        .zip(steps(quality))
        .map(|(&stored, standard)| stored.min(255).abs_diff(standard.into()))
        .sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_quality_of_an_independent_encoder_is_read_exactly() {
        for quality in 1..=100 {
            let mut bytes = Vec::new();
            let encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, quality);
            image::RgbImage::new(16, 16)
                .write_with_encoder(encoder)
                .unwrap();
            let header = JpegHeader::parse(&bytes).unwrap();
            let exactly = Quality {
                nearest: quality,
                is_exact: true,
            };
            assert_eq!(header.quality(), Some(exactly));
            assert_eq!(header.chroma(), "4:4:4");
            assert!(JpegHeader::parse(&bytes[..bytes.len() - 3]).is_none());
        }
    }

    /// Bytes that often make markers, and short segments.
    const LIKELY_BYTES: &[u8] = &[0xFF, 0xDB, 0xC0, 0xD9, 0, 1, 8, 67];

    proptest! {
        #[test]
        fn a_quality_from_any_bytes_is_in_range(
            bytes in prop::collection::vec(prop::sample::select(LIKELY_BYTES), 0..400),
        ) {
            let quality = JpegHeader::parse(&bytes).and_then(|header| header.quality());
            prop_assert!(quality.is_none_or(|quality| (1..=100).contains(&quality.nearest)));
        }
    }
}
