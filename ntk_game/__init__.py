"""Neural networks trained under constraints.

>>> import ntk_game as ntk
>>> trained = ntk.train("compas", kappa=1)
>>> trained.verdict().met
True
"""

import importlib
from typing import Any

__version__ = "0.7.0"

_HOMES = {
    "errors": ("InputError",),
    "experiment": ("Experiment",),
    "api.trained": ("Trained", "load", "train"),
    "api.shipped": ("Shipped", "load_model"),
    "api.studies": ("study", "sweep"),
    "estimator.classifier": ("ConstrainedClassifier",),
    "problems.churn": ("churn_against",),
    "problems.rates": (
        "Constraint",
        "Convex",
        "Linear",
        "Metric",
        "Rate",
        "Slice",
        "EVERYONE",
        "NEGATIVES",
        "POSITIVES",
    ),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    # Names load on first use, so that the command line starts without JAX and pandas.
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
