//! A run that is stopped goes on as if it had not been.

use std::collections::HashSet;
use std::sync::{Mutex, mpsc};

use super::reader::SHARP;
use super::{assert_confirms, calibrating};
use crate::mock::Mock;
use crate::support::{Scratch, codes, wait_until};

fn assert_resumes(flags: &str) {
    const KILLED_AT: usize = 15;
    let whole = SHARP.serve();
    let unbroken = Scratch::new().expect(0, &calibrating(&whole, flags));
    assert_confirms(&unbroken, &[384, 512]);

    let (release, held) = mpsc::channel::<()>();
    let held = Mutex::new(held);
    let mock = Mock::start(move |request| {
        if request.number == KILLED_AT {
            let _ = held.lock().unwrap().recv();
        }
        SHARP.answer(request)
    });
    let scratch = Scratch::new();
    let line = calibrating(&mock, flags);
    // The budget is the whole run's. The first ends within a sweep, and the second after it.
    for calls in [2, 14] {
        let stopped = scratch.expect(3, &format!("{line} --max-calls {calls}"));
        assert_eq!(codes(&stopped), ["incomplete"]);
        assert_eq!(mock.seen().len(), calls);
    }
    let mut killed = scratch.start(&line);
    wait_until(|| mock.seen().len() > KILLED_AT);
    killed.kill().unwrap();
    killed.wait().unwrap();
    drop(release);

    let resumed = scratch.expect(0, &line);
    for key in ["recommended", "basis", "certified", "search"] {
        assert_eq!(resumed[key], unbroken[key]);
    }
    let bodies = |mock: &Mock| {
        HashSet::<_>::from_iter(mock.seen().iter().map(|request| request.body.to_string()))
    };
    assert!(bodies(&mock) == bodies(&whole));
    // Only the call that was in flight is made again.
    assert_eq!(mock.seen().len(), whole.seen().len() + 1);
}

#[test]
fn a_search_that_is_stopped_and_killed_makes_the_same_calls() {
    assert_resumes("");
}

#[test]
fn a_sweep_that_goes_on_and_is_stopped_and_killed_makes_the_same_calls() {
    assert_resumes("--max-edge 256,512");
}
