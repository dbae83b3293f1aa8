"""Every study: as a command at its defaults, and in Python on another seed and on a large table.

Nothing is imported at the top, where it would be part of the command's time.
"""

import json
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROWS = 20_000
MOST_SECONDS = 30
ROLES = {"label": "outcome", "positive": "yes", "group": "sex"}


def _time_in_python(name: str, table: str) -> dict[str, Any]:
    """It follows the command in that command's process, so the small case compiles nothing."""
    import ntk_game as ntk
    from ntk_game.studies.registry import find_study

    study = find_study(name)()
    fewest_seeds = study.first_look().differences()
    cases = {
        "Python, another seed, s": {"seed": 1000},
        f"Python, {ROWS:,} rows, s": {"data": table, **ROLES, **fewest_seeds},
    }
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    found: dict[str, Any] = {}
    for case, settings in cases.items():
        began = time.perf_counter()
        signal.alarm(MOST_SECONDS)
        try:
            ntk.study(name, progress=False, **settings)
            found[case] = time.perf_counter() - began
        except ntk.InputError:
            found[case] = "refused"
        except KeyboardInterrupt:
            found[case] = f"over {MOST_SECONDS}"
        signal.alarm(0)
    return found


def _time(name: str, table: str, started: float) -> dict[str, Any]:
    from ntk_game.cli.main import main

    sys.argv[1:] = ["study", name]
    main()
    return {"study": f"`{name}`", "command, s": time.time() - started} | _time_in_python(
        name, table
    )


def measure() -> list[dict[str, Any]]:
    from benchmarks.tables import write_table
    from ntk_game.studies.registry import all_studies

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        write_table(ROWS, "csv", table := Path(folder) / "large.csv")
        for name in all_studies():
            command = [sys.executable, "-m", __name__, name, str(table), str(time.time())]
            printed = subprocess.check_output(command, stderr=subprocess.DEVNULL)
            rows.append(json.loads(printed.splitlines()[-1]))
    return rows


if __name__ == "__main__":
    print(json.dumps(_time(sys.argv[1], sys.argv[2], float(sys.argv[3]))))
