"""TensorFlow Constrained Optimization on the same network, batches and ball.

Its own optimizers fail on current TensorFlow, so this takes plain SGD steps on its Lagrangian, many
to a `tf.function`.
"""

import numpy as np
import tensorflow as tf
import tensorflow_constrained_optimization as tfco
from protocol import RADIUS, Data, main, steps_per_second

STEPS_PER_CALL = 50


class Trainer:
    """Its data lives in variables, so that a new seed is traced and compiled only once."""

    def __init__(self, data: Data, width: int, batch: int, xla: bool) -> None:
        self.batch = batch
        self.x = tf.Variable(data.x)
        self.z = tf.Variable(data.z)
        self.first, self.output = map(tf.Variable, data.network(width))
        self.weights = tf.Variable(self.first)
        now: dict[str, tf.Tensor] = {}
        now["scores"] = tf.zeros((3, batch))
        now["labels"] = tf.ones((3, batch))
        everyone, a, b = (
            tfco.rate_context(lambda i=i: now["scores"][i], lambda i=i: now["labels"][i])
            for i in range(3)
        )
        recalls = [tfco.positive_prediction_rate(group) for group in (a, b)]
        problem = tfco.RateMinimizationProblem(
            tfco.error_rate(everyone, penalty_loss=tfco.SoftmaxCrossEntropyLoss()),
            [recalls[0] <= recalls[1], recalls[1] <= recalls[0]],
        )
        loss, update, self.multipliers = tfco.create_lagrangian_loss(problem)

        @tf.function(jit_compile=xla)
        def take(rows: tf.Tensor, dual_step: tf.Tensor) -> None:
            for step in tf.range(STEPS_PER_CALL):
                with tf.GradientTape(watch_accessed_variables=False) as tape:
                    tape.watch([self.weights, self.multipliers])
                    now["scores"] = tf.reshape(self.scores(tf.gather(self.x, rows[step])), (3, -1))
                    now["labels"] = tf.reshape(tf.gather(self.z, rows[step]), (3, -1))
                    update()
                    value = loss()
                primal, dual = tape.gradient(value, [self.weights, self.multipliers])
                moved = self.weights - 0.5 * primal - self.first
                self.weights.assign(self.first + tf.clip_by_norm(moved, RADIUS))
                self.multipliers.assign(tf.clip_by_value(self.multipliers - dual_step * dual, 0, 1))

        self.take = take
        self.measure = tf.function(self.scores)
        self.load(data)

    def scores(self, x: tf.Tensor) -> tf.Tensor:
        return tf.linalg.matvec(tf.nn.relu(x @ self.weights), self.output)

    def load(self, data: Data) -> None:
        first, output = data.network(self.first.shape[1])
        values = (data.x, data.z, first, first, output, tf.zeros_like(self.multipliers))
        variables = (self.x, self.z, self.first, self.weights, self.output, self.multipliers)
        for variable, value in zip(variables, values, strict=True):
            variable.assign(value)
        self.data = data
        self.random = np.random.default_rng(data.seed)

    def steps(self, dual_step: float = 0.01) -> int:
        shape = (STEPS_PER_CALL, self.batch)
        rows = np.hstack([self.random.choice(part, shape) for part in self.data.slices])
        self.take(rows, np.float32(dual_step))
        return STEPS_PER_CALL


def speed(data: Data, width: int, batch: int) -> dict[str, float]:
    return {
        mode: steps_per_second(Trainer(data, width, batch, xla).steps)
        for mode, xla in (("graph", False), ("xla", True))
    }


trainers: dict[bool, Trainer] = {}


def fair(data: Data, steps: int, xla: bool = False) -> tuple[float, float]:
    if xla not in trainers:
        trainers[xla] = Trainer(data, 201, 16, xla)
    trainer = trainers[xla]
    trainer.load(data)
    snapshots = []
    losses = []
    gaps = []
    for _ in range(steps // STEPS_PER_CALL):
        trainer.steps(0.02)
        scores = trainer.measure(trainer.x).numpy()
        snapshots.append(trainer.weights.numpy())
        losses.append(np.logaddexp(0, -data.z * scores).mean())
        gaps.append(data.gap(scores > 0))
    chances = tfco.find_best_candidate_distribution(np.array(losses), np.outer(gaps, [1, -1]))
    accuracy = 0.0
    for index in np.flatnonzero(chances):
        trainer.weights.assign(snapshots[index])
        accuracy += chances[index] * data.accuracy(trainer.measure(data.test_x).numpy() > 0)
    return float(chances @ gaps), float(accuracy)


if __name__ == "__main__":
    main(speed, fair)
