//! The ways in which actions go wrong.

use optotype_base::finding;
use optotype_base::geom::{OnScreen, Point, Size};

use super::action::{Area, At, Way};
use super::miss::Miss;

finding! {
    /// A click never reached the page. The device may be locked, something may cover the page, or
    /// the click may be in other units than the tool takes. Nothing more is pressed after one, since
    /// it may have pressed something else. If the tool can move the pointer, moves look for the
    /// page, and the cause that they find is given instead.
    pub ClicksLost<'a>(lost: usize, made: usize, refusal: Option<&'a str>) = "clicks_lost", Fault at Click;
    message(
        "{lost} of {made} clicks never reached the page, so no more were made; {}.",
        refusal.unwrap_or("the tool reported no error")
    );
    fix(
        "Check that the device is unlocked, that nothing covers the page, \
         and which units the tool takes. On a desktop, maximise the window."
    );

    pub OnAnotherMonitor(origin: At<OnScreen>) = "clicks_lost", Fault at Click;
    message(
        "The first click never reached the page, so no more were made. The page is on another \
         monitor: by the browser's account, the screenshot's corner is about {origin} pt from the \
         desktop's origin."
    );
    fix("Add {origin} pt to each click, or move the window to the main monitor.");

    pub UnitsUnknown(inset: At<OnScreen>) = "clicks_not_measured", Inconclusive at Analysis;
    message(
        "No click was measured: the first missed the page, which begins {inset} pt into the \
         screenshot. The units that your agent converts to may explain that."
    );
    fix(
        "Make the page fill the screenshot, as full screen does, \
         or run your agent under `optotype listen`."
    );

    /// Clicks land until the page is scrolled, and then miss. The tool adds or subtracts the scroll
    /// position, or keeps the height of a phone's bar that has slid away.
    pub MissAfterScroll(scroll: [f64; 2], miss: Miss) = "click_after_scroll", Fault at Click;
    let is_the_scroll = matches!(miss, Miss::Shift(by) if (0..2).all(|axis| (by[axis].abs() - scroll[axis]).abs() < 8.0));
    message(
        "Once the page has scrolled by {} pt, clicks land {}{}.",
        pair(scroll),
        miss.told(),
        if is_the_scroll { ", which is that distance" } else { "" }
    );
    fix("Map clicks to the view as it is now, and not to the document{}.", miss.remedy());

    pub LostAfterScroll(scroll: [f64; 2]) = "click_after_scroll", Fault at Click;
    message("Once the page had scrolled by {} pt, a click never reached it.", pair(scroll));
    fix("Map clicks to the view as it is now, and not to the document.");

    /// Clicks land until the page changes size or is turned, and then miss. The tool maps them by a
    /// size that it measured once. `check --agent-converts` makes a wrong scale a note.
    pub MissAfterResize(sizes: [Size; 2], miss: Miss) = "click_after_resize", Fault | Note at Click;
    message("Once the page has gone from {} to {}, clicks land {}.", sizes[0], sizes[1], miss.told());
    fix("Measure the screen again for each screenshot, and map clicks by that{}.", miss.remedy());

    pub LostAfterResize(sizes: [Size; 2]) = "click_after_resize", Fault | Note at Click;
    message("Once the page had gone from {} to {}, a click never reached it.", sizes[0], sizes[1]);
    fix("Measure the screen again for each screenshot, and map clicks by that.");

    /// A move, a drag, a double click or a scroll is not mapped to the page as a click is. A miss
    /// that clicks share is reported for clicks alone. `check --agent-converts` makes a wrong scale
    /// a note.
    pub ActionMissed<'a>(kinds: &'a str, miss: Miss) = "action_missed", Fault | Note at Click;
    message("Unlike clicks, {kinds} land {}.", miss.told());
    fix("Map the points of {kinds} as those of clicks are mapped{}.", miss.remedy());

    /// The tool reported no error, and the page felt nothing. In `listen` it is a note, since an
    /// agent need not carry out all that its model's tool has.
    pub ActionIgnored<'a>(kinds: &'a str) = "action_ignored", Fault | Note at Click;
    message("A {kinds} never reached the page, and no error was reported.");
    fix("Carry it out where a click would land, or answer it with an error.");

    /// A double click reaches the page as one click, or as two that the browser does not join.
    pub NotDoubled(presses: usize) = "not_doubled", Fault at Click;
    message(
        "A double click reached the page as {}.",
        if presses == 1 { "one click".into() } else { format!("{presses} single clicks") }
    );
    fix("Press twice with no pause. Over the DevTools protocol, give the second a clickCount of 2.");

    /// A drag does not hold the button from its start to its end, so nothing is dragged.
    pub DragNotHeld<'a>(how: &'a str) = "drag_not_held", Fault at Click;
    message("A drag does not hold the button: {how}.");
    fix("Press at the start, move with the button down, and release at the end.");

    pub DragNeverReleased = "drag_not_held", Fault at Click;
    message("A drag pressed the button, and the page never felt it released.");
    fix("Press at the start, move with the button down, and release at the end.");

    /// The page scrolls another way than was asked. A wheel's sign differs between libraries, and a
    /// finger moves against the view.
    pub ScrollsInverted<'a>(turns: &'a [(Way, Way)]) = "scroll_direction", Fault at Click;
    let axes = match turns {
        [(asked, _)] => ["horizontal", "vertical"][asked.axis()],
        _ => "vertical and horizontal",
    };
    message("Scrolling is inverted: told to scroll {}, the page went {}.", turns[0].0, turns[0].1);
    fix("Flip the sign of {axes} scrolls.");

    pub ScrollsAmiss(asked: Way, went: Way) = "scroll_direction", Fault at Click;
    message("Scrolling goes the wrong way: told to scroll {asked}, the page went {went}.");
    fix(
        "{}",
        match asked.axis() == went.axis() {
            true => "Keep the sign of the distance.",
            false => "Pass each distance to its own axis.",
        }
    );

    /// The page scrolls much more or less than was asked, as when pixels are spent as notches of a
    /// wheel. Pixels may be the image's, the page's or those of a click, and off by a factor of 1.6.
    /// A notch may be 4 to 500 pt. A finger's swipe is judged by its direction alone.
    pub ScrollDistance(asked_px: f64, moved_pt: f64, is_least: bool) = "scroll_distance", Fault at Click;
    let (factor, least) = (moved_pt / asked_px, at_least(is_least));
    message(
        "Told to scroll {asked_px:.0} px, the page moved {least}{moved_pt:.0} pt, \
         or {least}{} times as far{}.",
        figure(factor),
        if factor > 10.0 { ", as when pixels are spent as notches of a wheel" } else { "" }
    );
    fix("Divide the distance by {least}{} before scrolling.", figure(factor));

    pub NotchesOff(notches: u32, moved_pt: f64, is_least: bool) = "scroll_distance", Fault at Click;
    let (each_pt, least) = (moved_pt / f64::from(notches), at_least(is_least));
    message("Told to scroll by {notches} of a wheel's notches, the page moved {least}{moved_pt:.0} pt.");
    fix("Make a notch about 100 pt: divide the amount by {least}{}.", figure(each_pt / 100.0));

    /// The screenshot did not follow a scroll, or the page did not move. The first comes of a clip
    /// that starts at the document's corner: capture the viewport with no clip. For the second,
    /// check the units of the distance, and that the pointer is over the page. In `listen` the
    /// second is a note.
    pub ScrollNotShown(scrolled_pt: f64) = "scroll_ignored", Fault | Note at Capture;
    message(
        "The page scrolled by {scrolled_pt:.0} pt, and the screenshot did not follow, \
         as when a clip starts at the document's corner."
    );
    fix("Capture the viewport with no clip, or add the scroll position to the clip's origin.");

    pub NeverScrolled<'a>(ways: &'a str) = "scroll_ignored", Fault | Note at Click;
    message("The tool was told to scroll {ways}, and reported no error, and the page did not move.");
    fix("Check the units of its distance, and that the pointer is over the page.");

    /// A resize or a turn reported no error, and the page kept its size or took another. A window's
    /// bars may take up to 40 pt of the width and 220 pt of the height. In `listen`, one that does
    /// nothing is a note.
    pub NeverResized(asked: Size, kept: Size) = "resize_failed", Fault | Note at Capture;
    message("The tool was told to resize to {asked}, and reported no error, and the page is still {kept}.");
    fix("Set the viewport's size, or take the window out of its maximised state first.");

    pub ResizedAmiss(asked: Size, got: Size) = "resize_failed", Fault | Note at Capture;
    message("The tool was told to resize to {asked}, and the page became {got}.");
    fix("Pass the width and the height on as they are, in points.");

    pub NeverTurned(kept: Size) = "resize_failed", Fault | Note at Capture;
    message("The tool was told to turn the screen, and reported no error, and the page is still {kept}.");
    fix("Unlock the device's rotation, and wait until it has turned.");

    /// A zoom shows another region than was asked for. Usually a region of the shrunk screenshot is
    /// cut from the full-size capture without being mapped back. `check --agent-converts` makes a
    /// wrong scale a note.
    pub ZoomElsewhere(asked: Area<OnScreen>, shown: Area<OnScreen>, miss: Miss) = "zoom_region", Fault | Note at Capture;
    message("A zoom on the region of {asked} pt shows {shown}.");
    fix("Map the region's corners to the screen as clicks are mapped{}.", miss.remedy());

    pub ZoomOfNothing<'a>(asked: Area<OnScreen>, shown: &'a str) = "zoom_region", Fault | Note at Capture;
    message("A zoom on the region of {asked} pt shows {shown}.");
    fix("Take the region as left, top, right and bottom, map it as clicks are mapped, and cut it out.");

    /// A zoom is cut from the shrunk screenshot, so it shows nothing that the model has not seen.
    pub ZoomBlurred(times: f64) = "zoom_no_detail", Fault at Capture;
    message(
        "A zoom has no more detail than the screenshot, though the screen has {times:.1} times \
         as many pixels each way."
    );
    fix("Cut the region from a full-size capture, and shrink it only afterwards.");
}

fn pair([x, y]: [f64; 2]) -> At<OnScreen> {
    At(Point::new(x, y))
}

fn at_least(is_least: bool) -> &'static str {
    if is_least { "at least " } else { "" }
}

/// To three digits.
fn figure(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).max(0.0) as usize;
    format!("{value:.decimals$}")
}
