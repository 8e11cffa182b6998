//! Paints random strings in the place of a screenful's words.

use image::RgbImage;
use optotype_base::geom::{Captured, Point, Rect};
use optotype_base::seeded::Draws;
use optotype_chart::observer::{LineReading, line_reading};
use optotype_chart::target::font::{Font, Weight};
use optotype_chart::target::layout::UNREADABLE_EM_PX;
use optotype_chart::target::raster::{Mark, paint};
use optotype_stats::mean;
use optotype_text::Word;

use super::places::{Place, extent};
use super::sheet::{DIGITS, Fonts, STRINGS, Sheet, UNDERLINE};

/// In a sweep, on a screenful that has other sizes too.
const STRINGS_AT_NEED: usize = 6;
/// A reply's number that is this many edits from a string is not taken for a reading of it.
const UNLIKE_EDITS: usize = DIGITS / 2 + 1;
/// A screenful of numbers may leave no string that is unlike them all.
const MOST_DRAWS: usize = 200;
/// A pixel that a glyph covers less of looks like paper.
const LEAST_COVERAGE: f32 = 0.04;
/// As on an examinee's charts.
const UNREADABLE_ROWS: usize = 3;

pub struct Wanted {
    pub digits: Vec<char>,
    pub need_pt: f64,
    pub only_at_need: bool,
    /// The app has too few words of the needed size, so such strings replace other words too.
    pub borrows_places: bool,
    /// If not, the screenful's own text is painted out, and the strings are not underlined.
    pub among_text: bool,
}

struct Written {
    text: String,
    pt: f64,
    word: usize,
    place: Place,
}

/// Gives the strings, from the top down.
pub fn write(
    pixels: &mut RgbImage,
    sheet: &Sheet,
    wanted: &Wanted,
    seed: u64,
) -> Vec<(LineReading, Rect<Captured>)> {
    let fonts = Fonts::new();
    let mut strings = choose(pixels, sheet, wanted, &fonts, seed);
    strings.sort_by(|one, other| one.place.origin.y.total_cmp(&other.place.origin.y));

    let fill = |rect, colour| Mark::Box { rect, colour };
    let mut marks = Vec::new();
    if !wanted.among_text {
        marks.extend(sheet.words.iter().map(|it| fill(extent(it), it.paper)));
    }
    for string in &strings {
        let (host, place) = (&sheet.words[string.word], &string.place);
        marks.push(fill(place.erased, host.paper));
        marks.push(Mark::Text {
            text: &string.text,
            font: fonts.of(host),
            em: place.em,
            origin: place.origin,
            colour: ink_to_match(host, &string.text, fonts.of(host), place),
        });
        if wanted.among_text {
            marks.push(fill(place.underline(), UNDERLINE));
        }
    }
    paint(pixels, &marks);
    let line = |it: Written| (line_reading(it.text, it.pt, None), it.place.bounds());
    strings.into_iter().map(line).collect()
}

/// A word's ink is measured in the darkest tenth of its pixels, where thin strokes are paler than
/// their true colour. Painted in that, the string would be paled a second time.
fn ink_to_match(host: &Word, text: &str, font: &Font, place: &Place) -> [u8; 3] {
    let mut pen = place.origin.x;
    let mut covered = Vec::new();
    for digit in text.chars() {
        let glyph = font.coverage(digit, place.em, pen, place.origin.y);
        covered.extend(glyph.into_iter().flat_map(|glyph| glyph.values));
        pen += font.advance(digit, place.em);
    }
    covered.retain(|&share| share > LEAST_COVERAGE);
    covered.sort_by(|one, other| other.total_cmp(one));
    covered.truncate(covered.len().div_ceil(10));
    let core = mean(covered.into_iter().map(f64::from)).unwrap_or(1.0);
    std::array::from_fn(|channel| {
        let [ink, paper] = [host.ink, host.paper].map(|colour| f64::from(colour[channel]));
        (paper + (ink - paper) / core).round() as u8
    })
}

fn choose(
    pixels: &RgbImage,
    sheet: &Sheet,
    wanted: &Wanted,
    fonts: &Fonts,
    seed: u64,
) -> Vec<Written> {
    let mut draws = Draws::new(seed, "page strings");
    let mut words = Vec::from_iter(0..sheet.words.len());
    draws.shuffle(&mut words);
    words.sort_by(|&one, &other| wanted.nearer(sheet.sizes_pt[one], sheet.sizes_pt[other]));

    let mut numbers = sheet.numbers.clone();
    let mut strings: Vec<Written> = Vec::new();
    for pt in wanted.sizes(sheet) {
        let text = unlike(&numbers, &wanted.digits, &mut draws);
        let em = pt * sheet.px_per_pt;
        let may_borrow = wanted.borrows_places && pt == wanted.need_pt;
        let taken = Vec::from_iter(strings.iter().map(|it| &it.place));
        let free_place = |&word: &usize| {
            let width = fonts.of(&sheet.words[word]).width(&text, em);
            Some((word, sheet.place(word, (em, width), &taken, pixels)?))
        };
        let mut suitable = (words.iter()).filter(|&&it| may_borrow || sheet.sizes_pt[it] == pt);
        if let Some((word, place)) = suitable.find_map(free_place) {
            numbers.push(text.clone());
            strings.push(Written {
                text,
                pt,
                word,
                place,
            });
        }
        if strings.len() == STRINGS {
            break;
        }
    }
    strings
}

impl Wanted {
    /// The sizes to try: the need, then each other in turn from the nearest, then the need again.
    fn sizes(&self, sheet: &Sheet) -> Vec<f64> {
        let mut others = sheet.host_sizes();
        others.retain(|&pt| pt != self.need_pt && !self.only_at_need);
        others.sort_by(|&one, &other| self.nearer(one, other));
        let mut sizes = vec![self.need_pt; STRINGS_AT_NEED];
        sizes.extend(others.repeat(STRINGS));
        sizes.extend([self.need_pt; STRINGS]);
        sizes
    }

    fn nearer(&self, one_pt: f64, other_pt: f64) -> std::cmp::Ordering {
        let from_need = |pt: f64| (pt / self.need_pt).ln().abs();
        from_need(one_pt).total_cmp(&from_need(other_pt))
    }
}

/// A string that none of `numbers` could be scored as.
fn unlike(numbers: &[String], digits: &[char], draws: &mut Draws) -> String {
    let mut best = (0, String::new());
    for _ in 0..MOST_DRAWS {
        let text = draws.string(digits, DIGITS);
        let edits = numbers.iter().map(|it| strsim::levenshtein(it, &text));
        best = best.max((edits.fold(UNLIKE_EDITS, usize::min), text));
        if best.0 == UNLIKE_EDITS {
            break;
        }
    }
    best.1
}

/// Writes rows that are too small for any eye in the bottom left corner, and gives them.
pub fn write_unreadable(
    pixels: &mut RgbImage,
    readable: &[String],
    digits: &[char],
    seed: u64,
) -> Vec<String> {
    let mut draws = Draws::new(seed, "unreadable strings");
    let font = Font::inter(Weight::Regular);
    let write_row = |row: usize| {
        let text = unlike(readable, digits, &mut draws);
        let baseline = f64::from(pixels.height()) - (row + 1) as f64 * UNREADABLE_EM_PX;
        let mark = Mark::Text {
            text: &text,
            font: &font,
            em: UNREADABLE_EM_PX,
            origin: Point::new(UNREADABLE_EM_PX, baseline),
            colour: [0; 3],
        };
        paint(pixels, &[mark]);
        text
    };
    (0..UNREADABLE_ROWS).map(write_row).collect()
}
