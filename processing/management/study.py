"""Bases for the commands that use the database."""

from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from collector.models import Study
from processing.core.errors import InputError
from processing.management.base import PlainCommand


def migrate() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        with FileLock(settings.DATA / "migrate.lock"):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def find_study(name: str | None) -> Study:
    studies = {study.name: study for study in Study.objects.order_by("name")}
    if name is None and len(studies) == 1:
        return studies.popitem()[1]
    if name in studies:
        return studies[name]
    if not studies:
        raise InputError(f"There is no study in {settings.DATA} yet. Run `create_study NAME` first.")
    problem = "There are several studies" if name is None else f"There is no study named {name!r}"
    raise InputError(f"{problem}. Give --study with one of: {', '.join(studies)}.")


class DatabaseCommand(PlainCommand):
    """Creates or upgrades the database, then calls `run`."""

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            migrate()
            self.run(**self.arguments(options))
        except OperationalError as error:
            raise CommandError(f"The database failed: {' '.join(str(error).split())}") from error

    def arguments(self, options: dict[str, Any]) -> dict[str, Any]:
        return options

    def run(self, *args: Any, **options: Any) -> None:
        raise NotImplementedError


class StudyCommand(DatabaseCommand):
    """Adds --study, and calls `run(study, **options)`."""

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--study", metavar="NAME", help="may be left out while there is one study")
        return parser

    def arguments(self, options: dict[str, Any]) -> dict[str, Any]:
        return options | {"study": find_study(options["study"])}
