"""An Excel workbook as CSV text, so that one parser reads every table."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from processing.core.errors import InputError
from processing.tables.header import MAX_TITLE_ROWS, Column, NoHeader, find_header

MAX_UNPACKED_BYTES = 2 << 30
BLOCK_ROWS = 2000


def workbook_blocks(path: Path, columns: Sequence[Column]) -> Iterator[str]:
    """The one sheet that has the columns."""
    try:
        with path.open("rb") as file, closing(_open(file, path.name)) as book:
            rows = _rows(_sheet(book, columns, path.name))
            while lines := [_line(row) for row in islice(rows, BLOCK_ROWS)]:
                yield "".join(lines)
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever zip and XML parsing raise
        raise InputError(
            f"{path.name} is damaged, or is not an xlsx file. Save it as xlsx or CSV."
        ) from error


def _open(file: io.BufferedReader, table: str) -> Any:
    if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{table} unpacks to over {MAX_UNPACKED_BYTES >> 30} GB. Save it as CSV.")
    with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
        return openpyxl.load_workbook(file, read_only=True, data_only=True)


def _rows(sheet: Any) -> Iterator[tuple]:
    sheet.reset_dimensions()  # some programs state a size that leaves rows out
    return sheet.iter_rows(values_only=True)


def _line(row: tuple) -> str:
    out = io.StringIO()
    csv.writer(out).writerow(" ".join(cell.splitlines()) if isinstance(cell, str) else cell for cell in row)
    return out.getvalue()


def _sheet(book: Any, columns: Sequence[Column], table: str) -> Any:
    found, refusals = [], []
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        try:
            find_header([_line(row) for row in islice(_rows(sheet), MAX_TITLE_ROWS)], columns, table)
            found.append(sheet)
        except NoHeader as refusal:
            refusals.append(refusal)
    if len(found) > 1:
        titles = ", ".join(repr(sheet.title) for sheet in found)
        raise InputError(f"{table} has such a table on several sheets: {titles}. Save each to its own file.")
    if not found:
        raise refusals[0]
    return found[0]
