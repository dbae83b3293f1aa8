"""From the widths that a visitor has tried to the same figure in the lab."""

from collections.abc import Sequence

import streamlit as st

from ntk_game.experiment import Experiment
from ntk_game.resources import script
from ntk_game.settings import as_text
from ntk_game.studies.linearization.sweep.study import Lab
from ntk_game.studies.play.tried_widths import TriedWidths
from ntk_game.studies.registry import configure
from ntk_game.ui.frame.address import OF_THE_DATA, part_of, without
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.visitor import Link, visitor


def lab_link(page: Page, tried: Sequence[int]) -> Link:
    """With which the lab measures the same dots."""
    sweep, experiment = configure(Lab, TriedWidths(page.runner, tried).lab_settings())
    changed = experiment.differences(Experiment(**Lab.experiment_defaults)) | sweep.differences()
    link = {name: as_text(value) for name, value in without(changed, OF_THE_DATA).items()}
    kept = part_of(visitor().link, (*OF_THE_DATA, "projector"))
    return {"data": page.experiment.data} | kept | link | {"measure": "error"}


def open_lab(page: Page, tried: Sequence[int]) -> None:
    """Leave this page for the lab."""
    st.switch_page(script("lab"), query_params=lab_link(page, tried))
