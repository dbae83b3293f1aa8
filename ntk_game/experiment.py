"""The settings of one training run. Each name, range and help text is stated here, once."""

from pathlib import PurePath
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, field_serializer, field_validator, model_validator

from ntk_game.changes import Change, parse_change
from ntk_game.parts import ALGORITHMS, MODELS, REFEREES, titles_of
from ntk_game.scale import Scale
from ntk_game.settings import Settings, as_text, one_of, setting
from ntk_game.typed_lists import CommaList
from ntk_game.wording import typed

LIVE_SETTINGS = ("radius", "kappa", "eta_theta", "eta_xi", "eta_lambda")
"""Settings that may change in mid-run."""

FILE_SETTINGS = ("sheet", "header", "encoding", "decimal")
"""Settings that say how a file is read."""

SHARES = ("test_share", "validation_share")
"""Settings that say how many rows are held out at random."""

TABLE_SETTINGS = (
    *FILE_SETTINGS,
    *("label", "positive", "threshold"),
    *("group", "group_threshold", "groups"),
    *("drop", "keep", "categorical", "flips"),
    *("weight", "split", *SHARES),
)
"""Settings that belong to one table, and mean nothing for another."""

OWN_DATA = "own"
"""The value of ``data`` for a table that lives in memory: an upload or a DataFrame."""

MOST_CHECKPOINTS = 200

_STEP_STOPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 5, 10)

CommaText = Annotated[str, BeforeValidator(lambda v: as_text(v) if type(v) in (list, tuple) else v)]
"""Text, which Python may also give as a list of its parts."""


class Experiment(Settings):
    """Everything that decides a run's numbers, apart from the table's contents.

    Args:
        **values: Any of the settings below, as values or as the text of a link or a flag.

    Example:
        >>> ntk.Experiment(width="64").replace(kappa=0.1).differences()
        {'width': 64, 'kappa': 0.1}
    """

    data: str = setting("compas", "Data", "A built-in data set, or the path of a table.")
    sheet: str | None = setting(None, "Sheet", "A workbook's sheet. If not set, the largest.")
    header: Literal["auto", "yes", "no"] = setting(
        "auto",
        "Header",
        "Whether a row names the columns. Without one they are column 1, column 2 and so on.",
        names={"auto": "Find it", "yes": "Yes, a row names the columns", "no": "No, there is none"},
    )
    encoding: str | None = setting(
        None, "Encoding", "How a text file stores letters, such as utf-8. If not set, a guess."
    )
    decimal: Literal["point", "comma"] | None = setting(
        None,
        "Decimal mark",
        "With point, 1,234 is over a thousand; with comma, it is under two. If not set, a guess.",
        names={"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"},
    )
    label: str | None = setting(None, "Outcome column", "The column to predict.")
    positive: str | None = setting(None, "Positive value", "The outcome that counts as positive.")
    threshold: float | None = setting(
        None, "Positive from", "For a numeric outcome: the least number that counts as positive."
    )
    group: CommaText | None = setting(
        None,
        "Group column",
        "The column that says who is in which group. Several, as in race,sex, are combined.",
    )
    group_threshold: float | None = setting(
        None, "Cut groups at", "For a numeric group column: compare rows below and from this value."
    )
    groups: CommaList[str] = setting((), "Groups to compare", "Values of the group column.")
    drop: CommaList[str] = setting((), "Columns to leave out", "The network does not see these.")
    keep: CommaList[str] = setting(
        (), "Columns to keep", "Use these as they are, though they look like identifiers or slips."
    )
    categorical: CommaList[str] = setting(
        (), "Columns of categories", "Read these as categories, even codes such as 171 or NA."
    )
    flips: CommaList[str] = setting(
        (), "Columns to flip", "The protected columns of the counterfactual constraint."
    )
    weight: str | None = setting(
        None, "Weight column", "How much each row counts. A weight of 2 is the same row twice."
    )
    split: str | None = setting(
        None,
        "Split column",
        "It says train, validation or test in each row. If not set, rows are split at random.",
    )
    test_share: float = setting(
        0.3,
        "Test share",
        "The share of the rows that is set aside to test on.",
        gt=0,
        lt=1,
        stops=(0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5),
    )
    validation_share: float = setting(
        0.0,
        "Validation share",
        "The share of the rows that is set aside to pick the model on. At 0, it is picked on the "
        "training rows.",
        ge=0,
        lt=1,
        stops=(0, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4),
    )

    constraint: str = setting(
        "equal-opportunity",
        "Constraint",
        "What the classifier must satisfy. Join several with commas; recall:0.8 sets one's level.",
    )
    slack: float = setting(
        0.0,
        "Allowed gap (slack)",
        "How far the groups' rates may differ: 0.03 is 3 points.",
        ge=0,
        le=1,
        stops=(0, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1),
    )
    target: float | None = setting(
        None,
        "Target level",
        "The level that a metric must reach, or stay under, from 0 to 1.",
        ge=0,
        le=1,
    )
    objective: Literal["loss", "g-mean", "h-mean", "q-mean"] = setting(
        "loss",
        "Objective",
        "Minimise the loss, or maximise a mean of the two classes' recalls.",
        names={"loss": "Loss", "g-mean": "G-mean", "h-mean": "H-mean", "q-mean": "Q-mean"},
    )
    loss: Literal["cross-entropy", "hinge"] = setting(
        "cross-entropy",
        "Loss h₀",
        "The penalty for a wrong or unsure prediction.",
        names={"cross-entropy": "Cross-entropy", "hinge": "Hinge"},
    )
    surrogates: Literal["corrected", "printed"] = setting(
        "corrected",
        "Surrogates",
        "Example 1 prints them with the signs reversed.",
        names={"corrected": "Corrected", "printed": "As printed"},
    )

    algorithm: Annotated[str, one_of(ALGORITHMS)] = setting(
        "game",
        "Algorithm",
        "The paper's three-player game, or the poster's dual ascent.",
        names=titles_of(ALGORITHMS),
    )
    model: Annotated[str, one_of(MODELS)] = setting(
        "network",
        "Model",
        "The network, its linearization, or the limit of infinite width.",
        names=titles_of(MODELS),
    )
    referee: Annotated[str, one_of(REFEREES)] = setting(
        "ascent",
        "Referee",
        "The rule by which the prices λ answer a broken constraint.",
        names=titles_of(REFEREES),
    )
    gain: float = setting(
        0.3,
        "Referee's gain",
        "The price that νPI and the augmented Lagrangian add for the present violation.",
        ge=0,
        le=1000,
        stops=(0, 0.03, 0.1, 0.3, 1, 3, 10),
    )
    smoothing: float = setting(
        0.99,
        "Referee's smoothing ν",
        "The share of its moving average of the violation that νPI keeps at each move.",
        ge=0,
        lt=1,
        stops=(0, 0.5, 0.9, 0.99, 0.999),
    )
    optimizer: Literal["sgd", "adam"] = setting(
        "sgd",
        "Network's optimizer",
        "The paper's plain gradient steps, or Adam, which sizes each weight's step for itself.",
        names={"sgd": "Plain steps", "adam": "Adam"},
    )
    schedule: Literal["constant", "falling"] = setting(
        "constant",
        "Network's schedule",
        "Its step size stays as it is, or falls in a straight line to 0 at the last step.",
        names={"constant": "Constant", "falling": "Falling"},
    )
    width: int = setting(
        201,
        "Width m",
        "The number of hidden neurons. A wider network stays closer to linear.",
        ge=1,
        le=65_536,
        stops=(1, 2, 4, 8, 16, 32, 64, 128, 201, 256, 512, 1024, 2048, 4096, 8192, 16_384),
    )
    radius: float = setting(
        10.0,
        "Radius D",
        "How far the weights may move from where they started.",
        ge=0.001,
        le=1000,
        stops=(0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 1, 2, 3, 5, 10, 20, 30, 50, 100),
    )
    alpha: float = setting(
        1.0,
        "Starting scale α",
        "How long the first weights are. Long ones hardly turn, so the network stays close to "
        "linear; short ones turn freely. The function that it starts from is the same.",
        ge=0.001,
        le=1000,
        stops=(0.01, 0.03, 0.1, 0.3, 1, 4, 10, 30, 100, 1000),
    )
    scaling: Literal["ntk", "mean-field"] = setting(
        "ntk",
        "Scaling with width",
        "The paper keeps α as the network widens. Mean-field scaling divides it by √m.",
        names={"ntk": "The paper's (NTK)", "mean-field": "Mean-field"},
    )
    kappa: float = setting(
        1.0,
        "Multiplier cap κ",
        "The highest price that the referee may put on a broken constraint. 0 turns it off. "
        "Dual ascent has no cap, so there only 0 matters.",
        ge=0,
        le=1000,
        stops=(0, 0.001, 0.003, 0.01, 0.02, 0.03, 0.05, 0.1, 0.3, 1, 3, 10, 30, 100),
    )
    steps: int = setting(
        10_000,
        "Steps T",
        "The number of gradient steps.",
        ge=1,
        le=10_000_000,
        stops=(100, 200, 300, 1000, 3000, 4000, 10_000, 30_000, 100_000, 300_000, 1_000_000),
    )
    batch_size: int = setting(
        16,
        "Batch size",
        "Rows drawn from each distribution at each step of the game.",
        ge=1,
        le=1024,
        stops=(1, 2, 4, 8, 16, 32, 64, 128, 256),
    )
    checkpoints: int = setting(
        MOST_CHECKPOINTS,
        "Checkpoints",
        "The most models kept along the way. Fewer are quicker.",
        ge=1,
        le=MOST_CHECKPOINTS,
    )
    seed: int = setting(
        0, "Seed", "Decides the split, the first weights and the batches.", ge=0, le=2**32 - 1
    )

    step_sizes: Literal["calm", "oscillating", "theorem-printed", "theorem-corrected"] = setting(
        "calm",
        "Step sizes",
        "A preset for the three players' step sizes in the game.",
        names={
            "calm": "Calm",
            "oscillating": "Oscillating, like Figure 2",
            "theorem-printed": "Theorem 11, as printed",
            "theorem-corrected": "Theorem 11, corrected",
        },
    )
    eta_theta: float | None = setting(
        None,
        "Network's step η(θ)",
        "Overrides the preset. In dual ascent: about how far a round's first step moves θ.",
        ge=0,
        le=1000,
        stops=_STEP_STOPS,
    )
    eta_xi: float | None = setting(
        None, "Bookkeeper's step η(ξ)", "Overrides the preset.", ge=0, le=1000, stops=_STEP_STOPS
    )
    eta_lambda: float | None = setting(
        None,
        "Referee's step η(λ)",
        "Overrides the preset. Dual ascent otherwise picks one to suit each constraint.",
        ge=0,
        le=1000,
        stops=(*_STEP_STOPS, 30, 100),
    )
    start_price: float = setting(
        0.0,
        "Starting price",
        "The first inequality's price at step 0 of the game, up to κ. With the referee's step at "
        "0 it stays there, and you are the referee.",
        ge=0,
        le=1000,
        stops=(0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1),
    )
    eliminate_xi: bool = setting(
        False, "Eliminate ξ", "For linear constraints: the referee prices the rates directly."
    )
    inner_steps: int = setting(
        100,
        "Inner steps",
        "Dual ascent: gradient steps between two multiplier steps.",
        ge=2,
        le=10_000,
        stops=(10, 25, 50, 100, 200, 500),
    )
    inner_start: Literal["fresh", "warm"] = setting(
        "fresh",
        "Inner start",
        "Dual ascent: begin each round anew, or from the last solution.",
        names={"fresh": "Fresh", "warm": "Warm"},
    )

    changes: CommaList[Annotated[Change, BeforeValidator(parse_change)]] = setting(
        (), "Mid-run changes", "Each is step:setting:value, such as 2000:kappa:0.1.", max_length=200
    )

    @field_validator("changes")
    @classmethod
    def _in_step_order(cls, changes: tuple[Change, ...]) -> tuple[Change, ...]:
        return tuple(sorted(changes, key=lambda change: change.step))

    @field_serializer("changes")
    def _changes_as_text(self, changes: tuple[Change, ...]) -> list[str]:
        return [str(change) for change in changes]

    @model_validator(mode="after")
    def _check_changes(self) -> Self:
        for change in self.changes:
            if change.name not in LIVE_SETTINGS:
                raise ValueError(
                    f"changes: {typed(change.name)} cannot change in mid-run. "
                    f"These can: {', '.join(LIVE_SETTINGS)}."
                )
            if not 0 < change.step < self.steps:
                raise ValueError(f"changes: step {change.step} is not between 0 and {self.steps}.")
            Experiment().replace(**{change.name: change.value})
        return self

    @model_validator(mode="after")
    def _check_shares(self) -> Self:
        if self.test_share + self.validation_share >= 1:
            raise ValueError(
                "test_share and validation_share leave no rows to train on. Lower one."
            )
        for name in SHARES:
            if self.split and getattr(self, name) != Experiment.model_fields[name].default:
                raise ValueError(
                    f"split and {name} both say which rows are held out. Set only one."
                )
        return self

    @property
    def scale(self) -> Scale:
        """How long the first weights are."""
        return Scale(self.alpha, self.scaling)

    def without_folder(self) -> Self:
        """As it is written into an export, which names the data's file but not where it lies."""
        name = PurePath(self.data).name
        if name != self.data and "." not in name:
            name = f"./{name}"  # a bare word could be taken for a built-in data set
        return self.model_copy(update={"data": name})

    def at(self, step: int) -> Self:
        """The settings under which the step from ``step`` to ``step + 1`` is taken."""
        if not self.changes:
            return self
        in_force = {change.name: change.value for change in self.changes if change.step <= step}
        return self.model_copy(update={**in_force, "changes": ()})

    def changed_at(self, step: int, **values: float) -> Self:
        """Fork at ``step``: keep what came before, forget what came after, apply ``values``."""
        if step == 0:
            return self.replace(changes=(), **values)
        earlier = [
            change
            for change in self.changes
            if change.step < step or (change.step == step and change.name not in values)
        ]
        return self.replace(changes=earlier + [(step, *item) for item in values.items()])

    def unconstrained(self) -> Self:
        """The same run with κ = 0 throughout, minimising the loss."""
        changes = [change for change in self.changes if change.name != "kappa"]
        return self.replace(kappa=0, objective="loss", changes=changes)
