"""Weighted least squares, b = (XᵀWX)⁺ XᵀWy, which allows terms that repeat each other."""

import numpy as np

SINGULAR = 1e-10
"""A direction with less than this share of the greatest variance is rounding error."""
MOST_LEVERAGE = 0.9
"""A row that alone fixes a coefficient has a leverage of 1, and a residual of 0 / 0."""
SLIGHT_LEVERAGE = 0.01
"""Leaving out a cluster with less moves its residuals by under 1%, so rows are left out instead."""


def gram(terms: np.ndarray, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """XᵀWX"""
    scaled = terms.T * np.sqrt(weights)
    return scaled @ scaled.T


def whitening(products: np.ndarray, scale: float | None = None) -> np.ndarray:
    """R such that RRᵀ is the pseudo-inverse of a Gram matrix, so that XR is orthonormal.

    It has a column for each direction whose variance counts beside `scale`, or else the greatest.
    """
    variances, directions = np.linalg.eigh(products)
    kept = variances > SINGULAR * (variances.max(initial=0) if scale is None else scale)
    return directions[:, kept] / np.sqrt(variances[kept])


def orthonormal(terms: np.ndarray, scale: float | None = None) -> np.ndarray:
    return (whitening(terms.T @ terms, scale).T @ terms.T).T  # Each column stays in one piece.


def coefficients(
    terms: np.ndarray, targets: np.ndarray, weights: np.ndarray | float = 1.0
) -> np.ndarray:
    root = whitening(gram(terms, weights))
    return root @ (root.T @ ((terms.T * weights) @ targets))


def residuals(
    terms: np.ndarray, targets: np.ndarray, weights: np.ndarray | float = 1.0
) -> np.ndarray:
    return targets - terms @ coefficients(terms, targets, weights)


def partialled(products: np.ndarray, kept: np.ndarray, given: np.ndarray) -> np.ndarray:
    """The Gram matrix of what the `given` columns leave of the `kept`: A − B C⁺ Bᵀ."""
    explained = products[np.ix_(kept, given)] @ whitening(products[np.ix_(given, given)])
    return products[np.ix_(kept, kept)] - explained @ explained.T


def influence(
    terms: np.ndarray,
    errors: np.ndarray,
    weights: np.ndarray,
    clusters: np.ndarray | None,
    root: np.ndarray | None = None,
) -> np.ndarray:
    """[row, term]: summed over a cluster g, how far leaving it out would move the coefficients.

    That is (XᵀWX)⁺ X_gᵀ W_g (I − H_g)⁻¹ e_g, with H_g its block of the hat matrix, and e the
    `errors`. Its squares add up to the jackknife variance: CV3, or HC3 for single rows. Where these
    are only some of the rows, `root` is the whitening of them all.
    """
    root = whitening(gram(terms, weights)) if root is None else root
    basis, errors = np.sqrt(weights)[:, None] * (terms @ root), np.sqrt(weights) * errors
    leverage = (basis**2).sum(axis=1)
    left_out = errors / (1 - leverage.clip(max=MOST_LEVERAGE))
    if clusters is not None:
        for cluster in np.flatnonzero(np.bincount(clusters, leverage) > SLIGHT_LEVERAGE):
            rows = clusters == cluster
            axes, sizes, _ = np.linalg.svd(basis[rows], full_matrices=False)
            own = (sizes**2).clip(max=MOST_LEVERAGE)
            left_out[rows] = errors[rows] + axes @ (own / (1 - own) * (errors[rows] @ axes))
    return (basis * left_out[:, None]) @ root.T
