//! Keeps the cache within its policy, without listing it on every link.
//!
//! A journal file starts with the time and result of the last pruning, and each link appends what it added. Links that
//! race may lose a line, which only delays pruning until the policy's interval has passed.

use super::folder::{ENTRY_PREFIX, TEMPORARY_PREFIX, TEMPORARY_RANDOM_LENGTH};
use super::policy::Policy;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

const JOURNAL: &str = "ingot-ledger";
/// A temporary file of this age belongs to a link that was killed.
const ABANDONED_AFTER: Duration = Duration::from_hours(1);

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub bytes: u64,
    pub files: u64,
}

impl Usage {
    pub(super) fn add(&mut self, file_size: u64) {
        self.bytes += file_size;
        self.files += 1;
    }

    fn exceeds(self, limit: Self) -> bool {
        self.bytes > limit.bytes || self.files > limit.files
    }
}

struct OwnFile {
    path: PathBuf,
    size: u64,
    age: Duration,
    is_temporary: bool,
}

fn total(files: &[OwnFile]) -> Usage {
    Usage { bytes: files.iter().map(|file| file.size).sum(), files: files.len() as u64 }
}

fn seconds_now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

pub fn usage(folder: &Path) -> io::Result<Usage> {
    Ok(total(&own_files(folder)?))
}

/// Removes what has expired, and then the least recently used entries. Returns what it removed.
pub fn prune(folder: &Path, policy: &Policy) -> io::Result<Usage> {
    let mut files = own_files(folder)?;
    files.sort_by_key(|file| file.age);
    let before = total(&files);
    let mut limit = usage_limit(folder, policy, before);
    if before.exceeds(limit) {
        // Some room spares the next link another pruning.
        limit = Usage { bytes: limit.bytes - limit.bytes / 8, files: limit.files - limit.files / 8 };
    }
    let mut kept = Usage::default();
    let mut removed = Usage::default();
    for file in files {
        let with_file = Usage { bytes: kept.bytes + file.size, files: kept.files + 1 };
        let is_wanted = if file.is_temporary {
            file.age < ABANDONED_AFTER
        } else {
            !with_file.exceeds(limit) && (policy.expiry.is_zero() || file.age <= policy.expiry)
        };
        if is_wanted {
            kept = with_file;
        } else {
            remove(&file, &mut removed)?;
        }
    }
    fs::write(folder.join(JOURNAL), format!("{} {} {}\n", seconds_now(), kept.bytes, kept.files))?;
    Ok(removed)
}

/// Returns what it removed.
pub fn clear(folder: &Path) -> io::Result<Usage> {
    let mut removed = Usage::default();
    for file in own_files(folder)? {
        remove(&file, &mut removed)?;
    }
    let _ = fs::remove_file(folder.join(JOURNAL));
    Ok(removed)
}

/// Notes what a link added, and says whether pruning is due.
pub(super) fn account(folder: &Path, added: Usage, policy: &Policy) -> bool {
    let path = folder.join(JOURNAL);
    if added.files != 0 {
        let line = format!("{} {} {}\n", seconds_now(), added.bytes, added.files);
        let _ = OpenOptions::new().append(true).open(&path).and_then(|mut file| file.write_all(line.as_bytes()));
    }
    let Some((pruned_at, usage)) = fs::read_to_string(&path).ok().and_then(|journal| sum_journal(&journal)) else {
        return true;
    };
    seconds_now().abs_diff(pruned_at) >= policy.interval.as_secs() || usage.exceeds(usage_limit(folder, policy, usage))
}

fn usage_limit(folder: &Path, policy: &Policy, usage: Usage) -> Usage {
    let or_none = |limit| if limit == 0 { u64::MAX } else { limit };
    let mut bytes = or_none(policy.bytes);
    if policy.percent != 0
        && let Ok(disk) = rustix::fs::statvfs(folder)
    {
        let space = disk.f_bavail.saturating_mul(disk.f_frsize).saturating_add(usage.bytes);
        bytes = bytes.min(space / 100 * policy.percent);
    }
    Usage { bytes, files: or_none(policy.files) }
}

/// The folder may be lld's cache too, or hold anything else.
fn own_files(folder: &Path) -> io::Result<Vec<OwnFile>> {
    let now = SystemTime::now();
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let files = entries.flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let is_form = |prefix, length, allowed: fn(&u8) -> bool| {
            name.strip_prefix(prefix).is_some_and(|rest| rest.len() == length && rest.as_bytes().iter().all(allowed))
        };
        let is_temporary = is_form(TEMPORARY_PREFIX, TEMPORARY_RANDOM_LENGTH, u8::is_ascii_alphanumeric);
        if !is_temporary && !is_form(ENTRY_PREFIX, 32, u8::is_ascii_hexdigit) {
            return None;
        }
        let metadata = entry.metadata().ok().filter(fs::Metadata::is_file)?;
        let age = now.duration_since(metadata.modified().ok()?).unwrap_or_default();
        Some(OwnFile { path: entry.path(), size: metadata.len(), age, is_temporary })
    });
    Ok(files.collect())
}

fn remove(file: &OwnFile, removed: &mut Usage) -> io::Result<()> {
    match fs::remove_file(&file.path) {
        // Another link pruned it first.
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
        Ok(()) => {
            removed.add(file.size);
            Ok(())
        }
    }
}

/// The time of the last pruning, and the usage now.
fn sum_journal(journal: &str) -> Option<(u64, Usage)> {
    let mut first_time = None;
    let mut usage = Usage::default();
    for line in journal.lines() {
        let mut numbers = line.split(' ').map(|number| number.parse::<u64>().ok());
        first_time.get_or_insert(numbers.next()??);
        usage.bytes = usage.bytes.checked_add(numbers.next()??)?;
        usage.files = usage.files.checked_add(numbers.next()??)?;
    }
    Some((first_time?, usage))
}
