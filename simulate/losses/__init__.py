"""Fits that may make errors: regularised losses, least squares to given fields, and the surgeon's path.

Rows are patterns multiplied by their labels y, and the fields are Xw + θy, with no factor of √N.
"""

from simulate.losses.fits import LossFits, least_loss
from simulate.losses.least_squares import reconstruct
from simulate.losses.objective import LOSSES, Minimum
from simulate.losses.surgeon import SurgeonPath, surgeon_path

__all__ = ["LOSSES", "LossFits", "Minimum", "SurgeonPath", "least_loss", "reconstruct", "surgeon_path"]
