"""Pinned runs. Each is a whole experiment, data included, and never changes."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from urllib.parse import parse_qsl, urlencode

import streamlit as st
from pydantic import field_validator

from ntk_game.errors import InputError
from ntk_game.experiment import Experiment
from ntk_game.export.study_result import StudyResult
from ntk_game.problems.levels import without_ignored_levels
from ntk_game.settings import Settings, as_text, setting
from ntk_game.studies.play.compare import LETTERS, MOST_PINS, Comparison
from ntk_game.typed_lists import CommaList
from ntk_game.ui.frame.address import OF_THE_DATA, TABLE, PageSettings, own_data, part_of, without
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.show import show_chart, show_table
from ntk_game.ui.frame.text import plain
from ntk_game.ui.frame.visitor import Link, visitor
from ntk_game.ui.player.playback import Playback


def _read(pin: str) -> Link:
    return dict(parse_qsl(pin, strict_parsing=True))


def _write(data: Link, experiment: Experiment) -> str:
    settings = without_ignored_levels(experiment).differences() | {"kappa": experiment.kappa}
    texts = {name: as_text(value) for name, value in without(settings, OF_THE_DATA).items()}
    return urlencode(data | texts, safe=",:")


class Pins(Settings):
    """The pinned runs, as the link holds them."""

    pins: CommaList[str] = setting(
        (), "Pinned runs", "Each is a link's settings, joined by &.", max_length=MOST_PINS
    )

    @field_validator("pins")
    @classmethod
    def _readable(cls, pins: tuple[str, ...]) -> tuple[str, ...]:
        for pin in pins:
            Experiment(**without(_read(pin), [TABLE]))
        return pins


def _data_of(page: Page) -> Link:
    """The open page's data, which its link leaves out if it is the default."""
    link = visitor().link
    return {"data": link.get("data", page.page_settings.defaults["data"])} | part_of(
        link, OF_THE_DATA
    )


def settle_pins(page: Page) -> None:
    """A pin in a link may leave out the data. It then means the link's, and from now on says so."""
    pins = [_read(pin) for pin in page.options(Pins).pins]
    if any("data" not in pin for pin in pins):
        page.choose(pins=[_whole(page, pin) for pin in pins])
        page.write_address()
        visitor().has_acted = False


def _whole(page: Page, pin: Link) -> str:
    data = part_of(pin, OF_THE_DATA) if "data" in pin else _data_of(page)
    return _write(data, _settings(pin))


def _settings(pin: Link) -> Experiment:
    return Experiment(**without(pin, OF_THE_DATA))


def compare(page: Page, playback: Playback) -> None:
    """Pin the open run, and overlay the pinned runs of each table."""
    pins = page.options(Pins).pins
    this = _write(_data_of(page), page.experiment)
    obstacle = None
    if this in pins:
        obstacle = "It is pinned."
    elif len(pins) == MOST_PINS:
        obstacle = "Unpin one first."
    st.button(
        "Pin this run",
        type="primary",
        disabled=bool(obstacle),
        help=obstacle,
        on_click=partial(page.choose, pins=(*pins, this)),
    )
    if not pins:
        st.markdown("Pin this run, turn a control, and pin again. Up to four runs are overlaid.")
    by_data = defaultdict(list)
    for pin in pins:
        by_data[urlencode(part_of(_read(pin), OF_THE_DATA))].append(pin)
    for number, (data, own) in enumerate(by_data.items()):
        _show_group(page, _read(data), own, f"pins_{number}")


def _show_group(page: Page, data: Link, pins: list[str], key: str) -> None:
    """The pinned runs on one table."""
    me = visitor()
    try:
        runner = PageSettings().runner(data, me.tables)
        own = own_data(data, me.tables)
        title = own.title if own else runner.dataset.story.title
    except InputError as error:
        _buttons(page, "Other data", pins, key)
        st.warning(plain(error))
        return
    _buttons(page, title, pins, key)
    study = Comparison(pins=tuple(_write({}, _settings(_read(pin))) for pin in pins))
    with page.working() as working:
        result = StudyResult.compute(study, replace(runner, progress=working.progress))
    for column, name in zip(st.columns(2), ("gap", "accuracy"), strict=True):
        with column:
            show_chart(result, name, height=300, key=f"{key}_{name}")
    show_table(result, "values", f"Exact values of each mixture, on {title}", key=key)


def _buttons(page: Page, title: str, pins: list[str], key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"On **{plain(title)}**:", width="content")
        for letter, pin in zip(LETTERS, pins, strict=False):
            st.button(f"Open {letter}", f"{key}_open_{letter}", on_click=_open, args=(page, pin))
            st.button(
                f"Unpin {letter}",
                f"{key}_unpin_{letter}",
                type="tertiary",
                on_click=_unpin,
                args=(page, pin),
            )


def _open(page: Page, pin: str) -> None:
    defaults = dict.fromkeys(Experiment.model_fields)
    page.choose(**defaults | _read(_whole(page, _read(pin))))


def _unpin(page: Page, pin: str) -> None:
    page.choose(pins=[other for other in page.options(Pins).pins if other != pin])
