//! What must be undone in a program that is not ours, even if a signal ends this one.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

type Work = Box<dyn FnOnce() + Send>;

static ERRANDS: Mutex<BTreeMap<u64, Work>> = Mutex::new(BTreeMap::new());
static NEXT_ID: AtomicU64 = AtomicU64::new(0);

fn errands() -> MutexGuard<'static, BTreeMap<u64, Work>> {
    ERRANDS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn run_all() {
    let mut errands = errands();
    while let Some((_, work)) = errands.pop_last() {
        work();
    }
}

/// Its work is done once: when it is dropped, or on an interrupt.
pub struct Errand(u64);

impl Errand {
    pub fn new(work: impl FnOnce() + Send + 'static) -> Self {
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        errands().insert(id, Box::new(work));
        Self(id)
    }
}

impl Drop for Errand {
    fn drop(&mut self) {
        // An interrupt waits for this lock, so it cannot cut the work short.
        let mut errands = errands();
        if let Some(work) = errands.remove(&self.0) {
            work();
        }
    }
}
