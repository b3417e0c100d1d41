"""Work matrices that a thread reuses from one solve to the next.

Fresh memory costs a page fault per 4 kB, which would be a third of a solve at N = 400.
"""

import threading
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from simulate.solver.simd import BYTES

Real = TypeVar("Real", np.float32, np.float64)
LARGEST_KEPT = 32 << 20  # bytes

_buffers = threading.local()


def scratch(name: str, count: int, width: int, dtype: type[Real]) -> NDArray[Real]:
    """An uninitialised matrix that starts on a cache line, valid until this thread asks for `name` again."""
    size = count * width * (4 if dtype is np.float32 else 8)
    buffer = getattr(_buffers, name, None)
    if buffer is None or buffer.size < size:
        memory = np.empty(size + BYTES, np.uint8)
        buffer = memory[-memory.ctypes.data % BYTES :][:size]
        if size <= LARGEST_KEPT:
            setattr(_buffers, name, buffer)
    return np.ndarray((count, width), dtype, buffer)
