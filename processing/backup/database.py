"""A snapshot of the live database in its own format, which later releases open through their migrations."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from django.db import connection

from processing.core.errors import InputError

FILES = {"sqlite": "database.sqlite3", "postgresql": "database.pgdump"}


def dump(path: Path) -> None:
    if connection.vendor == "postgresql":
        _client("pg_dump", "--format=custom", "--compress=1", f"--file={path}")
    else:
        _copy(connection.settings_dict["NAME"], path)


def load(path: Path) -> None:
    """Replace the whole database."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            for table in connection.introspection.table_names():
                cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)} CASCADE")
        _client("pg_restore", "--single-transaction", "--no-owner", "--no-privileges", "--dbname=", str(path))
    else:
        _copy(path, connection.settings_dict["NAME"])
    connection.close()


def _copy(source: Path, target: Path) -> None:
    try:
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
            old.backup(new)
    except sqlite3.Error as error:
        raise InputError(f"Cannot copy {source} to {target}: {error}") from error


def _client(*line: str) -> None:
    settings = connection.settings_dict
    names = {
        "PGDATABASE": "NAME",
        "PGUSER": "USER",
        "PGPASSWORD": "PASSWORD",
        "PGHOST": "HOST",
        "PGPORT": "PORT",
    }
    given = {name: settings[key] for name, key in names.items()}
    given |= {f"PG{key.upper()}": value for key, value in settings["OPTIONS"].items()}
    env = os.environ | {name: str(value) for name, value in given.items() if value}
    result = subprocess.run(line, env=env, capture_output=True, text=True)
    if result.returncode:
        raise InputError(" ".join(result.stderr.split()))
