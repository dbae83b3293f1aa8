"""The controls whose choices depend on the visitor's tables: data, constraints and their levels."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from ntk_game.data.builtin import BUILT_IN, built_in_table
from ntk_game.experiment import OWN_DATA, Experiment
from ntk_game.problems.catalogue import CATALOGUE
from ntk_game.problems.levels import chosen_levels, level_setting, own_levels, settings_for
from ntk_game.runner.runner import Runner
from ntk_game.training.obstacles import obstacle
from ntk_game.ui.frame.address import TABLE, own_data
from ntk_game.ui.frame.controls import control, not_available
from ntk_game.ui.frame.text import plain
from ntk_game.ui.frame.visitor import visitor

Choose = Callable[..., Any]


def data_control(choose: Choose, data: str, buttons: bool = False) -> None:
    """The built-in data sets and this browser's own tables, each with the roles that it had."""
    me, key = visitor(), "control_data"
    keys = {own.source: key for key, own in me.tables.latest().items()}
    titles = {name: built_in_table(name).story.title for name in BUILT_IN}
    titles |= dict(sorted((own.source, own.title) for own in me.tables.latest().values()))

    def changed() -> None:
        new = st.session_state[key]
        choose(**({"data": OWN_DATA, TABLE: keys[new]} if new in keys else {"data": new}))

    own = own_data(me.link, me.tables)
    st.session_state[key] = own.source if own else data if data in BUILT_IN else None
    common: dict[str, Any] = {"label": "Data", "options": list(titles), "key": key}
    if buttons:
        st.pills(format_func=lambda n: plain(titles[n]), required=True, on_change=changed, **common)
    else:
        st.selectbox(format_func=titles.__getitem__, on_change=changed, **common)


def constraint_control(runner: Runner, choose: Choose) -> None:
    key, dataset = "control_constraint", runner.dataset
    reasons = {name: obstacle(name, runner.experiment, dataset) for name in CATALOGUE}
    refused = {CATALOGUE[name].title: f"Here {why}." for name, why in reasons.items() if why}
    chosen = list(chosen_levels(runner.experiment))

    def changed() -> None:
        choose(constraint=",".join(st.session_state[key]) or "none")

    st.session_state[key] = chosen
    st.multiselect(
        "Constraint",
        [name for name in CATALOGUE if name in chosen or not reasons[name]],
        format_func=lambda name: CATALOGUE[name].title,
        help="What the classifier must satisfy." + not_available(refused),
        placeholder="None",
        key=key,
        on_change=changed,
    )


def constraints_with(setting: str, experiment: Experiment) -> list[str]:
    """The chosen constraints whose level is a ``slack``, or those whose level is a ``target``."""
    return [n for n in chosen_levels(experiment) if level_setting(n, Experiment()) == setting]


def level_control(constraint: str, experiment: Experiment, choose: Choose) -> None:
    """One constraint's own slack or target."""
    setting = level_setting(constraint, Experiment())
    levels = chosen_levels(experiment)

    def changed(**values: float | None) -> None:
        choose(**settings_for(own_levels(experiment) | {constraint: values[setting]}))

    looks = {}
    if len(levels) > 1:
        label = f"{Experiment.title_of(setting)}: {CATALOGUE[constraint].title}"
        looks = {"label": label, "key": f"control_{setting}_{constraint}"}
    control(Experiment, setting, levels[constraint], changed, False, None, **looks)
