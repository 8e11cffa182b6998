//! What the recommendation makes of every three of the published run's twenty charts.

use std::collections::BTreeMap;
use std::path::Path;

use optotype_stats::Tally;
use optotype_stats::sweep::{SweptSetting, recommend};

use crate::calibrate::analysis::replies::score_reply;
use crate::calibrate::rows::Run;
use crate::calibrate::rows::loading::load_calibration;
use crate::stack::scoring::tally;
use crate::store::RunFolder;

const NEXT_SMALLER_PT: f64 = 8.0;

fn read_at(run: &Run, chart: usize, setting: usize, pt: f64) -> Tally {
    let scored = score_reply(
        run.answer((chart, setting, 0)).unwrap(),
        &run.setup.spec.characters,
    );
    tally(scored.iter().filter(|row| row.pt == pt))
}

fn recommended_edge(run: &Run, charts: [usize; 3]) -> Option<u32> {
    let settings = [0, 1, 2].map(|setting| {
        let read = |pt| charts.map(|chart| read_at(run, chart, setting, pt));
        SweptSetting {
            at_need: read(run.setup.need_pt).into(),
            next_smaller: Some(read(NEXT_SMALLER_PT).into_iter().sum()),
        }
    });
    run.setup.settings[recommend(&settings)?.0].max_edge
}

#[test]
fn three_charts_seldom_recommend_the_edge_that_twenty_show_to_be_too_small() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("calibration/results/smolvlm-500m");
    let run = load_calibration(&RunFolder::read(&path).unwrap()).unwrap();
    let mut triples: BTreeMap<Option<u32>, f64> = BTreeMap::new();
    for third in 0..20 {
        for second in 0..third {
            for first in 0..second {
                *triples
                    .entry(recommended_edge(&run, [first, second, third]))
                    .or_default() += 1.0;
            }
        }
    }
    println!("{triples:?}");
    let share = |edge: u32| triples.get(&Some(edge)).map_or(0.0, |count| count / 1140.0);
    assert_eq!(share(512), 0.0);
    assert!(share(1024) <= 0.04);
    assert!(share(1536) >= 0.7);
}
