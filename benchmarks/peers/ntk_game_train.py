"""ntk-game under the peers' protocol."""

from protocol import Data, main, steps_per_second

from ntk_game.runtime import configure_jax

configure_jax()

from ntk_game.data.dataset import load_dataset  # noqa: E402
from ntk_game.evaluation.mixtures import shrunk  # noqa: E402
from ntk_game.experiment import Experiment  # noqa: E402
from ntk_game.training.driver import advance  # noqa: E402
from ntk_game.training.run import start  # noqa: E402


def speed(data: Data, width: int, batch: int) -> dict[str, float]:
    """The default run, with its sampling and a checkpoint every 50 steps."""
    run = start(Experiment(width=width, batch_size=batch))
    return {"default": steps_per_second(lambda: advance(run, 2000).step)}


def fair(data: Data, steps: int) -> tuple[float, float]:
    """Like the peers, it prices the gap directly with step 0.02, and keeps every 50th model."""
    experiment = Experiment(
        seed=data.seed, steps=steps, checkpoints=steps // 50, eliminate_xi=True, eta_lambda=0.02
    )
    mixture = shrunk(advance(start(experiment)))
    train = mixture.performance("train")
    gap = train.shares(0)["tpr"] - train.shares(1)["tpr"]
    return float(gap), float(mixture.performance("test").accuracy)


if __name__ == "__main__":
    main(speed, fair, prepare=lambda data: load_dataset(Experiment(seed=data.seed)))
