"""One page on a shipped classifier: its data, its constraint, each group's rates, its limits."""

from functools import cache

import jinja2
import numpy as np

from ntk_game import __version__
from ntk_game.evaluation.history import Performance
from ntk_game.evaluation.intervals import share_interval
from ntk_game.evaluation.mixtures import Mixture
from ntk_game.evaluation.picking import Picked
from ntk_game.evaluation.verdict.verdict import judge
from ntk_game.experiment import Experiment
from ntk_game.resources import ASSETS
from ntk_game.settings import as_text
from ntk_game.wording import counted, listed, quoted

RATES = ("Accuracy", "Recall", "False alarms", "Precision", "Predicted positive")
FEW_ROWS = 50
MOST_INPUTS = 15


@cache
def _template() -> jinja2.Template:
    text = (ASSETS / "report.html").read_text("utf-8")
    return jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(text)


def report_page(picked: Picked, epsilon: float) -> str:
    """HTML that needs nothing else, and prints on one sheet."""
    mixture = picked.mixture
    run = mixture.run
    dataset = run.dataset
    changed = run.experiment.without_folder().differences()
    changed.pop("data", None)
    return _template().render(
        title=picked.title,
        story=dataset.story,
        kind=_kind(picked, epsilon),
        label=quoted(dataset.schema.label),
        training_rows=counted(len(dataset.train.z), "row"),
        test_rows=counted(len(dataset.test.z), "row"),
        provenance=_provenance(mixture),
        inputs=listed(dataset.encoder.inputs, MOST_INPUTS),
        fingerprint=dataset.table.fingerprint,
        constraints=run.task.constraints,
        verdict=judge(mixture, explained=False),
        rates=RATES,
        groups=group_rates(mixture.performance("test")),
        limits=_limits(picked),
        settings="; ".join(
            f"{Experiment.title_of(name)} = {as_text(value)}" for name, value in changed.items()
        ),
        version=__version__,
    )


def _provenance(mixture: Mixture) -> str:
    """On the validation rows and the weights, if there are any."""
    dataset = mixture.run.dataset
    sentences = []
    if mixture.judged_on == "validation":
        rows = counted(len(dataset.split("validation").z), "validation row")
        sentences.append(f"It was picked on {rows}.")
    if weights := dataset.summary["weight"]:
        sentences.append(
            f"All figures count each row by its weight in {quoted(weights['column'])}."
        )
    return " ".join(sentences)


def _kind(picked: Picked, epsilon: float) -> str:
    mixture = picked.mixture
    network = f"{counted(mixture.run.experiment.width, 'neuron')}"
    kind = f"One network of {network}. It tosses no coin."
    if len(mixture.members) > 1:
        kind = f"Each decision draws one of {len(mixture.members)} networks of {network}."
    if picked.name == "shrunk" and epsilon:
        kind += f" It was allowed to pass the limit by ε = {epsilon:g}."
    return kind


def group_rates(performance: Performance) -> list[tuple[str, int, list[str]]]:
    """For everyone and then each group: its name, its rows, and `RATES` with their intervals."""
    said = performance.said_positive
    sizes = performance.sizes
    parts = [("Everyone", said.sum(axis=0), sizes.sum(axis=0))]
    names = (*performance.groups, "In no compared group") if performance.groups else ()
    parts += zip(names, said, sizes, strict=False)
    return [
        (name, round(rows.sum()), _rates(*own, *rows)) for name, own, rows in parts if rows.any()
    ]


def _rates(false: float, true: float, negatives: float, positives: float) -> list[str]:
    rows = negatives + positives
    fractions = (
        (true + negatives - false, rows),
        (true, positives),
        (false, negatives),
        (true, true + false),
        (true + false, rows),
    )
    return [_with_interval(*fraction) for fraction in fractions]


def _with_interval(count: float, total: float) -> str:
    if not total:
        return "–"
    share, low, high = np.multiply(100, share_interval(count, total))
    return f"{share:.1f} ({low:.1f}–{high:.1f})"


def _limits(picked: Picked) -> list[str]:
    mixture = picked.mixture
    limits = [
        "The constraint was imposed on the training rows. The test rows come from the same table, "
        "so they say nothing of other people, places or years.",
        "It learnt the outcome as it was recorded, with any bias in that record. Equal rates of "
        "one kind do not make it fair in another.",
    ]
    if len(mixture.members) > 1:
        limits.append(
            "Two people who are nearly alike can get different decisions. The rates above are "
            "averages over the draws."
        )
    if picked.name == "averaged":
        limits.append("No theorem covers a mean of weights. The figures above are the evidence.")
    return [*limits, *_group_limits(mixture)]


def _group_limits(mixture: Mixture) -> list[str]:
    dataset = mixture.run.dataset
    limits = [
        f"It reads the group column {quoted(column)} when it decides."
        if column in dataset.encoder.inputs
        else f"It does not read {quoted(column)}, though other inputs may stand in for it."
        for column in dataset.summary["group_columns"]
    ]
    sizes = mixture.performance("test").sizes
    if small := [
        name for name, rows in zip(dataset.groups, sizes, strict=False) if rows.min() < FEW_ROWS
    ]:
        limits.append(
            f"Some rates rest on fewer than {FEW_ROWS} test rows, and say little: {listed(small)}."
        )
    return limits
