import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def fill_in(apps: Apps, schema_editor: object) -> None:
    results = apps.get_model("screening", "Result").objects
    results.filter(call="unassessable").update(may_be_retried=True)
    shown = results.filter(is_shown=True, ratio__isnull=False)
    apps.get_model("slides", "StudySlide").objects.filter(pk__in=shown.values("study_slide")).update(
        ratio=models.Subquery(shown.filter(study_slide=models.OuterRef("pk")).values("ratio")[:1])
    )


class Migration(migrations.Migration):
    dependencies = [
        ("slides", "0002_archive_screening"),
        ("screening", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="finding",
            name="decided_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="finding",
            name="verdict",
            field=models.CharField(
                blank=True, choices=[("confirmed", "Confirmed"), ("dismissed", "Dismissed")], max_length=20
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="may_be_retried",
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name="SignOff",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "conclusion",
                    models.CharField(
                        choices=[("lesion", "Lesion"), ("no_lesion", "No Lesion"), ("unsure", "Unsure")], max_length=20
                    ),
                ),
                ("comment", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("withdrawn_at", models.DateTimeField(null=True)),
                (
                    "result",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sign_offs", to="screening.result"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.RunPython(fill_in, migrations.RunPython.noop),
    ]
