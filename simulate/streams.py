"""Random streams that depend on what they are for, and never on the order of the work."""

import zlib

import numpy as np


def stream(seed: int, size: int, trial: int, purpose: str) -> np.random.Generator:
    """The generator for one purpose in one trial.

    The key has a fixed length because ``SeedSequence`` ignores trailing zeros.
    """
    key = np.array([seed % 2**32, seed >> 32, size, trial, zlib.crc32(purpose.encode())], dtype=np.uint32)
    return np.random.Generator(np.random.PCG64(np.random.SeedSequence(key)))


def stream_checksum() -> str:
    """A checksum of each kind of draw in use. NumPy may change them; a run must not span such a change."""
    rng = stream(0, 1, 0, "checksum")
    draws = np.concatenate([rng.standard_normal(1000), rng.random(10), rng.permutation(10)])
    return f"{zlib.crc32(draws.astype('<f4').tobytes()):08x}"
