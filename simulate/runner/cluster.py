"""Workers of a dask.distributed scheduler. They need no shared file system: only the client writes."""

from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any

from simulate.runner.batch import Batch, Done, run_batch
from simulate.runner.local import WorkerLostError

CONNECT_SECONDS = 10


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise ValueError("a scheduler needs the cluster extra: install sparse-perceptron[cluster]") from error
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"no dask scheduler answers at {address}: {error}") from error


def run_on_cluster(batches: Iterator[Batch], client: Any) -> Generator[Done]:
    """Keep two batches in flight per thread. The scheduler repeats those of a worker that it loses."""
    from distributed import KilledWorker, as_completed

    flying = as_completed(loop=client.loop)

    def top_up() -> None:
        room = 2 * max(1, sum(client.nthreads().values())) - flying.count()
        flying.update(
            [client.submit(run_batch, batch, pure=False) for batch in islice(batches, max(room, 0))]
        )

    try:
        top_up()
        for finished in flying.batches():
            yield from client.gather(finished, direct=False)
            top_up()
    except KilledWorker as error:
        raise WorkerLostError("a batch of trials killed several workers") from error
    except CancelledError as error:
        raise ConnectionError("lost the scheduler. The trials stored so far are safe") from error
