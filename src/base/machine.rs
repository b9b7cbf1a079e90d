//! How many CPUs and how much memory the system lets this process have.

use std::num::NonZero;
use std::path::Path;
use std::{fs, thread};

use rustix::process::{Resource, getrlimit};

/// The address space of the program itself and of its threads' stacks.
const OVERHEAD: u64 = 64 << 20;
/// The allocator's arenas may reserve at most `1 / ARENA_PART` of a limited address space.
const ARENA_PART: u64 = 8;

/// How many CPUs the process may use. On Linux each call reads the cgroup's files.
pub(crate) fn cpus() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// The least of the machine's memory, the limits of the process's cgroups and what is left of its
/// address space. `None` if the system reports none of them.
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

pub(crate) fn physical_memory() -> Option<u64> {
    // SAFETY: `sysconf` only reads a setting, and returns -1 for one that it lacks.
    let setting = |name| u64::try_from(unsafe { libc::sysconf(name) }).ok();
    setting(libc::_SC_PHYS_PAGES)?.checked_mul(setting(libc::_SC_PAGESIZE)?)
}

/// Only Linux has cgroups.
#[cfg(not(target_os = "linux"))]
fn cgroup_limit(_read: impl Fn(&Path) -> Option<String>) -> Option<u64> {
    None
}

/// The lowest limit on the process's cgroups and their parents, in either version of cgroups.
#[cfg(target_os = "linux")]
fn cgroup_limit(read: impl Fn(&Path) -> Option<String>) -> Option<u64> {
    use procfs::process::MountInfo;
    use procfs::{FromRead, ProcessCGroups};

    let groups =
        ProcessCGroups::from_read(read(Path::new("/proc/self/cgroup"))?.as_bytes()).ok()?;
    let limit_under = |mount: MountInfo| {
        let (group, files): (_, &[&str]) = match mount.fs_type.as_str() {
            "cgroup2" => {
                (groups.0.iter().find(|it| it.hierarchy == 0)?, &["memory.max", "memory.high"])
            }
            "cgroup" if mount.super_options.contains_key("memory") => {
                let group = groups.0.iter().find(|it| it.controllers.contains(&"memory".into()))?;
                (group, &["memory.limit_in_bytes"])
            }
            _ => return None,
        };
        // A container sees only its own part of the tree.
        let below = Path::new(&group.pathname).strip_prefix(&mount.root).unwrap_or(Path::new(""));
        let folders = below.ancestors().map(|level| mount.mount_point.join(level));
        let paths = folders.flat_map(|folder| files.iter().map(move |file| folder.join(file)));
        // No limit is written as "max", or as a number beyond any machine.
        paths.filter_map(|path| read(&path)?.trim().parse().ok()).min()
    };
    let mounts = read(Path::new("/proc/self/mountinfo"))?;
    mounts.lines().filter_map(|line| limit_under(MountInfo::from_line(line).ok()?)).min()
}

#[cfg(target_os = "linux")]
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
