"""tests/deployment restores across databases, and compares every row and file."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from ml.progress import Unwatched
from tests.installation import LAMINA, Installation
from tests.webapp.conftest import lamina
from webapp.centers.models import Center
from webapp.config.home import secret_key
from webapp.operations.backup import back_up

# As the first version of Lamina would have had it.
FIRST_VERSION = """
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from webapp.operations.tables import APPS
executor = MigrationExecutor(connection)
first = [(app, "0001_initial") for app in APPS if app != "harvesting"]
executor.migrate(first)
then = executor.loader.project_state(first).apps.get_model
center = then("centers.Center").objects.create(slug="north")
user = then("centers.User").objects.create(username="lead", center=center)
study = then("studies.Study").objects.create(protocol=then("studies.Protocol").objects.create(version=1))
for kind in ("train", "screen"):
    then("jobs.Job").objects.create(kind=kind, study=study, parameters={})
for details in ({"slide": 7, "study": 1}, {"center": None}):
    then("centers.AuditEvent").objects.create(actor=user, details=details)
"""


@pytest.fixture
def backup(study, model, home, tmp_path):
    secret_key(home)
    assert lamina("backup", tmp_path / "backup")[1] == 0
    return tmp_path / "backup"


def test_writers_do_not_wait_and_the_backup_is_of_one_moment(study, home, tmp_path):
    def write():
        Center.objects.create(slug=f"c{Center.objects.count()}").studies.add(study)
        connection.close()

    class Meanwhile(Unwatched):
        def advance(self, fraction, step):
            if "database" in step:
                with ThreadPoolExecutor() as pool:
                    pool.submit(write).result(5)

    secret_key(home)
    back_up(tmp_path / "backup", Meanwhile())
    (other := Installation(tmp_path / "other")).run("restore", tmp_path / "backup")
    centers, joined = map(
        int, other.shell("print(Center.objects.count(), Study.objects.get().centers.count())").split()
    )
    assert centers == joined < 3 < Center.objects.count()
    with pytest.raises(subprocess.CalledProcessError):
        other.shell("AuditEvent.objects.all().delete()")


def test_nothing_is_overwritten(backup):
    assert "not an empty folder" in lamina("backup", backup)[2]
    assert "not empty" in lamina("restore", backup)[2]


def test_a_damaged_backup_restores_nothing(backup, tmp_path):
    weights = next(backup.rglob("network.safetensors"))
    weights.write_bytes(weights.read_bytes()[:-1] + b"\1")
    ran = subprocess.run(
        [LAMINA, "restore", backup, "--json"], env=Installation(tmp_path / "new").environment, capture_output=True
    )
    assert (
        ran.returncode,
        "network.safetensors" in json.loads(ran.stdout)["error"],
        (tmp_path / "new/models").exists(),
    ) == (1, True, False)


def test_the_first_versions_database_is_migrated(tmp_path):
    (site := Installation(tmp_path / "old")).shell(FIRST_VERSION)
    site.run("folders")
    jobs = "Job.objects.order_by('id').values_list('queue', 'state')"
    events = "AuditEvent.objects.order_by('id').values_list('slide_id', 'actor_center_id')"
    found = site.shell(f"print([*{jobs}, *{events}])")
    assert found == str([("training", "queued"), ("analysis", "failed"), (7, 1), (None, 1)])
