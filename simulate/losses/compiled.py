"""How the loops of this package are compiled."""

from simulate.common.compiling import Function, cached


def loop(function: Function) -> Function:
    """Compile a function, whose sums may be taken in any order."""
    return cached(nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})(function)
