"""The one reader of users' tables: CSV, TSV and xlsx, as spreadsheets and eye trackers save them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from processing.core.errors import InputError
from processing.core.reporting import Progress
from processing.tables.header import Column, Header, find_header
from processing.tables.numbers import MISSING, decimal_mark, parse_number
from processing.tables.text import text_blocks
from processing.tables.write import unescape

__all__ = ["Column", "cell_error", "read_rows", "read_table"]

CHUNK_CELLS = 1_000_000
HEAD_CHARACTERS = 1 << 18
SAMPLE_ROWS = 1000
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def cell_error(path: Path, row: Any, column: str, problem: str) -> InputError:
    return InputError(f"{path.name}, row {row}, column {column}: {problem.rstrip('.')}.")


def read_table(
    path: Path, columns: Sequence[Column], progress: Progress | None = None
) -> Iterator[pd.DataFrame]:
    """The table in chunks, indexed by the row numbers that a spreadsheet shows, without its empty rows.

    Numbers are floats. Text is categorical and stripped, and keeps its leading zeros.
    """
    blocks = _blocks(path, columns, progress)
    head = io.StringIO(_head(blocks, path), newline="")
    lines = head.readlines()
    header = find_header(lines, columns, path.name)
    body = lines[header.row :]
    table = _Table(path, header, _proven_mark(body, header))
    for chunk in table.parse(chain(["".join(body)], blocks)):
        if len(cleaned := table.clean(chunk)):
            yield cleaned


def read_rows(path: Path, columns: Sequence[Column]) -> Iterator[tuple[int, dict[str, Any]]]:
    """For small tables: each row's number, and its cells by column name."""
    for chunk in read_table(path, columns):
        yield from chunk.to_dict("index").items()


def _blocks(path: Path, columns: Sequence[Column], progress: Progress | None) -> Iterator[str]:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Give a CSV, TSV or xlsx file.")
    with path.open("rb") as file:
        signature = file.read(4)
    if signature == _OLD_EXCEL:
        raise InputError(f"{path.name} is an old or password-protected Excel file. Save it as xlsx or CSV.")
    if signature == _ZIP:
        from processing.tables.workbook import workbook_blocks

        return workbook_blocks(path, columns)
    return text_blocks(path, progress)


def _head(blocks: Iterator[str], path: Path) -> str:
    head = ""
    while len(head) < HEAD_CHARACTERS and (block := next(blocks, "")):
        head += block
    if "\0" in head:
        raise InputError(f"{path.name} is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8, or xlsx).")
    return head


def _proven_mark(body: list[str], header: Header) -> str | None:
    places = [place for column, place in header.places.items() if column.number]
    lines = (line[:100_000] for line in islice(body, SAMPLE_ROWS) if line[-1] in "\r\n")
    rows = (next(csv.reader([line], delimiter=header.delimiter)) for line in lines)
    return decimal_mark(row[place] for row in rows for place in places if place < len(row))


class _Stream(io.TextIOBase):
    """Blocks of text as the file that pandas wants."""

    def __init__(self, blocks: Iterator[str]) -> None:
        self._blocks = filter(None, blocks)

    def read(self, size: int | None = -1) -> str:
        return next(self._blocks, "")


@dataclass
class _Table:
    path: Path
    header: Header
    proven_mark: str | None

    @property
    def mark(self) -> str:
        return self.proven_mark or ("," if self.header.delimiter == ";" else ".")

    def parse(self, body: Iterator[str]) -> Iterator[pd.DataFrame]:
        """Columns are labelled by place. One more than the header has catches rows that are too long."""
        header, spare = self.header, self.header.width
        numbers = [place for column, place in header.places.items() if column.number]
        used = [*header.places.values(), spare]
        try:
            for chunk in pd.read_csv(
                _Stream(chain([header.delimiter.join(map(str, range(spare + 1))) + "\n"], body)),
                sep=header.delimiter,
                decimal=self.mark,
                usecols=used,
                index_col=False,
                dtype={str(place): object for place in used if place not in numbers},
                keep_default_na=False,
                na_values={str(place): MISSING for place in numbers},
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
                chunksize=max(CHUNK_CELLS // (spare + 1), 1),
            ):
                yield chunk.set_axis(chunk.index + header.row + 1).rename(columns=int)
        except pd.errors.ParserError as error:
            if start := re.search(r"inside string starting at row (\d+)", str(error)):
                row = int(start[1]) + header.row
                raise InputError(f"{self.path.name}, row {row}: a quotation mark is never closed.") from error
            raise InputError(f"{self.path.name} cannot be read as a table: {str(error).strip()}") from error

    def clean(self, chunk: pd.DataFrame) -> pd.DataFrame:
        if (overflow := _text(chunk[self.header.width]) != "").any():
            raise InputError(
                f"{self.path.name}, row {overflow.idxmax()}: there are more cells than the header has. "
                f"Put quotation marks around a cell that holds {self.header.delimiter!r}."
            )
        cells = {
            column: self._numbers(chunk[place], column) if column.number else _text(chunk[place])
            for column, place in self.header.places.items()
        }
        blank = {column: values.isna() if column.number else values == "" for column, values in cells.items()}
        filled = ~np.logical_and.reduce(list(blank.values()))
        for column, gaps in blank.items():
            if not column.blank and (gaps := gaps & filled).any():
                raise cell_error(
                    self.path, gaps.idxmax(), column.name, "it has no value. Fill it, or delete the row"
                )
        return pd.DataFrame({column.name: values for column, values in cells.items()})[filled]

    def _numbers(self, cells: pd.Series, column: Column) -> pd.Series:
        if cells.dtype.kind not in "iuf":  # some cell is more than pandas reads as a number
            codes, distinct = pd.factorize(cells.fillna("").astype(str))
            proven = self.proven_mark or decimal_mark(distinct)
            values = np.empty(len(distinct))
            for code, text in enumerate(distinct):
                try:
                    values[code] = parse_number(text, proven or self.mark, proven is not None)
                except ValueError as error:
                    row = cells.index[np.argmax(codes == code)]
                    raise cell_error(self.path, row, column.name, str(error)) from None
            cells = pd.Series(values[codes], cells.index)
        if (endless := np.isinf(cells)).any():
            raise cell_error(self.path, endless.idxmax(), column.name, "it is infinite")
        return cells.astype(float)


def _text(cells: pd.Series) -> pd.Series:
    codes, spellings = pd.factorize(cells.to_numpy())
    # The last entry is for code -1, a cell that a short row lacks.
    tidy = [*(unescape(text.strip()) for text in spellings), ""]
    merged, distinct = pd.factorize(np.array(tidy, dtype=object))
    return pd.Series(pd.Categorical.from_codes(merged[codes], distinct), cells.index)
