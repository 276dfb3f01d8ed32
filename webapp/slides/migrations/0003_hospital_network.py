from typing import Any

from django.db import migrations, models


def order_terms_by_code_point(apps: Any, schema_editor: Any) -> None:
    """A search asks for a range of terms, which holds those that start alike only in this order. SQLite has it."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute('ALTER TABLE slides_searchterm ALTER COLUMN term TYPE varchar(100) COLLATE "C"')


class Migration(migrations.Migration):
    dependencies = [
        ("slides", "0002_archive_screening"),
    ]

    operations = [
        migrations.AlterField(
            model_name="slide",
            name="shelf",
            field=models.CharField(
                choices=[("in_use", "In Use"), ("bin", "Bin"), ("withdrawn", "Withdrawn"), ("purged", "Purged")],
                default="in_use",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="studyslide",
            name="shelf",
            field=models.CharField(
                choices=[("in_use", "In Use"), ("bin", "Bin"), ("withdrawn", "Withdrawn"), ("purged", "Purged")],
                default="in_use",
                max_length=10,
            ),
        ),
        migrations.RunPython(order_terms_by_code_point, migrations.RunPython.noop),
    ]
