"""Lamina as a hospital runs it: nginx, the web server, workers and the sweeper, on PostgreSQL and Redis."""

import io
import json
import shutil
import subprocess

import pytest
import yaml

from ml.detectors.model_file import pack
from tests.deployment.conftest import with_a_study
from tests.installation import LAMINA, Api, Installation
from tests.servers import DEPLOY, Nginx, free_port, wait_for
from tests.slides import PROTOCOL_FILE, decoded, square

EVERYTHING = """
import hashlib, json
from django.apps import apps
from webapp.operations.tables import tables_in
rows = {table._meta.db_table: list(table._base_manager.order_by("pk").values()) for table in tables_in(apps)}
rows["centers_auditevent"] = [row for row in rows["centers_auditevent"] if not row["action"].startswith("backup")]
texts = {name: json.dumps(some, default=str, sort_keys=True) for name, some in rows.items()}
print(json.dumps({name: hashlib.sha256(text.encode()).hexdigest() for name, text in texts.items()}))
"""


def files_in(home):
    return {
        path.relative_to(home): path.read_bytes()
        for part in ("models", "results", "slides")
        for path in (home / part).rglob("*")
        if path.is_file()
    }


def test_through_nginx_with_two_workers_and_then_restored(postgres, redis, cohort, south, model_folder, tmp_path):
    with Nginx(port := free_port()) as nginx:
        servers = {"LAMINA_DATABASE_URL": postgres.new_database(), "LAMINA_REDIS_URL": redis.address()}
        site, token = with_a_study(tmp_path / "home", cohort, LAMINA_URL=nginx.address, **servers)
        api = Api(nginx.address, token, str(nginx.certificate))
        with site, (tmp_path / "log").open("w") as log:
            for command in (
                ["web", "--bind", f"127.0.0.1:{port}"],
                ["sweep"],
                ["worker", "--queues", "intake,analysis"],
            ):
                site.spawn(*command, stderr=log)
            wait_for(api.is_ready, 60)

            content = (south / "s0-lesion.svs").read_bytes() + bytes(12 * 2**20)  # more than any other request may be
            assert (
                api.send_piece(api.begin_upload("MRN-77.svs", len(content)).headers["Location"], 0, content).status_code
                == 204
            )
            assert (
                api.ended(api.post("studies/1/imports", json={"patient": "MRN-77"}).json()["job"])["result"]["added"]
                == 1
            )
            (row,) = api.get("studies/1/slides", params={"search": "mrn-77"}).json()["results"]
            tile = api.get(f"slides/{row['slide']['id']}/image_files/11/1_1.jpeg")
            assert (decoded(tile.content).shape, "max-age" in tile.headers["Strict-Transport-Security"]) == (
                (256, 256, 3),
                True,
            )
            assert "Secure" in api.get("session").headers["Set-Cookie"]
            api.post(
                "studies/1/slides/1/annotations",
                json={"changes": [{"key": "a", "label": "Stroma", "geometry": square(1e-3, 0, 9.5)}]},
            )

            pack(model_folder, PROTOCOL_FILE.read_text(), packed := io.BytesIO())
            api.ended(api.post("studies/1/models/import", files={"file": packed.getvalue()}).json())
            job = api.post("models/1/screenings", json={}).json()
            assert job["lacks_worker"]
            for _ in range(2):
                site.spawn("worker", "--queues", "screening", stderr=log)
            assert api.ended(job)["result"] == {"slides": 11, "failed": 0}
            wait_for(lambda: 'lamina_queue_workers{queue="screening"} 2.0' in api.get("metrics").text, 30)

            made = site.json("backup", tmp_path / "backup")
            assert (len(made["slides_outside"]), row["slide"]["name"] in made["slides_outside"]) == (10, False)
        logs = (tmp_path / "log").read_text() + (nginx.folder / "log").read_text()
        assert ("/api/studies/1/slides 200" in logs, "mrn-77" in logs.lower(), token in logs, "Traceback" in logs) == (
            True,
            False,
            False,
            False,
        )

    # To SQLite, and from there back to PostgreSQL.
    expected, backup = (json.loads(site.shell(EVERYTHING)), files_in(site.home)), tmp_path / "backup"
    for name, settings in (("sqlite", {}), ("postgres", {"LAMINA_DATABASE_URL": postgres.new_database()})):
        other = Installation(tmp_path / name, **settings)
        assert other.json("restore", backup) == {"slides": 11, "slides_missing": []}
        assert (json.loads(other.shell(EVERYTHING)), files_in(other.home)) == expected
        other.run("backup", backup := tmp_path / f"backup-of-{name}")
    assert other.json("import", south / "manifest.csv", "--study", "trial")["imported"] == 16  # new rows get new ids


def test_the_deployment_check_is_clean(tmp_path):
    site = Installation(tmp_path, LAMINA_URL="https://lamina.example.org")
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING")


def test_the_units_are_valid(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("there is no systemd-analyze")
    shutil.copytree(DEPLOY / "systemd", tmp_path, dirs_exist_ok=True)
    for unit in (units := sorted(tmp_path.glob("*.service"))):
        unit.write_text(unit.read_text().replace("/opt/lamina/bin/lamina", str(LAMINA)))
    checked = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert (len(units), checked.returncode, "lamina" in checked.stderr) == (4, 0, False), checked.stderr


def test_compose_names_only_commands_and_files_that_exist(tmp_path):
    services, site = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"], Installation(tmp_path)
    assert all((DEPLOY.parent / each["build"]["dockerfile"]).exists() for each in services.values() if "build" in each)
    for command in {each["command"][0] for each in services.values() if "build" in each and "command" in each}:
        assert f"lamina {command}" in site.run(command, "--help")
