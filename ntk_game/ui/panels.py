"""The panels under the Play page's charts."""

from collections.abc import Callable
from functools import partial
from string import Template
from typing import Literal

import streamlit as st

from ntk_game.analysis.diagnosis import one_answer
from ntk_game.analysis.mixtures import uniform
from ntk_game.analysis.moves import moves
from ntk_game.analysis.verdict import ONE_ANSWER, diagnose
from ntk_game.experiment import Experiment
from ntk_game.export.run_file import run_bytes
from ntk_game.resources import ASSETS
from ntk_game.settings import Settings, setting
from ntk_game.studies.compare import MOST_PINS, Comparison, pin_of, pinned_settings, recall_gap
from ntk_game.studies.run import OneRun
from ntk_game.studies.splits import Splits
from ntk_game.training.driver import advance
from ntk_game.ui.page import Page
from ntk_game.ui.playback import Playback
from ntk_game.ui.sharing import current_address
from ntk_game.ui.show import downloads, show_chart, show_charts, show_notes, show_table
from ntk_game.ui.text import plain

CHALLENGE_GAP = 0.03
UNFINISHED = "This appears when the run reaches its end. Press Skip to end to hurry it."


class Panel(Settings):
    panel: Literal["verdict", "players", "compare", "challenge", "export"] = setting(
        "verdict", "Look closer", "More about this run.",
        names={
            "verdict": "Is it fair?",
            "players": "The players, in slow motion",
            "compare": "Compare runs",
            "challenge": "Challenge",
            "export": "Export",
        },
    )  # fmt: skip
    move: int = setting(0, "Move", "Slow motion: moves made since the step shown.", ge=0, le=3000)


def verdict(page: Page, playback: Playback) -> None:
    run = playback.run
    judgement, asked = st.columns(2, gap="large")
    with asked:
        for constraint in run.task.constraints:
            formula = f"${constraint.formula}$"
            st.markdown(f"**{plain(constraint.name)}.** {plain(constraint.sentence)} {formula}")
        st.caption(
            "*Recall* is the share of people with a positive outcome whom the model finds. The "
            "*current model* is the network as it is at one step. The *mixture* picks one of the "
            "models seen so far at random for each decision, leaving out the first tenth. The "
            "paper's guarantee is about the mixture."
        )
    if not playback.outcome:
        judgement.info(UNFINISHED)
        return
    found = diagnose(run)
    with judgement:
        box = {"good": st.success, "unsure": st.info, "bad": st.warning}[found.standing]
        box(plain(found.headline))
        for cause in found.causes:
            turn = Experiment.model_fields[cause.control].title if cause.control else None
            st.markdown(
                f"- {plain(cause.text)}" + (f" Control: **{plain(turn)}**." if turn else "")
            )
        st.caption(plain(found.tolerance))
    if run.task.constraints:
        _ten_splits(page)


def _ten_splits(page: Page) -> None:
    """Asked for anew for each run, because it is ten times the work."""
    this_run = page.experiment, page.bench.table.fingerprint

    def ask() -> None:
        st.session_state.repeated_run = this_run

    if st.session_state.get("repeated_run") != this_run:
        st.button("Bad luck or bad fit? Repeat over ten splits", on_click=ask)
        return
    findings = page.findings(Splits())
    show_notes(findings)
    for name in findings.report.charts:
        show_chart(findings, name, height=280)


def players(page: Page, playback: Playback) -> None:
    count = page.options(Panel).move
    frame = playback.shown if playback.shown < playback.end else 0
    run = playback.run.rewound(frame)
    run = advance(run, min(count // 3, run.experiment.steps - run.step - 1))
    picture, words = st.columns([2, 3], gap="large")
    with words:
        turn = count % 3
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Next move", type="primary", on_click=partial(page.choose, move=count + 1))
            st.button("Back", disabled=not count, on_click=partial(page.choose, move=count - 1))
            st.markdown(f"Step {run.step:,} → {run.step + 1:,}, move {turn + 1} of 3")
        move = moves(run)[turn]
        st.markdown(f"**{move.player}** {move.words}\n\n${move.rule}$")
        st.markdown("\n".join(f"- {plain(name)}: `{sums}`" for name, sums in move.lines))
        st.caption(
            "The three moves are shown in turn but happen at once: each uses the old state. "
            "Drag the timeline to start from another step."
        )
    drawing = Template((ASSETS / "web" / "players.svg").read_text("utf-8"))
    lit = {name: 1 if index == turn else 0.6 for index, name in enumerate(("theta", "xi", "lam"))}
    picture.image(
        drawing.substitute(lit),
        width="stretch",
        alt="The network reports its rates to the referee, and the bookkeeper its promises. "
        "The referee sends prices back to both.",
    )


def compare(page: Page, playback: Playback) -> None:
    pins, this = page.options(Comparison).pins, pin_of(page.experiment)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Pin this run",
            type="primary",
            disabled=this in pins or len(pins) == MOST_PINS,
            on_click=partial(page.choose, pins=(*pins, this)),
        )
        for index, (letter, pin) in enumerate(zip("ABCD", pins, strict=False)):
            others = pins[:index] + pins[index + 1 :]
            st.button(f"Open {letter}", on_click=partial(page.choose, **pinned_settings(pin)))
            st.button(
                f"Unpin {letter}", type="tertiary", on_click=partial(page.choose, pins=others)
            )
    if not pins:
        st.markdown("Pin this run, turn a control, and pin again. Up to four runs are overlaid.")
        return
    findings = page.findings(Comparison)
    show_charts(findings, "gap", "accuracy", height=300)
    show_table(findings, "values", "Exact values of each mixture")


def challenge(page: Page, playback: Playback) -> None:
    st.markdown(
        "**Reach the best test accuracy that you can, with a training recall gap under "
        f"{100 * CHALLENGE_GAP:g} points.** Keep the data and the seed, and turn anything else. "
        "Whoever opens your link gets the same run and the same score."
    )
    run = playback.run
    if len(run.dataset.groups) < 2:
        st.info("The challenge needs data with two or more groups.")
    elif not playback.outcome:
        st.info(UNFINISHED)
    else:
        gap = float(recall_gap(uniform(run).performance("train")))
        accuracy = float(uniform(run).performance("test").accuracy)
        entry = f"{run.dataset.story.title}, seed {run.experiment.seed}: gap {100 * gap:.2f} points"
        if one_answer(uniform(run)):
            st.warning(plain(f"No score. {ONE_ANSWER} {entry}."))
        elif gap < CHALLENGE_GAP:
            st.success(plain(f"Score: {accuracy:.2%}. {entry}. Hand in this link:"))
            st.code(current_address(), language=None, wrap_lines=True)
        else:
            st.warning(plain(f"No score: {accuracy:.2%} accurate, but too unequal. {entry}."))


def export(page: Page, playback: Playback) -> None:
    if not playback.outcome:
        st.info(UNFINISHED)
        return
    findings = page.findings(OneRun)
    titles = {name: f"Chart: {chart.title}" for name, chart in findings.report.charts.items()}
    titles |= {"classifiers": "Table: the four classifiers", "history": "Table: every checkpoint"}
    figures, whole = st.columns(2, gap="large")
    with figures:
        name = st.selectbox("What to export", list(titles), format_func=titles.__getitem__)
        downloads(findings, name, "run")
    with whole:
        st.download_button(
            "Save this run", partial(run_bytes, playback.run), "run.ntk", type="primary"
        )
        st.caption(
            "One file with the settings, every checkpoint and the columns that the run uses. "
            "Reopen it under Your data, with `ntk_game.load`, or with `ntk-game predict`."
        )


PANELS: dict[str, Callable[[Page, Playback], None]] = {
    panel.__name__: panel for panel in (verdict, players, compare, challenge, export)
}
