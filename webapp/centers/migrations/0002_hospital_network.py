from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.db.models.fields.json import KT
from django.db.models.functions import Cast


def place_events(apps: Any, schema_editor: Any) -> None:
    events = apps.get_model("centers", "AuditEvent").objects
    for name in ("center", "study", "slide"):
        numbered = events.annotate(number=KT(f"details__{name}")).filter(number__regex=r"^[0-9]+$")
        numbered.update(**{f"{name}_id": Cast(KT(f"details__{name}"), models.BigIntegerField())})
    people = apps.get_model("centers", "User").objects.filter(pk=models.OuterRef("actor"))
    events.update(actor_center_id=models.Subquery(people.values("center")))


class Migration(migrations.Migration):
    dependencies = [
        ("centers", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                ("is_for_metrics", models.BooleanField(default=False)),
                ("expires_at", models.DateTimeField()),
                ("used_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="auditevent",
            name="actor_center_id",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="auditevent",
            name="center_id",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="auditevent",
            name="slide_id",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="auditevent",
            name="study_id",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="center",
            name="idle_minutes",
            field=models.PositiveSmallIntegerField(default=60),
        ),
        migrations.AddField(
            model_name="center",
            name="oidc_client_id",
            field=models.CharField(blank=True, max_length=190),
        ),
        migrations.AddField(
            model_name="center",
            name="oidc_issuer",
            field=models.CharField(blank=True, max_length=500),
        ),
        migrations.AddField(
            model_name="center",
            name="oidc_secret",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="center",
            name="requires_second_factor",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="user",
            name="is_center_admin",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="user",
            name="link_to_mail",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="user",
            name="oidc_subject",
            field=models.CharField(blank=True, max_length=255),
        ),
        migrations.AddField(
            model_name="user",
            name="totp_key",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="user",
            name="totp_period",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name="auditevent",
            index=models.Index(fields=["slide_id", "actor", "at"], name="centers_aud_slide_i_cf4a55_idx"),
        ),
        migrations.AddField(
            model_name="apitoken",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.RunPython(place_events, migrations.RunPython.noop),
    ]
