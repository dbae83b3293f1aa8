"""fairlearn's exponentiated gradient around a network of the same width."""

import numpy as np
from fairlearn.reductions import ExponentiatedGradient, TruePositiveRateParity
from protocol import Data, main
from sklearn.neural_network import MLPClassifier


def fair(data: Data, steps: int) -> tuple[float, float]:
    """``steps`` bounds the gradient steps of each of its inner fits."""
    epochs = max(1, steps * 200 // len(data.z))
    network = MLPClassifier(
        (201,), max_iter=epochs, learning_rate_init=0.01, random_state=data.seed
    )
    model = ExponentiatedGradient(network, TruePositiveRateParity(difference_bound=0.002))
    compared = data.group >= 0
    model.fit(data.x[compared], data.z[compared] > 0, sensitive_features=data.group[compared])

    def chance(x: np.ndarray) -> np.ndarray:
        return sum(w * model.predictors_[i].predict(x) for i, w in model.weights_.items() if w)

    return data.gap(chance(data.x)), data.accuracy(chance(data.test_x))


if __name__ == "__main__":
    main(None, fair)
