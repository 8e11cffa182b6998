use image::{RgbImage, imageops};
use optotype_chart::observer::inspect;
use optotype_chart::target::{Chart, Layout, Spec};
use optotype_image::{ImagePath, encode_png_quickly};
use serde_json::json;

use super::*;

fn chart(screen: &str) -> RgbImage {
    let spec = Spec::load("digits").unwrap();
    let chart = Chart::in_layout(Layout::Diagnostic, &spec, screen.parse().unwrap(), 3, 11.0);
    chart.unwrap().pixels()
}

fn seen(pixels: &RgbImage, max_edge: Option<u32>) -> Inspection {
    let file = encode_png_quickly(pixels).bytes;
    let path = ImagePath::default().with_max_edge(max_edge);
    inspect(path.shrink(&file).unwrap().bytes(), None).unwrap()
}

fn tell(frames: &mut Frames, report: serde_json::Value) {
    frames.hear(&serde_json::from_value(report).unwrap());
}

/// With a page of 800x500 open, whose document is 1600x2000.
fn opened() -> Frames {
    let mut frames = Frames::default();
    let drawn =
        json!({"kind": "drawn", "chart": 0, "screen": "800x500@1.000", "document": [1600, 2000]});
    tell(&mut frames, drawn);
    frames
}

fn padded(width: u32, height: u32, [left, top]: [i64; 2]) -> RgbImage {
    let mut image = RgbImage::from_pixel(width, height, [255; 3].into());
    imageops::replace(&mut image, &chart("800x500@1"), left, top);
    image
}

fn judged(frames: &mut Frames, seen: &Inspection) -> Vec<Finding> {
    let mut findings = [seen.findings.clone(), frames.see(seen, None)].concat();
    keep_causes(&mut findings);
    findings
}

fn codes(findings: &[Finding]) -> Vec<&str> {
    findings.iter().map(|finding| finding.code).collect()
}

#[test]
fn the_whole_document_is_one_fault_whether_it_is_wide_cut_short_or_fitted_into_the_view() {
    let images = [
        (padded(1600, 2000, [0, 0]), "1600x2000, and 4.0 views"),
        (padded(800, 2000, [0, 600]), "800x2000, and 4.0 views"),
        (padded(800, 1500, [0, 0]), "800x1500, and 3.0 views"),
        (chart("800x2000@1"), "800x2000, and 4.0 views"),
    ];
    for (image, figures) in images {
        let findings = judged(&mut opened(), &seen(&image, None));
        assert_eq!(codes(&findings), ["whole_document"]);
        assert!(findings[0].message.contains(figures), "{findings:?}");
    }
}

#[test]
fn padding_to_a_square_and_a_window_on_a_tall_desktop_are_not_the_document() {
    for image in [padded(800, 800, [0, 0]), padded(1600, 1400, [0, 90])] {
        assert_eq!(codes(&judged(&mut opened(), &seen(&image, None))), ["bars"]);
    }
}

#[test]
fn a_page_that_collapses_is_given_both_sizes_and_one_that_loses_a_toolbars_height_is_sound() {
    let mut frames = opened();
    for sound in ["800x500@1", "785x400@1", "1000x700@1"] {
        assert_eq!(judged(&mut frames, &seen(&chart(sound), None)), []);
    }
    let narrow = seen(&chart("500x500@1"), None);
    assert_eq!(codes(&judged(&mut frames, &narrow)), ["page_collapsed"]);

    tell(
        &mut frames,
        json!({"kind": "failed", "screen": "280x15@2.000"}),
    );
    let findings = judged(&mut frames, &seen(&RgbImage::new(560, 30), None));
    assert_eq!(findings, frames.of_page());
    assert!(findings[0].message.contains("from 800x500@1 to 280x15@2,"));

    frames.expect_resize();
    assert_eq!(judged(&mut frames, &narrow), []);
}

#[test]
fn text_is_too_small_below_the_edges_that_were_calibrated_and_not_at_the_edge_of_the_fix() {
    let said = |screen, edge| judged(&mut Frames::default(), &seen(&chart(screen), Some(edge)));
    for (screen, edge) in [
        ("440x956@3", 384),
        ("1920x1080@1", 768),
        ("1440x900@2", 640),
    ] {
        assert_eq!(said(screen, edge), [], "{screen}");
    }
    let findings = said("2560x1400@1", 800);
    assert_eq!(codes(&findings), ["text_too_small"]);
    assert!(findings[0].message.contains("under 13 pt"), "{findings:?}");
    assert!(findings[0].message.contains("11 pt is 3.4 px"));
    assert!(findings[0].fix.contains("at least 1024 px"), "{findings:?}");
    assert_eq!(said("2560x1400@1", 1024), []);
}

#[test]
fn scripts_with_no_font_are_named_with_their_packages_and_a_pages_other_words_are_not() {
    let mut frames = opened();
    tell(&mut frames, json!({"kind": "fonts", "missing": []}));
    assert_eq!(frames.of_page(), []);
    tell(
        &mut frames,
        json!({"kind": "fonts", "missing": ["Korean", "Chinese", "emoji", "<b>"]}),
    );
    let note = &frames.of_page()[0];
    assert!(note.message.contains("for Chinese, Korean, emoji, so"));
    assert!(
        note.fix
            .ends_with("install fonts-noto-cjk fonts-noto-color-emoji")
    );
}
