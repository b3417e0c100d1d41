"""How many workers the memory allows."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import joblib
import psutil

from simulate.common.counts import rounded_count
from simulate.store.grid import Grid
from simulate.store.identity import Description
from simulate.study.model import USUAL_LOAD

MOST_JOBS = 1024
WORKER_BYTES = 300e6
PATTERN_COPIES = 6  # the solver's matrices, in units of the P × N patterns
OWN_GROUPS, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def workers_that_fit(grids: Iterable[Grid], protocols: Mapping[str, Description], jobs: int | None) -> int:
    """The number of workers to start: ``jobs``, or by default all cores as far as memory allows."""
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise ValueError(f"jobs must be from 1 to {MOST_JOBS}, not {jobs}")
    entries, size = max(
        (size * rounded_count(_largest_load(grid, protocols[name]), size), size)
        for grid in grids
        for name in grid.protocols
        for size in grid.sizes
    )
    needed, shared = _needed(entries), _shared_memory()
    need = f"size {size} needs about {needed / 1e9:.3g} GB of memory for each of {jobs or 1} worker(s)"
    if needed * (jobs or 1) > shared:
        raise ValueError(f"{need}, and this machine may use {shared / 1e9:.3g} GB")
    if needed > _address_limit():
        raise ValueError(f"{need}, and a process may use {_address_limit() / 1e9:.3g} GB")
    return jobs or min(int(joblib.cpu_count()), int(shared // needed))


def room_for(size: int) -> int:
    """How many workers the memory holds at this size and a usual load, which may be none."""
    needed = _needed(USUAL_LOAD * size**2)
    return int(_shared_memory() // needed) if needed <= _address_limit() else 0


def _largest_load(grid: Grid, protocol: Description) -> float:
    return max(grid.alphas) if grid.alphas and protocol.loaded else USUAL_LOAD


def _needed(entries: int) -> float:
    return WORKER_BYTES + 8 * PATTERN_COPIES * entries


def _shared_memory() -> float:
    return float(min([psutil.virtual_memory().total, *_group_limits()]))


def _address_limit() -> float:
    limit = psutil.Process().rlimit(psutil.RLIMIT_AS)[0] if hasattr(psutil, "RLIMIT_AS") else -1
    return limit if limit > 0 else float("inf")


def _group_limits() -> Iterator[int]:
    """Those of this process's control group and of the groups above it, as containers and SLURM set them."""
    if not OWN_GROUPS.exists():
        return
    for entry in OWN_GROUPS.read_text().splitlines():
        _, controllers, path = entry.split(":", 2)
        if controllers not in ("", "memory"):
            continue
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # no such group here, or "max"
                name = "memory.limit_in_bytes" if controllers else "memory.max"
                yield int((GROUPS / controllers / group / name).read_text())
