"""A finished export as the challenge's downloads: a zip of each folder, and the documents as they are."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from processing.export import stored
from processing.export.layout import DOCUMENTS, FOLDERS
from processing.export.pieces import Piece
from processing.export.zipstream import zip_stream
from processing.models import Export

NAMES = (*(f"{folder}.zip" for folder in FOLDERS), *DOCUMENTS)


def downloads(export: Export) -> dict[str, int]:
    """The name of each download, and the bytes of the files in it. Unpacked together they are the dataset."""
    return {name: export.downloads[name] for name in NAMES if name in export.downloads}


def stream(export: Export, name: str) -> Iterator[bytes]:
    """One of `downloads(export)`. It breaks off with an InputError at a stored file that is damaged."""
    pieces = (piece for piece in stored.pieces_of(export) if _download_of(piece) == name)
    if name in DOCUMENTS:
        return (file.read_bytes() for _, file in _members(islice(pieces, 1)))
    return zip_stream(_members(pieces))


def sizes(pieces: Iterable[Piece]) -> dict[str, int]:
    totals = Counter[str]()
    for piece in pieces:
        totals[_download_of(piece)] += piece.size
    return dict(totals)


def _download_of(piece: Piece) -> str:
    return piece.path if piece.path in DOCUMENTS else f"{piece.path.partition('/')[0]}.zip"


def _members(pieces: Iterable[Piece]) -> Iterator[tuple[str, Path]]:
    for piece in pieces:
        with stored.opened(piece) as at:
            for name, file in zip(piece.files(Path(piece.path)), piece.files(at), strict=True):
                yield name.as_posix(), file
