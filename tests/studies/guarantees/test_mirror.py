import numpy as np
import pytest

from ntk_game.studies.guarantees import mirror_descent as mirror


def test_lemma_5_as_printed_has_a_counterexample():
    regret = mirror.alternating_regret(100, 100, mirror.printed_step(0.5, 100, 100))
    assert regret == pytest.approx(50 / 2**0.5)
    assert mirror.printed_lemma_5(0.5, 100, 100) == pytest.approx(1.06, abs=0.01)


@pytest.mark.parametrize("size", [0.1, 1, 100])
def test_the_corrected_lemma_holds_on_the_same_losses(size):
    regret = mirror.alternating_regret(size, 100, mirror.corrected_step(0.5, size, 100))
    assert 0 < regret <= mirror.corrected_lemma_5(0.5, size, 100)


@pytest.mark.parametrize("shape", mirror.GEOMETRIES.values(), ids=mirror.GEOMETRIES)
@pytest.mark.parametrize("steps", [1, 30, 1000])
def test_the_bounds_hold(shape, steps):
    exact = mirror.track_target(shape, steps, 0, 0, 1, 0)
    assert exact.regrets[0] <= mirror.corrected_lemma_5(shape.most, exact.size, steps)
    for bias, noise in [(0.3, 0.3), (2, 0), (0, 2), (2, 2)]:
        played = mirror.track_target(shape, steps, bias, noise, 20, 0)
        assert played.regrets.max() <= mirror.proposition_6(
            shape.most, played.size, steps, bias, 0.05
        )


def test_bias_leaves_a_floor_of_half_its_square_and_noise_leaves_none():
    ball = mirror.GEOMETRIES["ball"]
    assert mirror.track_target(ball, 10_000, 0.5, 0.3, 5, 0).regrets == pytest.approx(
        0.125, rel=0.08
    )
    assert mirror.track_target(ball, 10_000, 0, 1, 5, 0).regrets.max() < 0.005


def test_the_entropy_step_is_exponential_weights():
    path = mirror.track_target(mirror.GEOMETRIES["simplex"], 50, 1, 1, 1, 0).path
    assert (path > 0).all()
    assert path.sum(axis=1) == pytest.approx(1)
    stepped = mirror.GEOMETRIES["simplex"].step(np.full(3, 1 / 3), -np.log([1, 2, 5]))
    assert stepped == pytest.approx([1 / 8, 2 / 8, 5 / 8])
