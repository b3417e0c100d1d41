"""A dask scheduler or worker on 127.0.0.1: ``python dask_node.py FOLDER [SCHEDULER_ADDRESS]``."""

import asyncio
import sys
from pathlib import Path

import dask
import distributed

folder = Path(sys.argv[1])
LOCAL = {"host": "127.0.0.1", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"}


def no_discovery(*arguments, **options):
    (folder / "discovery").touch()
    raise AssertionError("dask's address discovery was reached")


async def serve():
    if sys.argv[2:]:
        node = distributed.Worker(sys.argv[2], nthreads=1, local_directory=folder, memory_limit=0, **LOCAL)
    else:
        node = distributed.Scheduler(**LOCAL)
    async with node:
        print(f"serving {node.address} now", file=sys.stderr, flush=True)
        await node.finished()


distributed.utils._get_ip = no_discovery
distributed.worker.get_ip = lambda host: "127.0.0.1"  # a worker asks even when it is given its host
dask.config.set({"distributed.worker.profile.enabled": False, "temporary-directory": str(folder)})
asyncio.run(serve())
