"""The earth mover's distance between two weightings of a set of points."""

import math

import numpy as np

from fastvec._native import core
from fastvec.evaluation.cosines import Array, require_finite

# This share of two squares may be left where they should cancel, and its root would show.
_ROUNDING = 1e-14


def earth_movers_distance(points: Array, first: list[int], second: list[int]) -> float:
    """The least Euclidean cost of turning one distribution into the other, given as counts."""
    # Whole units keep the solver exact. Mass that both have at a point never needs to move.
    totals = sum(first), sum(second)
    surplus = np.array([a * totals[1] - b * totals[0] for a, b in zip(first, second, strict=True)])
    giving, taking = surplus > 0, surplus < 0
    require_finite(bool(np.isfinite(points).all()))
    points = points.astype(np.float64)
    points -= points[0]  # Far from the origin, the squares below would cancel.
    squares = np.einsum("ij,ij->i", points, points)
    sums = squares[giving, np.newaxis] + squares[taking]
    costs = sums - 2 * points[giving].dot(points[taking].T)
    costs[costs < _ROUNDING * sums] = 0
    np.sqrt(costs, out=costs)
    return core.transport_cost(costs, surplus[giving], -surplus[taking]) / math.prod(totals)
