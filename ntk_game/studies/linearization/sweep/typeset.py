"""A sweep's slopes as a table for a paper."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ntk_game.studies.linearization.sweep.measures import (
    KINDS,
    SYMBOLS,
    Measure,
    held_at,
    signed,
    slope_text,
)
from ntk_game.studies.linearization.sweep.setup import Setup
from ntk_game.studies.linearization.sweep.slopes import Against, Slope
from ntk_game.studies.study import Typeset


def typeset_slopes(
    setup: Setup, measures: Mapping[str, Measure], held: Mapping[Against, Any]
) -> Typeset:
    """The slopes of the charts that are shown: a row for each kind of θ, a column for a measure."""
    results = setup.results
    rows = []
    ranges = []
    for against, value in held.items():
        fits = {
            kind: [results.slope(each.column, kind, against, value) for each in measures.values()]
            for kind in results.grid.directions
        }
        found = [fit for own in fits.values() for fit in own if fit]
        if not found:
            continue
        symbol = SYMBOLS[against]
        for kind, own in fits.items():
            rows.append([symbol, KINDS[kind], *(slope_text(fit) if fit else "–" for fit in own)])
        if results.grid.method.in_paper:
            claimed = (signed(each.bounds_slope(against)) for each in measures.values())
            rows.append([symbol, "Proposition 8, corrected", *claimed])
        ranges.append(f"Slopes in {symbol} are at {held_at(against, value)}, {_range(found)}.")

    columns = ["Slope in", "Move θ", *(each.short_title for each in measures.values())]
    intervals = ", with 95% intervals over seeds" if len(results.grid.seeds) > 1 else ""
    sentences = [f"Log-log slopes on {setup.subject}{intervals}.", *ranges, setup.method]
    if results.grid.method.in_paper:
        sentences.append(setup.premise.sentence)
    return Typeset(pd.DataFrame(rows, columns=columns), " ".join(sentences))


def _range(fits: list[Slope]) -> str:
    low = min(fit.fit_from for fit in fits)
    high = max(fit.fit_to for fit in fits)
    return f"fitted from {low:,.7g} to {high:,.7g}"
