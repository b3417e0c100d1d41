import numba
import pytest

from simulate.compiling import cached


def test_a_function_compiles_where_it_cannot_be_cached():
    nowhere = eval("lambda x: 2 * x")  # it has no file to be cached beside
    with pytest.raises(RuntimeError, match="cannot cache"):
        numba.njit(cache=True)(nowhere)
    assert cached()(nowhere)(3) == 6
