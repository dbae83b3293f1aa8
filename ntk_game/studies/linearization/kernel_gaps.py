"""A network's tangent kernel on a sample of rows, compared with its limit and with its past."""

import jax
import numpy as np
from jax import Array

from ntk_game.compiled import compiled
from ntk_game.data.dataset import Dataset
from ntk_game.models.relu.kernel import both_open, empirical_kernel, limit_kernel
from ntk_game.models.relu.network import Network, gates_of
from ntk_game.training.run import Run

KERNEL_ROWS = 60
DRIFT_CHECKPOINTS = 40


def sample_rows(dataset: Dataset) -> np.ndarray:
    """Test rows, with similar ones side by side so that a heat map shows blocks."""
    x = dataset.sample("test", KERNEL_ROWS).x
    centred = x - x.mean(axis=0)
    spread = np.linalg.svd(centred, full_matrices=False)[2][0]
    return x[np.argsort(centred @ spread, kind="stable")]


def limit_on(x: np.ndarray) -> np.ndarray:
    """The kernel at m = ∞, for every pair of these rows."""
    return np.asarray(compiled(limit_kernel)(*jax.device_put((x, x))), float)


def empirical_on(network: Network, x: np.ndarray, theta: Array | None = None) -> np.ndarray:
    """A network's kernel for every pair of these rows; by default at θ⁰."""
    moved = network.origin() if theta is None else theta
    return np.asarray(compiled(empirical_kernel)(*jax.device_put((network, moved, x))), float)


def relative_gap(kernel: np.ndarray, reference: np.ndarray) -> float:
    """In the Frobenius norm. The reference is zero if a tiny network has every gate shut."""
    return float(np.linalg.norm(kernel - reference) / (np.linalg.norm(reference) or 1))


def expected_gap(x: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """The root mean square of `relative_gap` at θ⁰. Each entry is a mean of m coin tosses."""
    cosine = x @ x.T
    chance = np.asarray(compiled(both_open)(jax.device_put(cosine)), float)
    return np.sqrt((cosine**2 * chance * (1 - chance)).sum() / widths) / np.linalg.norm(limit_on(x))


def kernel_drift(run: Run, x: np.ndarray) -> tuple[list[int], list[float]]:
    """Some steps after the first, and how far the kernel is then from where it started."""
    network = gates_of(run.model)
    first = empirical_on(network, x)
    stride = max(1, len(run.checkpoints) // DRIFT_CHECKPOINTS)
    later = run.checkpoints[:0:-stride][::-1]  # counted from the end, so that the last is in it
    gaps = [relative_gap(empirical_on(network, x, each.state.theta), first) for each in later]
    return [checkpoint.step for checkpoint in later], gaps
