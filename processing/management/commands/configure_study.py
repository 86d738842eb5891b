import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from collector import readiness
from collector.models import Study
from processing.console.study_form import GROUPS, THRESHOLDS
from processing.management.study import StudyCommand
from processing.operations.status import not_ready
from processing.studies.opening import state_in_words
from processing.studies.settings import FIELDS, KEEP_APART, configure
from processing.studies.settings_file import read_toml


class Command(StudyCommand):
    help = "Change a study's settings or state. With no change given, print them all as TOML."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--config", type=Path, metavar="FILE.toml", help="the settings to change")
        parser.add_argument("--state", choices=Study.State.values)

    def run(self, study: Study, config: Path | None, state: str | None, **options: Any) -> None:
        if config or state:
            configure(study, (read_toml(config) if config else {}) | ({"state": state} if state else {}))
            self.stdout.write(f"Saved study {study}. It is {state_in_words(study)}.")
            for line in not_ready(study):
                self.stdout.write(line)
            # Where the contact is needed, those lines have named it.
            if not readiness.needs_contact(study) and (advice := readiness.contact_advice(study)):
                self.stdout.write(advice)
            return
        self.stdout.write(f"# Assessors' link: {study.link}")
        self.stdout.write(_setting(study, "state"))
        for title, _, keys in (*GROUPS, ("Thresholds of the filter", "", THRESHOLDS)):
            self.stdout.write(f"\n\n### {title}")
            for key in keys:
                if key == KEEP_APART:
                    self.stdout.write(_kept_apart(study))
                elif key in FIELDS:
                    self.stdout.write(_setting(study, key))


def _setting(study: Study, key: str) -> str:
    value = json.dumps(getattr(study, key), default=float, ensure_ascii=False)
    return f"\n# {FIELDS[key].help_text}\n{key} = {value}"


def _kept_apart(study: Study) -> str:
    names = sorted(other.name for other in study.keep_apart_from.all())
    # An empty list is only shown: given to a copy, it would let this study's people in again.
    line = f"{KEEP_APART} = {json.dumps(names)}" if names else f"# {KEEP_APART} = []"
    return f"\n# {Study.keep_apart_from.field.help_text}\n{line}"
