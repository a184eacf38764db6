//! How much memory is left before the machine swaps or the container is killed.

use std::fs;
use std::path::Path;
use std::sync::OnceLock;

static HEAP_TRIMMER: OnceLock<fn()> = OnceLock::new();

/// In bytes; `None` where the system does not say.
pub fn available() -> Option<u64> {
    let machine = fs::read_to_string("/proc/meminfo").ok().and_then(|text| field(&text, "MemAvailable:"));
    let machine = machine.map(|kibibytes| kibibytes << 10);
    match (machine, available_in_control_group()) {
        (Some(machine), Some(group)) => Some(machine.min(group)),
        (machine, group) => machine.or(group),
    }
}

fn available_in_control_group() -> Option<u64> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let own = groups.lines().find_map(|line| line.strip_prefix("0::/"))?;
    Path::new(own).ancestors().filter_map(|group| headroom(&Path::new("/sys/fs/cgroup").join(group))).min()
}

fn headroom(group: &Path) -> Option<u64> {
    let read = |name| fs::read_to_string(group.join(name)).ok();
    let limit: u64 = read("memory.max")?.trim().parse().ok()?;
    // Cached files count against the limit too, but they give way.
    Some(limit.saturating_sub(field(&read("memory.stat")?, "anon ")?))
}

fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

/// For a program with an allocator of its own, whose free memory libLLVM cannot reuse. `trim` gives the calling thread's
/// back to the system, and runs on each of the optimizer's threads before code generation.
pub fn set_heap_trimmer(trim: fn()) {
    HEAP_TRIMMER.get_or_init(|| trim);
}

/// Hands the old heaps' pages back to the system, since new threads will not reuse them.
pub fn release_free_memory() {
    if let Some(&trim) = HEAP_TRIMMER.get() {
        trim();
        // Not waited for, since a thread may be busy with another program of the link.
        rayon::spawn_broadcast(move |_| trim());
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            safe fn malloc_trim(padding: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_control_group_leaves_its_limit_less_its_anonymous_memory() {
        let group = tempfile::tempdir().unwrap();
        std::fs::write(group.path().join("memory.stat"), "anon_thp 7\nanon 300\nfile 600\n").unwrap();
        for (limit, expected) in [("1000\n", Some(700)), ("200\n", Some(0)), ("max\n", None)] {
            std::fs::write(group.path().join("memory.max"), limit).unwrap();
            assert_eq!(super::headroom(group.path()), expected);
        }
    }
}
