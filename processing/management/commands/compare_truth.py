from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from collector.models import Study
from processing.management.base import add_jobs
from processing.management.study import StudyCommand
from processing.quality.truth import compare_truth, table, write_clips
from processing.quality.verdicts import update_verdicts


class Command(StudyCommand):
    help = (
        "Compare the crowd's maps with the truth: raw, filtered, shifted and trimmed. Finds the best shift."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--report", type=Path, metavar="FILE.csv", help="write one row per clip")
        add_jobs(parser)

    def run(self, study: Study, report: Path | None, jobs: int, **options: Any) -> None:
        with self.progress("Judging") as progress:
            update_verdicts(study, jobs=jobs, progress=progress)
        with self.progress("Comparing") as progress:
            compared = compare_truth(study, progress)
        self.stdout.write("\n".join(table(study, compared)))
        if report:
            write_clips(study, compared, report)
            self.stdout.write(f"Wrote {report}.")
