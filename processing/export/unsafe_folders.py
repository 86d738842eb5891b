"""Where no dataset may be written: it would be published with people's ids, or deleted with what is there."""

from pathlib import Path

from django.conf import settings

from processing.export.layout import CROISSANT
from processing.jobs import scratch
from processing.storage import upgrade_snapshots
from salitrace.errors import InputError

# Files that mark such a folder, whichever installation it is of.
_MARKS = {
    "an installation's data folder": ("salitrace.sqlite3",),
    "a backup": ("backup.lock", "database.sqlite3", "database.pgdump", "snapshots/*/snapshot.json"),
}
_REMEDY = "Give the dataset a folder of its own."


def refuse_unsafe_folder(folder: Path) -> None:
    folder = folder.resolve()
    if settings.DATA.is_relative_to(folder):
        relation = "is" if folder == settings.DATA else "holds"
        raise InputError(f"{folder} {relation} the site's data folder, with the workers' ids. {_REMEDY}")
    for kind, marks in _MARKS.items():
        if _has_any(folder, marks):
            raise InputError(f"{folder} is {kind}, with the workers' ids. {_REMEDY}")
    for outer in folder.parents:
        if is_release(outer):
            raise InputError(
                f"{folder} is inside the release in {outer}, and would be published with it. {_REMEDY}"
            )
    managed = {path.resolve() for path in (Path(settings.MEDIA_ROOT), scratch.root(), upgrade_snapshots())}
    for outer in (folder, *folder.parents):
        if outer in managed:
            raise InputError(f"The site manages the files in {outer}. {_REMEDY}")
        # A backup leaves alone what else lies in its folder, but not what is in these two.
        if outer.name in ("media", "snapshots") and _has_any(outer.parent, _MARKS["a backup"]):
            raise InputError(f"{folder} is a part of the backup in {outer.parent}. {_REMEDY}")


def is_release(folder: Path) -> bool:
    """Or either half of a challenge."""
    return (folder / "SHA256SUMS").is_file() and (folder / CROISSANT).is_file()


def _has_any(folder: Path, patterns: tuple[str, ...]) -> bool:
    return any(any(folder.glob(pattern)) for pattern in patterns)
