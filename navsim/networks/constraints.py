"""The intersection of constraints: measurements that are ambiguous alone agree on one answer."""

import numpy as np

_RIDGE = 1e-6


def intersect(normals: np.ndarray, offsets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(cases, unknowns): the x for which each normal · x is nearest its offset, by weighted least squares.

    `normals` is (cases, constraints, unknowns). Where many x fit equally well, the shortest is taken.
    """
    weighted = normals.mT * weights[:, None]
    gram = weighted @ normals
    ridge = _RIDGE * np.trace(gram, axis1=1, axis2=2) + 1e-300
    return np.linalg.solve(gram + ridge[:, None, None] * np.eye(gram.shape[1]), weighted @ offsets[..., None])[..., 0]
