//! Holds each edition to the hashes in tests/fixtures/editions, one for each of its parts.
//!
//! A pin may be added for a part that is new. None is ever changed or removed.

use std::collections::BTreeMap;
use std::path::Path;

use optotype_base::files::sha256;
use optotype_chart::screen::{Screen, ScreenInternals};
use optotype_chart::target::font::{Font, Weight};
use optotype_chart::target::{Chart, Layout, Spec};
use serde_json::{Value, json};

use super::{Edition, names};
use crate::agent::task;
use crate::agent::tools::action::ToolName;
use crate::agent::tools::offered::Offer;
use crate::agent::tools::{action_of_call, call_in_text, schema};

/// Hashes, by the path of keys to their part.
type Pins = BTreeMap<String, String>;

const FONTS: [&str; 3] = ["inter", "roboto", "noto-sans-cjk"];
/// Charts are pinned on the edition's own screen, which is upright, and on this wide one.
const WIDE_SCREEN: &str = "1280x800@1";
/// What a model is told of these is partly in the words of our JSON library.
const MISUSES: [&str; 6] = [
    "click(3)",
    "tap(first)",
    "tap(-1)",
    "tap(1.5)",
    "swipe(\"sideways\")",
    "type(\"a\", 1, maybe)",
];

fn read_json(path: &str) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    let text = std::fs::read_to_string(&path).unwrap_or_else(|cause| {
        panic!(
            "{}: {cause}; a new edition starts with {{}}",
            path.display()
        )
    });
    serde_json::from_str(&text).unwrap()
}

fn stored_pins(edition: Edition) -> Pins {
    let path = format!("tests/fixtures/editions/{}.json", edition.number);
    serde_json::from_value(read_json(&path)).unwrap()
}

/// The fields of an object, or the entries of a list of names with values. Any other list is one
/// leaf, so that it cannot grow unseen.
fn children(value: &Value) -> Option<Vec<(&str, &Value)>> {
    match value {
        Value::Object(fields) => Some(fields.iter().map(|(key, child)| (&**key, child)).collect()),
        Value::Array(entries) if !entries.is_empty() => entries.iter().map(named_value).collect(),
        _ => None,
    }
}

fn named_value(entry: &Value) -> Option<(&str, &Value)> {
    match entry.as_array()?.as_slice() {
        // Numbers by name are a policy's settings, whose order is stored.
        [Value::String(name), value] if !value.is_number() => Some((name, value)),
        _ => None,
    }
}

fn pin_leaves(pins: &mut Pins, path: &str, value: &Value) {
    let Some(children) = children(value) else {
        pins.insert(path.into(), sha256(leaf_text(value)));
        return;
    };
    for (key, child) in children {
        pin_leaves(pins, &format!("{path}.{key}"), child);
    }
}

/// A checkout may change line ends.
fn leaf_text(leaf: &Value) -> String {
    match leaf {
        Value::String(text) => text.replace("\r\n", "\n"),
        Value::Array(items) => json!(Vec::from_iter(items.iter().map(leaf_text))).to_string(),
        other => other.to_string(),
    }
}

fn pin_contents(pins: &mut Pins, edition: Edition) {
    pin_leaves(pins, "contents", &json!(edition.contents()));
}

fn pin_charts(pins: &mut Pins, edition: Edition) {
    let defaults = edition.defaults.calibrate;
    for name in Spec::built_in_names() {
        let spec = Spec::load(&name).unwrap();
        for screen_name in [edition.defaults.screen, WIDE_SCREEN] {
            let screen = screen_name.parse().unwrap();
            let layout = edition.chart_layout;
            let chart = Chart::in_layout(layout, &spec, screen, defaults.seed, defaults.need_pt);
            let pixels = chart.unwrap().pixels();
            pins.insert(format!("charts.{name}.{screen_name}"), sha256(&*pixels));
        }
    }
}

fn pin_searched_charts(pins: &mut Pins, edition: Edition) {
    let defaults = edition.defaults.calibrate;
    let spec = Spec::load(defaults.spec).unwrap();
    let screen = edition.default_screen();
    let chart = Chart::in_layout(
        Layout::AllAtNeed,
        &spec,
        screen,
        defaults.seed,
        defaults.need_pt,
    );
    pins.insert("charts.searched".into(), sha256(&*chart.unwrap().pixels()));
}

fn pin_checked_charts(pins: &mut Pins, edition: Edition) {
    for name in ["digits", "busy"] {
        let spec = Spec::load(name).unwrap();
        let screen = WIDE_SCREEN.parse().unwrap();
        let need_pt = edition.defaults.calibrate.need_pt;
        let chart = Chart::in_layout(edition.check_layout, &spec, screen, 1, need_pt);
        pins.insert(
            format!("charts.checked.{name}"),
            sha256(&*chart.unwrap().pixels()),
        );
    }
}

/// Earlier editions begin at the seed itself, and pool nothing.
fn pin_series_and_likeness(pins: &mut Pins, edition: Edition) {
    if edition.scatters_seeds {
        let firsts = [0, 1, u64::MAX].map(|seed| edition.first_seed(seed));
        pin_leaves(pins, "charts.first_seeds", &json!(firsts));
    }
    if edition.pools_alike_glyphs {
        let alike = Spec::load("look-alikes").unwrap().drawn_alike().unwrap();
        pin_leaves(pins, "charts.alike", &json!(alike));
    }
}

fn pin_resizing(pins: &mut Pins, edition: Edition) {
    let screen = WIDE_SCREEN.parse().unwrap();
    let chart = Chart::new(&Spec::load("busy").unwrap(), screen, 1, 11.0).unwrap();
    let pixels = chart.pixels();
    for (name, path) in edition.path_presets().paths {
        let path = edition.delivering(path.with_max_edge(Some(300)));
        let sent = optotype_image::sweep_pixels(&[path], &pixels)
            .unwrap()
            .remove(0);
        pins.insert(format!("resized.{name}"), sha256(sent.bytes()));
    }
}

fn pin_fonts(pins: &mut Pins) {
    for name in FONTS {
        for weight in [Weight::Regular, Weight::Bold] {
            let font = Font::load(name, weight, Path::new("")).unwrap();
            pins.insert(format!("fonts.{name}.{weight}"), sha256(font.bytes()));
        }
    }
}

fn pin_task_suites(pins: &mut Pins, edition: Edition) {
    for suite in names(edition.presets.task_suites) {
        let tasks = task::load(suite, Path::new(""), edition).unwrap();
        let definitions = Vec::from_iter(tasks.iter().map(|task| &task.definition));
        let all = json!(definitions).to_string();
        pins.insert(format!("suites.{suite}.tasks"), sha256(all));
        // Each page once, under the first task that shows it.
        let mut first_tasks = BTreeMap::new();
        for task in definitions {
            for hash in task.pages.values() {
                first_tasks.entry(hash).or_insert(&task.id);
            }
        }
        for (hash, task) in first_tasks {
            pins.insert(format!("suites.{suite}.pages.{task}"), hash.clone());
        }
    }
}

fn pin_tools(pins: &mut Pins, edition: Edition) {
    let words = &edition.wording.tools;
    let offer = Offer::of(&ToolName::ALL);
    let added = [
        ToolName::Rollback,
        ToolName::Advance,
        ToolName::AnswerDialog,
    ];
    for tool in ToolName::ALL.into_iter().chain(added) {
        let parameters = schema(tool, &offer, words).parameters.to_string();
        pins.insert(format!("tools.{tool}.parameters"), sha256(parameters));
    }
    for misuse in MISUSES {
        let call = call_in_text(misuse, &offer).unwrap();
        let problem = action_of_call(&call, &offer, words).unwrap_err();
        pins.insert(format!("tools.misuse.{misuse}"), sha256(problem));
    }
}

fn pins_of(edition: Edition) -> Pins {
    let mut pins = Pins::new();
    pin_contents(&mut pins, edition);
    pin_charts(&mut pins, edition);
    pin_searched_charts(&mut pins, edition);
    pin_checked_charts(&mut pins, edition);
    pin_series_and_likeness(&mut pins, edition);
    pin_resizing(&mut pins, edition);
    pin_fonts(&mut pins);
    pin_leaves(&mut pins, "screens", &json!(Screen::presets()));
    pin_task_suites(&mut pins, edition);
    pin_tools(&mut pins, edition);
    pins
}

/// The parts that `pins` has, and `other` lacks or has otherwise.
fn not_in<'a>(other: &Pins, pins: &'a Pins) -> BTreeMap<&'a str, &'a str> {
    let differing = pins
        .iter()
        .filter(|(path, hash)| other.get(*path) != Some(hash));
    differing.map(|(path, hash)| (&**path, &**hash)).collect()
}

#[test]
fn every_part_of_every_edition_is_as_it_was_pinned() {
    for edition in Edition::all() {
        let stored = stored_pins(edition);
        let actual = pins_of(edition);
        let broken: Vec<&str> = not_in(&actual, &stored).into_keys().collect();
        assert!(
            broken.is_empty(),
            "{edition:?} changed in {broken:#?}; undo that, and make the change in a new edition"
        );
        let unpinned = not_in(&stored, &actual);
        assert!(
            unpinned.is_empty(),
            "add these to the pins of {edition:?}:\n{:#}",
            json!(unpinned)
        );
    }
}

#[test]
fn a_changed_word_breaks_its_pin_and_a_changed_line_end_does_not() {
    let mut contents = *Edition::FIRST.contents();
    contents.wording.effects.looked = "Looked once more.";
    contents.pages.chart = contents
        .pages
        .chart
        .replace('\n', "\r\n")
        .replace("\r\r", "\r")
        .leak();
    let mut pins = Pins::new();
    pin_contents(&mut pins, super::added_by_test::add(contents));
    let changed = not_in(&stored_pins(Edition::FIRST), &pins);
    assert_eq!(
        Vec::from_iter(changed.into_keys()),
        ["contents.wording.effects.looked"]
    );
}

#[test]
fn the_first_editions_pins_are_those_of_the_published_registrations() {
    let pins = stored_pins(Edition::FIRST);
    for plan in [
        "512-vs-1536",
        "512-vs-1536-small-text",
        "r3-vs-notice-small",
    ] {
        let frozen = &read_json(&format!("calibration/{plan}.registration.json"))["frozen"];
        let suite = frozen["plan"]["tasks"][0].as_str().unwrap();
        // The definitions hold the hashes of their pages.
        let registered = sha256(frozen["tasks"].to_string());
        assert_eq!(pins[&format!("suites.{suite}.tasks")], registered, "{plan}");
    }
}
