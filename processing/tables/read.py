"""The one reader of users' tables: CSV, TSV and xlsx, as spreadsheets and eye trackers save them."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from processing.tables.header import Column, Header, find_header, likeliest_header, split_line
from processing.tables.numbers import MISSING, decimal_mark, parse_number
from salitrace.errors import InputError
from salitrace.support.reporting import Progress
from salitrace.support.text import text_blocks
from salitrace.support.write import unescape

__all__ = ["Column", "Head", "cell_error", "read_head", "read_rows", "read_table"]

CHUNK_CELLS = 1_000_000
HEAD_CHARACTERS = 1 << 18
SAMPLE_ROWS = 1000
MAX_CELL_CHARACTERS = 10_000  # in a column that is read
MAX_CHUNK_CHARACTERS = 256 << 20  # pandas holds a whole chunk, however long its cells are
# pandas fills each short row up to the header's width, so empty lines can cost far more than their text.
FREE_CELLS, MAX_CELLS_A_CHARACTER = 100_000_000, 20
# Of a table with a row for each video or person, which a web request may read.
SMALL_TABLE_MB, SMALL_TABLE_ROWS = 128, 1_048_576
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def cell_error(path: Path, row: Any, column: str, problem: str) -> InputError:
    return InputError(f"{path.name}, row {row}, column {column}: {problem.rstrip('.')}.")


def read_table(
    path: Path, columns: Sequence[Column], progress: Progress | None = None, *, small: bool = False
) -> Iterator[pd.DataFrame]:
    """The table in chunks, indexed by the row numbers that a spreadsheet shows, without its empty rows.

    Numbers are floats. Text is categorical and stripped, and keeps its leading zeros.
    """
    blocks = _blocks(path, columns, progress, SMALL_TABLE_MB if small else None)
    lines = _head_lines(blocks)
    header = find_header(lines, columns, path.name)
    body = lines[header.row :]
    table = _Table(path, header, _proven_mark(body, header))
    for chunk in table.parse(chain(["".join(body)], blocks)):
        if small and len(chunk) and chunk.index[-1] > SMALL_TABLE_ROWS:
            raise InputError(f"{path.name} has over {SMALL_TABLE_ROWS:,} rows. Is it the right file?")
        if len(cleaned := table.clean(chunk)):
            yield cleaned


@dataclass(frozen=True)
class Head:
    """The top of a table, as text."""

    row: int  # the header's, from 1
    headings: list[str]
    rows: list[list[str]]  # up to SAMPLE_ROWS of those below it that are not empty


def read_head(path: Path, columns: Sequence[Column]) -> Head:
    """For choosing what to read. `columns` only help to find the header and the sheet: any may be missing."""
    lines = _head_lines(_blocks(path, columns, None, None))
    number, delimiter, headings = likeliest_header(lines, columns)
    body = (split_line(line, delimiter) for line in lines[number : number + SAMPLE_ROWS])
    rows = [[cell.strip() for cell in row] for row in body if any(row)]
    return Head(number, [heading.strip() for heading in headings], rows)


def read_rows(path: Path, columns: Sequence[Column]) -> Iterator[tuple[int, dict[str, Any]]]:
    """For small tables: each row's number, and its cells by column name."""
    for chunk in read_table(path, columns, small=True):
        yield from chunk.to_dict("index").items()


def _blocks(
    path: Path, columns: Sequence[Column], progress: Progress | None, max_mb: int | None
) -> Iterator[str]:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Give a CSV, TSV or xlsx file.")
    with path.open("rb") as file:
        signature = file.read(4)
    if signature == _OLD_EXCEL:
        raise InputError(f"{path.name} is an old or password-protected Excel file. Save it as xlsx or CSV.")
    if signature == _ZIP:
        from processing.tables.workbook import workbook_blocks

        blocks = workbook_blocks(path, columns, max_mb)
    else:
        blocks = text_blocks(path, progress, max_mb)
    # pandas would end a cell at a zero byte, and skip the zeros that a crash leaves in place of rows.
    for block in blocks:
        if "\0" in block:
            raise InputError(
                f"{path.name} is damaged, or is not UTF-8 text: it holds zero bytes. "
                "Save it as UTF-8 (in Excel: CSV UTF-8, or xlsx)."
            )
        yield block


def _head_lines(blocks: Iterator[str]) -> list[str]:
    """The last may be only the start of a line."""
    head = ""
    while len(head) < HEAD_CHARACTERS and (block := next(blocks, "")):
        head += block
    return io.StringIO(head, newline="").readlines()


def _proven_mark(body: list[str], header: Header) -> str | None:
    indexes = [index for column, index in header.indexes.items() if column.number]
    rows = (split_line(line, header.delimiter) for line in islice(body, SAMPLE_ROWS) if line[-1] in "\r\n")
    return decimal_mark(row[index] for row in rows for index in indexes if index < len(row))


class _Stream(io.TextIOBase):
    """Blocks of text as the file that pandas wants. It stops a table whose shape is too costly to parse."""

    def __init__(self, blocks: Iterator[str], path: Path, header: Header) -> None:
        self._blocks, self._table, self._header = filter(None, blocks), path.name, header
        self._rows = self._characters = self._unparsed = 0

    def read(self, size: int | None = -1) -> str:
        block = next(self._blocks, "")
        self._characters += len(block)
        self._unparsed += len(block)
        if self._unparsed > MAX_CHUNK_CHARACTERS:
            raise InputError(
                f"{self._table}: below row {self._header.row + self._rows}, "
                "a quotation mark is never closed, or the cells are very long."
            )
        return block

    def parsed(self, rows: int) -> None:
        self._rows += rows
        self._unparsed = 0
        if self._rows * self._header.width > FREE_CELLS + MAX_CELLS_A_CHARACTER * self._characters:
            raise InputError(
                f"{self._table} has {self._header.width:,} columns and very many rows that are almost empty. "
                "Delete the empty rows and the unused columns."
            )


@dataclass
class _Table:
    path: Path
    header: Header
    proven_mark: str | None

    @property
    def mark(self) -> str:
        return self.proven_mark or ("," if self.header.delimiter == ";" else ".")

    def parse(self, body: Iterator[str]) -> Iterator[pd.DataFrame]:
        """Columns are labelled by index. One more than the header has catches rows that are too long."""
        header, spare = self.header, self.header.width
        numbers = [index for column, index in header.indexes.items() if column.number]
        used = sorted({*header.indexes.values(), spare})
        labels = header.delimiter.join(map(str, range(spare + 1))) + "\n"
        stream = _Stream(chain([labels], body), self.path, header)
        try:
            for chunk in pd.read_csv(
                stream,
                sep=header.delimiter,
                decimal=self.mark,
                usecols=used,
                index_col=False,
                dtype={str(index): object for index in used if index not in numbers},
                keep_default_na=False,
                na_values={str(index): MISSING for index in numbers},
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
                chunksize=max(CHUNK_CELLS // (spare + 1), 1),
            ):
                stream.parsed(len(chunk))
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
            column: self._numbers(chunk[at], column) if column.number else self._texts(chunk[at], column)
            for column, at in self.header.indexes.items()
        }
        blank = {column: values.isna() if column.number else values == "" for column, values in cells.items()}
        filled = ~np.logical_and.reduce(list(blank.values()))
        for column, gaps in blank.items():
            if not column.blank and (gaps := gaps & filled).any():
                raise cell_error(
                    self.path, gaps.idxmax(), column.label, "it has no value. Fill it, or delete the row"
                )
        return pd.DataFrame({column.name: values for column, values in cells.items()})[filled]

    def _texts(self, cells: pd.Series, column: Column) -> pd.Series:
        cells = _text(cells)
        for text in cells.cat.categories.tolist():
            if len(text) > MAX_CELL_CHARACTERS:
                problem = f"it is over {MAX_CELL_CHARACTERS:,} characters. Look for a stray quotation mark"
                raise cell_error(self.path, (cells == text).idxmax(), column.label, problem)
        return cells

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
                    raise cell_error(self.path, row, column.label, str(error)) from None
            cells = pd.Series(values[codes], cells.index)
        if (endless := np.isinf(cells)).any():
            raise cell_error(self.path, endless.idxmax(), column.label, "it is infinite")
        return cells.astype(float)


def _text(cells: pd.Series) -> pd.Series:
    codes, spellings = pd.factorize(cells.to_numpy())
    # The last entry is for code -1, a cell that a short row lacks.
    tidy = [*(unescape(text.strip()) for text in spellings), ""]
    merged, distinct = pd.factorize(np.array(tidy, dtype=object))
    return pd.Series(pd.Categorical.from_codes(merged[codes], distinct), cells.index)
