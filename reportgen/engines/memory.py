"""How much memory this process may use."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

OWN_CGROUPS = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")
# By controller: the folder of its tree, and the file with its limit. Version 2 names no controller.
LIMIT_FILES = {"": ("", "memory.max"), "memory": ("memory", "memory.limit_in_bytes")}


def allowed_bytes() -> int | None:
    """The least of the machine's memory, its container's and `ulimit -v`. None on Windows."""
    if sys.platform == "win32":
        return None
    import resource

    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *_container_limits()]
    address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
    if address_space != resource.RLIM_INFINITY:
        limits.append(address_space // 2)  # mapped files and threads reserve about as much again
    return min(limits)


def _container_limits() -> Iterator[int]:
    """The memory limits, in bytes, of the process's control group and each of its parents."""
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else ():
        _, controller, name = line.split(":", 2)
        if controller not in LIMIT_FILES:
            continue
        (tree, file), group = LIMIT_FILES[controller], PurePosixPath(name.lstrip("/"))
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):  # no such file, or "max"
                yield int((CGROUPS / tree / folder / file).read_text())
