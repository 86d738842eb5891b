"""Bases for the commands that use the database."""

from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.urls import reverse

from collector.models import Study
from processing.management.base import PlainCommand
from processing.operations import installation
from salitrace.errors import InputError


def find_study(name: str | None, flag: str = "--study") -> Study:
    studies = {study.name: study for study in Study.objects.order_by("name")}
    if name is None and len(studies) == 1:
        return studies.popitem()[1]
    if name in studies:
        return studies[name]
    problem = "There are several studies" if name is None else f"There is no study named {name!r}"
    raise InputError(f"{problem}. Give {flag} with one of: {', '.join(studies)}.")


def console_page(study: Study, name: str, site: str = "") -> str:
    return (site or settings.SITE_URL) + reverse(f"console:{name}", args=[study.name])


class DatabaseCommand(PlainCommand):
    """Creates or upgrades the database, then calls `run`."""

    def handle(self, *args: Any, **options: Any) -> None:
        installation.migrate()
        self.run(**options)

    def run(self, *args: Any, **options: Any) -> None:
        raise NotImplementedError


class StudyCommand(DatabaseCommand):
    """Adds --study, and calls `run(study, **options)`. It never creates an installation."""

    def handle(self, *args: Any, **options: Any) -> None:
        installation.require_studies()
        installation.migrate()
        self.run(find_study(options.pop("study")), **options)

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--study", metavar="NAME", help="may be left out while there is one study")
        return parser
