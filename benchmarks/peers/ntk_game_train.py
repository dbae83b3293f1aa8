"""ntk-game under the peers' protocol. It also reads, splits and encodes the table itself."""

from protocol import Data, main, steps_per_second

from ntk_game.runtime import configure_jax

configure_jax()

from ntk_game.analysis.mixtures import shrunk  # noqa: E402
from ntk_game.experiment import Experiment  # noqa: E402
from ntk_game.training.driver import advance  # noqa: E402
from ntk_game.training.run import start  # noqa: E402


def speed(data: Data, width: int, batch: int) -> dict[str, float]:
    """The default run, with its sampling and a checkpoint every 50 steps."""
    run = start(Experiment(width=width, batch_size=batch))
    return {"default": steps_per_second(lambda: advance(run, 2000).step)}


def fair(data: Data, steps: int) -> tuple[float, float]:
    mixture = shrunk(advance(start(Experiment(seed=data.seed, steps=steps))))
    train = mixture.performance("train")
    gap = train.shares(0)["tpr"] - train.shares(1)["tpr"]
    return float(gap), float(mixture.performance("test").accuracy)


if __name__ == "__main__":
    main(speed, fair)
