"""Notice a column that gives the outcome away."""

import numpy as np
import pandas as pd

from ntk_game.data.read.cells import TEXT
from ntk_game.randomness import stream
from ntk_game.wording import quoted

GIVES_AWAY = 0.97
STRONG = 0.8
"""Areas under the ROC curve of one column alone. 0.5 is chance."""
_MOST_ROWS = 50_000
_MOST_BINS = 32


def column_strengths(inputs: pd.DataFrame, positive: np.ndarray) -> dict[str, float]:
    """Each column's AUC, when each half of the rows is scored by the other half's outcome rates."""
    sample = stream(0, "leaks").permutation(len(inputs))[:_MOST_ROWS]
    sample = sample[np.argsort(positive[sample], kind="stable")]
    inputs = inputs.iloc[sample]
    positive = positive[sample]
    if min(positive.sum(), (~positive).sum()) < 6:
        return {}
    half = np.arange(len(sample)) % 2
    strengths = {}
    for name in inputs:
        bins = _bins(inputs[name])
        counts = np.zeros((2, 2, bins.max() + 1))
        np.add.at(counts, (half, positive.astype(int), bins), 1)
        rates = (counts[:, 1] + positive.mean()) / (counts.sum(axis=1) + 1)
        strengths[name] = (_auc(rates[0], *counts[1]) + _auc(rates[1], *counts[0])) / 2
    return strengths


def leak_warnings(strengths: dict[str, float], smaller_class: int) -> dict[str, str]:
    """Column → warning. A merely strong column is named only if it is the strongest."""
    warnings = {
        name: f"{quoted(name)} gives the outcome away: alone, it sorts the rows almost perfectly "
        f"(AUC {auc:.2f}). Leave it out unless it is known before the outcome."
        for name, auc in strengths.items()
        if auc >= GIVES_AWAY
    }
    name = max(strengths, key=strengths.__getitem__, default="")
    if not warnings and smaller_class >= 30 and strengths.get(name, 0) >= STRONG:
        warnings[name] = (
            f"{quoted(name)} alone predicts the outcome well (AUC {strengths[name]:.2f}). If it is "
            "only known afterwards, it gives the outcome away: leave it out."
        )
    return warnings


def _bins(column: pd.Series) -> np.ndarray:
    codes, values = pd.factorize(column, use_na_sentinel=False)
    count = min(_MOST_BINS, round(len(column) ** 0.5))
    if column.dtype == TEXT or len(values) <= count:
        return codes
    return np.nan_to_num(np.ceil(column.rank(pct=True).to_numpy() * count)).astype(int)


def _auc(score: np.ndarray, negatives: np.ndarray, positives: np.ndarray) -> float:
    """The chance that a positive row outscores a negative one, from the rows in each bin."""
    wins = (np.sign(score[:, None] - score) + 1) / 2
    return float(positives @ wins @ negatives / (positives.sum() * negatives.sum()))
