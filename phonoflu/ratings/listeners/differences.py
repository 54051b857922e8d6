"""Tests of whether two correlations differ. Each returns z, which is positive if the first is the higher."""

import math


def independent_z(first: float, first_n: int, second: float, second_n: int) -> float:
    """Fisher's test, for correlations in separate samples."""
    if min(first_n, second_n) <= 3 or max(abs(first), abs(second)) >= 1:
        return math.nan
    return (math.atanh(first) - math.atanh(second)) / math.sqrt(1 / (first_n - 3) + 1 / (second_n - 3))


def dependent_z(first: float, second: float, between: float, n: int) -> float:
    """Steiger's test, for one variable's correlations with two others, which correlate `between`, in one sample."""
    if n <= 3 or max(abs(first), abs(second), between) >= 1:
        return math.nan
    pooled = ((first + second) / 2) ** 2
    covariance = (between * (1 - 2 * pooled) - pooled * (1 - 2 * pooled - between**2) / 2) / (1 - pooled) ** 2
    return (math.atanh(first) - math.atanh(second)) * math.sqrt((n - 3) / (2 - 2 * covariance))


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))
