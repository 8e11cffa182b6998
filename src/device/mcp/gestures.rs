//! Which gestures a server offers, and the call that makes each.

use super::calls::Caller;
use crate::device::gesture::{Distance, Gesture, Offered};
use crate::device::mapping::{Call, Tools};

pub fn call_for(tools: &Tools, gesture: Gesture) -> Option<Call> {
    match gesture {
        Gesture::DoubleClick(_) => tools.double_click.clone(),
        Gesture::Move(_) => tools.move_to.clone(),
        Gesture::Drag { .. } => tools.drag.clone(),
        Gesture::Scroll { .. } => tools.swipe.clone(),
        Gesture::Resize(_) => tools.resize.clone(),
        Gesture::Turn { .. } => tools.turn.clone(),
    }
}

pub fn offered(caller: &Caller) -> Offered {
    let mapping = caller.mapping();
    let tools = &mapping.tools;
    // A desktop's pages are opened by a command.
    let is_phone = mapping.whole_screen && tools.open.is_some();
    let usable = |call: &Option<Call>| call.clone().filter(|call| caller.understands(call));
    let moves = usable(&tools.move_to).is_some();
    // One that takes no place starts where the pointer is.
    let can_be_aimed = |call: &Option<Call>| usable(call).is_some_and(|it| moves || it.takes("x"));
    let swipe = caller.offered(tools.swipe.as_ref());
    let swipe_takes = |name: &str| swipe.as_ref().is_some_and(|swipe| swipe.takes(name));
    let takes_direction = ["direction", "finger", "key"].into_iter().any(swipe_takes);
    Offered {
        double_click: can_be_aimed(&tools.double_click),
        moves,
        drag: can_be_aimed(&tools.drag),
        scroll_down: swipe.is_some(),
        // A swipe of unknown length may begin at a phone's edge, which leaves the page.
        scroll_across: swipe_takes("dx") || (takes_direction && !is_phone),
        scroll_at_a_point: swipe_takes("x"),
        distance: match swipe_takes("dy") {
            false => Distance::NotTaken,
            true if mapping.whole_screen => Distance::Rough,
            true => Distance::Exact,
        },
        zoom: usable(&tools.zoom).is_some(),
        // Only the page's size is known, so that of a window round it could not be put back.
        resize: usable(&tools.resize).is_some() && !mapping.whole_screen,
        turn: usable(&tools.turn).is_some(),
    }
}
