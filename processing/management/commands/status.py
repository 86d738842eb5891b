from typing import Any

from collector.models import Study
from processing.management.study import StudyCommand, console_page
from processing.operations.status import status


class Command(StudyCommand):
    help = "Show how a study is going, as the console's Overview does."

    def run(self, study: Study, **options: Any) -> None:
        self.stdout.write(status(study))
        self.stdout.write(f"\nReview and pay are in the console: {console_page(study, 'overview')}")
