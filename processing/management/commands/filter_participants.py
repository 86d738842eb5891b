from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from collector.models import Study
from processing.export.tracks import session_labels
from processing.management.base import add_jobs
from processing.management.study import StudyCommand, console_page
from processing.pay.rules import by_session, pay_states
from processing.quality.report import summary, write_report
from processing.quality.verdicts import update_verdicts


class Command(StudyCommand):
    help = "Judge each session as usable, excluded or pending. An admin's decisions are kept."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--report", type=Path, metavar="FILE.csv", help="write one row per session")
        parser.add_argument("--force", action="store_true", help="score everything again from the raw tracks")
        add_jobs(parser)

    def run(self, study: Study, report: Path | None, force: bool, jobs: int, **options: Any) -> None:
        with self.progress("Judging") as progress:
            update_verdicts(study, force=force, jobs=jobs, progress=progress)
        self.stdout.write("\n".join(summary(study)))
        self.stdout.write(f"Replay sessions, and keep or exclude them, at {console_page(study, 'review')}")
        if report:
            states = by_session(pay_states(study))
            pays = {pk: (pay.is_paid, pay.label) for pk, pay in states.items()}
            write_report(study, report, pays, session_labels(study))
            self.stdout.write(f"Wrote {report}.")
