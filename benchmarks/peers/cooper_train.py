"""Cooper on the same network, batches and ball, with surrogate and strict violations."""

import cooper
import numpy as np
import torch
from protocol import RADIUS, Data, main, steps_per_second
from scipy.optimize import linprog

STEPS_PER_CALL = 50


class EqualOpportunity(cooper.ConstrainedMinimizationProblem):
    def __init__(self) -> None:
        super().__init__()
        self.gap = cooper.Constraint(
            constraint_type=cooper.ConstraintType.INEQUALITY,
            multiplier=cooper.multipliers.DenseMultiplier(num_constraints=2),
        )

    def compute_cmp_state(self, scores: torch.Tensor, labels: torch.Tensor) -> cooper.CMPState:
        groups = scores[1:]
        recalls = (groups > 0).float().mean(1)
        bound = (1 + groups).relu().mean(1) + (1 - groups).relu().mean(1).flip(0) - 1
        state = cooper.ConstraintState(violation=bound, strict_violation=recalls - recalls.flip(0))
        loss = torch.nn.functional.softplus(-labels * scores[0]).mean()
        return cooper.CMPState(loss=loss, observed_constraints={self.gap: state})


class Trainer:
    def __init__(self, data: Data, width: int, batch: int) -> None:
        self.data = data
        self.batch = batch
        self.random = np.random.default_rng(data.seed)
        self.x = torch.tensor(data.x)
        self.z = torch.tensor(data.z)
        self.first, self.output = map(torch.tensor, data.network(width))
        self.weights = self.first.clone().requires_grad_()
        problem = EqualOpportunity()
        self.optimizer = cooper.optim.SimultaneousOptimizer(
            problem,
            torch.optim.SGD([self.weights], lr=0.5),
            torch.optim.SGD(problem.dual_parameters(), lr=0.02, maximize=True),
        )

    def scores(self, x: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        return (x @ weights).relu() @ self.output

    def steps(self) -> int:
        shape = (STEPS_PER_CALL, self.batch)
        drawn = torch.tensor(np.hstack([self.random.choice(s, shape) for s in self.data.slices]))
        for rows in drawn:
            scores = self.scores(self.x[rows], self.weights).view(3, -1)
            self.optimizer.roll({"scores": scores, "labels": self.z[rows[: self.batch]]})
            with torch.no_grad():
                moved = self.weights - self.first
                if (distance := moved.norm()) > RADIUS:
                    self.weights.copy_(self.first + moved * (RADIUS / distance))
        return STEPS_PER_CALL


def speed(data: Data, width: int, batch: int) -> dict[str, float]:
    rates = {}
    for threads in (1, 2):
        torch.set_num_threads(threads)
        rates[f"{threads} threads"] = steps_per_second(Trainer(data, width, batch).steps)
    return rates


def fair(data: Data, steps: int) -> tuple[float, float]:
    """Cooper has no shrinking step, so this solves the same linear program with SciPy."""
    torch.set_num_threads(1)
    trainer = Trainer(data, 201, 16)
    snapshots = []
    losses = []
    gaps = []
    for _ in range(steps // STEPS_PER_CALL):
        trainer.steps()
        snapshots.append(trainer.weights.detach().clone())
        scores = trainer.scores(trainer.x, snapshots[-1]).numpy()
        losses.append(np.logaddexp(0, -data.z * scores).mean())
        gaps.append(data.gap(scores > 0))
    chances = linprog(losses, A_eq=[gaps, np.ones(len(gaps))], b_eq=[0, 1]).x
    if chances is None:
        chances = np.eye(len(gaps))[np.argmin(np.abs(gaps))]
    test_x = torch.tensor(data.test_x)
    accuracy = sum(
        chances[i] * data.accuracy(trainer.scores(test_x, snapshots[i]).numpy() > 0)
        for i in np.flatnonzero(chances)
    )
    return float(chances @ gaps), float(accuracy)


if __name__ == "__main__":
    main(speed, fair)
