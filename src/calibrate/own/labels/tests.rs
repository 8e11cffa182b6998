use optotype_base::geom::Rect;
use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::calibrate::rows::item::Truth;

const SIZE: [u32; 2] = [1000, 800];

fn read(records: Value, form: Option<BoxForm>) -> Result<Labels> {
    labels_in(&records.to_string(), form, |name| {
        Ok(LabelledImage {
            name: name.into(),
            file: name.into(),
            size: SIZE.into(),
            hash: String::new(),
        })
    })
}

fn with_boxes(boxes: &[[f64; 4]]) -> Value {
    let record = |bbox| json!({"img_filename": "a.png", "instruction": "go", "bbox": bbox});
    boxes.iter().map(record).collect()
}

#[track_caller]
fn assert_refused(records: Value, form: Option<BoxForm>, words: &str) {
    let error = read(records, form).err().unwrap().to_string();
    assert!(error.contains(words), "{error}");
}

#[test]
fn the_meaning_of_bbox_is_taken_only_where_the_boxes_leave_one() {
    let form_of = |boxes: &[[f64; 4]]| read(with_boxes(boxes), None).unwrap().form;
    let either = [10.0, 10.0, 50.0, 50.0];
    assert_eq!(
        form_of(&[either, [500.0, 400.0, 40.0, 20.0]]),
        Some(BoxForm::Xywh)
    );
    assert_eq!(
        form_of(&[either, [600.0, 400.0, 640.0, 420.0]]),
        Some(BoxForm::Xyxy)
    );
    assert_eq!(form_of(&[[0.0, 0.1, 1.0, 0.9]]), Some(BoxForm::XyxyShares));
    assert_refused(with_boxes(&[either]), None, "give --bbox");
    assert_refused(
        with_boxes(&[either, [990.0, 10.0, 50.0, 50.0]]),
        None,
        "item 2",
    );
}

#[test]
fn a_box_that_is_outside_or_empty_is_refused_by_item() {
    let boxes = [
        [0.0, 0.0, 1001.0, 800.0],
        [980.0, 0.0, 40.0, 20.0],
        [5.0, 5.0, 0.0, 9.0],
    ];
    let error = read(with_boxes(&boxes), Some(BoxForm::Xywh))
        .err()
        .unwrap()
        .to_string();
    assert!(
        !error.contains("item 1") && error.contains("item 2 (go)"),
        "{error}"
    );
    assert!(error.contains("lies outside a.png (1000x800)") && error.contains("covers nothing"));
}

#[test]
fn osworld_g_has_boxes_polygons_and_refusals_whatever_bbox_says() {
    let record = |box_type, coordinates: &[u32]| {
        json!({
            "id": "x", "image_path": "a.png", "image_size": SIZE, "instruction": "go",
            "box_type": box_type, "box_coordinates": coordinates, "GUI_types": ["Icon", "Button"],
        })
    };
    let records = json!([
        record("bbox", &[10, 20, 30, 40]),
        record("polygon", &[0, 0, 9, 0, 0, 9]),
        record("refusal", &[0; 4]),
    ]);
    let labels = read(records, Some(BoxForm::Xyxy)).unwrap();
    assert_eq!(labels.form, None);
    assert_eq!(
        labels.items[0].truth.bounds(),
        Some(Rect::new(10.0, 20.0, 40.0, 60.0))
    );
    assert!(matches!(&labels.items[1].truth, Truth::Polygon(corners) if corners.len() == 3));
    let kinds = Vec::from_iter(labels.items.iter().map(|item| item.kind.as_str()));
    assert_eq!(kinds, ["icon", "icon", "refusal"]);
    assert_refused(
        json!([record("polygon", &[0, 0, 9, 0, 0])]),
        None,
        "x, y pairs",
    );
}

#[test]
fn what_an_item_lacks_is_named() {
    assert_refused(json!([]), None, "no item");
    assert_refused(json!([7]), None, "item 1 has no `instruction`");
    let mut record = with_boxes(&[[1.0, 2.0, 3.0, 4.0]]);
    record[0]["img_size"] = json!([500, 400]);
    assert_refused(record, None, "a.png is 1000x800");
}

proptest! {
    #[test]
    fn a_box_reads_the_same_in_each_form(
        x in 0..500u32,
        y in 0..400u32,
        width in 2..500u32,
        height in 2..400u32,
    ) {
        let [x, y, width, height] = [x, y, width, height].map(f64::from);
        let corners = [x, y, x + width, y + height];
        let shares = [x / 1000.0, y / 800.0, corners[2] / 1000.0, corners[3] / 800.0];
        for (form, numbers) in BoxForm::ALL.into_iter().zip([[x, y, width, height], corners, shares]) {
            let labels = read(with_boxes(&[numbers]), Some(form)).unwrap();
            let rect = labels.items[0].truth.bounds().unwrap();
            for (read, drawn) in [rect.left, rect.top, rect.right, rect.bottom].iter().zip(corners) {
                prop_assert!((read - drawn).abs() < 1e-9);
            }
        }
    }
}

#[test]
fn numbers_that_were_saved_as_text_are_read_if_they_are_finite() {
    let with = |bbox| json!([{"image": "a.png", "instruction": "go", "bbox": bbox}]);
    let labels = read(with(["500", " 400", "40.5", "20"]), None).unwrap();
    let bounds = labels.items[0].truth.bounds();
    assert_eq!(bounds, Some(Rect::new(500.0, 400.0, 540.5, 420.0)));
    assert_refused(with(["500", "NaN", "40", "20"]), None, "four numbers");
}
