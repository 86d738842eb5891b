"""Deleting the stored objects that no export and no release needs."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from django.core.files.storage import default_storage

from collector.models import Study
from processing.export import stored
from processing.export.releases import keeping
from processing.models import Export, ExportedClip
from processing.models.export import UNDER_WAY
from processing.storage import abort_uploads, bucket_errors, unfinished_uploads

_DELETIONS_AT_ONCE = 10  # boto3's number of connections. A bucket takes a request for each of thousands


@bucket_errors()
def sweep(study_id: int) -> None:
    keeping.sweep_releases(study_id)
    # In this order, so that an object is either too new to be listed, under way, or already entered.
    names = stored.names(study_id)
    uploads = unfinished_uploads(f"{stored.prefix(study_id)}/")
    exports = Export.objects.filter(study=study_id)
    under_way = {str(pk) for pk in exports.filter(UNDER_WAY).values_list("pk", flat=True)}
    clips = ExportedClip.objects.filter(export__in=exports)
    needed = {artifact.stored for artifact in stored.recorded_in(exports, clips)}

    def is_unwanted(name: str) -> bool:
        export_id = name.rpartition("/")[2].lstrip(".").partition("-")[0]  # a file's draft starts with a dot
        return name not in needed and export_id not in under_way

    with ThreadPoolExecutor(_DELETIONS_AT_ONCE) as pool:
        list(pool.map(default_storage.delete, filter(is_unwanted, names)))
    abort_uploads(uploads, is_unwanted)


def sweep_deleted_studies() -> None:
    """A study's jobs go with it, so none is left to delete what another stored at the last moment."""
    for root in (stored.ROOT, keeping.ROOT):
        with suppress(FileNotFoundError):
            folders = {int(name) for name in default_storage.listdir(root)[0] if name.isdecimal()}
            for study_id in folders - set(Study.objects.filter(pk__in=folders).values_list("pk", flat=True)):
                sweep(study_id)
