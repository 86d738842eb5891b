"""Asking for a release. The command and the console share this form, so they refuse the same things."""

import re
from typing import Any

from django import forms
from django.db import transaction

from collector.locks import lock_study
from collector.models import Study
from processing.export.releases import keeping
from processing.jobs import queue
from processing.jobs.names import Name
from processing.models import Job, Release
from salitrace.errors import InputError


class ReleaseForm(forms.Form):
    version = forms.CharField(max_length=20, help_text="Such as 1 or 1.1. It can be used only once.")
    title = forms.CharField(max_length=200, help_text="The dataset's name, in its card and its citation.")
    authors = forms.CharField(
        max_length=5000,
        widget=forms.Textarea({"rows": 3}),
        help_text="One on each line: a person as “Family name, Given names”, or a lab by its name.",
    )
    licence = forms.ChoiceField(
        label="Licence of the annotations",
        choices=Release.Licence.choices,
        help_text="For the maps, fixations and tracks. Each video keeps its own.",
    )
    doi = forms.CharField(
        label="DOI", max_length=200, required=False, help_text="If you have reserved one, as Zenodo lets you."
    )
    tracks = forms.BooleanField(
        label="Include each viewer's track",
        required=False,
        help_text="Under a pseudonym, and only of those whose consent covered it.",
    )
    usable_only = forms.BooleanField(label="Leave out pending sessions", required=False)
    challenge = forms.BooleanField(
        label="For a challenge",
        required=False,
        help_text="The test truth goes in a private folder, apart from what entrants may have.",
    )

    def clean_version(self) -> str:
        if not (match := re.fullmatch(r"[vV]?([0-9]+(\.[0-9]+){0,2})", self.cleaned_data["version"])):
            raise forms.ValidationError("Give up to three numbers with dots between them, such as 1 or 1.1.")
        return ".".join(str(int(number)) for number in match[1].split("."))

    def clean_title(self) -> str:
        return " ".join(self.cleaned_data["title"].split())

    def clean_authors(self) -> list[str]:
        lines = (" ".join(line.split()) for line in self.cleaned_data["authors"].splitlines())
        return list(dict.fromkeys(filter(None, lines)))

    def clean_doi(self) -> str:
        typed = self.cleaned_data["doi"]
        match = re.fullmatch(
            r"(?:(?:https?://)?(?:dx\.)?doi\.org/|doi: ?)?(10\.\d{4,9}/[\w.:;()/-]+)", typed, re.A | re.I
        )
        if typed and not match:
            raise forms.ValidationError("Give a DOI such as 10.5281/zenodo.1234.")
        return match[1] if match else ""


def suggestions(study: Study) -> dict[str, Any]:
    """The form's first values. A version is credited like the one before it."""
    if last := study.releases.frozen().first():
        versions = study.releases.frozen().values_list("version", flat=True)
        numbers = (int(version.split(".")[0]) for version in versions)
        credit = {"title": last.title, "authors": "\n".join(last.authors), "licence": last.licence}
        return credit | {"version": str(max(numbers) + 1)}
    # A comma would make a person of the lab.
    authors = study.lab.replace(",", " –") or f"The researchers of {study.name}"
    return {"version": "1", "title": study.name, "authors": authors, "licence": Release.Licence.BY.value}


def frozen_as(study: Study, version: str) -> Release | None:
    wanted = Release(version=version).full_version
    return next((release for release in study.releases.frozen() if release.full_version == wanted), None)


def begin(study: Study, fields: dict[str, Any]) -> Release:
    """The row of a new release, from a ReleaseForm's values. It takes the place of any unfinished one."""
    with transaction.atomic():
        lock_study(study.pk)
        if earlier := frozen_as(study, fields["version"]):
            raise InputError(f"{earlier} is frozen already, and never changes. Give a new version number.")
        keeping.drop_unfinished(study)
        release = Release.objects.create(study=study, **fields)
    keeping.sweep_releases(study.pk)
    return release


@transaction.atomic
def start_release(study: Study, fields: dict[str, Any]) -> Release:
    """Have a worker freeze it."""
    release = begin(study, fields)
    queue.enqueue(study, Name.FREEZE_RELEASE, release.pk, f"Release: version {release.version}")
    return release


def job_of(release: Release) -> Job | None:
    """None if a command is making it, or was killed while it did."""
    return Job.objects.filter(task=Name.FREEZE_RELEASE, target=release.pk).first()
