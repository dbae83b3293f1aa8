"""Small files that stand for huge tables are refused before the memory is taken."""

import io
import struct
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from tests.data.tables import workbook

GIGABYTE = 10**9
READ_UNDER_A_CAP = f"""
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (4 * {GIGABYTE}, 4 * {GIGABYTE}))
from ntk_game.data.read.reading import read_table
from ntk_game.errors import InputError
try:
    read_table(sys.stdin.buffer.read(), "file")
except InputError as error:
    print(error)
own = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
print(1024 * (own + resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
"""


def stray_cell():
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=[["a", "b"], [1, 2]])))
    book.active["BZ1048576"] = "x"
    book.save(file := io.BytesIO())
    return file.getvalue()


def repeated_text_in_a_workbook():
    cell = '<c t="s"><v>0</v></c>'
    parts = {
        "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 30_000}</t></si></sst>",
        "xl/worksheets/sheet1.xml": "<worksheet><sheetData>"
        + f"<row>{cell * 2}</row>" * 50_000
        + "</sheetData></worksheet>",
    }
    old = zipfile.ZipFile(io.BytesIO(workbook(a=[["a"]])))
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new:
        for name, content in ({name: old.read(name) for name in old.namelist()} | parts).items():
            new.writestr(name, content)
    return file.getvalue()


def repeated_text_in_parquet():
    column = pa.DictionaryArray.from_arrays(np.zeros(5000, np.int32), ["x" * 1_000_000])
    pyarrow.parquet.write_table(pa.table({"a": column}), file := io.BytesIO(), store_schema=False)
    return file.getvalue()


def bzip2_that_understates_its_size():
    with (
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive,
        archive.open("table.csv", "w") as member,
    ):
        for _ in range(70):
            member.write(bytes(10_000_000))
    return file.getvalue().replace(struct.pack("<I", 700_000_000), struct.pack("<I", 1000))


@pytest.mark.skipif(sys.platform != "linux", reason="measures memory as Linux reports it")
@pytest.mark.parametrize(
    "make",
    [
        stray_cell,
        repeated_text_in_a_workbook,
        repeated_text_in_parquet,
        bzip2_that_understates_its_size,
    ],
)
def test_refused_in_under_a_gigabyte(make):
    line = [sys.executable, "-c", READ_UNDER_A_CAP]
    done = subprocess.run(line, input=make(), capture_output=True, check=True)
    message, peak = done.stdout.decode().splitlines()
    assert "over the limit" in message
    assert int(peak) < GIGABYTE
