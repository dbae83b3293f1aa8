"""The story's words are few, and its claims hold on seeds that nobody picked."""

import html
import re

import pytest

from ntk_game.lessons.departures import mathematics
from ntk_game.lessons.story import story
from ntk_game.lessons.terms import with_terms
from ntk_game.runner.runner import Runner

STEPS = pytest.mark.parametrize("step", story().steps, ids=lambda step: step.title)


@STEPS
def test_a_step_has_at_most_fifty_words_and_its_new_word_is_in_the_glossary(step):
    assert len(re.findall(r"[\w']+", step.text)) <= 50
    for new_word in re.findall(r"\*\*(.+?)\*\*", step.text):
        assert 'class="term"' in with_terms(new_word)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))]
)
def test_each_finding_is_the_one_stated_where_it_is_usual(seed):
    checked = 0
    for step in story().steps:
        for finding in step.findings:
            for value in finding.usual_at if step.slider else [None]:
                runner = Runner.of(story().experiment(step, value, seed))
                assert step.finding(runner) == finding, (value, step.outcome(runner))
                assert step.outcome(runner).endswith(finding.so)
                checked += 1
    assert checked > 20


def test_the_reader_can_level_the_bars_by_hand():
    (step,) = (each for each in story().steps if each.title == "You are the referee")
    runners = (Runner.of(story().experiment(step, price)) for price in step.slider.stops)
    assert any("Nearly level" in step.outcome(runner) for runner in runners)


def test_a_term_is_marked_once_as_a_whole_word_and_other_text_stays_text():
    marked = with_terms("Recall gap <b>, recall gap and recall; M, 5m, y⁰ and cross-entropy-loss")
    terms = re.findall(r'data-meaning="([^"]*)">([^<]*)</span>', marked)
    assert [word for _, word in terms] == ["Recall gap", "recall", "y⁰"]
    assert html.unescape(terms[1][0]) == mathematics().glossary["Recall"].meaning + "."
    assert "&lt;b&gt;" in marked
