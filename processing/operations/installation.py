"""Whether there is an installation, and creating or upgrading its database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.core.management.commands import migrate as django_migrate
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from collector.models import Study
from processing.operations.backup import unfinished
from processing.operations.backup.upgrades import keep_upgrade_snapshot
from processing.storage import restore_note
from salitrace.errors import InputError


def make_data_folder() -> None:
    settings.DATA.mkdir(mode=0o700, parents=True, exist_ok=True)


def tables() -> list[str]:
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists():
        return []  # connecting would create the file
    return connection.introspection.table_names()


def has_studies() -> bool:
    """It creates nothing, and works on the database of any release."""
    return Study._meta.db_table in tables() and Study.objects.exists()


def require_studies() -> None:
    if has_studies():
        return
    if connection.vendor == "sqlite":
        place, variable = str(settings.DATA), "SALITRACE_DATA"
    else:
        place, variable = f"the database {connection.settings_dict['NAME']}", "DATABASE_URL"
    raise InputError(f"There is no study in {place}. Check {variable}, or run `create_study NAME` first.")


def is_outdated() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


@contextmanager
def schema_lock() -> Iterator[None]:
    """Held while the tables are changed or replaced, since several commands may start at once."""
    make_data_folder()
    with FileLock(settings.DATA / "migrate.lock"):
        yield


def apply_migrations() -> None:
    """Call it under `schema_lock`."""
    call_command(django_migrate.Command(), verbosity=0, interactive=False, skip_checks=True)


def unfinished_restore() -> str | None:
    """The name of its snapshot, if a restore has loaded the database and got no further."""
    return unfinished.loaded_snapshot() if has_studies() else None


def _refuse_unfinished_restore() -> None:
    if not restore_note().exists():
        return
    with schema_lock():  # waits for a restore that is still running
        if snapshot := unfinished_restore():
            raise InputError(f"The restore of snapshot {snapshot} was cut short. Run that `restore` again.")
        unfinished.end()  # it loaded nothing


def migrate() -> None:
    """Create the installation, or bring it up to this release."""
    make_data_folder()
    _refuse_unfinished_restore()
    if not is_outdated():
        return
    with schema_lock():
        if is_outdated():  # unless another process did it meanwhile
            if has_studies():
                keep_upgrade_snapshot()
            apply_migrations()
