"""The database as one file of JSON lines a table, which either kind of database reads back."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.models.functions import Cast

# Of other apps, Lamina fills only the sessions. These two describe what is running or arriving just now.
APPS = ("centers", "studies", "jobs", "slides", "annotations", "detectors", "screening", "harvesting", "intake")
PASSING = ("jobs_worker", "intake_upload")
ROWS_AT_ONCE = 500


def tables_in(apps: Apps) -> list[Any]:
    found = apps.get_models(include_auto_created=True)
    return [model for model in found if model._meta.app_label in APPS and model._meta.db_table not in PASSING]


def file_of(table: Any) -> Path:
    return Path("database", f"{table._meta.db_table}.jsonl.gz")


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query within sees one moment, and no writer waits."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
        else:
            cursor.execute("BEGIN DEFERRED")  # atomic() would take the write lock
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def dump(table: Any, path: Path) -> None:
    """The first line names the columns. JSON is passed on as text."""
    fields = table._meta.concrete_fields
    values = [
        Cast(each.name, models.TextField()) if isinstance(each, models.JSONField) else each.attname for each in fields
    ]
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.write(orjson.dumps([each.column for each in fields]) + b"\n")
        rows = table._base_manager.order_by("pk").values_list(*values).iterator(2000)
        while some := list(islice(rows, 2000)):
            file.write(b"\n".join(map(orjson.dumps, some)) + b"\n")


def load(table: Any, path: Path) -> None:
    """In plain SQL, since models would set timestamps anew. The caller holds a transaction."""
    by_column, quoted = {each.column: each for each in table._meta.concrete_fields}, connection.ops.quote_name
    with gzip.open(path) as file, connection.cursor() as cursor:
        columns = orjson.loads(next(file))
        typed = [
            (at, field)
            for at, name in enumerate(columns)
            if isinstance(field := by_column[name], models.DateTimeField | models.UUIDField)
        ]
        start = f"INSERT INTO {quoted(table._meta.db_table)} ({', '.join(map(quoted, columns))}) VALUES "
        blanks = f"({', '.join(['%s'] * len(columns))})"
        while rows := list(map(orjson.loads, islice(file, ROWS_AT_ONCE))):
            for row in rows:
                for at, field in typed:
                    row[at] = field.get_db_prep_save(field.to_python(row[at]), connection)
            cursor.execute(start + ", ".join([blanks] * len(rows)), [value for row in rows for value in row])
        for statement in connection.ops.sequence_reset_sql(no_style(), [table]):
            cursor.execute(statement)
