"""Copying a frozen release from the site's storage to a folder."""

import glob
import hashlib
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.core.files.storage import default_storage

from processing.export.releases import keeping
from processing.export.releases.documents import CHECKSUMS
from processing.export.unsafe_folders import refuse_unsafe_folder
from processing.models import Release
from processing.storage import bucket_errors
from salitrace.errors import InputError
from salitrace.support.files import drafting, sha256
from salitrace.support.reporting import Progress

_BLOCK = 1 << 20


def require_room(out: Path, release: Release | None = None) -> None:
    """The folder is for publishing, so it may hold only this release, and hidden files such as git's."""
    refuse_unsafe_folder(out)
    if out.resolve().is_relative_to(settings.DATA):
        raise InputError(
            f"{out} is inside the data folder, where the site keeps its own copy. Give a folder elsewhere."
        )
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give a folder for the release.")
    files = release.files if release else {}
    for path in glob.iglob("**", root_dir=out, recursive=True):  # noqa: PTH207 (this one skips hidden files)
        file, known = out / path, files.get(Path(path).as_posix())
        if file.is_file() and not (known and known["sha256"] == sha256(file)):
            raise InputError(f"{file} is not a file of this release. Move it, or give an empty folder.")


def copy_release(release: Release, out: Path, progress: Progress) -> None:
    """Write the files that `out` lacks. The checksums come last, so a folder that has them is whole."""
    require_room(out, release)
    keeping.require_available(release)
    paths = sorted(release.files, key=lambda path: PurePosixPath(path).name == CHECKSUMS)
    for done, path in enumerate(paths, 1):
        target = out / path
        for draft in target.parent.glob(f".{target.name}.????????"):  # of a copy that was killed
            draft.unlink()
        if not target.exists():
            _copy(release, path, target)
        progress(done, len(paths))


@bucket_errors()
def _copy(release: Release, path: str, target: Path) -> None:
    digest = hashlib.sha256()  # on the way, since a release is too large to read twice
    with drafting(target) as draft:
        with default_storage.open(keeping.stored_name(release, path)) as source, draft.open("wb") as copy:
            while block := source.read(_BLOCK):
                digest.update(block)
                copy.write(block)
        if digest.hexdigest() != release.files[path]["sha256"]:
            raise InputError(
                f"The site's copy of {path} is damaged. "
                "Use the copy that you published, or release a new version."
            )
