//! `calibrate --shots FOLDER`, and how strings are put among real text.

use std::collections::BTreeSet;

use image::imageops::{FilterType, resize};
use image::{Rgb, RgbImage};
use optotype_base::geom::{Point, Rect};
use optotype_chart::target::font::{Font, Weight};
use optotype_chart::target::raster::{Mark, paint};
use serde_json::Value;

use super::scripted;
use crate::support::{Scratch, assert_mentions, assert_near, codes, list, number, string};

const INK: [u8; 3] = [30, 60, 140];
const PAPER: [u8; 3] = [250, 240, 200];
/// The paper ends here, with the lines, and grey lies beyond.
const PAPER_ENDS: f64 = 452.0;

/// 800 by 600 pixels, with twenty lines of 16 px text that begin with `word`.
fn screenshot(word: &str) -> RgbImage {
    screenshot_in(16.0, word)
}

fn screenshot_in(em: f64, word: &str) -> RgbImage {
    let mut image = RgbImage::from_pixel(800, 600, Rgb([200; 3]));
    let font = Font::inter(Weight::Regular);
    let text = format!("{word} had its balance refunded to the holder at half");
    let right = font.width(&text, em);
    let mut marks = vec![Mark::Box {
        rect: Rect::new(0.0, 0.0, PAPER_ENDS, 600.0),
        colour: PAPER,
    }];
    marks.extend((1..=20).map(|line| Mark::Text {
        text: &text,
        font: &font,
        em,
        origin: Point::new(PAPER_ENDS - 8.0 - right, f64::from(line) * 24.0),
        colour: INK,
    }));
    paint(&mut image, &marks);
    image
}

fn with_shots(files: &[(&str, RgbImage)]) -> Scratch {
    let scratch = Scratch::new();
    std::fs::create_dir_all(scratch.path("shots/step")).unwrap();
    for (name, image) in files {
        image.save(scratch.path(&format!("shots/{name}"))).unwrap();
    }
    scratch
}

fn holds(bounds: &Value, margin: f64, x: u32, y: u32) -> bool {
    let within = |low, high, at: u32, margin: f64| {
        (number(&bounds[low]) - margin..number(&bounds[high]) + margin).contains(&at.into())
    };
    within("left", "right", x, margin) && within("top", "bottom", y, 2.0)
}

#[test]
fn strings_take_the_size_and_colours_of_words_whose_neighbours_stay() {
    let before = screenshot("Order");
    let scratch = with_shots(&[("a.png", before.clone())]);
    let line = "calibrate --shots shots --model none --max-edge 800 --format png --out run";
    let result = scratch.run(&format!("{line} --json")).json;
    assert_near(&result["need_pt"], 16.0, 1.5);

    let mut places = BTreeSet::new();
    for row in scratch.rows("run/images.jsonl") {
        let file = scratch.path(&format!("run/images/{}", string(&row["file"])));
        let after = image::open(file).unwrap().into_rgb8();
        let strings = list(&row["line_bounds"]);
        assert_eq!(strings.len(), 9);
        places.extend(
            strings
                .iter()
                .map(|it| it["top"].to_string() + &it["left"].to_string()),
        );
        let mut inked = [0; 9];
        let changed = after
            .enumerate_pixels()
            .filter(|&(x, y, it)| before[(x, y)] != *it);
        for (x, y, pixel) in changed {
            // A word that a string replaces may be longer than it.
            let is_replaced = strings.iter().any(|it| holds(it, 70.0, x, y));
            assert!(is_replaced && f64::from(x) < PAPER_ENDS, "{x}, {y}");
            if let Some(string) = strings.iter().position(|it| holds(it, 0.0, x, y)) {
                inked[string] += usize::from(pixel[0] < 100 && pixel[2] > 120);
                assert_ne!(pixel.0, [255; 3]);
            }
        }
        assert!(inked.iter().all(|&pixels| pixels > 30), "{inked:?}");
        // Five digits of Inter are about three ems wide.
        let width = |it: &Value| number(&it["right"]) - number(&it["left"]);
        assert!(strings.iter().all(|it| (34.0..56.0).contains(&width(it))));
    }
    assert!(places.len() > 20, "{places:?}");
}

#[test]
fn thin_strings_are_no_paler_than_the_words_that_they_replace() {
    let before = screenshot_in(10.0, "Order");
    let scratch = with_shots(&[("a.png", before.clone())]);
    scratch.run("calibrate --shots shots --model none --max-edge 800 --format png --out run");
    let row = &scratch.rows("run/images.jsonl")[0];
    let file = scratch.path(&format!("run/images/{}", string(&row["file"])));
    let after = image::open(file).unwrap().into_rgb8();
    let paling = |bounds: &Value| {
        let [left, top, right] = ["left", "top", "right"].map(|side| number(&bounds[side]));
        let digits = Rect::new(left, top, right, top + 7.0);
        let red_of = |image| f64::from(optotype_text::colours_in(image, digits).unwrap().0[0]);
        red_of(&after) - red_of(&before)
    };
    let mean = optotype_stats::mean(list(&row["line_bounds"]).iter().map(paling)).unwrap();
    assert!(mean.abs() < 12.0, "{mean}");
}

#[test]
fn a_folder_of_mixed_files_is_searched_as_pages_are() {
    let doubled = resize(&screenshot("Basket"), 1600, 1200, FilterType::CatmullRom);
    let scratch = with_shots(&[
        ("a.png", screenshot("Order")),
        ("again.png", screenshot("Order")),
        ("b.JPG", screenshot("Ticket")),
        ("step/c.webp", doubled),
        ("blank.png", RgbImage::new(800, 600)),
        ("icon.png", RgbImage::new(32, 32)),
    ]);
    scratch.write("shots/notes.txt", "no image");
    scratch.write("shots/torn.png", "no image");
    let mock = scripted(scratch.path("run"));
    let flags = mock.flags("openai/m");
    let result = scratch.expect(0, &format!("calibrate --shots shots {flags} --out run"));

    let measured = list(&result["pages"]["measured"]);
    assert_eq!(measured.len(), 3);
    for shot in measured {
        assert_near(&shot["text"]["need_pt"], 16.0, 1.5);
    }
    assert_eq!(codes(&result), ["page_skipped"; 3]);
    // The reader needs 450, and a search may pick the edge after the cheapest.
    assert!([512.0, 640.0].contains(&number(&result["recommended"])));
    assert_eq!(result["provisional"], false);
    assert_mentions(mock.seen()[0].text(), "underlined");
}

#[test]
fn a_screen_turns_pixels_into_points_and_what_cannot_work_is_refused() {
    let scratch = with_shots(&[("a.png", screenshot("Order"))]);
    let line = "calibrate --model openai/m --dry-run --shots";
    for (screen, need) in [
        ("400x300@2", 8.0),
        ("1600x1200@1", 32.0),
        ("400x330@2", 8.0),
    ] {
        let plan = scratch.expect(0, &format!("{line} shots --screen {screen}"));
        assert_near(&plan["need_pt"], need, need / 10.0);
    }
    for (rest, naming) in [
        ("shots --screen iphone-17", "does not fit"),
        ("shots/step", "no PNG, JPEG or WebP"),
        ("shots --measure pointing", "no known targets"),
        ("shots --bbox xywh", "for a file of labels"),
        ("shots labels.json", "one kind"),
        ("shot --screen ipad", "no folder or file"),
        ("shots --need 0", "--need"),
    ] {
        scratch.refuses(&format!("{line} {rest}"), naming);
    }
}

#[test]
fn an_unfinished_run_keeps_its_need_and_its_answers_when_the_screens_change() {
    let scratch = with_shots(&[("a.png", screenshot("Order"))]);
    let mock = scripted(scratch.path("run"));
    let flags = format!(
        "--max-edge 800 --charts 3 --out run {}",
        mock.flags("openai/m")
    );
    let line = format!("calibrate --shots shots {flags}");
    let stopped = scratch.expect(3, &format!("{line} --max-calls 2"));
    let part = image::imageops::crop_imm(&screenshot("Ticket"), 0, 0, 600, 450).to_image();
    let larger = resize(&part, 800, 600, FilterType::CatmullRom);
    larger.save(scratch.path("shots/a.png")).unwrap();

    let result = scratch.expect(0, &line);
    assert_eq!(result["need_pt"], stopped["need_pt"]);
    assert_eq!(mock.seen().len(), 3 + 2);
}

#[test]
fn an_examinee_is_given_edges_around_what_a_capable_model_needs() {
    let scratch = with_shots(&[("a.png", screenshot("Order"))]);
    let line = "calibrate --shots shots --need 10 --model exam:q --dry-run";
    let plan = scratch.expect(0, line);
    let edges = list(&plan["settings"]).iter().map(|it| &it["max_edge"]);
    // They deliver it at 4.8, 6.4, 8 and 10 px.
    assert_eq!(Vec::from_iter(edges), [384, 512, 640, 800]);
    assert_eq!(plan["calls"], 40);
}
