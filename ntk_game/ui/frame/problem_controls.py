"""The controls whose choices depend on the visitor's tables: data, constraints and their levels."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from ntk_game.data.builtin import BUILT_IN, built_in_table
from ntk_game.experiment import OWN_DATA, Experiment
from ntk_game.problems.catalogue import CATALOGUE
from ntk_game.problems.levels import chosen_levels, level_setting, own_levels, settings_for
from ntk_game.runner.runner import Runner
from ntk_game.training.obstacles import obstacle
from ntk_game.ui.frame.address import TABLE, own_data
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.controls import control, not_available
from ntk_game.ui.frame.text import plain
from ntk_game.ui.frame.visitor import visitor

Choose = Callable[..., Any]


def data_control(choose: Choose, data: str, buttons: bool = False) -> None:
    """The built-in data sets and this browser's own tables, each with the roles that it had."""
    me = visitor()
    keys = {own.source: key for key, own in me.tables.latest().items()}
    titles = {name: built_in_table(name).story.title for name in BUILT_IN}
    titles |= dict(sorted((own.source, own.title) for own in me.tables.latest().values()))

    def changed(new: str) -> None:
        if new in keys:
            choose(data=OWN_DATA, **{TABLE: keys[new]})
        else:
            choose(data=new)

    shown = data if data in BUILT_IN else None
    if own := own_data(me.link, me.tables):
        shown = own.source
    common = {"label": "Data", "options": list(titles), **bound("control_data", shown, changed)}
    if buttons:
        st.pills(format_func=lambda name: plain(titles[name]), required=True, **common)
    else:
        st.selectbox(format_func=titles.__getitem__, **common)


def constraint_control(runner: Runner, choose: Choose) -> None:
    """Offers the constraints that this table and algorithm allow."""
    reasons = {name: obstacle(name, runner.experiment, runner.dataset) for name in CATALOGUE}
    refused = {CATALOGUE[name].title: f"Here {why}." for name, why in reasons.items() if why}
    chosen = list(chosen_levels(runner.experiment))
    st.multiselect(
        "Constraint",
        [name for name in CATALOGUE if name in chosen or not reasons[name]],
        format_func=lambda name: CATALOGUE[name].title,
        help="What the classifier must satisfy." + not_available(refused),
        placeholder="None",
        **bound(
            "control_constraint", chosen, lambda new: choose(constraint=",".join(new) or "none")
        ),
    )


def constraints_with(setting: str, experiment: Experiment) -> list[str]:
    """The chosen constraints whose level is a ``slack``, or those whose level is a ``target``."""
    return [n for n in chosen_levels(experiment) if level_setting(n, Experiment()) == setting]


def level_control(constraint: str, experiment: Experiment, choose: Choose) -> None:
    """One constraint's own slack or target. Among several, it says whose it is."""
    setting = level_setting(constraint, Experiment())
    levels = chosen_levels(experiment)

    def changed(**values: float | None) -> None:
        choose(**settings_for(own_levels(experiment) | {constraint: values[setting]}))

    draw = partial(control, Experiment, setting, levels[constraint], changed)
    if len(levels) == 1:
        draw()
    else:
        label = f"{Experiment.title_of(setting)}: {CATALOGUE[constraint].title}"
        draw(label=label, key=f"control_{setting}_{constraint}")
