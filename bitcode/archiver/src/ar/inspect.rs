//! The operations that leave an archive as it is: t, p and x.

use super::members::{find_all, log_line};
use super::options::Options;
use crate::archive::{Archive, Member, Metadata, base_name};
use crate::paths::as_path;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_files::{OutputFile, cannot_write, print};
use std::time::{Duration, UNIX_EPOCH};

/// The members that the command line names, or else all, in the archive's order.
fn selected<'m, 'a>(archive: &'m Archive<'a>, options: &Options) -> Result<Vec<&'m Member<'a>>> {
    if options.files.is_empty() {
        return Ok(archive.members.iter().collect());
    }
    let mut positions = find_all(archive, options)?;
    positions.sort_unstable();
    Ok(positions.into_iter().map(|position| &archive.members[position]).collect())
}

pub fn list(archive: &Archive<'_>, options: &Options) -> Result<()> {
    let mut text = Vec::new();
    for member in selected(archive, options)? {
        if options.verbose {
            let Metadata { date, user, group, mode } = member.metadata;
            text.extend((0..9).map(|bit| if mode & (0o400 >> bit) == 0 { b'-' } else { b"rwx"[bit % 3] }));
            text.extend(format!(" {user}/{group} {:6} {} ", member.size, calendar(date)).bytes());
        }
        text.extend(&*member.name);
        if options.show_offsets && !archive.thin {
            text.extend(format!(" {:#x}", member.offset).bytes());
        }
        text.push(b'\n');
    }
    print(&text)
}

/// A date in universal time, as in `Jan  1 00:00 1970`.
fn calendar(seconds: u64) -> String {
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let mut day = seconds / 86_400;
    let mut month = 0;
    let mut year = 1970;
    loop {
        let leap = u64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
        let length = [31, 28 + leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if day < length {
            let hour = seconds / 3600 % 24;
            let minute = seconds / 60 % 60;
            return format!("{} {:2} {hour:02}:{minute:02} {year}", MONTHS[month], day + 1);
        }
        day -= length;
        month += 1;
        if month == 12 {
            month = 0;
            year += 1;
        }
    }
}

pub fn print_contents(archive: &Archive<'_>, options: &Options) -> Result<()> {
    for member in selected(archive, options)? {
        if options.verbose {
            print(&[b"\n<", &*member.name, b">\n\n"].concat())?;
        }
        print(archive.contents(member)?)?;
    }
    Ok(())
}

pub fn extract(archive: &Archive<'_>, options: &Options) -> Result<()> {
    if archive.thin {
        let error = Diagnostic::new(format!("cannot extract from the thin archive {}", archive.path.display()));
        return Err(error.remedy("its members are files already; `ingot ar t` lists them").into());
    }
    if !options.output.as_os_str().is_empty() {
        std::fs::create_dir_all(&options.output).map_err(|error| cannot_write(&options.output, &error))?;
    }
    Error::gather(selected(archive, options)?.into_iter().map(|member| extract_one(archive, member, options))).map(drop)
}

fn extract_one<'a>(archive: &Archive<'a>, member: &Member<'a>, options: &Options) -> Result<()> {
    // Whatever folders the name has are dropped, so that no archive can choose where its files land.
    let name = base_name(&member.name);
    if matches!(name, b"" | b"." | b"..") {
        return Err(
            Diagnostic::new(format!("cannot extract {}: that is no file name", archive.describe(member))).into()
        );
    }
    let path = options.output.join(as_path(name));
    let contents = archive.contents(member)?;
    let output = OutputFile::plain(&path, contents.len() as u64, member.metadata.mode & 0o777)?;
    output.write_at(0, contents)?;
    if options.keep_dates
        && let Some(file) = output.file()
    {
        let date = UNIX_EPOCH + Duration::from_secs(member.metadata.date);
        file.set_modified(date).map_err(|error| cannot_write(&path, &error))?;
    }
    output.commit()?;
    if options.verbose { print(&log_line(b'x', member)) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn dates_follow_leap_years() {
        assert_eq!(super::calendar(0), "Jan  1 00:00 1970");
        assert_eq!(super::calendar(951_827_696), "Feb 29 12:34 2000");
        assert_eq!(super::calendar(4_107_542_400), "Mar  1 00:00 2100");
    }
}
