from argparse import ArgumentParser
from typing import Any

from collector.models import Study
from processing import privacy
from processing.core.errors import InputError
from processing.management.study import StudyCommand


class Command(StudyCommand):
    help = "Erase all that is stored of one participant, and the exports that the site keeps."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("participant", help="their worker id or pseudonym")
        parser.add_argument("--unpaid", action="store_true", help="erase even if they may be owed pay")

    def run(self, study: Study, participant: str, unpaid: bool, **options: Any) -> None:
        people = privacy.find(study, participant)
        if not people:
            raise InputError(f"Study {study} has no participant {participant!r}.")
        if privacy.holdings(people).unpaid and not unpaid:
            raise InputError("They have finished work that is in no pay file. Pay it first, or add --unpaid.")
        erased = privacy.erase(study, people)
        self.stdout.write(f"Erased the participant. Sessions: {erased.sessions}. Views: {erased.views}.")
        self.stdout.write("Run `export_dataset` again for each folder that you exported to.")
