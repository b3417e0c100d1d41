"""The plots of the entropy of masks show the table that they are given."""

import math

import pandas as pd
import pytest
from matplotlib.figure import Figure

from compare.figures.entropy import plot_entropy_deficit, plot_mask_entropy

TABLE = pd.DataFrame(
    {
        "alpha": 0.8,
        "phi": 0.2,
        "n": [40, math.inf],
        "entropy": [0.25, 0.34],
        "deficit": [0.05, 0.06],
        "error": 0.01,
    }
)


@pytest.mark.parametrize(
    ("plot", "points"),
    [(plot_mask_entropy, [[0.8, 0.25], [0.8, 0.34]]), (plot_entropy_deficit, [[0.025, 0.05], [0, 0.06]])],
)
def test_the_points_are_drawn_on_the_given_axes(plot, points):
    ax = Figure().subplots()
    assert plot(TABLE, ax) is ax
    assert [bars.lines[0].get_xydata()[0].tolist() for bars in ax.containers] == points
    with pytest.raises(ValueError, match="one kept fraction"):
        plot(TABLE.assign(phi=[0.2, 0.5]), ax)
