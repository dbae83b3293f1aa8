import gc
import weakref

import jax
import numpy as np
import pytest

from ntk_game import compiled
from ntk_game.errors import InputError
from ntk_game.evaluation.drift import drift
from ntk_game.evaluation.history import multipliers
from ntk_game.evaluation.results import results
from ntk_game.experiment import MOST_CHECKPOINTS, Experiment
from ntk_game.training.driver import advance
from ntk_game.training.run import start


def bits(run):
    states = [(checkpoint.step, checkpoint.state) for checkpoint in run.checkpoints]
    return [np.asarray(leaf).tobytes() for leaf in jax.tree.leaves((states, run.state))]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"batch_size": 1, "steps": 60_000},
        {"batch_size": 1024, "width": 8},
        {"constraint": "g-mean", "changes": "33:kappa:0.01,150:radius:0.5"},
        {"data": "loans", "algorithm": "dual-ascent", "inner_steps": 30, "width": 16},
    ],
)
def test_any_cut_gives_the_unbroken_run(settings):
    fresh = start(Experiment(**settings))
    whole = advance(fresh, 400)
    for cuts in ([37, 363], [1] * 400, [129, 0, 2, 269]):
        run = fresh
        for steps in cuts:
            run = advance(run, steps)
        assert bits(run) == bits(whole)
    assert bits(advance(fresh, 401)) != bits(whole)


def test_sliders_and_seeds_compile_nothing():
    def use(**settings):
        run = advance(start(Experiment(**{"steps": 100, "width": 23} | settings)))
        return results(run), drift(run)

    compilations = []

    def count(event, seconds, **_):
        if "jaxpr_to_mlir" in event:
            compilations.append(event)

    jax.monitoring.register_event_duration_secs_listener(count)  # older JAX cannot undo this
    use()
    assert compilations
    compilations.clear()
    for name in ("radius", "kappa", "eta_theta", "eta_xi", "eta_lambda", "seed"):
        use(**{name: 3})
    use(kappa=0, slack=0.1, steps=777, step_sizes="oscillating", changes="5:radius:1")
    assert not compilations


def test_a_fork_is_replayed_from_its_settings_alone():
    trunk = advance(start(Experiment(data="loans", steps=1000, changes="800:kappa:5")))
    fork = advance(trunk.rewound(60).changed(kappa=0.01, radius=1))
    assert fork.experiment.changes == ((300, "kappa", 0.01), (300, "radius", 1))
    assert bits(fork) == bits(advance(start(fork.experiment)))
    assert bits(fork.rewound(60)) == bits(trunk.rewound(60))
    assert multipliers(fork).joined()[61:].max() < 0.0101 < multipliers(trunk).joined()[61:].max()
    assert drift(fork).distance[61] < 1.001 < drift(fork).distance[60]


def test_checkpoints_do_not_grow_with_the_steps():
    assert start(Experiment(steps=10_000_000)).planned_checkpoints == MOST_CHECKPOINTS + 1
    assert [c.step for c in advance(start(Experiment(steps=401))).checkpoints][-2:] == [399, 401]
    assert [c.step for c in advance(start(Experiment(steps=9, checkpoints=2))).checkpoints] == [
        0,
        5,
        9,
    ]


@pytest.mark.slow
def test_the_least_recently_used_program_is_freed():
    def double(x):
        return 2 * x

    def program(size):
        return compiled.program(double, (np.ones(size, np.float32),))

    oldest, still_used = weakref.ref(program(1)), weakref.ref(program(2))
    for stand_in in range(compiled.MAX_PROGRAMS):
        compiled.program.cache[stand_in] = None
        program(2)
    gc.collect()
    assert oldest() is None and still_used() is program(2)


def test_a_step_too_large_for_memory_is_refused():
    with pytest.raises(InputError, match="width cannot be 65,536"):
        start(Experiment(width=65_536, batch_size=1024))


def test_commands_and_the_app_run_compiled_code_in_the_calling_thread():
    assert jax.config.values["jax_cpu_enable_async_dispatch"] is False
