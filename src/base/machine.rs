//! How much memory the system lets this process have.

use std::fs;
use std::path::{Path, PathBuf};

use rustix::process::{Resource, getrlimit};

/// The address space of the program itself and of its threads' stacks.
const OVERHEAD: u64 = 64 << 20;
/// The allocator's arenas may reserve one part in so many of a limited address space.
const ARENA_PART: u64 = 8;

/// The least of the machine's memory, the limits of the process's cgroups and what is left of its
/// address space. `None` if the system tells none of them.
pub(crate) fn usable_memory() -> Option<u64> {
    let read = |path: &Path| fs::read_to_string(path).ok();
    let mappable = address_space().map(|all| (all - all / ARENA_PART).saturating_sub(OVERHEAD));
    let data = getrlimit(Resource::Data).current.map(|all| all.saturating_sub(OVERHEAD));
    [physical_memory(), cgroup_limit(read), mappable, data].into_iter().flatten().min()
}

/// glibc reserves 64 MiB of address space for each thread's arena, so a dozen idle threads can use
/// up `ulimit -v`. Under such a limit this makes them share arenas. Call it before they start.
pub(crate) fn limit_arenas() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Some(all) = address_space() {
        let arenas = (all / ARENA_PART / (64 << 20)).clamp(1, 1024);
        // SAFETY: `mallopt` takes two integers and does its own locking.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, arenas as i32) };
    }
}

fn address_space() -> Option<u64> {
    getrlimit(Resource::As).current
}

fn physical_memory() -> Option<u64> {
    // SAFETY: `sysconf` only reads a setting, and returns -1 for one that it lacks.
    let setting = |name| u64::try_from(unsafe { libc::sysconf(name) }).ok();
    setting(libc::_SC_PHYS_PAGES)?.checked_mul(setting(libc::_SC_PAGESIZE)?)
}

/// The lowest limit on the process's cgroups and their parents, in either version of cgroups.
fn cgroup_limit(read: impl Fn(&Path) -> Option<String>) -> Option<u64> {
    let groups = read(Path::new("/proc/self/cgroup"))?;
    let mounts = read(Path::new("/proc/self/mountinfo"))?;
    let files = mounts.lines().filter_map(|mount| limit_files(mount, &groups)).flatten();
    // No limit is written as "max", or as a number beyond any machine.
    files.filter_map(|file| read(&file)?.trim().parse().ok()).min()
}

/// The files that may hold a limit under one line of `mountinfo`; see proc(5) and cgroups(7).
fn limit_files(mount: &str, groups: &str) -> Option<Vec<PathBuf>> {
    let (place, system) = mount.split_once(" - ")?;
    let lists = |list: &str, name| list.split(',').any(|item| item == name);
    let (controller, names): (_, &[&str]) = match system.split(' ').collect::<Vec<_>>()[..] {
        ["cgroup2", ..] => ("", &["memory.max", "memory.high"]),
        ["cgroup", _, options] if lists(options, "memory") => {
            ("memory", &["memory.limit_in_bytes"])
        }
        _ => return None,
    };
    let group = groups.lines().find_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        lists(controllers, controller).then_some(Path::new(group))
    })?;
    let mut fields = place.split(' ').skip(3);
    let (root, folder) = (fields.next()?, Path::new(fields.next()?));
    // A container sees only its own part of the tree.
    let below = group.strip_prefix(root).unwrap_or(Path::new(""));
    let levels = below.ancestors().map(|level| folder.join(level));
    Some(levels.flat_map(|level| names.iter().map(move |name| level.join(name))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const V2: &str = "30 23 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw,nsdelegate";

    fn limit(groups: &str, mounts: &str, files: &[(&str, &str)]) -> Option<u64> {
        let system = [("/proc/self/cgroup", groups), ("/proc/self/mountinfo", mounts)];
        cgroup_limit(|wanted| {
            let file = system.iter().chain(files).find(|(path, _)| Path::new(path) == wanted);
            file.map(|(_, text)| format!("{text}\n"))
        })
    }

    #[test]
    fn a_parents_limit_binds_and_a_neighbours_does_not() {
        let files = [
            ("/cg/job/step/memory.max", "max"),
            ("/cg/job/step/memory.high", "900"),
            ("/cg/job/memory.max", "700"),
            ("/cg/other/memory.max", "100"),
        ];
        assert_eq!(limit("0::/job/step", V2, &files), Some(700));
        assert_eq!(limit("0::/job/step", V2, &files[..2]), Some(900));
        assert_eq!(limit("0::/job/step", V2, &files[..1]), None);
    }

    #[test]
    fn the_first_version_is_read_inside_a_container() {
        let mounts = "37 36 0:33 /box /cg/cpu rw - cgroup cgroup rw,cpu\n\
                      40 36 0:36 /box /cg/memory rw - cgroup cgroup rw,memory";
        let files = [
            ("/cg/memory/memory.limit_in_bytes", "9223372036854771712"),
            ("/cg/memory/job/memory.limit_in_bytes", "500"),
        ];
        assert_eq!(limit("5:cpu:/box\n4:memory:/box/job\n0::/", mounts, &files), Some(500));
    }
}
