"""Print the benchmark tables. Name parts to run only those. Close other programs first."""

import argparse
import importlib
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pandas as pd

PARTS = (
    "steps",
    "fair",
    "estimator",
    "sweep",
    "table_one",
    "dual_ascent",
    "tables",
    "commands",
    "studies",
    "predict",
    "screen",
    "sections",
    "memory",
    "classroom",
    "room",
    "site",
)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return "" if value is None else str(value)


def _print_part(part: str) -> None:
    table = pd.DataFrame(importlib.import_module(f"benchmarks.{part}").measure())
    lines = [table.columns, ["---"] * table.shape[1], *table.map(_cell).to_numpy()]
    print(f"\n## {part}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"From: {', '.join(PARTS)}.")
    for part in parser.parse_args().parts or PARTS:
        # A process each, or one part's settings and peak memory would pass to the next.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            fresh.submit(_print_part, part).result()
