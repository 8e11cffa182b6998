//! Whether a second thread would get a core of its own.

/// It is asked for each frame, since the load changes, and so may the cores that are allowed.
pub(crate) fn one_is_free() -> bool {
    let has_several = || std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
    all_are_busy() != Some(true) && has_several()
}

/// Only Linux says. Both counts are the whole machine's, even in a container.
fn all_are_busy() -> Option<bool> {
    let load = std::fs::read_to_string("/proc/loadavg").ok()?;
    let online = std::fs::read_to_string("/sys/devices/system/cpu/online").ok()?;
    Some(threads_running(&load)? >= cores_in(&online)?)
}

/// This one included. They follow three averages, as in `0.52 0.58 0.59 2/389 4021`.
fn threads_running(load: &str) -> Option<usize> {
    let (running, _) = load.split(' ').nth(3)?.split_once('/')?;
    running.parse().ok()
}

/// The count of a list such as `0-3,6`.
fn cores_in(list: &str) -> Option<usize> {
    let count = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        (last.parse::<usize>().ok()? + 1).checked_sub(first.parse().ok()?)
    };
    list.trim().split(',').map(count).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernels_counts_are_read_and_anything_else_is_unknown() {
        assert_eq!(threads_running("0.52 0.58 0.59 2/389 4021\n"), Some(2));
        assert_eq!(cores_in("0\n"), Some(1));
        assert_eq!(cores_in("0-3,6,8-9\n"), Some(7));
        assert_eq!(threads_running(""), None);
        assert_eq!(cores_in(""), None);
    }
}
