"""Triggers with which the database itself refuses to change the audit trail."""

from typing import Any

TABLE = "centers_auditevent"
REFUSAL = "'The audit trail is append-only.'"


def guard(connection: Any) -> None:
    """SQLite drops triggers when it rebuilds a table, so a migration that alters this one must call it again."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                f"CREATE FUNCTION append_only() RETURNS trigger AS $$ BEGIN RAISE {REFUSAL}; END $$ LANGUAGE plpgsql"
            )
            cursor.execute(
                f"CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {TABLE} "
                "EXECUTE FUNCTION append_only()"
            )
        else:
            for change in ("UPDATE", "DELETE"):
                cursor.execute(
                    f"CREATE TRIGGER no_{change} BEFORE {change} ON {TABLE} BEGIN SELECT RAISE(ABORT, {REFUSAL}); END"
                )


def unguard(connection: Any) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("DROP FUNCTION append_only CASCADE")
        else:
            for change in ("UPDATE", "DELETE"):
                cursor.execute(f"DROP TRIGGER no_{change}")
