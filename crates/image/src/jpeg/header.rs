//! Quality and chroma subsampling, read from a JPEG's own tables.

/// The example tables of ITU-T T.81 annex K, which libjpeg scales, in the file's zigzag order.
#[rustfmt::skip]
const STANDARD_LUMA: [u32; 64] = [
    16, 11, 12, 14, 12, 10, 16, 14, 13, 14, 18, 17, 16, 19, 24, 40, 26, 24, 22, 22, 24, 49, 35, 37, 29, 40, 58, 51,
    61, 60, 57, 51, 56, 55, 64, 72, 92, 78, 64, 68, 87, 69, 55, 56, 80, 109, 81, 87, 95, 98, 103, 104, 103, 62, 77,
    113, 121, 112, 100, 120, 92, 101, 103, 99,
];
const STANDARD_CHROMA_START: [u32; 15] =
    [17, 18, 18, 24, 21, 24, 47, 26, 26, 47, 99, 66, 56, 66, 99];

/// libjpeg's luma table for a quality, and then its chroma table.
pub fn steps(quality: u32) -> impl Iterator<Item = u32> {
    let percent = if quality < 50 {
        5000 / quality
    } else {
        200 - 2 * quality
    };
    let standard = STANDARD_LUMA
        .into_iter()
        .chain(STANDARD_CHROMA_START)
        .chain(std::iter::repeat(99));
    standard.map(move |base| ((base * percent + 50) / 100).clamp(1, 255))
}

struct Component {
    sampling: (u8, u8),
    table: usize,
}

#[derive(Default)]
pub struct JpegHeader {
    tables: [Option<Vec<u32>>; 4],
    components: Vec<Component>,
}

impl JpegHeader {
    /// `None` unless the file runs on to its end marker.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut header = Self::default();
        let mut rest = bytes.get(2..)?;
        loop {
            // Scan data holds 0xFF only before a stuffed zero or a restart marker.
            let marker = rest
                .windows(2)
                .position(|pair| pair[0] == 0xFF && !matches!(pair[1], 0 | 0xD0..=0xD8 | 0xFF))?;
            let kind = rest[marker + 1];
            if kind == 0xD9 {
                return Some(header);
            }
            rest = &rest[marker + 2..];
            let length = usize::from(u16::from_be_bytes(*rest.first_chunk()?));
            let body = rest.get(2..length)?;
            match kind {
                0xDB => header.read_tables(body)?,
                0xC0..=0xC2 => {
                    header.components = (body.get(6..)?.chunks_exact(3))
                        .map(|field| Component {
                            sampling: (field[1] >> 4, field[1] & 15),
                            table: usize::from(field[2] & 3),
                        })
                        .collect();
                }
                _ => {}
            }
            rest = &rest[length..];
        }
    }

    fn read_tables(&mut self, mut body: &[u8]) -> Option<()> {
        while let [id, rest @ ..] = body {
            let width = if id >> 4 == 0 { 1 } else { 2 };
            let (table, after) = rest.split_at_checked(64 * width)?;
            let steps = table
                .chunks(width)
                .map(|step| step.iter().fold(0, |sum, &byte| sum << 8 | u32::from(byte)));
            self.tables[usize::from(id & 3)] = Some(steps.collect());
            body = after;
        }
        Some(())
    }

    /// The nearest libjpeg quality, and whether the tables are exactly its tables.
    pub fn quality(&self) -> Option<(u8, bool)> {
        let tables: Option<Vec<&Vec<u32>>> = self
            .components
            .iter()
            .take(2)
            .map(|c| self.tables[c.table].as_ref())
            .collect();
        let tables = tables.filter(|tables| !tables.is_empty())?;
        let distance = |quality: u32| -> u32 {
            tables
                .iter()
                .copied()
                .flatten()
                .zip(steps(quality))
                .map(|(&step, own)| step.min(255).abs_diff(own))
                .sum()
        };
        let (gap, quality) = (1..=100)
            .map(|quality| (distance(quality), quality))
            .min()?;
        Some((quality as u8, gap == 0))
    }

    pub fn chroma(&self) -> String {
        let [luma, chroma, ..] = &self.components[..] else {
            return "grey".into();
        };
        match (
            luma.sampling.0 / chroma.sampling.0.max(1),
            luma.sampling.1 / chroma.sampling.1.max(1),
        ) {
            (1, 1) => "4:4:4".into(),
            (2, 1) => "4:2:2".into(),
            (2, 2) => "4:2:0".into(),
            (1, 2) => "4:4:0".into(),
            (4, 1) => "4:1:1".into(),
            (across, down) => format!("{across}x{down}"),
        }
    }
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
            assert_eq!(
                (header.quality(), header.chroma().as_str()),
                (Some((quality, true)), "4:4:4")
            );
            assert!(JpegHeader::parse(&bytes[..bytes.len() - 3]).is_none());
        }
    }

    proptest! {
        #[test]
        fn a_quality_from_any_bytes_is_in_range(
            bytes in prop::collection::vec(prop::sample::select(vec![0xFFu8, 0xDB, 0xC0, 0xD9, 0, 1, 8, 67]), 0..400),
        ) {
            let quality = JpegHeader::parse(&bytes).and_then(|header| header.quality());
            prop_assert!(quality.is_none_or(|(quality, _)| (1..=100).contains(&quality)));
        }
    }
}
