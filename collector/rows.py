"""Plain queries for the assessor's requests, where the ORM takes longer to write one than it takes to run.

Names come from the code, and values go as parameters.
"""

from typing import Any, TypeVar

from django.db import connection, connections
from django.db.models import Model

Row = TypeVar("Row", bound=Model)


def query(sql: str, *values: Any) -> list[dict[str, Any]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        names = [column[0] for column in cursor.description or ()]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()] if names else []


def marks(count: int) -> str:
    return ", ".join(["%s"] * count)


def find(model: type[Row], column: str, value: object) -> Row | None:
    sql = f'SELECT * FROM {model._meta.db_table} WHERE "{column}" = %s'
    return next(iter(model._default_manager.raw(sql, [value])), None)


def _stored(row: Model, values: dict[str, Any]) -> dict[str, Any]:
    fields, database = {field.attname: field for field in row._meta.fields}, connections["default"]
    return {f'"{name}"': fields[name].get_db_prep_save(value, database) for name, value in values.items()}


def insert(row: Model) -> bool:
    """False if a unique constraint already has such a row."""
    names = [field.attname for field in row._meta.fields if not field.auto_created]
    values = _stored(row, {name: getattr(row, name) for name in names})
    into = f"{row._meta.db_table} ({', '.join(values)}) VALUES ({marks(len(values))})"
    made = query(
        f"INSERT INTO {into} ON CONFLICT DO NOTHING RETURNING {row._meta.pk.name} AS pk", *values.values()
    )
    if made:
        row.pk, row._state.adding, row._state.db = made[0]["pk"], False, "default"
    return bool(made)


def update(row: Model, changes: dict[str, Any], **expected: object) -> bool:
    """Change the row, here and in the database, if it still has the expected values there."""
    new, old = _stored(row, changes), _stored(row, {"id": row.pk} | expected)
    settings = ", ".join(f"{name} = %s" for name in new)
    conditions = " AND ".join(f"{name} = %s" for name in old)
    found = query(
        f"UPDATE {row._meta.db_table} SET {settings} WHERE {conditions} RETURNING id",
        *new.values(),
        *old.values(),
    )
    if found:
        vars(row).update(changes)
    return bool(found)
