//! What the page reports in a real browser, of events that a script sends.

use std::sync::Arc;
use std::time::Duration;

use optotype_chart::target::{DEFAULT_NEED_PT, Spec};

use crate::device::pages::{Charts, Report};
use crate::device::{Chromium, Device, Site};
use crate::editions::Edition;

/// Sends each kind of event in turn, at (x, 50).
const SEND: &str = r#"(kinds, x, more) => {
  for (const kind of kinds.split(" ")) {
    const Event = kind.startsWith("pointer") ? PointerEvent : MouseEvent;
    document.body.dispatchEvent(new Event(kind, { bubbles: true, clientX: x, clientY: 50, ...more }));
  }
}"#;

/// Waits for the first report that is wanted.
fn take(browser: &Chromium, is_wanted: impl Fn(&Report) -> bool) -> Report {
    let report = browser
        .pages()
        .take_report(Duration::from_secs(30), is_wanted);
    report.expect("the page reports it")
}

fn opened() -> Chromium {
    let edition = Edition::newest();
    let charts = Charts {
        edition,
        layout: edition.chart_layout,
        specs: vec![Spec::load("digits").unwrap()],
        seed: 1,
        need_pt: DEFAULT_NEED_PT,
        advancing: true,
    };
    let mut browser = Chromium::launch("800x600@1".parse().unwrap(), None).unwrap();
    browser.reset(Site::Charts(Arc::new(charts))).unwrap();
    browser.open(&Charts::url(0)).unwrap().unwrap();
    take(&browser, |report| matches!(report, Report::Drawn { .. }));
    browser
}

/// What a freshly loaded page feels of these calls of `send`.
fn felt(browser: &mut Chromium, calls: &str) -> String {
    browser.open(&Charts::url(0)).unwrap().unwrap();
    // The last move marks the end.
    let script = format!("{{ const send = {SEND}; {calls}; send('pointermove', 1); }}");
    browser.evaluate(&script).unwrap().unwrap();
    let mut words = Vec::new();
    loop {
        words.push(match take(browser, |_| true) {
            Report::Moved { at, .. } if at.x == 1.0 => return words.join(" "),
            Report::Moved { is_held: true, .. } => "held".into(),
            Report::Click { at } => format!("press@{}", at.x),
            Report::Released { at } => format!("release@{}", at.x),
            Report::Doubled { .. } => "double".into(),
            Report::Swiped => "swipe".into(),
            _ => continue,
        });
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_press_is_told_once_whichever_events_make_it_and_a_swipe_is_no_press() {
    let mut browser = opened();
    let finger = "const finger = { pointerType: 'touch' }";
    let tap = "send('pointerdown pointerup', 90, finger); send('mousedown mouseup click', 90)";
    let once = "press@90 release@90";
    for (calls, expected) in [
        (
            "send('pointerdown mousedown pointerup mouseup click', 90)",
            once,
        ),
        ("send('mousedown mouseup click', 90)", once),
        ("send('click', 90)", once),
        (tap, once),
        (&format!("{tap}; {tap}"), &format!("{once} {once} double")),
        ("send('pointerdown pointercancel', 90, finger)", "swipe"),
        (
            "send('pointerdown', 90, finger); send('pointerup', 300, finger)",
            "swipe",
        ),
        (
            "send('mousedown', 90); send('mousemove mouseup', 300)",
            "press@90 held release@300",
        ),
    ] {
        assert_eq!(
            felt(&mut browser, &format!("{finger}; {calls}")),
            expected,
            "{calls}"
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_smooth_scroll_is_told_where_it_ends_and_its_chart_may_come_late() {
    let mut browser = opened();
    let scroll = "void scrollBy({ left: 250, top: 900, behavior: 'smooth' })";
    browser.evaluate(scroll).unwrap().unwrap();
    let Report::Rested { at, room } = take(&browser, |it| matches!(it, Report::Rested { .. }))
    else {
        unreachable!()
    };
    assert_eq!((at, room), ([250.0, 900.0], [800.0, 1800.0]));
    let drawn = take(&browser, |it| matches!(it, Report::Drawn { .. }));
    assert!(matches!(
        drawn,
        Report::Drawn {
            chart: 1,
            is_late: true,
            ..
        }
    ));
}
