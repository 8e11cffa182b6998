//! Seeded results of a screenshot tool, sound and faulty.

use image::ImageFormat;
use optotype_base::finding::{Finding, Severity};
use optotype_base::geom::Size;
use optotype_base::seeded::Draws;
use optotype_chart::screen::Screen;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::Reply;
use crate::simulation::{assert_nineteen_in_twenty, many_seeds};
use crate::stack::payload::made_up::{Packing, figures, screen};
use crate::stack::payload::stray::after_image;

const KINDS: u64 = 6;

#[derive(Clone, Debug)]
struct Tool {
    size: Size,
    format: ImageFormat,
    packing: Packing,
    copies: usize,
    is_in_text: bool,
    is_in_structured: bool,
    /// A page's icon in the text, and another picture after the screenshot.
    has_extras: bool,
}

impl Tool {
    fn sound(draws: &mut Draws) -> Self {
        Self {
            size: [300, 200]
                .map(|least| least + draws.below(500) as u32)
                .into(),
            format: [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP][draws.below(3)],
            packing: Packing::sound(draws),
            copies: 1,
            is_in_text: false,
            is_in_structured: false,
            has_extras: draws.below(2) == 0,
        }
    }

    fn file(&self) -> Vec<u8> {
        screen(self.size, 0, self.format)
    }

    fn result(&self) -> Value {
        let image = |data: &str| json!({"type": "image", "mimeType": "image/png", "data": data});
        let plain = |file: Vec<u8>| Packing::Plain.field(&file);
        let text = |words: String| json!({"type": "text", "text": words});
        let mut content = vec![image(&self.packing.field(&self.file())); self.copies];
        if self.is_in_text {
            content.push(text(json!({"png": plain(self.file())}).to_string()));
        }
        if self.has_extras && self.copies > 0 {
            let icon = plain(screen(Size::new(64, 64), 1, ImageFormat::Png));
            content.push(text(format!("<img src='data:image/png;base64,{icon}'>")));
            content.push(image(&plain(screen(self.size, 2, self.format))));
        }
        let copy = self.is_in_structured.then(|| plain(self.file()));
        json!({"content": content, "structuredContent": {"size": self.size, "shot": [copy]}})
    }

    fn findings(&self) -> Vec<Finding> {
        let reply = Reply::from_result(&self.result());
        let shot = reply.screenshot(Screen::default(), 0.0);
        if shot.file.is_empty() {
            return vec![reply.image_lost("look").finding()];
        }
        assert!(shot.file.starts_with(&self.file()), "{self:?}");
        let spoiled = shot.spoiled.iter().map(|spoiled| spoiled.finding());
        Vec::from_iter(spoiled.chain(after_image(&shot.file)).chain(shot.copies))
    }

    fn is_told_by(&self, finding: &Finding) -> bool {
        let message = &finding.message;
        let base64 = (self.file().len() * 4 / 3) as f64;
        let weighs = |before: &str, bytes: f64| {
            let unit = if message.contains(" kB") { 1e3 } else { 1.0 };
            let said = figures(&format!(r"{before} (\d+) (?:bytes|kB)"), message);
            said.first()
                .is_some_and(|said| (said * unit - bytes).abs() <= 0.5 * unit + 16.0)
        };
        let names_place = message.contains("structuredContent") != self.is_in_text;
        match finding.code {
            "stray_bytes" => self.packing.is_told_by(message),
            "image_sent_twice" => weighs("adds", (self.copies - 1) as f64 * base64),
            "image_lost" => self.copies == 0 && names_place && weighs(":", base64),
            "image_as_text" => {
                let is_fault = finding.severity == Severity::Fault;
                is_fault == self.is_in_text && names_place && weighs(":", base64)
            }
            _ => false,
        }
    }

    fn follow(&mut self, finding: &Finding) {
        match finding.code {
            "stray_bytes" => self.packing = Packing::Plain,
            "image_sent_twice" => self.copies = 1,
            "image_lost" => {
                (self.copies, self.is_in_text, self.is_in_structured) = (1, false, false)
            }
            _ if finding.fix.contains("structuredContent") => self.is_in_structured = false,
            _ => self.is_in_text = false,
        }
    }
}

fn is_named_and_mended(&seed: &u64) -> bool {
    let mut draws = Draws::new(seed, "faulty results");
    let mut tool = Tool::sound(&mut draws);
    tool.packing = Packing::Plain;
    match seed % KINDS {
        0 | 1 => tool.packing = Packing::faulty(&mut draws),
        2 => tool.copies = 2 + draws.below(3),
        3 => tool.is_in_text = true,
        4 => tool.is_in_structured = true,
        _ => {
            tool.copies = 0;
            tool.is_in_text = draws.below(2) == 0;
            tool.is_in_structured = !tool.is_in_text;
        }
    }
    let findings = tool.findings();
    let is_named = matches!(&findings[..], [only] if tool.is_told_by(only));
    if !is_named {
        println!("{seed}: {tool:?}\n  {findings:?}");
        return false;
    }
    tool.follow(&findings[0]);
    assert_eq!(tool.findings(), [], "{seed}: {tool:?}");
    true
}

fn assert_clean(seed: u64) {
    let tool = Tool::sound(&mut Draws::new(seed, "sound results"));
    assert_eq!(tool.findings(), [], "{seed}: {tool:?}");
}

#[test]
fn each_fault_of_a_result_is_named_alone_and_its_fix_works() {
    assert!((0..3 * KINDS).all(|seed| is_named_and_mended(&seed)));
    (0..6).for_each(assert_clean);
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_faulty_results_are_named_and_sound_ones_are_clean() {
    let seeds = || many_seeds(500).into_par_iter();
    seeds().for_each(assert_clean);
    let named = seeds().filter(is_named_and_mended).count();
    assert_nineteen_in_twenty(named, many_seeds(500), "faulty results");
}
