"""The site's files: those in Django's storage, which is a folder or a bucket, and its database's copies."""

import logging
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from salitrace.support.files import drafting

log = logging.getLogger(__name__)


@contextmanager
def bucket_errors() -> Iterator[None]:
    """A bucket then fails as a disk does, with an OSError. A missing object is a FileNotFoundError."""
    if not settings.BUCKET:
        yield
        return
    from boto3.exceptions import Boto3Error
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise OSError(f"The bucket {settings.BUCKET} failed: {error}") from error


@contextmanager
def local_file(name: str) -> Iterator[Path]:
    """A path from which to read the stored file."""
    if not settings.BUCKET:
        yield Path(default_storage.path(name))
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / Path(name).name
        with bucket_errors(), default_storage.open(name) as source, path.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        yield path


def store(path: Path, name: str) -> None:
    """Copy a file into storage, replacing any of that name. It appears whole or not at all."""
    if settings.BUCKET:
        with bucket_errors(), path.open("rb") as source:
            default_storage.save(name, File(source))
    else:
        with drafting(Path(default_storage.path(name))) as draft:
            shutil.copyfile(path, draft)


def unfinished_uploads(prefix: str) -> list[Any]:
    """A large object goes to a bucket in parts. After a kill they stay there, unlisted."""
    if not settings.BUCKET:
        return []
    from botocore.exceptions import ClientError

    bucket = default_storage.bucket  # type: ignore[attr-defined]
    try:
        return list(bucket.multipart_uploads.filter(Prefix=prefix))
    except ClientError as error:  # it takes a permission of its own
        log.warning("The bucket's unfinished uploads cannot be listed, so any stay: %s", error)
        return []


def abort_uploads(uploads: list[Any], is_unwanted: Callable[[str], bool]) -> None:
    for upload in uploads:
        if is_unwanted(upload.object_key):
            with suppress(upload.meta.client.exceptions.NoSuchUpload):  # it ended meanwhile
                upload.abort()


def restore_note() -> Path:
    """The file that exists while a restore is unfinished."""
    return settings.DATA / "unfinished-restore.json"


def upgrade_snapshots() -> Path:
    """The folder of the copies of its SQLite database that the site takes before it migrates."""
    return settings.DATA / "before-upgrade"


def discard_upgrade_snapshots() -> None:
    """They hold people's ids and tracks, so erasure must call this."""
    with suppress(FileNotFoundError):
        shutil.rmtree(upgrade_snapshots())
