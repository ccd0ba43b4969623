"""Softmax regression that corrects given logits instead of starting from nothing."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax
from threadpoolctl import threadpool_limits

MOST_STEPS = 150

type Rows = NDArray[np.float32]


def fit_correction(
    features: Rows, logits: Rows, targets: Rows, weights: Rows, columns: NDArray[np.intp], penalty: float
) -> Rows:
    """Weights, with the bias last, to add to the logits in `columns` so that they give `targets`."""
    total = float(weights.sum())
    centre = weights @ features / total
    inputs = np.hstack([features - centre, np.ones((len(features), 1))], dtype=np.float32)

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        rows = flat.reshape(len(columns), -1)
        corrected = logits.astype(np.float64)
        corrected[:, columns] += inputs @ rows.T.astype(np.float32)
        log_shares = log_softmax(corrected, axis=1)
        errors = (np.exp(log_shares) - targets)[:, columns] * weights[:, None]
        value = -weights @ (targets * log_shares).sum(axis=1) + penalty / 2 * flat @ flat
        return value / total, (errors.T.astype(np.float32) @ inputs + penalty * rows).ravel() / total

    start = np.zeros(len(columns) * inputs.shape[1])
    options = {"maxiter": MOST_STEPS, "ftol": 1e-6}
    # NumPy and SciPy each bring a pool of spinning threads, which slow each other severalfold.
    with threadpool_limits(1, "blas"):
        rows = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x.reshape(len(columns), -1)
    rows[:, -1] -= rows[:, :-1] @ centre
    return np.asarray(rows, np.float32)
