//! What a JPEG's segments say about its scan.

use optotype_base::geom::Size;

use super::bits::Scan;
use super::codes::Codes;
use super::inverse::Coefficients;
use crate::exif::LABEL as EXIF_LABEL;
use crate::jpeg::header::JpegHeader;
use crate::jpeg::markers;

/// Up to this width, libjpeg repeats chroma and does not interpolate it.
pub(super) const TOO_NARROW: u32 = 4;
/// Adobe's segment ends with this if the components are luma and chroma.
const ADOBE_YCC: u8 = 1;

/// Luma, Cb or Cr.
pub(super) struct Component {
    /// Its blocks in one tile, across and down.
    pub blocks: [usize; 2],
    pub steps: Coefficients,
    pub dc_codes: Codes,
    pub ac_codes: Codes,
}

pub(crate) struct JpegFile<'a> {
    pub size: Size,
    pub(super) components: Vec<Component>,
    /// The tiles between restart markers; 0 if there are none.
    pub(super) restart_interval: usize,
    pub exif: &'a [u8],
    pub(super) scan: Scan,
}

#[derive(Default)]
struct Segments<'a> {
    header: JpegHeader,
    size: Option<Size>,
    /// As stored, by the byte that names each.
    huffman_tables: Vec<(u8, &'a [u8])>,
    restart_interval: usize,
    exif: Option<&'a [u8]>,
}

impl<'a> JpegFile<'a> {
    pub fn parse(file: &'a [u8]) -> Option<Self> {
        let mut rest = file.strip_prefix(&[markers::PREFIX, markers::START_OF_IMAGE])?;
        let mut segments = Segments::default();
        loop {
            let &[markers::PREFIX, marker, high, low] = rest.first_chunk()? else {
                return None;
            };
            let (segment, after) = rest[2..].split_at_checked(number(high, low))?;
            let body = segment.get(2..)?;
            if marker == markers::START_OF_SCAN {
                return segments.file(body, after);
            }
            segments.read(marker, body)?;
            rest = after;
        }
    }
}

fn number(high: u8, low: u8) -> usize {
    u16::from_be_bytes([high, low]).into()
}

impl<'a> Segments<'a> {
    fn read(&mut self, marker: u8, body: &'a [u8]) -> Option<()> {
        match (marker, body) {
            (markers::QUANTISATION_TABLE, _) => self.header.read_tables(body)?,
            (markers::HUFFMAN_TABLE, _) => self.read_huffman_tables(body)?,
            (markers::BASELINE_FRAME, &[8, h1, h0, w1, w0, ..]) if self.size.is_none() => {
                self.size = Some(Size::new(number(w1, w0) as u32, number(h1, h0) as u32));
                self.header.read_frame(body)?;
            }
            (markers::RESTART_INTERVAL, &[high, low]) => self.restart_interval = number(high, low),
            (markers::EXIF, _) if body.starts_with(EXIF_LABEL) => {
                self.exif.get_or_insert(body);
            }
            (markers::ADOBE, _) if body.last() != Some(&ADOBE_YCC) => return None,
            (markers::JFIF..=markers::LAST_APPLICATION | markers::COMMENT, _) => {}
            _ => return None,
        }
        Some(())
    }

    fn read_huffman_tables(&mut self, mut body: &'a [u8]) -> Option<()> {
        while let [name, rest @ ..] = body {
            let symbols: usize = rest.get(..16)?.iter().copied().map(usize::from).sum();
            let (table, after) = rest.split_at_checked(16 + symbols)?;
            self.huffman_tables.push((*name, table));
            body = after;
        }
        Some(())
    }

    fn codes(&self, name: u8) -> Option<Codes> {
        let (_, stored) = self.huffman_tables.iter().rfind(|table| table.0 == name)?;
        Codes::new(stored)
    }

    fn file(self, scan_header: &[u8], scan: &'a [u8]) -> Option<JpegFile<'a>> {
        let size = self.size.filter(|size| size.width > TOO_NARROW)?;
        // After their count come the components, and then the range of all 64 coefficients.
        let (scanned, _) = scan_header.get(1..)?.strip_suffix(&[0, 63, 0])?.as_chunks();
        let framed = &self.header.components;
        if scanned.len() != framed.len() {
            return None;
        }
        let mut components = Vec::new();
        for (place, (framed, &[id, tables])) in (1..).zip(framed.iter().zip(scanned)) {
            // Other numbers may stand for red, green and blue.
            if [id, framed.id] != [place; 2] {
                return None;
            }
            let steps = self.header.tables[framed.table].as_ref()?;
            components.push(Component {
                blocks: [framed.samples_across, framed.samples_down].map(usize::from),
                steps: Coefficients::from_zigzag(steps),
                dc_codes: self.codes(tables >> 4)?,
                ac_codes: self.codes(0x10 | tables & 15)?,
            });
        }
        let sampling: Vec<[usize; 2]> = components.iter().map(|each| each.blocks).collect();
        let is_usual = matches!(
            sampling[..],
            [[1, 1]] | [[1, 1] | [2, 1] | [2, 2], [1, 1], [1, 1]]
        );
        if !is_usual {
            return None;
        }
        Some(JpegFile {
            size,
            components,
            restart_interval: self.restart_interval,
            exif: self.exif.unwrap_or_default(),
            scan: Scan::unstuff(scan)?,
        })
    }
}
