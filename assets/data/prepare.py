"""Turn the publishers' files into the tables in this folder.

Usage: python assets/data/prepare.py FOLDER, where FOLDER holds the three files at any depth.
"""

import hashlib
import sys
from pathlib import Path

import pandas as pd

SHA256_STARTS = {
    "compas-scores-two-years.csv": "c451db85",
    "adult.data": "5b002646",
    "adult.test": "a2a9044b",
}
COMPAS_COLUMNS = [
    "age",
    "juv_fel_count",
    "juv_misd_count",
    "juv_other_count",
    "priors_count",
    "sex",
    "age_cat",
    "race",
    "c_charge_degree",
    "two_year_recid",
]
ADULT_COLUMNS = [
    "age",
    "workclass",
    "fnlwgt",
    "education",
    "education_num",
    "marital_status",
    "occupation",
    "relationship",
    "race",
    "sex",
    "capital_gain",
    "capital_loss",
    "hours_per_week",
    "native_country",
    "income",
]


def checked(folder: Path, name: str) -> Path:
    path = next(folder.rglob(name), None)
    if path is None:
        sys.exit(f"{name} is not under {folder}.")
    if not hashlib.sha256(path.read_bytes()).hexdigest().startswith(SHA256_STARTS[name]):
        sys.exit(f"{path} is not the publisher's file: its SHA-256 differs.")
    return path


def compas(folder: Path) -> pd.DataFrame:
    rows = pd.read_csv(checked(folder, "compas-scores-two-years.csv"))
    return rows.loc[rows["days_b_screening_arrest"].between(-30, 30), COMPAS_COLUMNS]


def adult(folder: Path) -> pd.DataFrame:
    rows = pd.concat(
        pd.read_csv(checked(folder, name), names=ADULT_COLUMNS, skipinitialspace=True, comment="|")
        for name in ("adult.data", "adult.test")
    )
    # fnlwgt is a sampling weight, not a fact about the person.
    return rows.assign(income=rows["income"].str.rstrip(".")).drop(columns="fnlwgt")


if __name__ == "__main__":
    for build in (compas, adult):
        target = Path(__file__).with_name(f"{build.__name__}.csv.gz")
        table = build(Path(sys.argv[1]))
        table.to_csv(target, index=False, compression={"method": "gzip", "mtime": 0})
