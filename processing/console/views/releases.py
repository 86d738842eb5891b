"""Freezing a version of the dataset, and downloading it."""

from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404

from collector import media
from collector.models import Reference, Study
from processing.console.access import allow
from processing.console.pages import attach, go, show
from processing.export.releases import asking, keeping
from processing.models import Release
from processing.operations.troubles import troubles
from processing.quality.validation import stored
from processing.studies.coverage import coverage
from salitrace.datasets.layouts import PRIVATE, PUBLIC
from salitrace.errors import InputError


@allow(get="processing.view_export", post="processing.add_export")
def releases(request: HttpRequest, study: Study) -> HttpResponse:
    unfinished = study.releases.unfinished().first()
    if request.method == "POST":
        form = asking.ReleaseForm(request.POST)
        if form.is_valid():
            try:
                asking.start_release(study, form.cleaned_data)
                return go("releases", study)
            except InputError as error:
                form.add_error("version", str(error))
    else:
        form = asking.ReleaseForm(initial=_as_typed(unfinished) if unfinished else asking.suggestions(study))
    context = {
        "form": form,
        "troubles": troubles(study),
        "unfinished": unfinished,
        "job": unfinished and asking.job_of(unfinished),
        "frozen": [
            (release, keeping.why_unavailable(release), _by_folder(release), _commands(study, release))
            for release in study.releases.frozen().defer("parts", "people")
        ],
        "unlicensed": study.clips.in_dataset().filter(licence="").count(),
        "short": sum(missing > 0 for missing in coverage(study).missing),
        "unvalidated": _has_gaze(study) and not stored.latest_result(study),
    }
    return show(request, study, "releases", "export", **context)


def _has_gaze(study: Study) -> bool:
    return Reference.objects.filter(clip__in=study.clips.in_dataset(), generated=False).exists()


def _as_typed(release: Release) -> dict[str, Any]:
    """So that one which was refused need not be typed again."""
    values = {name: getattr(release, name) for name in asking.ReleaseForm.base_fields}
    return values | {"authors": "\n".join(release.authors)}


def _by_folder(release: Release) -> list[tuple[str, list[tuple[str, str, int]]]]:
    """Each file's path, name and size. The public folder comes first, and in each the zips."""
    folders = defaultdict(list)
    for path in sorted(release.files, key=lambda path: (not path.endswith(".zip"), path.lower())):
        folder, _, name = path.partition("/") if release.challenge else ("", "", path)
        folders[folder].append((path, name, release.files[path]["size"]))
    return sorted(folders.items(), reverse=True)


def _commands(study: Study, release: Release) -> dict[str, str]:
    """What to type to fetch the release, and to score its sample submission. Names need no quoting."""
    folder = f"release-{study.name}-{release.version}"
    sample = f"{PUBLIC}/SampleSubmission.zip" if release.challenge else "SampleSubmission.zip"
    truth = f"{folder}/{PRIVATE}" if release.challenge else folder
    commands = {
        "folder": folder,
        "fetch": f"salitrace release_dataset {release.version} --study={study.name} --out {folder}",
    }
    if sample in release.files:  # which it is not without test clips
        commands["score"] = f"salitrace evaluate {folder}/{sample} --dataset {truth}"
    return commands


@allow(get="processing.view_export")
def download(request: HttpRequest, study: Study, pk: int, file: str) -> HttpResponseBase:
    release = get_object_or_404(study.releases.frozen(), pk=pk)
    if file not in release.files:
        raise Http404
    keeping.require_available(release)
    etag = f'"{release.files[file]["sha256"]}"'
    response = media.send(request, keeping.stored_name(release, file), "application/octet-stream", etag)
    # The checksums list the files by name, so a simulated release says what it is only in its documents.
    return attach(response, PurePosixPath(file).name, simulated=False)
