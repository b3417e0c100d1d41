"""Real processes. Each has a process group of its own, and none outlives its test."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from stored_runs import assert_same_rows, run, study_file, written

DEADLINE = 300
GATED = {"patterns": f"{Path(__file__).with_name('gated.py')}:patterns", "trials": 20}


class Stage:
    """A study whose processes stop at a gate, and the means to start and watch them."""

    def __init__(self, folder):
        self.folder, self.out, self.study = folder, folder / "out", study_file(folder, **GATED)
        self.whole = run(folder / "whole", **GATED)
        self.started = []

    def start(self, *arguments):
        """Run Python, with its standard error in the file ``process.log``."""
        log = self.folder / f"{len([*self.folder.glob('*.log')])}.log"
        environment = os.environ | {"GATE": str(self.folder), "OMP_NUM_THREADS": "1"}
        with log.open("wb") as file:
            command = [sys.executable, *map(str, arguments)]
            process = subprocess.Popen(command, env=environment, stderr=file, start_new_session=True)
        process.log = log
        self.started.append(process)
        return process

    def until(self, condition):
        deadline = time.monotonic() + DEADLINE
        while not (result := condition()):
            assert time.monotonic() < deadline, [process.log.read_text() for process in self.started]
            time.sleep(0.1)
        return result

    def held(self, count):
        """Wait until this many processes have come to the gate and a trial is stored, and give their ids."""
        self.until(lambda: len([*self.folder.glob("*.pid")]) == count and written(self.out))
        return {int(path.stem) for path in self.folder.glob("*.pid")}

    def open_gate(self):
        (self.folder / "open").touch()

    def ended(self, process):
        """The exit code and the messages, once the process and all that it started have ended."""
        self.until(lambda: process.poll() is not None and not _alive_in_group(process.pid))
        self.started.remove(process)
        return process.returncode, process.log.read_text()

    def assert_resumes(self):
        """What is stored stays, and the rest is computed once."""
        before = {path: path.read_bytes() for path in self.out.iterdir()}
        assert 0 < written(self.out) < len(self.whole.rows)
        assert_same_rows(run(self.out, **GATED), self.whole)
        assert written(self.out) == len(self.whole.rows)
        assert before == {path: path.read_bytes() for path in before}


def _alive_in_group(group):
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getpgid(pid) == group and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                return True
    return False


@pytest.fixture
def stage(tmp_path):
    stage = Stage(tmp_path)
    yield stage
    for process in stage.started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
