use base64::prelude::{BASE64_STANDARD, Engine};
use image::ImageFormat;
use optotype_base::geom::Size;

use super::copies::AsText;
use super::files::from_base64;
use super::limits::too_heavy;
use super::made_up::screen;
use super::stray::{Wrapped, after_image};
use crate::model::provider::ProviderRules;

const SIZE: Size = Size {
    width: 400,
    height: 300,
};

#[test]
fn a_damaged_image_is_not_taken_for_a_wrapped_one() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let file = screen(SIZE, 1, format);
        for length in (0..40).chain([file.len() / 2]) {
            assert!(after_image(&file[..length]).is_none());
            assert!(Wrapped::within(&[b"warning", &file[..length]].concat()).is_none());
        }
        let cut_short = from_base64(&BASE64_STANDARD.encode(&file)[..1001]);
        assert!(Wrapped::within(&cut_short).is_none());
    }
}

#[test]
fn a_jpegs_thumbnail_is_not_its_end() {
    let file = screen(SIZE, 1, ImageFormat::Jpeg);
    let comment = [0xff, 0xfe, 0, 6, 0xff, 0xd8, 0xff, 0xd9];
    let with_thumbnail = [&file[..2], &comment, &file[2..]].concat();
    assert_eq!(after_image(&with_thumbnail), None);
}

#[test]
fn base64_is_found_in_text_however_json_escapes_it() {
    let base64 = BASE64_STANDARD.encode(screen(SIZE, 1, ImageFormat::Jpeg));
    let lines = Vec::from_iter(base64.as_bytes().chunks(76).map(String::from_utf8_lossy));
    for written in [
        base64.replace('/', r"\/"),
        lines.join(r"\n"),
        lines.join("\r\n"),
    ] {
        let found = AsText::within(&format!(r#"{{"data": "{written}"}}"#));
        assert_eq!(found.unwrap().size, Some(SIZE));
    }
}

#[test]
fn a_screenshot_is_heavy_if_twenty_do_not_fit_and_not_at_the_size_that_the_fix_gives() {
    let rules = ProviderRules::load(None).unwrap();
    let rule = rules.named("claude-standard").unwrap();
    let anthropics = rules.server(None, Some(&rule), None).unwrap();
    let finding = too_heavy(3_000_000, anthropics).unwrap();
    assert!(finding.message.ends_with("32.0 MB once it holds 9."));
    assert!(finding.fix.contains("under 1.2 MB"));
    assert_eq!(too_heavy(1_200_000, anthropics), None);
}
