from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from collector.models import Clip, Study
from processing.importing.videos.importing import convert_here, import_videos
from processing.importing.videos.outcomes import Status
from processing.importing.videos.uploads import convert_on_workers
from processing.management.base import add_jobs, positive
from processing.management.study import StudyCommand


class Command(StudyCommand):
    help = "Turn video files into a study's clips. Running it again does only what is new."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="video files or folders")
        parser.add_argument(
            "--metadata",
            type=Path,
            metavar="TABLE",
            help="columns: video, and any of licence, author, source_url, group, split, "
            "start and length (in seconds)",
        )
        roles = parser.add_mutually_exclusive_group()
        roles.add_argument("--verification", action="store_true", help="import them as verification clips")
        roles.add_argument("--practice", action="store_true", help="import them as practice clips")
        parser.add_argument(
            "--sample", type=positive, metavar="N", help="take N of them, three horizontal to one vertical"
        )
        parser.add_argument("--queue", action="store_true", help="let the background workers do it, and wait")
        add_jobs(parser)

    def run(self, study: Study, **options: Any) -> None:
        role = next((role for role in Clip.Role.values if options.get(role)), Clip.Role.MAIN)
        if options["queue"]:
            self.stderr.write(
                "Handing the files to `serve` or Celery, which must be running.", style_func=str
            )
        with self.progress("Importing") as progress:
            summary = import_videos(
                study,
                options["paths"],
                role=role,
                metadata=options["metadata"],
                sample=options["sample"],
                jobs=options["jobs"],
                progress=progress,
                convert=convert_on_workers if options["queue"] else convert_here,
            )
        self.stdout.write("\n".join(summary.lines()))
        if failed := summary.having(Status.FAILED):
            raise CommandError(f"{len(failed)} of the files could not be imported.")
        if not summary.clips:
            raise CommandError(
                "Nothing was imported. `configure_study --config FILE.toml` changes a setting."
            )
