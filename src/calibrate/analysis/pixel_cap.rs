//! Fits the misses on labelled screenshots by image size, to find a server that shrinks large ones.
//!
//! On hard labels most clicks are on the wrong thing, which is more than a fitted line can bear.
//! So each miss proposes a cap, and the one that puts the most clicks on their targets is tested.

use std::collections::BTreeSet;

use optotype_base::geom::{Delivered, Point, Rect, Size};

use super::hits::ScoredItem;
use crate::calibrate::rows::{Answer, Run};
use crate::stack::pointing_fit::explains_misses;

/// A gain above this is a server's rounding to whole patches.
const LARGEST_GAIN: f64 = 0.96;
const SMALLEST_GAIN: f64 = 0.1;
/// As a share of the long edge: that rounding moves each axis, and a model is not exact.
const SLACK: f64 = 0.015;
const MOST_PROPOSALS: usize = 100;
const FEWEST_PUT_RIGHT: usize = 6;
/// A cap must put right so many times the clicks that a rival explanation does.
pub const LEAD: f64 = 1.5;

/// What a server holds an image to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Edge,
    Area,
}

impl Limit {
    /// A length, so that a gain is one of these over another.
    fn extent(self, size: Size) -> f64 {
        match self {
            Self::Edge => size.long_edge().into(),
            Self::Area => (size.area() as f64).sqrt(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Cap {
    pub limit: Limit,
    /// The longest edge, or the square root of the largest area.
    pub extent: f64,
}

impl Cap {
    pub fn gain(self, size: Size) -> f64 {
        (self.extent / self.limit.extent(size)).min(1.0)
    }

    pub fn shrinks(self, size: Size) -> bool {
        self.gain(size) <= LARGEST_GAIN
    }
}

#[derive(Clone, Copy)]
struct Click {
    sent: Size,
    at: Point<Delivered>,
    target: Rect<Delivered>,
    is_hit: bool,
}

impl Click {
    /// Whether it is on its target once it is divided by `gain`, and then moved.
    fn lands(&self, gain: f64, [across, down]: [f64; 2]) -> bool {
        let slack = SLACK * f64::from(self.sent.long_edge());
        let corrected = Point::new(self.at.x / gain + across, self.at.y / gain + down);
        self.target.grown(slack).contains(corrected)
    }

    fn lands_at(&self, gain: f64) -> bool {
        self.lands(gain, [0.0; 2])
    }

    /// How far it went along the line from the corner to its target.
    fn gain(&self) -> f64 {
        let centre = self.target.centre();
        (self.at.x * centre.x + self.at.y * centre.y) / self.weight()
    }

    /// A target far from the corner shows a gain best.
    fn weight(&self) -> f64 {
        let centre = self.target.centre();
        centre.x.powi(2) + centre.y.powi(2)
    }
}

pub struct PixelCap {
    pub cap: Cap,
    /// A cap on the area that fits as well as one on the edge, as when the images have one shape.
    pub or_area: Option<Cap>,
    /// Those that are shrunk, smallest first.
    pub sizes: Vec<Size>,
    /// On those images: the clicks, those that hit, and those on or beside their target once mapped.
    pub clicks: usize,
    pub hits: usize,
    pub mapped_hits: usize,
    /// The misses that only the cap explains.
    pub put_right: usize,
    /// The hits and the clicks on the other images.
    pub on_smaller: (usize, usize),
}

impl PixelCap {
    /// Every setting counts, since a server sees only the size that was sent.
    pub fn of(run: &Run) -> Option<Self> {
        let form = run.setup.shots.as_ref()?.points;
        let click = |answer: Answer<'_>| {
            let scored = ScoredItem::of(answer, form)?;
            Some(Click {
                sent: answer.item?.sent,
                at: scored.click?,
                target: scored.item.truth.bounds()?,
                is_hit: scored.is_hit(),
            })
        };
        let answers = run.trials.keys().filter_map(|&trial| run.answer(trial));
        Self::fit(&Vec::from_iter(answers.filter_map(click)))
    }

    fn fit(clicks: &[Click]) -> Option<Self> {
        let landing = |gain: &dyn Fn(Size) -> f64| {
            let lands = |click: &&Click| click.lands_at(gain(click.sent));
            clicks.iter().filter(lands).count()
        };
        let mut short = clicks.to_vec();
        short.retain(|it| {
            let is_short = (SMALLEST_GAIN..=LARGEST_GAIN).contains(&it.gain());
            is_short && !it.lands_at(1.0) && it.lands_at(it.gain())
        });
        // Of equals the last is taken, and an edge is the simpler to follow.
        let caps = [Limit::Area, Limit::Edge].into_iter().flat_map(|limit| {
            some_of(&short).map(move |click| Cap {
                limit,
                extent: click.gain() * limit.extent(click.sent),
            })
        });
        let cap = caps.max_by_key(|cap| landing(&|size| cap.gain(size)))?;
        let cap = refined(cap, clicks)?;

        let (large, smaller): (Vec<Click>, Vec<Click>) =
            clicks.iter().partition(|it| cap.shrinks(it.sent));
        let is_mapped_on = |it: &&Click| it.lands_at(cap.gain(it.sent));
        let mapped_hits = large.iter().filter(is_mapped_on).count();
        let mut misses = large.clone();
        misses.retain(|it| !it.lands_at(1.0));
        let put_right = misses.iter().filter(is_mapped_on).count();
        let unmapped_hits = large.len() - misses.len();
        let by_one_gain = some_of(&short)
            .map(|click| landing(&|_| click.gain()))
            .max()?;
        let explained = landing(&|size| cap.gain(size));
        let by_a_rival = put_right_by_a_shift(&misses).max(put_right_from_the_centre(&misses));
        let is_a_cap = put_right >= FEWEST_PUT_RIGHT
            && mapped_hits >= 2 * unmapped_hits
            && explains_misses(2 * put_right, misses.len())
            && put_right as f64 >= LEAD * by_a_rival as f64
            // A model that scales its points at every size is not cured by smaller images.
            && by_one_gain < explained + FEWEST_PUT_RIGHT / 2;

        let hits_in = |clicks: &[Click]| clicks.iter().filter(|it| it.is_hit).count();
        let sizes = large.iter().map(|it| it.sent);
        let sizes = BTreeSet::from_iter(sizes.map(|it| (it.area(), it.width, it.height)));
        let &(area, width, height) = sizes.last()?;
        let as_area = Cap {
            limit: Limit::Area,
            extent: cap.gain(Size::new(width, height)) * (area as f64).sqrt(),
        };
        let fits_as_well = |other: &Cap| landing(&|size| other.gain(size)) >= explained;
        is_a_cap.then(|| Self {
            cap,
            or_area: Some(as_area).filter(|it| cap.limit == Limit::Edge && fits_as_well(it)),
            sizes: Vec::from_iter(sizes.iter().map(|&(_, w, h)| Size::new(w, h))),
            clicks: large.len(),
            hits: hits_in(&large),
            mapped_hits,
            put_right,
            on_smaller: (hits_in(&smaller), smaller.len()),
        })
    }
}

/// An even sample, which keeps the work in proportion to the clicks.
fn some_of(clicks: &[Click]) -> impl Iterator<Item = &Click> {
    clicks.iter().step_by(clicks.len() / MOST_PROPOSALS + 1)
}

/// By least squares, over the clicks that it explains.
fn refined(cap: Cap, clicks: &[Click]) -> Option<Cap> {
    let explained = clicks
        .iter()
        .filter(|it| cap.shrinks(it.sent) && it.lands_at(cap.gain(it.sent)));
    let (mut sum, mut weights) = (0.0, 0.0);
    for click in explained {
        let extent = cap.limit.extent(click.sent);
        let weight = click.weight() / extent.powi(2);
        sum += weight * click.gain() * extent;
        weights += weight;
    }
    (weights > 0.0).then(|| Cap {
        extent: sum / weights,
        ..cap
    })
}

/// Scatter, an offset, and targets that are all in one place are explained as well by this.
fn put_right_by_a_shift(misses: &[Click]) -> usize {
    let put_right_like = |proposer: &Click| {
        let centre = proposer.target.centre();
        let shift = [centre.x - proposer.at.x, centre.y - proposer.at.y];
        misses.iter().filter(|it| it.lands(1.0, shift)).count()
    };
    some_of(misses).map(put_right_like).max().unwrap_or(0)
}

/// A model that is unsure leans to the middle, and so falls short of the farther half of its targets.
fn put_right_from_the_centre(misses: &[Click]) -> usize {
    let middle = |click: &Click| click.sent.sides().map(|side| side / 2.0);
    let put_right_like = |proposer: &Click| {
        let [x, y] = middle(proposer);
        let middle_of_image = Point::new(x, y);
        let wanted = proposer.target.centre().distance(middle_of_image);
        let gain = proposer.at.distance(middle_of_image) / wanted;
        let lands = |it: &&Click| it.lands(gain, middle(it).map(|half| half - half / gain));
        misses.iter().filter(lands).count()
    };
    some_of(misses).map(put_right_like).max().unwrap_or(0)
}
