import subprocess
import sys

import pytest

from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.settings import as_text
from ntk_game.studies.registry import all_studies


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"width": 0}, "width cannot be '0'.*equal to 1"),
        ({"width": "2.5"}, "width cannot be '2.5'.*integer"),
        ({"kappa": "nan"}, "kappa cannot be 'nan'.*finite"),
        ({"radius": -1}, "radius cannot be '-1'"),
        ({"loss": "square"}, "loss cannot be 'square'.*'hinge'"),
        ({"widht": 3}, "Did you mean width"),
        ({"changes": "5"}, "step:setting:value"),
        ({"changes": "5:width:3"}, "'width' cannot change in mid-run"),
        ({"changes": "5:kappa:-3"}, "kappa cannot be '-3'"),
        ({"changes": "20000:kappa:3"}, "not between 0 and 10000"),
        ({"groups": "x" * 200_000}, "groups cannot be"),
    ],
)
def test_a_bad_value_is_named_with_its_cause(values, message):
    with pytest.raises(InputError, match=message):
        Experiment(**values)


def test_settings_survive_text_and_json():
    experiment = Experiment(
        groups=["a, b", 'c "d"'], kappa=1 / 3, eliminate_xi=True, changes=[(9, "radius", 0.1)]
    )
    assert Experiment(**{n: as_text(v) for n, v in experiment.differences().items()}) == experiment
    assert Experiment(**experiment.model_dump(mode="json")) == experiment


@pytest.mark.parametrize("study", all_studies().values())
def test_options_do_not_shadow_experiment_settings(study):
    assert not study.model_fields.keys() & Experiment.model_fields.keys()


def test_the_api_imports_no_streamlit_and_sets_nothing_in_jax():
    script = (
        "import sys, jax; before = dict(jax.config.values); "
        "import ntk_game; ntk_game.train(steps=9);"
        "assert 'streamlit' not in sys.modules;"
        "assert all(jax.config.values[name] == value for name, value in before.items())"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
