import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("centers", "0001_initial"),
        ("detectors", "0001_initial"),
        ("jobs", "0002_archive_screening"),
    ]

    operations = [
        migrations.AddField(
            model_name="trainingslide",
            name="hard_negatives",
            field=models.JSONField(default=list),
        ),
        migrations.AlterField(
            model_name="evaluation",
            name="center",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="centers.center"
            ),
        ),
        migrations.AlterField(
            model_name="trainedmodel",
            name="origin",
            field=models.CharField(
                choices=[
                    ("trained", "Trained"),
                    ("calibrated", "Calibrated"),
                    ("adapted", "Adapted"),
                    ("fine_tuned", "Fine Tuned"),
                    ("imported", "Imported"),
                ],
                default="trained",
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="CrossValidation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("evidence", models.CharField(max_length=64)),
                ("folds", models.JSONField(default=list)),
                ("job", models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to="jobs.job")),
            ],
        ),
    ]
