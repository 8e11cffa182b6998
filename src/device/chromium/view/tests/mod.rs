mod oracle;

use std::path::Path;

use optotype_base::seeded::Draws;
use optotype_chart::screen::ScreenInternals;

use super::*;
use crate::agent::task;
use crate::device::chromium::Chromium;
use crate::device::{Device, Element, SITE, Site};
use crate::editions::Edition;

/// One a line. A piece's `#` stands for a number of its own, and a wrapper's `{}` for its contents.
const PIECES: &str = include_str!("pieces.html");
const WRAPPERS: &str = include_str!("wrappers.html");
const HEAD: &str = "<!doctype html><style>
    .quoted::before { content: 'said ' }
    .initial::first-letter { font-size: 40px }
    .starred::before { content: '*' / 'Starred'; padding: 9px }
</style>";
const CLOSED_ROOT: &str = "<template shadowrootmode=closed>\
    <button style='position: fixed; top: 0'>Accept</button></template>";

fn browser() -> Chromium {
    let mut browser = Chromium::launch("700x500@1.5".parse().unwrap(), None).unwrap();
    browser.reset(Site::Empty).unwrap();
    browser
}

fn show(browser: &mut Chromium, body: &str) {
    let page = format!("{HEAD}{body}");
    browser.server.serve(Site::Page(page.into()));
    browser.open(SITE).unwrap().unwrap();
}

fn run(browser: &mut Chromium, script: &str) {
    browser.evaluate(script).unwrap().unwrap();
    browser.page.settle().unwrap();
}

fn generated(draws: &mut Draws, depth: usize) -> String {
    let mut any_line = |lines: &'static str| {
        let place = draws.below(lines.lines().count());
        lines.lines().nth(place).unwrap()
    };
    if depth == 0 {
        return any_line(PIECES).replace('#', &draws.seed().to_string());
    }
    let wrapper = any_line(WRAPPERS);
    let contents = String::from_iter((0..3).map(|_| generated(draws, depth - 1)));
    // A long list is searched in another way.
    let filler = "<span> </span>".repeat([0, 0, 0, 60][draws.below(4)]);
    wrapper.replace("{}", &format!("{filler}{contents}{filler}"))
}

/// Holds both ways to the layout against the oracle, and returns whether a scan could be used.
fn assert_as_the_whole_tree(browser: &mut Chromium, case: &str) -> bool {
    let (page, screen) = (&mut browser.page, browser.screen.bounds());
    let expected = oracle::elements(page, screen);
    let scanned = scan::layout(page, screen, 0).unwrap();
    let could_scan = scanned.is_some();
    let whole = snapshot::layout(page, screen).unwrap();
    for (way, layout) in [("snapshot", Some(whole)), ("scan", scanned)] {
        let Some(layout) = layout else { continue };
        let View { url, elements } = describe(page, layout).unwrap();
        assert!(url.starts_with(SITE), "{url}");
        for row in 0..elements.len().max(expected.len()) {
            assert_eq!(elements.get(row), expected.get(row), "{case}, by {way}");
        }
    }
    could_scan
}

/// `PAGES` sets how many.
#[test]
#[ignore = "needs Chromium"]
fn generated_pages_have_the_table_that_their_whole_tree_gives() {
    let seeds = std::env::var("PAGES").map_or(4, |count| count.parse().unwrap());
    let mut browser = browser();
    for seed in 0..seeds {
        let mut draws = Draws::new(seed, "page");
        let body = String::from_iter((0..5).map(|_| generated(&mut draws, 2)));
        show(&mut browser, &body);
        for screenful in 0..3 {
            let case = format!("seed {seed}, screenful {screenful}");
            assert!(assert_as_the_whole_tree(&mut browser, &case), "{case}");
            let by = draws.between(100.0, 900.0);
            let scroll = format!(
                "for (const it of [window, ...document.querySelectorAll('.pane')]) it.scrollBy(9, {by})"
            );
            run(&mut browser, &scroll);
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn each_piece_has_the_rows_that_the_whole_tree_gives_and_a_modal_dialog_hides_the_rest() {
    let mut browser = browser();
    for pieces in Vec::from_iter(PIECES.lines()).chunks(4) {
        show(&mut browser, &pieces.concat());
        assert!(assert_as_the_whole_tree(&mut browser, pieces[0]));
    }
    show(&mut browser, &format!("{PIECES}<dialog id=modal><input>"));
    run(&mut browser, "modal.showModal()");
    assert!(assert_as_the_whole_tree(&mut browser, "modal"));
}

#[test]
#[ignore = "needs Chromium"]
fn the_built_in_app_has_the_table_that_its_whole_tree_gives() {
    let mut browser = browser();
    let tasks = task::load("app-short", Path::new(""), Edition::newest()).unwrap();
    tasks[0].prepare(&mut browser, 0, true).unwrap();
    let mut draws = Draws::new(1, "taps");
    for step in 0..8 {
        assert!(assert_as_the_whole_tree(
            &mut browser,
            &format!("step {step}")
        ));
        let mut controls = browser.view().unwrap().elements;
        controls.retain(|it| !matches!(&*it.role, "text" | "heading"));
        let control = &controls[draws.below(controls.len())];
        browser.tap(control).unwrap().unwrap();
    }
}

#[test]
#[ignore = "needs Chromium"]
fn what_a_script_cannot_measure_or_would_have_to_lay_out_is_left_to_a_snapshot() {
    let mut browser = browser();
    let far = "<div style='height: 9000px'></div>";
    for body in [
        format!("<div>{CLOSED_ROOT}Near</div>"),
        format!("{far}<div><div>{CLOSED_ROOT}</div></div>"),
        format!("{far}<div>{CLOSED_ROOT}Loading</div>"),
        format!("{far}<x-banner>{CLOSED_ROOT}Far</x-banner>"),
        "<p class=starred>Kettle".into(),
        "<p>Draft<script>document.designMode = 'on'</script>".into(),
        "<p style='content-visibility: auto'>Order <a href=#>Open</a>".repeat(400),
    ] {
        show(&mut browser, &body);
        for _ in 0..2 {
            assert!(!assert_as_the_whole_tree(&mut browser, &body), "{body}");
        }
    }

    show(&mut browser, &format!("{far}<div id=late></div>"));
    assert!(assert_as_the_whole_tree(&mut browser, "no root yet"));
    run(&mut browser, "late.attachShadow({mode: 'closed'})");
    assert!(!assert_as_the_whole_tree(&mut browser, "a late root"));
}

#[test]
#[ignore = "needs Chromium"]
fn twenty_thousand_rows_list_what_their_last_hundred_do() {
    let mut browser = browser();
    let [short, long]: [Vec<Element>; 2] = [19_900, 0].map(|first| {
        let row = |row| format!("<div style='height: 20px'>Order {row} <a href=#>Open</a></div>");
        show(&mut browser, &String::from_iter((first..20_000).map(row)));
        run(&mut browser, "scrollTo(0, 1e9)");
        browser.view().unwrap().elements
    });
    assert_eq!(long[long.len() - 2].name, "Order 19999");
    assert_eq!(long, short);
}
