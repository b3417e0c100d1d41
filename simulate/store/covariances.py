"""The covariances of a run's inputs. The run keeps them, since its predictions need them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from simulate.common.arrays import Floats
from simulate.common.files import replacing
from simulate.store.identity import Identity

LARGEST = 1024  # inputs; the theory has no use for a larger matrix, and it would outweigh the trials


def add_covariances(folder: Path, model: Identity, matrices: Mapping[int, Floats]) -> None:
    """Write those that the folder lacks."""
    for size, matrix in matrices.items():
        path = _path(folder, model, size)
        if size <= LARGEST and not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                np.save(draft, matrix)


def read_covariances(folder: Path, model: Identity) -> dict[int, Floats]:
    """Those that the folder holds, by size."""
    paths = {size: _path(folder, model, size) for size in model.covariances}
    return {size: np.load(path, allow_pickle=False) for size, path in paths.items() if path.exists()}


def _path(folder: Path, model: Identity, size: int) -> Path:
    return folder / f"covariance-{model.covariances[size]}.npy"
