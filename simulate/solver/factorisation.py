"""Factor the Gram matrix of a guessed active set at once, with LAPACK."""

import numpy as np
from scipy.linalg import blas, lapack

from simulate.solver.compiled import Floats, Indices
from simulate.solver.lifting import Lifted
from simulate.solver.scratch import scratch


def factorise(problem: Lifted, guess: Floats) -> tuple[Indices, Floats]:
    """Rows where u = `guess` is positive, and an upper triangle R with RᵀR their Gram matrix.

    Large entries come first: they are the least likely to be dropped, and a late column is cheap to drop. The
    rows end before the first that depends on the earlier ones.
    """
    size = min(int(np.count_nonzero(guess)), problem.inputs + 1)
    support, gram = (-guess).argsort()[:size], scratch("gram", size, size, np.float64)
    if size == 0:
        return support, gram
    chosen = scratch("chosen", size, problem.rows.shape[1], np.float64)
    problem.rows.take(support, axis=0, out=chosen, mode="clip")
    lower = blas.dsyrk(1.0, chosen.T, c=gram.T, trans=1, lower=1, overwrite_c=1)
    lower, failed = lapack.dpotrf(lower, lower=1, clean=0, overwrite_a=1)
    return support[: failed - 1] if failed else support, lower.T
