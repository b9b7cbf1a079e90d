//! What Linux's `/proc` says about processes. One that has just ended gives None, or nothing.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use rustix::process::{Pid, getpid};

/// Fields of `/proc/PID/stat`, numbered as in proc(5).
const PARENT: usize = 4;
const FLAGS: usize = 9;
/// The flag of a process that has not run a program of its own since it was forked.
const FORKED_ONLY: u64 = 0x40;

/// Not every kernel is built with these lists.
static HAS_CHILD_LISTS: LazyLock<bool> =
    LazyLock::new(|| Path::new("/proc/thread-self/children").exists());

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Member {
    pub(super) id: Pid,
    pub(super) parent: Pid,
}

/// Every process below this one, parents first.
pub(super) fn descendants() -> Vec<Member> {
    descendants_of(getpid())
}

pub(super) fn descendants_of(root: Pid) -> Vec<Member> {
    if *HAS_CHILD_LISTS { below(root, listed_children) } else { below_by_scan(root) }
}

fn below(root: Pid, mut children: impl FnMut(Pid) -> Vec<Pid>) -> Vec<Member> {
    let (mut members, mut waiting) = (Vec::new(), vec![root]);
    while let Some(parent) = waiting.pop() {
        for id in children(parent) {
            members.push(Member { id, parent });
            waiting.push(id);
        }
    }
    // An orphan that is adopted during the walk can be met twice.
    let mut seen = HashSet::new();
    members.retain(|member| seen.insert(member.id));
    members
}

/// Each thread has its own children.
fn listed_children(parent: Pid) -> Vec<Pid> {
    let lists = numbered(&format!("/proc/{parent}/task"))
        .filter_map(|thread| read(&format!("/proc/{parent}/task/{thread}/children")).ok());
    lists.flat_map(|list| list.split(' ').filter_map(pid).collect::<Vec<_>>()).collect()
}

pub(super) fn below_by_scan(root: Pid) -> Vec<Member> {
    let mut children = HashMap::<_, Vec<_>>::new();
    for id in numbered("/proc") {
        children.entry(status_field(id, PARENT)).or_default().push(id);
    }
    below(root, |parent| children.remove(&Some(parent.as_raw_pid() as u64)).unwrap_or_default())
}

/// Whether it may still share pages with the process that forked it.
pub(super) fn is_forked_only(id: Pid) -> bool {
    status_field(id, FLAGS).is_some_and(|flags| flags & FORKED_ONLY != 0)
}

/// Whether one of its threads is in the deep sleep in which `vfork` holds it.
pub(super) fn may_be_in_vfork(id: Pid) -> bool {
    let is_asleep =
        |status: String| status.rsplit_once(") ").is_some_and(|it| it.1.starts_with('D'));
    numbered(&format!("/proc/{id}/task"))
        .any(|thread| read(&format!("/proc/{id}/task/{thread}/stat")).is_ok_and(is_asleep))
}

/// A process's memory, in bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Footprint {
    mapped: u64,
    pub(super) resident: u64,
    /// The part of `resident` that is files or shared memory.
    pub(super) shareable: u64,
}

pub(super) fn footprint(id: Pid) -> Option<Footprint> {
    let of = |path: String| {
        let (text, page) = (read(&path).ok()?, rustix::param::page_size() as u64);
        let mut sizes = text.split(' ').map(|pages| Some(pages.parse::<u64>().ok()? * page));
        let mut next = || sizes.next().flatten();
        Some(Footprint {
            mapped: next().filter(|&it| it > 0)?,
            resident: next()?,
            shareable: next()?,
        })
    };
    // A process whose first thread has ended shows its memory only under the others.
    of(format!("/proc/{id}/statm")).or_else(|| {
        numbered(&format!("/proc/{id}/task"))
            .find_map(|thread| of(format!("/proc/{id}/task/{thread}/statm")))
    })
}

/// Resident bytes, with each page divided among those who share it. This walks every page.
pub(super) fn proportional_bytes(id: Pid) -> Option<u64> {
    let text = read(&format!("/proc/{id}/smaps_rollup"));
    let text = text.or_else(|_| read(&format!("/proc/{id}/smaps"))).ok()?;
    let sizes = text.lines().filter_map(|line| line.strip_prefix("Pss:")?.strip_suffix("kB"));
    sizes.filter_map(|size| Some(size.trim().parse::<u64>().ok()? << 10)).reduce(|a, b| a + b)
}

/// Whether `address` is in the code of `/proc/self/exe`. False too if `/proc` is missing, or is
/// another namespace's, whose numbers would name the wrong processes.
#[cfg(target_os = "linux")]
pub(super) fn is_in_executable(address: usize) -> io::Result<bool> {
    const CODE: [usize; 2] = [26, 27];
    if fs::read_link("/proc/self").ok().and_then(|link| pid(link.to_str()?)) != Some(getpid()) {
        return Ok(false);
    }
    let status = read("/proc/self/stat")?;
    let [start, end] = CODE.map(|number| field(&status, number).unwrap_or(0));
    Ok((start..end).contains(&(address as u64)))
}

fn status_field(id: Pid, number: usize) -> Option<u64> {
    field(&read(&format!("/proc/{id}/stat")).ok()?, number)
}

/// The second field is a name in brackets, and may hold anything.
fn field(status: &str, number: usize) -> Option<u64> {
    status.rsplit_once(") ")?.1.split(' ').nth(number - 3)?.parse().ok()
}

fn numbered(folder: &str) -> impl Iterator<Item = Pid> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| pid(entry.file_name().to_str()?))
}

fn pid(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok()?)
}

/// These files state no size, so asking for it, as `fs::read` does, only costs calls.
fn read(path: &str) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(1 << 10);
    File::open(path)?.take(u64::MAX).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
