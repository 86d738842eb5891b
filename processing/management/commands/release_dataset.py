from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from collector.models import Study
from processing.console.pages import cleaned
from processing.export.releases import asking, keeping
from processing.export.releases.copying import copy_release, require_room
from processing.export.releases.freezing import freeze_here
from processing.management.base import add_jobs, folder_path
from processing.management.study import StudyCommand
from processing.models import Release
from salitrace.errors import InputError


def _licence(text: str) -> str:
    """CC BY 4.0 and cc-by-4.0 are both CC-BY-4.0."""
    return "-".join(text.upper().split())


class Command(StudyCommand):
    help = (
        "Freeze a numbered version of the dataset, for publication. A frozen one is written again as it was."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        # Django has an option named `version`.
        parser.add_argument("number", metavar="VERSION", help="such as 1 or 1.1")
        parser.add_argument("--out", type=folder_path, metavar="DIR", required=True, help="an empty folder")
        parser.add_argument(
            "--challenge",
            action="store_true",
            help="write public/ for entrants, and the test truth in private/",
        )
        parser.add_argument(
            "--tracks", action="store_true", help="add the tracks of the viewers whose consent covered that"
        )
        parser.add_argument(
            "--usable-only", action="store_true", help="leave out the views of pending sessions"
        )
        parser.add_argument("--title", help="default: the last version's, or the study's name")
        parser.add_argument(
            "--author",
            action="append",
            metavar="NAME",
            help="'Family, Given' or a lab, once for each (default: the last version's, or the `lab`)",
        )
        parser.add_argument(
            "--licence",
            "--license",
            type=_licence,
            choices=Release.Licence.values,
            help="of the annotations (default: the last version's, or CC-BY-4.0)",
        )
        parser.add_argument("--doi", help="one that you have reserved for this version")
        add_jobs(parser)

    def run(self, study: Study, *, number: str, out: Path, jobs: int, **options: Any) -> None:
        options |= {"version": number, "authors": "\n".join(options["author"] or [])}
        given = {name: options[name] for name in asking.ReleaseForm.base_fields if options[name]}
        fields = cleaned(asking.ReleaseForm(asking.suggestions(study) | given | {"version": number}))
        if release := asking.frozen_as(study, fields["version"]):
            _require_same(release, {name: fields[name] for name in given if name != "version"})
            keeping.require_available(release)
            self.stdout.write(f"{release} was frozen on {release.frozen_at:%d %B %Y}, and is as it was then.")
        else:
            require_room(out)
            out.mkdir(parents=True, exist_ok=True)  # now, so that a wrong path costs no version number
            release = asking.begin(study, fields)
            with self.progress("Packing clips") as progress:
                freeze_here(release, jobs, progress)
        with self.progress("Copying files") as progress:
            copy_release(release, out, progress)
        self.stdout.write("\n".join([f"{release} is in {out}", *release.report, *release.warnings]))
        if release.challenge:
            self.stdout.write(f"Give entrants only {out / 'public'}. The test truth is in {out / 'private'}.")


def _require_same(release: Release, asked: dict[str, Any]) -> None:
    if differing := [name for name, value in asked.items() if getattr(release, name) != value]:
        raise InputError(
            f"{release} is frozen, and never changes. It differs from what you ask in: "
            f"{', '.join(differing)}. Give a new version number."
        )
