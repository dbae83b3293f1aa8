"""Each peer gets an environment of its own under .peers/, made from PyPI on first use."""

import json
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ntk_game.data.dataset import load_dataset
from ntk_game.experiment import Experiment

HERE = Path(__file__).parent
REQUIREMENTS = {
    "tfco": "tensorflow-cpu==2.15.1 tensorflow-constrained-optimization==0.2 scipy",
    "cooper": "torch==2.13.0 cooper-optim==1.0.1 scipy",
    "fairlearn": "fairlearn==0.15.0",
    "neural_tangents": "neural-tangents==0.6.5 jax==0.4.30 jaxlib==0.4.30 tensorflow==2.15.1 "
    "tf2jax==0.3.6",
}
SEEDS = 10


@cache
def python_of(peer: str) -> Path:
    """TensorFlow 2.15 needs Python 3.11, so run the benchmarks with that."""
    if peer == "ntk_game":
        return Path(sys.executable)
    home = HERE.parent / ".peers" / peer
    python = home / "bin" / "python"
    if not (home / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run(
            [python, "-m", "pip", "install", "-q", *REQUIREMENTS[peer].split()], check=True
        )
        (home / "ready").touch()
    return python


@cache
def _shared_splits() -> Any:
    file = tempfile.NamedTemporaryFile(suffix=".npz")  # noqa: SIM115 (lives as long as the process)
    sets = [load_dataset(Experiment(seed=seed)) for seed in range(SEEDS)]
    arrays = {name: [getattr(s.train, name) for s in sets] for name in ("x", "z", "group")}
    arrays |= {f"test_{name}": [getattr(s.test, name) for s in sets] for name in ("x", "z")}
    np.savez(file.name, **arrays)
    return file


def run_trainer(peer: str, task: str, *words: object, **environment: str) -> Any:
    """Run one of the scripts in peers/ on the shared COMPAS splits, and return what it prints."""
    # A forced OpenBLAS kernel would handicap the peers that use NumPy.
    inherited = {name: value for name, value in os.environ.items() if "OPENBLAS" not in name}
    script = HERE / "peers" / f"{peer}_train.py"
    command = [python_of(peer), script, task, _shared_splits().name, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, env=inherited | environment)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])
