"""Whole numbers of patterns and weights from fractions of N."""

from decimal import ROUND_HALF_UP, Decimal


def rounded_count(fraction: float, size: int) -> int:
    """``fraction * size`` rounded half up in decimal arithmetic, so that 0.29 × 100 is 29 and 0.285 × 100 too."""
    return int((Decimal(f"{fraction:.12g}") * int(size)).to_integral_value(ROUND_HALF_UP))
