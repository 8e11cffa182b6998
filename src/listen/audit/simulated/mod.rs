//! Seeded conversations, sound and faulty.

mod agent;

use image::ImageFormat;
use optotype_base::finding::Finding;
use optotype_base::seeded::Draws;
use rayon::prelude::*;

use self::agent::{Agent, CLAUDE, Marks};
use super::{Auditor, is_of_a_habit};
use crate::api::route::Route;
use crate::listen::images::{ImageInspector, is_of_missing_chart};
use crate::listen::named_model::NamedModels;
use crate::model::provider::ProviderRules;
use crate::simulation::{assert_nineteen_in_twenty, many_seeds};
use crate::stack::image_faults::{ProviderResizes, distinct};
use crate::stack::payload::made_up::{Packing, figures};

const STEPS: usize = 13;
const KINDS: u64 = 9;
const NEVER: usize = 1000;

/// One inspector serves every run, since their screens are the same few.
#[derive(Default)]
struct Bench(ImageInspector);

impl Bench {
    fn findings(&mut self, agent: &Agent) -> Vec<Finding> {
        let mut auditor = Auditor::new(models(agent.most_bytes), None).unwrap();
        std::mem::swap(&mut auditor.inspector, &mut self.0);
        let mut findings = Vec::new();
        for (number, steps) in (1..).zip(requests(agent, STEPS)) {
            let (path, body) = agent.request(steps);
            let Route::Model(route) = Route::of(true, path, "") else {
                panic!("{path} is not served");
            };
            let mut request = route.read(&body).unwrap();
            request.bytes = body.to_string().len();
            let audit = auditor.audit(number, route.api, &request, false);
            findings.extend(audit.unwrap().findings);
        }
        findings.retain(|it| {
            !is_of_a_habit(it.code) && !is_of_missing_chart(it) && it.code != ProviderResizes::CODE
        });
        findings.extend(auditor.habits());
        self.0 = auditor.inspector;
        distinct(findings)
    }

    fn names_and_mends(&mut self, seed: u64) -> bool {
        let (agent, code) = faulty(seed);
        let findings = self.findings(&agent);
        match &findings[..] {
            [only] if only.code == code && is_told_by(&agent, only) => {
                let mended = following(only, &agent);
                assert_eq!(self.findings(&mended), [], "{seed}: {mended:?} {only:?}");
                true
            }
            _ => {
                println!("{seed}: {agent:?}\n  {findings:?}");
                false
            }
        }
    }

    fn assert_clean(&mut self, seed: u64) {
        let agent = sound(seed);
        assert_eq!(self.findings(&agent), [], "{seed}: {agent:?}");
    }
}

/// How many steps each request follows.
fn requests(agent: &Agent, steps: usize) -> impl Iterator<Item = usize> {
    (1..=steps).flat_map(|step| vec![step; 1 + usize::from(agent.retries)])
}

fn models(most_bytes: Option<usize>) -> NamedModels {
    let file = tempfile::NamedTempFile::new().unwrap();
    if let Some(most) = most_bytes {
        let keys = "name = 'our gateway'\nmodels = '.'\ndate = ''\nsource = ''";
        std::fs::write(
            &file,
            format!("[[server]]\n{keys}\nmax_request_bytes = {most}"),
        )
        .unwrap();
    }
    NamedModels::new(ProviderRules::load(Some(file.path())).unwrap(), None).unwrap()
}

fn bytes_at(agent: &Agent, steps: usize) -> usize {
    agent.request(steps).1.to_string().len()
}

/// Each has a habit that looks like a fault.
fn sound(seed: u64) -> Agent {
    let draws = &mut Draws::new(seed, "sound conversations");
    let mut agent = Agent::plain(draws);
    agent.packing = Packing::sound(draws);
    agent.has_icon = draws.below(3) == 0;
    agent.still_for = 1 + draws.below(3);
    agent.drops_steps = draws.below(3) == 0;
    match seed % 7 {
        0 => (agent.keep, agent.batch, agent.drops_steps) = (1, 1, false),
        1 => (agent.has_history, agent.has_clock) = (false, true),
        2 => (agent.has_history, agent.shows_before) = (false, true),
        3 => {
            (agent.model, agent.keep, agent.batch) = (CLAUDE, 2 + draws.below(6), 1);
            agent.marks = [Marks::Nowhere, Marks::OnSystem][draws.below(2)];
        }
        4 => agent.format = ImageFormat::WebP,
        5 => agent.batch = 2,
        _ => agent.most_bytes = (1..=STEPS).map(|steps| bytes_at(&agent, steps)).max(),
    }
    agent
}

fn faulty(seed: u64) -> (Agent, &'static str) {
    let draws = &mut Draws::new(seed, "faulty conversations");
    let mut agent = Agent::plain(draws);
    let code = match seed % KINDS {
        0 => {
            (agent.keep, agent.batch) = (3 + draws.below(6), 1);
            agent.drops_steps = draws.below(3) == 0;
            "cache_broken"
        }
        1 => {
            (agent.has_clock, agent.keep) = (true, 3);
            "cache_broken"
        }
        2 => {
            (agent.copies, agent.keep, agent.batch) = (2 + draws.below(2), 1, 3);
            "image_sent_twice"
        }
        3 => {
            agent.is_in_text = true;
            "image_as_text"
        }
        4 => {
            (agent.is_in_text, agent.copies) = (true, 0);
            "image_lost"
        }
        5 => {
            agent.packing = Packing::faulty(draws);
            "stray_bytes"
        }
        6 => {
            let names = ["InternVL3_5-Q8_0", "gemma-3-27b-it", "models/my-vl.gguf"];
            (agent.model, agent.format) = (names[draws.below(3)], ImageFormat::WebP);
            "format_refused"
        }
        kind => {
            agent.batch = NEVER;
            let (fitting, code) = match kind {
                7 => (4 + draws.below(STEPS - 4), "request_too_large"),
                _ => (STEPS + draws.below(30), "history_grows"),
            };
            let a_step = bytes_at(&agent, 2) - bytes_at(&agent, 1);
            let spare = (a_step as f64 * draws.between(0.2, 0.8)) as usize;
            agent.most_bytes = Some(bytes_at(&agent, fitting) + spare);
            code
        }
    };
    (agent, code)
}

fn is_told_by(agent: &Agent, finding: &Finding) -> bool {
    let says = |pattern: &str, right: f64, within: f64| {
        let said = figures(pattern, &finding.message);
        said.first()
            .is_some_and(|said| (said - right).abs() <= within)
    };
    let is_over = |&steps: &usize| Some(bytes_at(agent, steps)) > agent.most_bytes;
    let image = agent.tokens_an_image();
    match finding.code {
        "cache_broken" if agent.has_clock => finding.message.contains("rewrites the system prompt"),
        "cache_broken" => {
            let kept = (agent.keep - 1) as f64;
            let (mended, first) = (following(finding, agent), agent.keep + 1);
            let a_batch = first..first + mended.batch;
            let saving = 1.0 - mended.bill(a_batch.clone()) / agent.bill(a_batch);
            says(r"about (\d+) tokens", kept * (image + 70.0), kept * 70.0)
                && says(r"(\d+)% less", 100.0 * saving, 3.0)
        }
        "image_sent_twice" => says(
            r"about (\d+) tokens",
            (agent.copies - 1) as f64 * image,
            1.0,
        ),
        "image_as_text" => says(r"takes about (\d+)", image, 1.0),
        "image_lost" => says(r"(\d+) kB", agent.file(0).len() as f64 * 4.0 / 3e3, 1.0),
        "stray_bytes" => agent.packing.is_told_by(&finding.message),
        "format_refused" => finding
            .message
            .contains("WebP, which is not taken by llama.cpp"),
        "request_too_large" => says(
            r"Its (\d+) images",
            (1..).find(is_over).unwrap() as f64,
            0.0,
        ),
        "history_grows" => {
            let first_over = 1 + requests(agent, NEVER).position(|it| is_over(&it)).unwrap();
            says(
                r"request (\d+) passes",
                first_over as f64,
                f64::from(u8::from(agent.retries)),
            )
        }
        _ => false,
    }
}

/// Does what the fix says, with the figures that it gives.
fn following(finding: &Finding, agent: &Agent) -> Agent {
    let mut agent = agent.clone();
    match (finding.code, &figures(r"(\d+)\D*(\d+)?", &finding.fix)[..]) {
        ("cache_broken", &[batch]) => agent.batch = batch as usize,
        ("cache_broken", _) => (agent.has_clock, agent.has_reminder) = (false, true),
        ("request_too_large" | "history_grows", &[most, keep]) => {
            (agent.keep, agent.batch) = (keep as usize, (most - keep) as usize + 1);
        }
        ("stray_bytes", _) => agent.packing = Packing::Plain,
        ("format_refused", _) if finding.fix.contains("PNG") => agent.format = ImageFormat::Png,
        _ => (agent.copies, agent.is_in_text) = (1, false),
    }
    agent
}

#[test]
fn each_fault_of_a_conversation_is_named_alone_and_its_fix_works() {
    let mut bench = Bench::default();
    assert!((0..KINDS).all(|seed| bench.names_and_mends(seed)));
    (0..7).for_each(|seed| bench.assert_clean(seed));
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_faulty_conversations_are_named_and_sound_ones_are_clean() {
    let try_seed = |bench: &mut Bench, seed| {
        bench.assert_clean(seed);
        usize::from(bench.names_and_mends(seed))
    };
    let seeds = many_seeds(500).into_par_iter();
    let named = seeds.map_init(Bench::default, try_seed).sum();
    assert_nineteen_in_twenty(named, many_seeds(500), "faulty conversations");
}
