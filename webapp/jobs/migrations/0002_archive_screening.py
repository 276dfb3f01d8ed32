import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def give_queues(apps: Apps, schema_editor: object) -> None:
    jobs = apps.get_model("jobs", "Job").objects
    jobs.update(queue="analysis")
    jobs.filter(kind__in=["import", "pyramid"]).update(queue="intake")
    jobs.filter(kind="train").update(queue="training")
    error = "Lamina was upgraded meanwhile. Start it again: slides that are done will be skipped."
    jobs.filter(kind="screen", state__in=["queued", "running"]).update(state="failed", error=error)


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0001_initial"),
        ("studies", "0002_archive_screening"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "Urgent"), (1, "Usual"), (2, "Arrival"), (3, "Archive")], default=1
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="progress_before",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="job",
            name="queue",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="job",
            name="whole",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="parts",
                to="jobs.job",
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="state",
            field=models.CharField(
                choices=[
                    ("queued", "Queued"),
                    ("running", "Running"),
                    ("paused", "Paused"),
                    ("succeeded", "Succeeded"),
                    ("failed", "Failed"),
                    ("cancelled", "Cancelled"),
                ],
                default="queued",
                max_length=20,
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state", "queue", "priority", "id"], name="jobs_job_state_8c5725_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["whole", "state"], name="jobs_job_whole_i_6a209e_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(condition=models.Q(("whole", None)), fields=["study", "-id"], name="whole_jobs"),
        ),
        migrations.RunPython(give_queues, migrations.RunPython.noop),
    ]
