"""A real dask scheduler and two workers, which never look or listen beyond 127.0.0.1."""

import re
import socket
import sys
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from unittest import mock

import psutil
import pytest
from stored_runs import EXAMPLES, assert_same_rows, command, study_file, written

import simulate
from simulate.runner.batch import versions

NODE = Path(__file__).with_name("dask_node.py")


@pytest.fixture(autouse=True)
def no_discovery(tmp_path):
    with mock.patch("distributed.utils._get_ip", side_effect=AssertionError) as discovery:
        yield
    assert not discovery.called
    assert not (tmp_path / "discovery").exists()


def serving(stage, node):
    address = stage.until(lambda: re.search(r"serving (\S+) now", node.log.read_text()))[1]
    assert {each.laddr.ip for each in psutil.Process(node.pid).net_connections()} == {"127.0.0.1"}
    return address


def in_background(function, *arguments, **options):
    """In a daemon thread, so that a run that hangs fails the test and no more."""
    future = Future()

    def call():
        try:
            future.set_result(function(*arguments, **options))
        except Exception as error:
            future.set_exception(error)

    Thread(target=call, daemon=True).start()
    return future


def test_a_cluster_from_its_start_to_its_loss(stage):
    """One test, since starting the processes is most of its cost."""
    scheduler = stage.start(NODE, stage.folder)
    address = serving(stage, scheduler)
    workers = [stage.start(NODE, stage.folder, address) for _ in range(2)]
    for worker in workers:
        serving(stage, worker)

    running = in_background(simulate.run, stage.study, stage.out, scheduler=address)
    assert stage.held(2) == {worker.pid for worker in workers}
    workers[0].kill()
    stage.open_gate()
    stage.until(running.done)
    assert_same_rows(running.result(), stage.whole)
    assert written(stage.out) == len(stage.whole.rows)

    study = EXAMPLES / "plugins.toml"
    running = in_background(simulate.run, study, stage.folder / "remote", trials=4, scheduler=address)
    stage.until(running.done)
    assert_same_rows(running.result(), simulate.run(study, stage.folder / "local", trials=4, jobs=1))

    study = simulate.Study(sizes=[10, 14, 20], phis=0.5, protocols=["dense", "magnitude"], precision=0.15)
    running = in_background(simulate.run, study, stage.folder / "precise", scheduler=address)
    stage.until(running.done)
    local = simulate.run(study, stage.folder / "precise here", jobs=1)
    assert len(local.records) > 2  # stages, each chosen from the results before it
    assert_same_rows(running.result(), local)

    for name in "NumPy", "sparse-perceptron":
        with mock.patch("simulate.runner.batch.versions", return_value=versions() | {name: "0.1"}):
            running = in_background(simulate.run, stage.study, stage.folder / name, scheduler=address)
            stage.until(running.done)
        with pytest.raises(ValueError, match=rf"a worker has {name} .*, and the command has 0\.1"):
            running.result()
        assert not written(stage.folder / name)

    for path in [stage.folder / "open", *stage.folder.glob("*.pid")]:
        path.unlink()
    stage.out = stage.folder / "cut short"
    running = in_background(simulate.run, stage.study, stage.out, scheduler=address)
    stage.held(1)
    scheduler.kill()
    stage.until(running.done)
    with pytest.raises(RuntimeError, match="lost the scheduler"):
        running.result()
    stage.assert_resumes()


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "nonsense://127.0.0.1:{port}"])
def test_no_scheduler_at_the_address(tmp_path, capsys, monkeypatch, address):
    monkeypatch.setattr("simulate.runner.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = address.format(port=deaf.getsockname()[1])
        arguments = "run", study_file(tmp_path), "--out", tmp_path / "out", "--scheduler", address
        code, _, said = command(capsys, *arguments)
    assert (code, said.count("\n")) == (2, 1)
    assert f"no dask scheduler answers at {address}" in said
    assert not (tmp_path / "out").exists()


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ValueError, match="needs the cluster extra"):
        simulate.run(study_file(tmp_path), tmp_path / "out", scheduler="tcp://127.0.0.1:1")
