import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("detectors", "0002_archive_screening"),
        ("jobs", "0002_archive_screening"),
        ("screening", "0002_archive_screening"),
        ("slides", "0002_archive_screening"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Candidate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("score", models.FloatField()),
                ("area_um2", models.FloatField()),
                ("peak_x_px", models.FloatField()),
                ("peak_y_px", models.FloatField()),
                ("geometry", models.JSONField()),
                (
                    "judgement",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("false_alarm", "False Alarm"),
                            ("lesion", "Lesion"),
                            ("other_lesion", "Other Lesion"),
                            ("unsure", "Unsure"),
                        ],
                        max_length=20,
                    ),
                ),
                ("is_unseen", models.BooleanField(default=False)),
                (
                    "finding",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="screening.finding",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="jobs.job"
                    ),
                ),
                (
                    "judged_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="detectors.trainedmodel"
                    ),
                ),
                (
                    "study_slide",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="candidates", to="slides.studyslide"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["judgement", "-score"], name="harvesting__judgeme_b680d2_idx")],
            },
        ),
    ]
