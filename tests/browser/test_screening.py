import io
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import tifffile
from playwright.sync_api import expect

from ml.detectors.model_file import pack
from tests.browser.steps import assert_accessible, click, csrf, invite
from tests.servers import wait_for
from tests.slides import PROTOCOL_FILE, write_slide

JOB = {"timeout": 240_000}


@pytest.fixture
def with_model(admin, model_folder):
    pack(model_folder, PROTOCOL_FILE.read_text(), packed := io.BytesIO())
    file = {"name": "model.lamina", "mimeType": "application/zip", "buffer": packed.getvalue()}
    admin.request.post("/api/studies/1/models/import", multipart={"file": file}, headers=csrf(admin))
    wait_for(lambda: admin.request.get("/api/studies/1/models").json(), 120)
    admin.request.post("/api/models/1/promotion", data={"center": "north", "reason": "To try"}, headers=csrf(admin))
    return admin


def test_from_the_worklist_through_hard_negatives_to_the_comparison(with_model, new_page):
    admin, reader = with_model, invite(with_model, new_page(), "reviewer")
    admin.goto("/studies/1/worklist")
    click(admin, "Screen with the active models")
    expect(admin.get_by_text("To sign off (10)")).to_be_visible(**JOB)

    reader.goto("/studies/1/worklist")
    reader.get_by_role("button", name="Review the findings").first.click()
    expect(reader.get_by_role("listbox").get_by_role("option").first).to_be_visible()
    assert_accessible(reader)
    for number, keys in enumerate(("c1", "d2", "d2"), start=1):
        title = reader.get_by_role("dialog").get_by_text(re.compile("^NORTH-")).inner_text()
        expect(reader.get_by_role("listbox")).to_be_focused()
        reader.keyboard.type(keys)
        expect(reader.get_by_text(f"Signed off ({number})")).to_be_visible()
        expect(reader.get_by_role("dialog").get_by_text(title)).to_be_hidden()

    reader.goto("/studies/1/hard-negatives")
    expect(reader.get_by_role("listbox").get_by_role("option").first).to_contain_text("dismissed in screening")
    reader.keyboard.press("f")
    expect(reader.get_by_text("False alarm (1)")).to_be_visible()

    admin.goto("/studies/1/models/compare")
    click(admin, "Test these models")
    expect(admin.get_by_role("table", name="Figures")).to_contain_text("FROC score", **JOB)

    in_study = ("slides", "slides/2", "add-slides", "worklist", "dashboard", "hard-negatives", "models", "models/1")
    in_study += ("models/compare", "onboarding", "jobs", "settings")
    for path in (
        *(f"studies/1/{each}" for each in in_study),
        "studies",
        "people",
        "centers/1",
        "account",
        "server",
        "sign-in",
    ):
        admin.goto(f"/{path}", wait_until="networkidle")
        assert_accessible(admin)


@pytest.mark.long
def test_a_thousand_slides_with_a_worker_killed_midway(with_model, installation, cohort, tmp_path):
    pixels, get = tifffile.imread(cohort / "p4-lesion.svs", key=0), with_model.request.get
    (archive := tmp_path / "archive").mkdir()
    for number in range(1000):
        write_slide(archive / f"{number}.tiff", pixels[number : number + 512, 600:1112])
    installation.run("import", archive, "--study", "trial", "--center", "north")
    processes = psutil.Process(installation.process.pid).children()
    worker = next(process for process in processes if "--queues=screening" in process.cmdline())
    installation.spawn("worker", "--queues", "screening")
    (job,) = with_model.request.post("/api/studies/1/models/screenings", headers=csrf(with_model)).json()
    wait_for(lambda: get(f"/api/jobs/{job['id']}").json()["progress"] > 0.4, 300)
    worker.kill()
    wait_for(lambda: get(f"/api/jobs/{job['id']}").json()["state"] == "succeeded", 300)
    counting = "print(Result.objects.count(), Result.objects.values('study_slide').distinct().count())"
    assert installation.shell(counting).split() == ["1010", "1010"]
    assert (
        int(installation.shell("print(len(set(Job.objects.filter(kind='screen_slide').values_list('worker'))))")) >= 2
    )
    assert get(f"/api/jobs/{job['id']}").json()["result"] == {"slides": 1010, "failed": 0}


def test_the_manuals_script(with_model, installation, south):
    script = re.search(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/api.md").read_text(), re.DOTALL)[1]
    token = with_model.request.post("/api/account/tokens", data={"name": "a"}, headers=csrf(with_model)).json()["token"]
    environment = {"LAMINA_URL": installation.address, "LAMINA_TOKEN": token}
    printed = subprocess.check_output(
        [sys.executable, "-c", script, south / "s0-lesion.svs"], env=environment, text=True
    )
    assert re.fullmatch(r"saved\n(positive|negative|none) [\d.]+ \d+\n", printed)
