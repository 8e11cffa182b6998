//! What the answers show about one screen, and what to ask about it next.

use optotype_base::geom::{Size, Transform};
use optotype_base::keywords;
use optotype_chart::screen::Screen;
use optotype_stats::{Rate, Tally};
use serde::Serialize;

use super::receipt::scored;
use super::rows::{Ask, Purpose, Row};
use crate::stack::pointing::Convention;
use crate::stack::pointing_fit::{MixedUnits, Pointing, PointsGiven};
use crate::stack::reading::{Reader, Reading, tally};

/// The chance allowed, for each fit, of calling a clean path faulty.
const ALARM_RATE: f64 = 0.005;
const FEWEST_POINTING_CHARTS: usize = 2;
const MOST_POINTING_CHARTS: usize = 5;
/// Pointing goes on until each side of the frame is known to this share.
const FRAME_MARGIN: f64 = 0.007;
/// As a share of the long edge.
const LEAST_SHIFT: f64 = 0.005;
/// Each ladder has extra rows at one of these sizes, in pixels of the frame.
const LADDER_PX: [f64; 3] = [8.0, 6.0, 4.0];
/// The smallest that a chart can hold. The control is sent at the size that makes it one pixel.
pub const TINY_PT: f64 = 2.0;
const EDGES: [u32; 6] = [384, 512, 768, 1024, 1280, 1536];
/// One interval in twenty just misses the true edge, and 1023 would then be advised for 1024.
const USUAL_EDGE_SLACK: f64 = 0.003;
const MOST_SMALLER_EDGES: usize = 4;
/// No edge is tried at which the needed text is smaller than this.
const LEAST_PX: f64 = 4.0;
/// An edge passes with 25 of these charts' 27 strings, which is over 90%.
const CHARTS_PER_EDGE: usize = 3;
const MOST_MISSES: u32 = 2;

#[derive(Serialize)]
pub struct Sight {
    pub screen: Screen,
    /// A screenshot at full size.
    pub sent: Size,
    pub pointing: Option<Pointing>,
    pub frame: Option<Frame>,
    pub reading: Option<Reading>,
    pub edges: Vec<TriedEdge>,
    pub max_edge: Option<u32>,
    pub basis: Option<Basis>,
    pub pointing_at_max_edge: Option<Pointing>,
    #[serde(skip)]
    pub mixed_units: Option<MixedUnits>,
    #[serde(skip)]
    pub next: Option<Ask>,
}

keywords! {
    /// Why a max edge is named.
    pub enum Basis {
        /// It is the smallest tried at which the needed text was read.
        Aim = "aim",
        /// The text was read at none, and no larger one would show the model more.
        Largest = "largest",
    }
}

/// The size of the image in which the model points.
#[derive(Clone, Copy, Serialize)]
pub struct Frame {
    pub size: Size,
    /// Of the width and of the height.
    pub interval: [[f64; 2]; 2],
}

#[derive(Serialize)]
pub struct TriedEdge {
    pub max_edge: u32,
    pub accuracy: Rate,
}

/// The scored answers about one screen.
struct Answers<'a> {
    screen: Screen,
    need_pt: f64,
    rows: Vec<&'a Row>,
}

/// A step gives the question that it still needs.
type Step = Result<(), Ask>;

impl Sight {
    pub fn of(screen: Screen, need_pt: f64, answered: &[&Row]) -> Self {
        let mut rows = answered.to_vec();
        rows.retain(|row| row.ask.screen == screen);
        let answers = Answers {
            screen,
            need_pt,
            rows,
        };
        let mut sight = Self {
            screen,
            sent: screen.pixels(),
            pointing: None,
            frame: None,
            reading: None,
            edges: Vec::new(),
            max_edge: None,
            basis: None,
            pointing_at_max_edge: None,
            mixed_units: None,
            next: None,
        };
        sight.next = sight.measure(&answers).err();
        sight
    }

    /// Then nothing shows that a screenshot of this size reached the model.
    pub fn is_blind(&self) -> bool {
        let read_none = |reading: &Reading| reading.counts.correct == 0;
        self.pointing.is_none() && self.reading.as_ref().is_some_and(read_none)
    }

    fn measure(&mut self, answers: &Answers<'_>) -> Step {
        self.find_frame(answers)?;
        let tiny_edge = self.screen.points()[0].max(self.screen.points()[1]) / TINY_PT;
        answers.at_least(1, answers.ask(Purpose::Control, tiny_edge as u32, TINY_PT))?;
        self.find_smallest_text(answers)?;
        self.find_max_edge(answers)?;
        self.point_at_max_edge(answers)
    }

    fn find_frame(&mut self, answers: &Answers<'_>) -> Step {
        let ask = answers.ask(Purpose::Pointing, self.sent.long_edge(), answers.need_pt);
        let rows = answers.at_least(FEWEST_POINTING_CHARTS, ask)?;
        let given = points_in(&rows);
        self.mixed_units = MixedUnits::of(&given.samples, self.sent);
        if self.mixed_units.is_some() {
            return Ok(());
        }
        let Some(pointing) = self.fit(&given, self.sent) else {
            return Ok(());
        };
        let is_loose = |[low, high]: &[f64; 2]| (high - low) / (high + low) > FRAME_MARGIN;
        if pointing.correction_interval.iter().any(is_loose) {
            answers.at_least(MOST_POINTING_CHARTS, ask)?;
        }
        self.frame = Frame::of(&pointing, self.sent);
        self.pointing = Some(pointing);
        Ok(())
    }

    fn find_smallest_text(&mut self, answers: &Answers<'_>) -> Step {
        let full = self.sent.long_edge();
        let px_per_pt = self.px_per_pt(self.largest_edge());
        let rows = answers.about(Purpose::Ladder, full);
        if let Some(px) = LADDER_PX.get(rows.len()) {
            let in_half_points = (2.0 * px / px_per_pt).round() / 2.0;
            return Err(answers.ask(Purpose::Ladder, full, in_half_points.clamp(TINY_PT, 20.0)));
        }
        let charts = Vec::from_iter(rows.iter().map(|row| scored(row, &row.reply)));
        self.reading = Reading::of(&charts, self.screen.scale(), answers.need_pt, Reader::Model);
        Ok(())
    }

    /// From the smallest up, since an edge that fails usually does so on its first chart.
    fn find_max_edge(&mut self, answers: &Answers<'_>) -> Step {
        let largest = self.largest_edge();
        let mut edges = Vec::from(EDGES);
        edges.retain(|&edge| answers.need_pt * self.px_per_pt(edge) >= LEAST_PX);
        edges.retain(|&edge| f64::from(edge) < 0.95 * f64::from(largest));
        edges.truncate(MOST_SMALLER_EDGES);
        edges.push(largest);
        for max_edge in edges {
            let rows = answers.about(Purpose::Edge, max_edge);
            let tallies = Vec::from_iter(rows.iter().map(|row| tally(&scored(row, &row.reply))));
            let passes = tallies.iter().copied().sum::<Tally>().missed <= MOST_MISSES;
            if passes && rows.len() < CHARTS_PER_EDGE {
                return Err(answers.ask(Purpose::Edge, max_edge, answers.need_pt));
            }
            let accuracy = Rate::by_call(tallies);
            self.edges.push(TriedEdge { max_edge, accuracy });
            if passes {
                (self.max_edge, self.basis) = (Some(max_edge), Some(Basis::Aim));
                return Ok(());
            }
        }
        if self.frame.is_some() {
            (self.max_edge, self.basis) = (Some(largest), Some(Basis::Largest));
        }
        Ok(())
    }

    /// The advice is tried before it is given.
    fn point_at_max_edge(&mut self, answers: &Answers<'_>) -> Step {
        if let (Some(max_edge), Some(_)) = (self.max_edge, &self.pointing) {
            let ask = answers.ask(Purpose::Pointing, max_edge, answers.need_pt);
            let rows = answers.at_least(1, ask)?;
            self.pointing_at_max_edge = self.fit(&points_in(&rows), rows[0].sent);
        }
        Ok(())
    }

    fn fit(&self, given: &PointsGiven, sent: Size) -> Option<Pointing> {
        let to_screen = Transform::resizing(sent.sides(), self.screen.points());
        Pointing::of(given, sent, to_screen, ALARM_RATE)
    }

    /// The largest that is not known to be shrunk on the way.
    fn largest_edge(&self) -> u32 {
        let full = self.sent.long_edge();
        let is_scaled = self.pointing.as_ref().is_some_and(|it| it.gain_is_off);
        let Some(frame) = self.frame.filter(|_| is_scaled) else {
            return full;
        };
        let [low, high] = frame.interval[usize::from(frame.size.height > frame.size.width)];
        let plausible = low * (1.0 - USUAL_EDGE_SLACK)..=high * (1.0 + USUAL_EDGE_SLACK);
        let is_plausible = |edge: &u32| plausible.contains(&f64::from(*edge));
        let usual = EDGES.into_iter().find(is_plausible);
        // The low end, unless that differs from the estimate only by rounding.
        let cautious = (low as u32 + 2).min(frame.size.long_edge());
        usual.unwrap_or(cautious).min(full)
    }

    fn px_per_pt(&self, max_edge: u32) -> f64 {
        self.screen.scale() * f64::from(max_edge) / f64::from(self.sent.long_edge())
    }
}

impl Frame {
    /// Shares of the image say nothing of its size, and nor do pixels of one that was cropped or padded.
    fn of(pointing: &Pointing, sent: Size) -> Option<Self> {
        let sides = sent.sides();
        let [width, height] = [0, 1].map(|axis| sides[axis] / pointing.correction[axis]);
        let interval = [0, 1].map(|axis| {
            let [low, high] = pointing.correction_interval[axis];
            [sides[axis] / high, sides[axis] / low]
        });
        let is_upright = interval.as_flattened().iter().all(|&side| side > 0.0);
        // Shares in an unknown range, such as 0 to 10, would pass for pixels of a tiny frame.
        let is_large_enough = width.max(height) >= 200.0;
        let is_in_pixels = pointing.convention == Convention::Pixels && is_large_enough;
        (is_in_pixels && is_upright && !is_shifted(pointing, sent.long_edge())).then(|| Self {
            size: Size::new(width.round() as u32, height.round() as u32),
            interval,
        })
    }
}

impl<'a> Answers<'a> {
    fn ask(&self, purpose: Purpose, max_edge: u32, pt: f64) -> Ask {
        Ask {
            purpose,
            screen: self.screen,
            max_edge,
            pt,
        }
    }

    fn about(&self, purpose: Purpose, max_edge: u32) -> Vec<&'a Row> {
        let mut rows = self.rows.clone();
        rows.retain(|row| row.ask.purpose == purpose && row.ask.max_edge == max_edge);
        rows
    }

    /// The answers to a question, or the question if it has too few.
    fn at_least(&self, count: usize, ask: Ask) -> Result<Vec<&'a Row>, Ask> {
        let rows = self.about(ask.purpose, ask.max_edge);
        if rows.len() < count {
            Err(ask)
        } else {
            Ok(rows)
        }
    }
}

/// A habit of aiming a pixel off centre grows with the shrinking, and is no crop.
pub fn is_shifted(pointing: &Pointing, long_edge: u32) -> bool {
    let least = LEAST_SHIFT * f64::from(long_edge);
    pointing.offset_is_off && pointing.offset.iter().any(|offset| offset.abs() > least)
}

fn points_in(rows: &[&Row]) -> PointsGiven {
    let mut given = PointsGiven::default();
    for row in rows {
        given.add(row.number, &row.markers, &row.labels(), &row.reply);
    }
    given
}
