"""Print the prices that Cooper charges for a fixed series of violations, under four referees.

The output is tests/training/cooper_steps.json, against which our referees are tested.
"""

import json

import cooper
import numpy as np
import torch

STEP = 0.05
GAIN = 0.3
SMOOTHING = 0.9
PRICE = 5.0
VIOLATIONS = np.random.default_rng(0).normal([0.1, -0.02], 0.3, (30, 2)).round(3)


class Given(cooper.ConstrainedMinimizationProblem):
    """Two inequalities whose values are the variables, so that their gradient is the price."""

    def __init__(self, referee: str) -> None:
        super().__init__()
        self.is_penalty = referee == "fixed"
        first = torch.full((2,), PRICE if self.is_penalty else 0.0)
        options = {}
        if referee == "augmented":
            coefficient = cooper.penalty_coefficients.DensePenaltyCoefficient(torch.tensor(GAIN))
            options = {
                "formulation_type": cooper.formulations.AugmentedLagrangian,
                "penalty_coefficient": coefficient,
            }
        self.rule = cooper.Constraint(
            constraint_type=cooper.ConstraintType.INEQUALITY,
            multiplier=cooper.multipliers.DenseMultiplier(init=first),
            **options,
        )

    def compute_cmp_state(self, values: torch.Tensor) -> cooper.CMPState:
        state = cooper.ConstraintState(violation=values.relu() if self.is_penalty else values * 1)
        return cooper.CMPState(loss=0 * values.sum(), observed_constraints={self.rule: state})


def prices(referee: str) -> list[list[float]]:
    """After each violation: the multipliers move, and then the variables feel them."""
    problem = Given(referee)
    values = torch.nn.Parameter(torch.zeros(2))
    multipliers = problem.dual_parameters()
    if referee == "pi":
        dual = cooper.optim.nuPI(
            multipliers,
            lr=STEP,
            Kp=GAIN / STEP,
            Ki=1.0,
            ema_nu=SMOOTHING,
            init_type=cooper.optim.nuPIInitType.ZEROS,
            maximize=True,
        )
    else:
        dual = torch.optim.SGD(multipliers, lr=0 if referee == "fixed" else STEP, maximize=True)
    optimizer = cooper.optim.AlternatingDualPrimalOptimizer(
        cmp=problem, primal_optimizers=torch.optim.SGD([values], lr=0), dual_optimizers=dual
    )
    found = []
    for violation in VIOLATIONS:
        values.data = torch.tensor(violation, dtype=torch.float32)
        optimizer.roll(compute_cmp_state_kwargs={"values": values})
        found.append([round(each, 7) for each in values.grad.tolist()])
    return found


if __name__ == "__main__":
    charged = {name: prices(name) for name in ("ascent", "pi", "augmented", "fixed")}
    settings = {"step": STEP, "gain": GAIN, "smoothing": SMOOTHING, "cap": PRICE}
    about = {"cooper": cooper.__version__, **settings, "violations": VIOLATIONS.tolist()}
    print(json.dumps(about | {"prices": charged}))
