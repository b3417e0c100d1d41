"""How few pixels tell a handwritten 3 from an 8?

The data are scikit-learn's bundled copy of "Optical Recognition of Handwritten Digits", by E. Alpaydin,
from the UCI Machine Learning Repository.
"""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score

from simulate import PrunedPerceptron

pixels, digits = load_digits(return_X_y=True)
chosen = np.isin(digits, (3, 8))

print("Five-fold accuracy\nphi   unchanged  retrained")
for phi in (0.25, 0.5, 1.0):
    unchanged, retrained = (
        cross_val_score(
            PrunedPerceptron(phi, retrain, C=None, mask="magnitude"),
            pixels[chosen],
            digits[chosen],
        ).mean()
        for retrain in (False, True)
    )
    print(f"{phi:<4}  {unchanged:9.3f}  {retrained:9.3f}")
