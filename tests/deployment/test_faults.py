"""Each fault strikes while an upload, saves, a training and a screening are all under way."""

import hashlib
import io
import itertools
import os
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import pytest
import requests
import tifffile

from ml.detectors.model_file import pack
from tests.deployment.conftest import with_a_study
from tests.installation import Api
from tests.servers import free_port, wait_for
from tests.slides import PROTOCOL_FILE, square, write_slide

pytestmark = pytest.mark.long
PIECE, PIECES, SLIDES = 2**14, 4000, 300
COUNTS = """
print(*map(len, (TrainedModel.objects.all(), Result.objects.all(), set(Result.objects.values_list('study_slide')))))
"""


def piece_at(offset):
    return (hashlib.sha256(str(offset // PIECE).encode()).digest() * (PIECE // 32))[offset % PIECE :]


def keep_saving(api, stop):
    """Gives the keys that were acknowledged."""
    saved = []
    for key in (f"k{number}" for number in itertools.takewhile(lambda _: not stop.wait(0.05), itertools.count())):
        with suppress(requests.RequestException):
            answer = api.post(
                "studies/1/slides/10/annotations",
                json={"changes": [{"key": key, "label": "Stroma", "geometry": square(0, 0, 9)}]},
            )
            saved += [key] * (answer.ok and answer.json()["outcomes"][0]["outcome"] == "saved")
    return saved


def keep_uploading(api, place, stop):
    acknowledged = 0
    while not stop.wait(0.05):
        with suppress(requests.RequestException, KeyError):
            offset = int(api.head(place).headers["Upload-Offset"])
            assert offset >= acknowledged
            acknowledged = int(api.send_piece(place, offset, piece_at(offset)).headers["Upload-Offset"])
    return acknowledged


class Rig:
    def __init__(self, site, token, port):
        self.site, self.new_api = site, lambda: Api(f"http://127.0.0.1:{port}", token)
        commands = {"web": ["web", "--bind", f"127.0.0.1:{port}"], "sweeper": ["sweep"]}
        self.commands = commands | {
            queues: ["worker", "--queues", queues] for queues in ("training", "screening,analysis")
        }
        self.running = {name: site.spawn(*command) for name, command in self.commands.items()}

    def kill(self, name):
        os.killpg(self.running[name].pid, signal.SIGKILL)
        self.running[name].wait()
        self.running[name] = self.site.spawn(*self.commands[name])


@pytest.fixture
def home(request, tmp_path):
    if "disk" not in request.node.name:
        yield tmp_path / "home"
        return
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=800m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("filling a disk takes the right to mount a small one")
    yield disk / "home"
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.fixture
def rig(request, home, postgres, redis, cohort, model_folder, tmp_path):
    servers = {"LAMINA_DATABASE_URL": postgres.new_database(), "LAMINA_REDIS_URL": redis.address()}
    settings = {"LAMINA_URL": f"http://127.0.0.1:{(port := free_port())}"} | (
        {} if "SQLite" in request.node.name else servers
    )
    site, token = with_a_study(home, cohort, OMP_NUM_THREADS="1", **settings)
    (archive := tmp_path / "archive").mkdir()
    pixels = tifffile.imread(cohort / "p4-lesion.svs", key=0)
    for number in range(SLIDES - 10):
        write_slide(archive / f"{number}.tiff", pixels[number : number + 1024, :1024])
    site.run("import", archive, "--study", "trial", "--center", "north")
    with site:
        wait_for((api := (rig := Rig(site, token, port)).new_api()).is_ready, 60)
        pack(model_folder, PROTOCOL_FILE.read_text(), packed := io.BytesIO())
        api.ended(api.post("studies/1/models/import", files={"file": packed.getvalue()}).json())
        yield rig


@pytest.mark.parametrize(
    "fault", ["web", "workers", "redis", "postgres", "disk", "web and workers, SQLite", "disk, SQLite"]
)
def test_no_acknowledged_write_is_lost_and_every_job_ends_once(rig, postgres, redis, fault):
    api, stop, home = rig.new_api(), Event(), rig.site.home
    place = api.begin_upload("large.svs", PIECE * PIECES).headers["Location"]
    training = api.post("studies/1/models", json={"centers": ["north"], "recipe": "tiny"}).json()
    wait_for(lambda: api.get(f"jobs/{training['id']}").json()["curve"], 120)
    screening = api.post("models/1/screenings", json={}).json()
    with ThreadPoolExecutor() as pool:
        try:
            saving = pool.submit(keep_saving, rig.new_api(), stop)
            uploading = pool.submit(keep_uploading, rig.new_api(), place, stop)
            wait_for(lambda: api.get(f"jobs/{screening['id']}").json()["progress"] > 0.05, 60)
            assert [api.get(f"jobs/{job['id']}").json()["state"] for job in (training, screening)] == ["running"] * 2
            for name in ["web"] * ("web" in fault) + ["training", "screening,analysis"] * ("workers" in fault):
                rig.kill(name)
            if server := {"redis": redis, "postgres": postgres}.get(fault):
                server.stop()
                assert api.get("/readyz").status_code == 503
                time.sleep(8)
                server.start()
            if "disk" in fault:
                with suppress(OSError), open("/dev/zero", "rb") as zeros, (home / "filler").open("wb", 0) as filler:
                    shutil.copyfileobj(zeros, filler)
                assert api.begin_upload("another.svs", 9).status_code == 507
                time.sleep(8)
                (home / "filler").unlink()
            wait_for(api.is_ready, 60)
            time.sleep(3)
        finally:
            stop.set()

    ended = [api.ended(job) for job in (training, screening)]
    if "disk" in fault:
        assert ended[0]["state"] == "succeeded" or "disk is too full" in ended[0]["error"]
        if ended[1]["error"]:
            assert "disk is too full" in api.get(f"jobs/{screening['id']}/log").text
            api.post(f"jobs/{screening['id']}/retry")
    else:
        assert [job["error"] for job in ended] == ["", ""]
    assert api.ended(screening)["result"] == {"slides": SLIDES, "failed": 0}
    assert rig.site.shell(COUNTS).split() == [str(1 + (ended[0]["state"] == "succeeded")), str(SLIDES), str(SLIDES)]
    assert (
        {item["key"] for item in api.get("studies/1/slides/10/annotations").json()["annotations"]}
        >= set(saving.result())
        > set()
    )
    stored = (home / "uploads" / place.rpartition("/")[2]).read_bytes()
    assert len(stored) >= uploading.result() > 0
    assert stored == b"".join(map(piece_at, range(0, len(stored), PIECE)))[: len(stored)]
    assert (
        api.ended(api.post("models/1/evaluations", json={}).json())["state"] == "succeeded"
    )  # workers still take jobs


def test_a_job_that_keeps_killing_its_worker_is_stopped(rig):
    api = rig.new_api()
    job = api.post("studies/1/models", json={"centers": ["north"], "recipe": "tiny"}).json()
    for attempt in (1, 2, 3):
        wait_for(lambda attempt=attempt: api.get(f"jobs/{job['id']}").json()["attempts"] == attempt, 90)
        rig.kill("training")
    assert "each of 3 attempts" in api.ended(job)["error"]
