from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("centers", "0002_hospital_network"),
        ("studies", "0002_archive_screening"),
    ]

    operations = [
        migrations.AddField(
            model_name="study",
            name="confining_centers",
            field=models.ManyToManyField(related_name="confining_studies", to="centers.center"),
        ),
    ]
