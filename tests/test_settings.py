import re
import subprocess
import sys
from typing import get_origin

import pytest

from ntk_game.cli.roster import Roster
from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.runtime import ASYNC_DISPATCH
from ntk_game.settings import as_text
from ntk_game.studies.linearization.sweep.study import Sweep
from ntk_game.studies.registry import all_studies


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"width": 0}, "width cannot be '0'.*equal to 1"),
        ({"width": "2.5"}, "width cannot be '2.5'.*whole number"),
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


def test_the_api_imports_no_streamlit_and_sets_nothing_in_jax(monkeypatch):
    monkeypatch.delenv(ASYNC_DISPATCH)  # by which these tests ask for that one setting
    script = (
        "import sys, jax; before = dict(jax.config.values); "
        "import ntk_game; ntk_game.train(steps=9);"
        "assert 'streamlit' not in sys.modules;"
        "assert all(jax.config.values[name] == value for name, value in before.items())"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("typed", "widths"),
    [
        ("256,1024,4096", (256, 1024, 4096)),
        ("128,256,512", (128, 256, 512)),
        ("16, 64, 256", (16, 64, 256)),
        ("256, 1,024, 4,096", (256, 1024, 4096)),
        ("512, 8,192, 16,384", (512, 8192, 16_384)),
        ("1,024", (1024,)),
        ("64, 1,048,576", (64, 1_048_576)),
        ("008,016", (8, 16)),
    ],
)
def test_a_list_of_numbers_may_be_spelled_as_on_the_axes(typed, widths):
    assert Sweep(widths=typed).widths == widths


@pytest.mark.parametrize(
    "settings",
    [
        {"widths": "256,1,024,4,096"},
        {"widths": "16,256,512,1,024"},
        {"widths": "64,128, 256"},
        {"widths": "500, 1.000"},
        {"radii": "0,5, 1,5"},
        {"points": "1.000"},
    ],
)
def test_numbers_with_two_readings_are_refused(settings):
    with pytest.raises(InputError, match=f"{next(iter(settings))} cannot be"):
        Sweep(**settings)


def test_every_list_of_numbers_reads_thousands():
    lists = [
        (kind, name)
        for kind in (*all_studies().values(), Roster)
        for name, field in kind.model_fields.items()
        if get_origin(field.annotation) is tuple and re.search("int|float", str(field.annotation))
    ]
    assert len(lists) > 6
    for kind, name in lists:
        assert getattr(kind(**{name: "8, 1,000"}), name) == (8, 1000)
