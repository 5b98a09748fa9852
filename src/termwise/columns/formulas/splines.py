"""Spline bases, as R's `bs` and `ns` span them. Each leaves out the constant."""

import numpy as np

from termwise.base.arrays import Floats


def quantile_knots(values: Floats, inner: int) -> list[float]:
    """Both ends and `inner` knots between, at quantiles. Knots that coincide count once."""
    return list(np.unique(np.quantile(values, np.linspace(0, 1, inner + 2))).tolist())


def b_spline(values: Floats, knots: list[float], degree: int) -> Floats:
    """Beyond the outer knots the curve is flat, since a cubic would extrapolate wildly."""
    from scipy.interpolate import BSpline

    inside, padded = np.clip(values, knots[0], knots[-1]), np.pad(knots, degree, mode="edge")
    return np.asarray(BSpline.design_matrix(inside, padded, degree).toarray()[:, 1:])


def natural_spline(values: Floats, knots: list[float]) -> Floats:
    """Cubic between the knots and straight beyond them (Hastie et al. 2009, equations 5.4-5.5)."""
    position = (values[:, None] - knots[0]) / (knots[-1] - knots[0])
    places = (np.array(knots) - knots[0]) / (knots[-1] - knots[0])
    cubes = np.maximum(position - places, 0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (1 - places[:-1])
    return np.column_stack([position, slopes[:, :-1] - slopes[:, -1:]])
