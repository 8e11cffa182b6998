//! Tools that list their elements' boxes.

use optotype_base::finding::{Finding, Severity};
use optotype_base::geom::{Point, Transform};
use optotype_base::seeded::Draws;
use optotype_chart::screen::Screen;

use super::{Map, any_page, elements_of};
use crate::stack::clicks::Frame;
use crate::stack::marks::{Listing, Tool};

#[derive(Clone, Copy, Debug)]
struct Lister {
    page: Screen,
    /// Both are from the page's points.
    to_image: Map,
    to_clicks: Map,
    scrolled: [f64; 2],
    /// From the clicks' units to those of its boxes.
    error: Map,
    adds_the_scroll: bool,
    forgets_frames: bool,
    taps_by_handle: bool,
}

impl Lister {
    fn sound(draws: &mut Draws) -> Self {
        let page = any_page(draws);
        let toolbar = Map(
            [1.0; 2],
            [0.0, [0.0, draws.between(40.0, 130.0)][draws.below(2)]],
        );
        let in_units = |gain: f64| toolbar.then(Map([gain; 2], [0.0; 2]));
        let to_image = in_units(page.scale() * draws.between(0.4, 1.0));
        Self {
            page,
            to_image,
            to_clicks: [to_image, in_units(1.0), in_units(page.scale())][draws.below(3)],
            scrolled: [0.0, draws.between(100.0, 900.0).round()],
            error: Map::SAME,
            adds_the_scroll: false,
            forgets_frames: false,
            taps_by_handle: false,
        }
    }

    fn listing(&self, scrolled: [f64; 2]) -> Listing {
        let found = elements_of(self.page).into_iter().map(|element| {
            let mut at = [element.bounds.centre().x, element.bounds.centre().y];
            if let Some(corner) = element.frame.filter(|_| self.forgets_frames) {
                at = [at[0] - corner.x, at[1] - corner.y];
            }
            if self.adds_the_scroll {
                at = Map([1.0; 2], scrolled).of(at);
            }
            let [x, y] = self.to_clicks.then(self.error).of(at).map(f64::round);
            (element, Point::new(x, y))
        });
        Listing {
            found: found.collect(),
            scrolled,
        }
    }

    fn judged(&self, clicks_are_sound: bool) -> Option<Finding> {
        let tool = Tool {
            frame: Frame {
                to_image: Transform::per_axis(self.to_image.0, self.to_image.1),
                ..Frame::of_page(self.page)
            },
            clicks: Some(Transform::per_axis(self.to_clicks.0, self.to_clicks.1).inverse()),
            clicks_are_sound,
            taps_by_handle: self.taps_by_handle,
        };
        tool.judge(&[self.listing([0.0; 2]), self.listing(self.scrolled)])
    }
}

/// The fault is named, and its fix makes it go.
fn is_diagnosed(seed: u64) -> bool {
    let mut draws = Draws::new(seed, "faulty lists");
    let sound = Lister::sound(&mut draws);
    let [scale, shift] = [
        Map::any_scale(&mut draws),
        Map::any_shift(&mut draws, [30.0, 200.0]),
    ];
    let (faulty, words) = match seed % 5 {
        0 => (
            Lister {
                error: scale,
                ..sound
            },
            format!("at {:.1}", (scale.0[0] * 10.0 + 0.05).floor() / 10.0),
        ),
        1 => (
            Lister {
                error: shift,
                ..sound
            },
            "off by".into(),
        ),
        2 => (
            Lister {
                error: scale.then(shift),
                ..sound
            },
            "another origin".into(),
        ),
        3 => (
            Lister {
                adds_the_scroll: true,
                ..sound
            },
            format!("(0, {}) pt", sound.scrolled[1]),
        ),
        _ => (
            Lister {
                forgets_frames: true,
                ..sound
            },
            "frame's corner".into(),
        ),
    };
    let finding = faulty.judged(true);
    let is_right = finding.as_ref().is_some_and(|finding| {
        let error = faulty.error.then(Map::of_fix(finding));
        let is_mended = Lister { error, ..sound }.judged(true).is_none();
        finding.severity == Severity::Fault && finding.message.contains(&words) && is_mended
    });
    if !is_right {
        println!("{seed}: {faulty:?}\n  {finding:?}");
    }
    is_right
}

#[test]
fn nineteen_in_twenty_wrong_lists_are_named_and_mended_by_their_fix() {
    assert!((0..500).filter(|&seed| is_diagnosed(seed)).count() >= 475);
}

#[test]
fn boxes_in_the_units_of_the_clicks_are_sound_whatever_the_image() {
    for seed in 0..500 {
        let lister = Lister::sound(&mut Draws::new(seed, "sound lists"));
        assert_eq!(lister.judged(true), None, "{lister:?}");
    }
}

#[test]
fn css_pixels_are_a_fault_unless_there_is_a_handle_to_tap_or_the_clicks_are_at_fault() {
    let retina = Map([2.0; 2], [0.0; 2]);
    let lister = Lister {
        page: "1000x700@2".parse().unwrap(),
        to_image: retina,
        to_clicks: retina,
        error: Map([0.5; 2], [0.0; 2]),
        ..Lister::sound(&mut Draws::new(0, "css"))
    };
    let finding = lister.judged(true).unwrap();
    assert_eq!(finding.severity, Severity::Fault);
    assert!(finding.message.contains("CSS pixels"), "{finding:?}");
    assert_eq!(finding.fix, "Multiply their coordinates by 2.000.");

    let tapping = Lister {
        taps_by_handle: true,
        ..lister
    };
    assert_eq!(tapping.judged(true).unwrap().severity, Severity::Note);
    assert_eq!(lister.judged(false), None);
}
