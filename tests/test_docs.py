import doctest
import inspect
import re

import pytest

import ntk_game as ntk
from docs import write_reference
from ntk_game.export.study_result import StudyResult
from ntk_game.resources import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(examples(page)), str(page), "exec"), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#|/)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_is_what_the_code_declares():
    assert write_reference.PAGE.read_text("utf-8") == write_reference.reference()


def public_api():
    named = [getattr(ntk, name) for name in ntk.__all__]
    results = ntk.Trained, ntk.Shipped
    methods = [each for kind in results for name, each in vars(kind).items() if name[0] != "_"]
    functions = filter(
        inspect.isfunction, [*methods, StudyResult.figure, StudyResult.save, StudyResult.latex]
    )
    return [
        ntk,
        *(each for each in named if callable(each) and each not in results),
        *functions,
    ]


@pytest.fixture(scope="module")
def trained():
    return ntk.train("loans", steps=2000)


@pytest.mark.parametrize("thing", public_api(), ids=lambda thing: thing.__name__)
def test_each_part_of_the_api_has_an_example_that_runs(thing, trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"ntk": ntk, "trained": trained}
    example = doctest.DocTestParser().get_doctest(thing.__doc__, names, thing.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
    if inspect.isfunction(thing):
        for argument in inspect.signature(thing).parameters.keys() - {"self"}:
            assert f"{argument}: " in thing.__doc__
