//! What a device offers, in the course's terms.

use optotype_base::geom::Size;

use crate::device::{Abilities, Distance};
use crate::stack::actions::{Action, Offer, ScrollUnit, Scrolls};

/// Two probes, and then four markers.
const OPENING_CLICKS: usize = 6;

pub fn of(device: &Abilities, asked_size: Option<Size>) -> Offer {
    let offered = device.offered;
    let scrolls = Scrolls {
        unit: match offered.distance {
            Distance::NotTaken => ScrollUnit::Unstated,
            Distance::Rough => ScrollUnit::RoughPixels,
            Distance::Exact => ScrollUnit::Pixels,
        },
        sideways: offered.scroll_across,
        at_a_point: offered.scroll_at_a_point && !device.is_phone(),
    };
    Offer {
        clicks: if device.clicks { OPENING_CLICKS } else { 0 },
        double_click: offered.double_click,
        moves: offered.moves,
        drag: offered.drag,
        scroll: offered.scroll_down.then_some(scrolls),
        zoom: offered.zoom,
        resize: offered.resize,
        turn: offered.turn,
        asked_size,
        click_space: device.click_space,
        is_desktop: device.is_desktop,
    }
}

/// Each kind of action, as the report names it, and whether it is offered.
pub fn kinds(offer: &Offer) -> [(&'static str, bool); 8] {
    let change_of_size = if offer.turn && !offer.resize {
        "turn"
    } else {
        "resize"
    };
    [
        ("click", offer.clicks > 0),
        ("double click", offer.double_click),
        ("move", offer.moves),
        ("drag", offer.drag),
        ("scroll", offer.scroll.is_some()),
        (SIDEWAYS, offer.scroll.is_some_and(|it| it.sideways)),
        ("zoom", offer.zoom),
        (change_of_size, offer.resize || offer.turn),
    ]
}

const SIDEWAYS: &str = "scroll sideways";

pub fn kind_of(action: Action) -> &'static str {
    match action {
        Action::Scroll { way, .. } if way.axis() == 0 => SIDEWAYS,
        _ => action.name(),
    }
}
