"""An ensemble that holds a run still at a known point, for a test to act on its processes."""

import os
import time
from pathlib import Path

PROBES = 32  # the size of the trials that come before a run
trials = []


def patterns(rng, size):
    """With GATE set, a process signs in there after two trials, and waits for the file ``open``."""
    if (gate := os.environ.get("GATE")) and size != PROBES:
        trials.append(size)
        while len(trials) > 2 and not Path(gate, "open").exists():
            Path(gate, f"{os.getpid()}.pid").touch()
            time.sleep(0.05)
    while True:
        yield rng.standard_normal(size)
