from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("centers", "0001_initial"),
        ("slides", "0001_initial"),
        ("studies", "0002_archive_screening"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="studyslide",
            name="awaits_screening",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="studyslide",
            name="conclusion",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="studyslide",
            name="ratio",
            field=models.FloatField(default=-1.0),
        ),
        migrations.AddIndex(
            model_name="studyslide",
            index=models.Index(
                fields=["study", "shelf", "conclusion", "-call", "-score", "name", "center", "is_test"],
                name="slides_stud_study_i_7ac967_idx",
            ),
        ),
        migrations.AddIndex(
            model_name="studyslide",
            index=models.Index(condition=models.Q(("awaits_screening", True)), fields=["study"], name="arrivals"),
        ),
    ]
