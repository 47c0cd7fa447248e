"""The transport solver against a linear program."""

import numpy as np
import pytest
from scipy import optimize, spatial

from fastvec._native import core
from fastvec.evaluation.transport import earth_movers_distance


def twin_cost(costs, supplies, demands):
    rows, columns = (np.eye(size) for size in costs.shape)
    totals = np.vstack([rows.repeat(len(columns), axis=1), np.tile(columns, len(rows))])
    return optimize.linprog(costs.ravel(), A_eq=totals, b_eq=np.r_[supplies, demands]).fun


@pytest.mark.parametrize("seed", range(30))
def test_the_least_cost(seed):
    random = np.random.default_rng(seed)
    shape = random.integers(1, 25, 2)
    costs = random.random(shape) if seed % 2 else random.integers(0, 3, shape) / 10  # Many ties.
    total = random.choice([7, 100, 10**6])
    supplies, demands = (random.multinomial(total, random.dirichlet([1] * n)) for n in shape)
    found = core.transport_cost(costs, supplies, demands)
    assert found == pytest.approx(twin_cost(costs, supplies, demands), rel=1e-7, abs=1e-9)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-20, 0), (1e30, 0), (1, 1e6)])
def test_distance_between_overlapping_counts(scale, offset):
    random = np.random.default_rng(0)
    points = np.float32(random.normal(offset, scale, (15, 4)))
    first, second = random.integers(0, 4, (2, 15))
    costs = spatial.distance.cdist(points, points) / scale
    expected = twin_cost(costs, first / first.sum(), second / second.sum())
    found = earth_movers_distance(points, first.tolist(), second.tolist())
    assert found / scale == pytest.approx(expected)
    points[3, 0] = np.inf
    with pytest.raises(ValueError, match="NaN or infinity"):
        earth_movers_distance(points, first.tolist(), second.tolist())


@pytest.mark.parametrize(
    ("cost", "supplies", "demands"),
    [
        (1, [1], [1]),
        (1, [1, 1], [3]),
        (1, [2, -1], [1]),
        (1, [2**61, 2**61], [2**62]),
        (np.nan, [1, 1], [2]),
        (-1, [1, 1], [2]),
    ],
)
def test_the_binding_refuses_what_has_no_solution(cost, supplies, demands):
    with pytest.raises(ValueError):
        core.transport_cost(np.full((2, 1), cost, float), np.array(supplies), np.array(demands))
