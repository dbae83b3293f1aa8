"""Files that people bring in place of a table, known by how they start."""

import re

from ntk_game.errors import InputError

NOT_A_TABLE = "Use a CSV, TSV, Excel, Parquet or ARFF file; it may be gzipped."

_KINDS = {
    rb"version https://git-lfs": "a Git LFS pointer to a file (git lfs pull fetches the file)",
    rb"\x93NUMPY": "a NumPy array, which has no column names",
    rb"\x80[\x02-\x05]": "a Python pickle, which could run code and is never opened",
    rb"\x89HDF|MATLAB \d": "an HDF5 or MATLAB file",
    rb"ARROW1|FEA1": "an Arrow or Feather file",
    rb"SQLite format": "an SQLite database",
    rb"\$FL[23]@|<stata_dta>": "an SPSS or Stata file",
    rb"BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar": (
        "an archive to unpack first"
    ),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"%PDF": "a PDF",
    rb"(\xef\xbb\xbf)?\s*<[!?h]": "a web page or XML",
    rb"(\xef\xbb\xbf)?\s*\{": "JSON",
    rb"(\xef\xbb\xbf)?\s*\[\s*([\[{\"]|-?[\d.]+[, ])": "an array in JSON or Python",
}


def refuse_wrong_format(content: bytes) -> None:
    """Raise, with what the file really is, if it is one of these."""
    for start, kind in _KINDS.items():
        if re.match(start, content[:300], re.DOTALL):
            raise InputError(f"This is not a table but {kind}. {NOT_A_TABLE}")
