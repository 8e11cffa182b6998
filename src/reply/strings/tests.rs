use proptest::prelude::*;

use super::*;

const TRUTHS: [&str; 3] = ["23456", "98765", "44829"];

fn rows(reply: &str) -> Option<String> {
    let rows = match_rows(reply, &TRUTHS, "23456789")?;
    let shown: Vec<&str> = rows
        .iter()
        .map(|row| row.as_deref().unwrap_or("-"))
        .collect();
    Some(shown.join(" "))
}

#[test]
fn every_way_of_listing_reads_the_same() {
    for reply in [
        "23456 98765 44829.",
        "The numbers are:\n1. 23456\n2. 98,765\n3. 4 4 8 2 9\nB C D",
        "```json\n[\"44829\", \"23456\", \"98765\"]\n```",
        "<think>22222?</think>23456\r\n98765\r\n44829 44829 44829",
    ] {
        assert_eq!(rows(reply).unwrap(), "23456 98765 44829", "{reply}");
    }
}

#[test]
fn wrong_omitted_and_unparsed_stay_apart() {
    assert_eq!(rows("23456\n44329").unwrap(), "23456 - 44329");
    assert_eq!(rows("234567\n?\n?").unwrap(), "234567 - -");
    assert_eq!(rows("23456 23456 23456").unwrap(), "23456 - -");
    assert_eq!(rows("I can't read these.").unwrap(), "- - -");
    assert_eq!(rows("A white page with dots."), None);
    assert_eq!(rows(""), None);
}

#[test]
fn prose_is_not_taken_for_an_attempt_in_other_alphabets() {
    let read = |reply, truths: &[&str], alphabet| match_rows(reply, truths, alphabet).unwrap();
    assert_eq!(
        read("These lines show bcdfg", &["BCDFG", "ZXVTS"], "BCDFGZXVTS"),
        [Some("BCDFG".into()), None]
    );
    assert_eq!(
        read("These lines show aB3dE", &["aB3de", "7hhQ2"], "aB3deh7Q2"),
        [Some("aB3dE".into()), None]
    );
    assert_eq!(
        read(
            "Text: 山川木本。",
            &["山川木本", "東西南北"],
            "山川木本東西南北"
        ),
        [Some("山川木本".into()), None]
    );
}

#[test]
fn ordinary_replies_score_whatever_stands_beside_the_strings() {
    let boxed =
        TRUTHS.map(|text| format!(r#"{{"bbox_2d": [100, 211, 300, 240], "text": "{text}"}}"#));
    let placed = TRUTHS.map(|text| format!(r#"{{"text": {text}, "x": 2345, "y": 4482}}"#));
    for reply in [
        &format!("[{}]", boxed.join(", ")),
        &placed.join("\n"),
        "<ref>23456</ref><box>(101,210),(300,240)</box> 98765 44829",
        "1行目は23456です\n2行目は98,765です。3行目は４４８２９です",
        "第一行是23456，第二行是98765，第三行是44829。",
        "첫째 줄은 23456이고 98765와 44829입니다",
        "Line 1: 23,456\nLine 2: 98.765\nLine 3: 44 829",
        "I see 23,456, 98,765 and 44'829.",
        "23456,98765,44829",
    ] {
        assert_eq!(rows(reply).unwrap(), "23456 98765 44829", "{reply}");
    }
}

#[test]
fn han_strings_are_found_in_prose_with_no_spaces() {
    let truths = ["山川木本", "東西南北", "雨電車門"];
    let reply = "一行目は山川木本です。图中文字東西南北是第二行，最后是雨電車間吧";
    let rows = match_rows(reply, &truths, "山川木本東西南北雨電車門間中文字").unwrap();
    assert_eq!(
        rows,
        ["山川木本", "東西南北", "雨電車間"].map(|text| Some(text.to_owned()))
    );
}

#[test]
fn a_string_that_is_mostly_wrong_is_no_misreading() {
    assert_eq!(rows("23499").unwrap(), "23499 - -");
    assert_eq!(rows("23999 77777").unwrap(), "- - -");
}

#[test]
fn a_reply_loops_when_it_ends_on_a_string_given_three_times() {
    let loops = |reply| repeats_itself(reply, &TRUTHS, "23456789");
    assert!(loops("23456 98765 44829 98765 44829 98765 44829 987"));
    assert!(!loops(
        "23456 98765 44829\nSo they are 23456, 98765 and 44829."
    ));
    assert!(!loops("23456\n?\n?\n?\n?"));
}

proptest! {
    #[test]
    fn a_row_is_correct_exactly_when_its_string_was_given(
        words in prop::collection::vec("23456|98765|44829|[2-9]{5}|[a-z]{1,9}", 0..10),
    ) {
        let rows = match_rows(&words.join("\n"), &TRUTHS, "23456789").unwrap_or(vec![None; 3]);
        for (row, truth) in rows.iter().zip(TRUTHS) {
            let was_given = words.iter().any(|word| word == truth);
            prop_assert_eq!(row.as_deref() == Some(truth), was_given);
        }
    }
}
