//! How much more memory this process can take before something gets killed.

use std::fs;
use std::path::Path;

/// A cgroup hierarchy: where it is mounted, and its names for the limits, the use and the reclaimable part of that.
struct Hierarchy {
    controller: &'static str,
    mount: &'static str,
    limits: &'static [&'static str],
    usage: &'static str,
    file_cache: [&'static str; 2],
}

const HIERARCHIES: [Hierarchy; 2] = [
    Hierarchy {
        controller: "",
        mount: "sys/fs/cgroup",
        limits: &["memory.max", "memory.high"],
        usage: "memory.current",
        file_cache: ["inactive_file", "active_file"],
    },
    Hierarchy {
        controller: "memory",
        mount: "sys/fs/cgroup/memory",
        limits: &["memory.limit_in_bytes"],
        usage: "memory.usage_in_bytes",
        file_cache: ["total_inactive_file", "total_active_file"],
    },
];

/// The least that the machine and each cgroup above this process have free. `None` where the system does not say.
pub fn available_bytes() -> Option<u64> {
    available_under(Path::new("/"))
}

fn available_under(root: &Path) -> Option<u64> {
    let machine = figure(&root.join("proc/meminfo"), "MemAvailable:").map(|kibibytes| kibibytes << 10);
    let memberships = fs::read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    let groups = memberships.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let hierarchy =
            HIERARCHIES.iter().find(|hierarchy| controllers.split(',').any(|name| name == hierarchy.controller))?;
        // In a container the mount may start at its own group, so levels that do not exist are passed over.
        Path::new(group)
            .ancestors()
            .filter_map(|level| hierarchy.free_bytes(&root.join(hierarchy.mount).join(level)))
            .min()
    });
    groups.chain(machine).min()
}

impl Hierarchy {
    fn free_bytes(&self, group: &Path) -> Option<u64> {
        let limit = self.limits.iter().filter_map(|file| figure(&group.join(file), "")).min()?;
        let cache: u64 = self.file_cache.iter().filter_map(|key| figure(&group.join("memory.stat"), key)).sum();
        Some(limit.saturating_sub(figure(&group.join(self.usage), "")?.saturating_sub(cache)))
    }
}

/// The number after `key` on the first line that starts with it.
fn figure(file: &Path, key: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn available(files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in [("proc/meminfo", "MemTotal: 9 kB\nMemAvailable:  8 kB\n")].iter().chain(files) {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        available_under(root.path())
    }

    #[test]
    fn a_parent_s_limit_counts_and_file_cache_is_free() {
        let files = [
            ("proc/self/cgroup", "0::/pod/app\n"),
            ("sys/fs/cgroup/pod/app/memory.max", "max\n"),
            ("sys/fs/cgroup/pod/memory.max", "5000\n"),
            ("sys/fs/cgroup/pod/memory.current", "4500\n"),
            ("sys/fs/cgroup/pod/memory.stat", "anon 4000\ninactive_file 300\nactive_file 200\n"),
        ];
        assert_eq!(available(&files), Some(1000));
        assert_eq!(available(&files[..2]), Some(8192));
    }

    #[test]
    fn a_version_1_container_sees_its_group_at_the_mount() {
        let files = [
            ("proc/self/cgroup", "5:cpu:/docker/a\n4:memory:/docker/a\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "1000\n"),
        ];
        assert_eq!(available(&files), Some(2000));
    }
}
