"""The panels under the Play page's charts."""

from collections.abc import Callable
from functools import partial
from string import Template
from typing import Literal

import streamlit as st

from ntk_game.data.builtin import BUILT_IN
from ntk_game.evaluation.mixtures import uniform
from ntk_game.evaluation.verdict.diagnosis import find_causes
from ntk_game.evaluation.verdict.verdict import ONE_ANSWER, judge
from ntk_game.experiment import TABLE_SETTINGS, Experiment
from ntk_game.export.run_file import run_bytes
from ntk_game.parts import ALGORITHMS
from ntk_game.resources import web_file
from ntk_game.settings import Settings, setting
from ntk_game.studies.play.challenge import ONLY_BUILT_IN, TASK, Score, is_a_challenge
from ntk_game.studies.play.one_run import OneRun
from ntk_game.studies.play.splits import Splits
from ntk_game.training.driver import advance, next_moves
from ntk_game.training.run import Run
from ntk_game.ui.frame.advice import show_causes
from ntk_game.ui.frame.layout import explained
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.sharing import current_address
from ntk_game.ui.frame.show import downloads, show_chart, show_notes
from ntk_game.ui.frame.text import plain
from ntk_game.ui.player.pins import compare
from ntk_game.ui.player.playback import Playback
from ntk_game.ui.room.elsewhere import open_board, show_entry_form

MOST_MOVES = 3000
UNFINISHED = "This appears when the run reaches its end. Press Skip to end to hurry it."


class Panel(Settings):
    """Which panel is open, and how far slow motion has gone."""

    panel: Literal["verdict", "players", "compare", "challenge", "export"] = setting(
        "verdict",
        "Look closer",
        "More about this run.",
        names={
            "verdict": "The verdict",
            "players": "The players, in slow motion",
            "compare": "Compare runs",
            "challenge": "Challenge",
            "export": "Export",
        },
    )
    move: int = setting(
        0, "Move", "Slow motion: moves made since the step shown.", ge=0, le=MOST_MOVES
    )


def verdict(page: Page, playback: Playback) -> None:
    """Is it fair? For the step on screen; causes are sought only at the end."""
    run = playback.run
    judgement, asked = st.columns(2, gap="large")
    with asked:
        for constraint in run.task.constraints:
            formula = f"${constraint.formula}$"
            st.markdown(f"**{plain(constraint.name)}.** {plain(constraint.sentence)} {formula}")
        explained(
            "This verdict, like the paper's guarantee, is about the mixture, and not about the "
            "current model. It is judged on the training rows, and checked on new people."
        )
    is_at_end = playback.paused_step is None
    if not (playback.summary if is_at_end else playback.shown == playback.cursor):
        judgement.info(UNFINISHED)
        return
    if not is_at_end:
        run = run.rewound(playback.shown)
    mixture = uniform(run)
    with judgement:
        found = judge(mixture, explained=False)
        box = {"good": st.success, "unsure": st.info, "bad": st.warning}[found.standing]
        when = "At the end of training" if is_at_end else f"So far, at step {run.step:,}"
        box(plain(f"{when}. {found.headline}"))
        if is_at_end:
            with page.working() as runner:
                causes = find_causes(mixture, runner.progress)
            show_causes(page, causes)
        st.caption(plain(found.tolerance))
    if run.task.constraints and is_at_end and not run.experiment.split:
        _ten_splits(page)


def _ten_splits(page: Page) -> None:
    """Asked for anew for each run, because it is ten times the work."""
    this_run = page.experiment, page.runner.table.fingerprint

    def ask() -> None:
        st.session_state.repeated_run = this_run

    if st.session_state.get("repeated_run") != this_run:
        st.button("Bad luck or bad fit? Repeat over ten splits", on_click=ask)
        return
    result = page.result(Splits())
    show_notes(result)
    for name in result.report.charts:
        show_chart(result, name, height=280)


def players(page: Page, playback: Playback) -> None:
    """One step in slow motion, a player at a time."""
    if not playback.run.algorithm.has_moves:
        title = ALGORITHMS[page.experiment.algorithm].title.lower()
        st.info(f"Slow motion shows the three-player game, and this run is {title}.")
        page.offer("Play the game instead", algorithm=Experiment().algorithm)
        return
    if playback.shown < playback.cursor:
        st.info(UNFINISHED)
        return
    # Under finished charts it shows the run's last stretch, since no step follows the end.
    run = playback.run.rewound(min(playback.shown, playback.end - 1))
    last_move = min(3 * (run.experiment.steps - run.step) - 1, MOST_MOVES)
    count = min(page.options(Panel).move, last_move)
    run = advance(run, count // 3)
    picture, words = st.columns([4, 5])
    with words:
        turn = count % 3
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Next move",
                type="primary",
                disabled=count == last_move,
                help="This is the last move from here." if count == last_move else None,
                on_click=partial(page.choose, move=count + 1),
            )
            st.button("Back", disabled=not count, on_click=partial(page.choose, move=count - 1))
            st.markdown(f"Step {run.step:,} → {run.step + 1:,}, move {turn + 1} of 3")
        move = next_moves(run)[turn]
        st.markdown(f"**{move.player}** {move.words}\n\n${move.rule}$")
        st.markdown("\n".join(f"- {plain(name)}: `{sums}`" for name, sums in move.lines))
        st.caption(
            "The three moves are shown in turn but happen at once: each uses the old state. "
            "Drag the timeline to start from another step."
        )
    drawing = Template(web_file("players.svg"))
    lit = {name: 1 if index == turn else 0.6 for index, name in enumerate(("theta", "xi", "lam"))}
    picture.image(
        drawing.substitute(lit),
        width="stretch",
        alt="The network reports its rates to the referee, and the bookkeeper its promises. "
        "The referee sends prices back to both.",
    )


def challenge(page: Page, playback: Playback) -> None:
    """The best test accuracy under a gap, scored on the run that is open."""
    st.markdown(f"**{TASK}** Keep the data and the seed, and turn anything else.")
    experiment = playback.run.experiment
    in_a_room = open_board()
    if not is_a_challenge(experiment):
        st.info(f"No score: {ONLY_BUILT_IN}")
        if not in_a_room:
            data = experiment.data if experiment.data in BUILT_IN else "loans"
            page.offer("Use the challenge's problem", data=data, **dict.fromkeys(TABLE_SETTINGS))
    elif not playback.summary:
        st.info(UNFINISHED)
    else:
        _show_score(playback.run, with_link=not in_a_room)
    if in_a_room:
        show_entry_form(page, *in_a_room)


def _show_score(run: Run, with_link: bool) -> None:
    score = Score.of(run)
    problem = f"{run.dataset.story.title}, seed {run.experiment.seed}"
    entry = f"{problem}: gap {100 * score.gap:.2f} points"
    if score.gives_one_answer:
        st.warning(plain(f"No score. {ONE_ANSWER} {entry}."))
    elif not score.counts:
        st.warning(plain(f"No score: {score.accuracy:.2%} accurate, but too unequal. {entry}."))
    else:
        st.success(plain(f"Score: {score.accuracy:.2%}. {entry}."))
        if with_link:
            st.markdown("Hand in this link. Whoever opens it gets the same run and the same score.")
            st.code(current_address(), language=None, wrap_lines=True)


def export(page: Page, playback: Playback) -> None:
    """Any chart or table of the finished run, and the run itself."""
    if not playback.summary:
        st.info(UNFINISHED)
        return
    result = page.result(OneRun)
    titles = {name: f"Chart: {chart.title}" for name, chart in result.report.charts.items()}
    titles |= {"classifiers": "Table: the classifiers", "history": "Table: every checkpoint"}
    single, whole = st.columns(2, gap="large")
    with single:
        name = st.selectbox("What to export", list(titles), format_func=titles.__getitem__)
        downloads(result, name, "run")
    with whole:
        st.download_button(
            "Save this run",
            partial(run_bytes, playback.run),
            "run.ntk",
            type="primary",
            on_click="ignore",
        )
        st.caption(
            "One file with the settings, every checkpoint and the columns that the run uses. "
            "Reopen it under Your data, with `ntk_game.load`, or with `ntk-game predict`."
        )


PANELS: dict[str, Callable[[Page, Playback], None]] = {
    panel.__name__: panel for panel in (verdict, players, compare, challenge, export)
}
