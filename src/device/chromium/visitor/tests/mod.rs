use axum::http::Uri;
use axum::response::Html;
use optotype_base::geom::Rect;

use super::*;
use crate::device::screenful::ShownWord;

/// A canvas taller than the screen, with 30 numbers of 14 pt and a caption over it.
const CANVAS: &str = r#"<canvas id=chart width=800 height=2000 style="width: 400px"></canvas>
<p style="position: absolute; left: 200px; top: 50px; font: 24px sans-serif">Revenue</p>
<script>
  const pen = Object.assign(chart.getContext("2d"), { font: "28px sans-serif" });
  for (let row = 0; row < 30; row++) pen.fillText(10000 + row * 397, 40, 60 + row * 64);
</script>"#;
const TABLE: &str = r#"<!doctype html><table id=orders></table><script>
  orders.innerHTML = Array.from({ length: ROWS }, (_, row) => `<tr><td>Order ${row}<td>Paid<td><a href=#>Open</a>`).join("");
</script>"#;

/// Visits each page with one browser, on a screen with two pixels to a point.
fn visits<const N: usize>(screen: &str, pages: [&str; N]) -> [VisitedPage; N] {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .unwrap();
    let address = listener.local_addr().unwrap();
    let other_site = format!("http://localhost:{}", address.port());
    let pages = pages.map(|page| page.replace("OTHER_SITE", &other_site));
    let site = axum::Router::new().fallback(async move |uri: Uri| {
        Html(match uri.path()[1..].parse::<usize>() {
            Ok(page) => pages[page].clone(),
            Err(_) => "<body style='font: 20px sans-serif'>foreign10".into(),
        })
    });
    runtime.spawn(axum::serve(listener, site).into_future());
    let screen = format!("{screen}@2").parse().unwrap();
    let mut visitor = Visitor::launch(screen, None, PageAccess::default()).unwrap();
    std::array::from_fn(|page| visitor.visit(&format!("http://{address}/{page}")).unwrap())
}

fn counted(page: &VisitedPage) -> Vec<&ShownWord> {
    let words = page.screens.iter().flat_map(|screen| &screen.words);
    words.filter(|it| it.is_new).collect()
}

fn sorted<T: ToString>(texts: impl IntoIterator<Item = T>) -> Vec<String> {
    let mut texts = Vec::from_iter(texts.into_iter().map(|it| it.to_string()));
    texts.sort();
    texts
}

fn texts_of(page: &VisitedPage) -> Vec<String> {
    sorted(counted(page).iter().filter_map(|it| it.text.as_ref()))
}

fn has_each_visible_word_at_its_size(page: &VisitedPage) {
    let visible =
        "plain16 bold30 scaled9 zoomed10 drawn12 open15 closed17 slotted19 before13 after14
        framed9 foreign10 sandboxed11 hint11 send12 floating16 over16 summary16 escaped16 below16
        cover16 ghost16 lid16";
    assert_eq!(texts_of(page), sorted(visible.split_whitespace()));
    let words = counted(page);
    for shown in &words {
        // The one word whose text is not kept is a field's value.
        let text = shown.text.as_deref().unwrap_or("private21");
        let pt: f64 = text
            .trim_start_matches(char::is_alphabetic)
            .parse()
            .unwrap();
        assert!(
            (shown.word.em_px - 2.0 * pt).abs() < 0.01,
            "{text}: {:?}",
            shown.word
        );
    }
    assert_eq!(words.iter().filter(|it| it.text.is_none()).count(), 1);
    let bold = &words.iter().find(|it| it.word.is_bold).unwrap().word;
    assert_eq!((bold.ink, bold.paper), ([0, 0, 0xcc], [0xff, 0xff, 0]));
}

fn names_only_what_one_name_picks_out(page: &VisitedPage) {
    let targets = &page.screens[0].targets;
    let names = targets
        .iter()
        .map(|it| &it.name)
        .filter(|it| !it.is_empty());
    let fair = "Pricing,Passwords,Inbox,Close,Save changes,Cancel order,Email,Gift wrap,\
        Custom Checkbox disabled,Sound on,Ship on Sundays,Undrawn,Pay";
    assert_eq!(sorted(names), sorted(fair.split(',')));
    assert_eq!(targets.len(), 17);
    let states = targets
        .iter()
        .filter_map(|it| Some((it.name.as_str(), it.is_on?)));
    assert_eq!(
        Vec::from_iter(states),
        [("Gift wrap", true), ("Ship on Sundays", false)]
    );
    let boxes = |name| &targets.iter().find(|it| it.name == name).unwrap().boxes;
    assert_eq!(boxes("Email"), &[Rect::new(500.0, 400.0, 650.0, 430.0)]);
    assert_eq!(boxes("Pay"), &[Rect::new(110.0, 310.0, 190.0, 350.0)]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_screenful_has_the_words_and_targets_that_can_be_seen_wherever_they_are() {
    let [text, targets] = visits(
        "800x700",
        [include_str!("text.html"), include_str!("targets.html")],
    );
    has_each_visible_word_at_its_size(&text);
    names_only_what_one_name_picks_out(&targets);
}

#[test]
#[ignore = "needs Chromium"]
fn scrolling_counts_each_word_of_the_page_its_panes_and_its_canvases_once() {
    let [panes, canvas] = visits("800x600", [include_str!("panes.html"), CANVAS]);
    let lines = [
        ("pane", 40),
        ("chat", 40),
        ("framed", 40),
        ("rebuilt", 40),
        ("page", 60),
    ];
    let lines = lines
        .iter()
        .flat_map(|&(name, count)| (0..count).map(move |line| format!("{name}{line}")));
    assert_eq!(texts_of(&panes), sorted(lines.chain(["fixed".into()])));
    assert!(!panes.is_longer);

    assert_eq!(texts_of(&canvas), ["Revenue"]);
    let estimates = Vec::from_iter(
        counted(&canvas)
            .into_iter()
            .filter(|it| it.word.is_estimate),
    );
    assert_eq!(estimates.len(), 30);
    assert!(
        estimates
            .iter()
            .all(|it| (it.word.em_px / 28.0 - 1.0).abs() < 0.15)
    );
}

#[test]
#[ignore = "needs Chromium"]
fn of_a_table_of_ten_thousand_rows_only_the_first_screenfuls_are_counted() {
    let [short, long] = ["300", "10000"].map(|rows| TABLE.replace("ROWS", rows));
    let [short, long] = visits("800x600", [&short, &long]);
    assert!(long.is_longer);
    assert_eq!(texts_of(&long), texts_of(&short));
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_a_phone_shrinks_is_measured_as_shrunk() {
    // With no viewport tag, it is laid out 980 wide.
    let page = "<!doctype html><p style='position: absolute; left: 800px; margin: 0; font: 40px sans-serif'>word";
    let [page] = visits("392x800", [page]);
    let word = &counted(&page)[0].word;
    assert_eq!(
        [word.em_px, word.bounds.left].map(f64::round),
        [32.0, 640.0]
    );
}
