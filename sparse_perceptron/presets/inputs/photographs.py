"""Patches of the two photographs that come with scikit-learn."""

import numpy as np

from simulate.common import Floats

SIDE = 10  # pixels
CREDIT = (
    "The photographs are scikit-learn's china.jpg and flower.jpg, from Flickr under "
    "[CC BY 2.0](https://creativecommons.org/licenses/by/2.0/), here made grey and cut into patches. "
    "scikit-learn credits both to danielbuechele, and links to "
    "[danielbuechele](https://www.flickr.com/photos/danielbuechele/) for the first and "
    "[vultilion](https://www.flickr.com/photos/vultilion/) for the second."
)


def patches() -> Floats:
    """The distinct grey patches that tile the photographs, one to a row."""
    from sklearn.datasets import load_sample_images

    grey = np.mean(load_sample_images().images, axis=-1) / 255
    windows = np.lib.stride_tricks.sliding_window_view(grey, (SIDE, SIDE), axis=(1, 2))
    return np.unique(windows[:, ::SIDE, ::SIDE].reshape(-1, SIDE**2), axis=0)


def covariance() -> Floats:
    """The covariance of the patches' pixels."""
    return np.cov(patches(), rowvar=False, bias=True)
