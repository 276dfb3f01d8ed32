from django.db import migrations

from webapp.centers.append_only import guard, unguard


class Migration(migrations.Migration):
    dependencies = [("centers", "0002_hospital_network")]

    operations = [
        migrations.RunPython(lambda _, editor: guard(editor.connection), lambda _, editor: unguard(editor.connection))
    ]
