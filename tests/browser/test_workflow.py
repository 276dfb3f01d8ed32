import os
import re
import signal

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.steps import PASSWORD, click, invite
from tests.servers import wait_for

JOB = {"timeout": 240_000}
PAINTED_SHARE = """(leastAlpha) => {
  const canvas = document.querySelector(".heatmap canvas");
  if (!canvas?.width) return 0;
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((value, index) => index % 4 === 3 && value >= (leastAlpha ?? 1)).length / (data.length / 4);
}"""


def test_from_sign_in_through_calibration_to_the_heatmap(admin, new_page, installation, south):
    annotator = invite(admin, new_page(), "annotator")
    annotator.get_by_role("button", name="annotator").click()
    annotator.get_by_role("menuitem", name="Sign out").click()
    annotator.wait_for_url("**/sign-in")
    annotator.goto("/studies/1/slides/1")
    annotator.get_by_label("Username").fill("annotator")
    annotator.get_by_label("Password", exact=True).fill(PASSWORD)
    click(annotator, "Sign in")

    # 1,024 µm across 692 screen pixels.
    expect(annotator.locator(".ol-scale-line-inner")).to_have_text(re.compile("^200 .m$"))
    assert annotator.locator(".ol-scale-line-inner").bounding_box()["width"] == pytest.approx(135, abs=2)

    admin.get_by_role("link", name="Models").click()
    click(admin, "Train a model")
    expect(admin.get_by_text("There are only 4 of 5 patients, 8 of 12 slides.")).to_be_visible()
    admin.get_by_label("Recipe").select_option("tiny")
    click(admin, "Start training")
    expect(admin.get_by_role("img", name="Learning")).to_be_visible(**JOB)

    # kill -9 of the worker: the job is taken up again, and makes one model.
    processes = psutil.Process(installation.process.pid).children()
    next(process for process in processes if "--queues=training" in process.cmdline()).kill()
    click(admin, "Log")
    expect(admin.get_by_role("log")).to_contain_text("will be taken up again", **JOB)
    expect(admin.get_by_role("link", name="Model 1", exact=True)).to_be_visible(**JOB)
    assert len(admin.request.get("/api/studies/1/models").json()) == 1
    assert "Going on from the checkpoint" in admin.request.get("/api/jobs/1/log").text()

    installation.run("import", south / "manifest.csv", "--study", "trial", "--approved", "--exhaustive")
    admin.goto("/studies/1/onboarding")
    click(admin, "Look at its slides")
    expect(admin.get_by_text("far from what the model knows")).to_be_visible(**JOB)
    expect(admin.get_by_label("4. Is there enough?")).to_contain_text("Done")
    click(admin, "Calibrate")
    expect(admin.get_by_role("table", name="Models by center").get_by_text("Patch AUC")).to_have_count(4, **JOB)
    click(admin, "Promote for south")
    admin.wait_for_timeout(500)
    if admin.get_by_label("Why promote").count():
        admin.get_by_label("Why promote").fill("Checked")
    click(admin, "Promote")
    expect(admin.get_by_label("6. Compare, and decide")).to_contain_text("Active")
    admin.get_by_role("link", name="Model 1", exact=True).click()
    expect(admin.get_by_label("Model card")).to_contain_text("Exploratory")
    click(admin, "See the worst errors")
    expect(admin.get_by_role("listbox", name="Gallery")).to_be_focused()
    admin.keyboard.press("Enter")
    expect(admin.get_by_role("heading", name=re.compile("^SOUTH-"))).to_be_visible()

    admin.goto("/studies/1/models")
    click(admin, "Screen with the active models")
    admin.get_by_role("link", name="See the results").click(**JOB)
    admin.get_by_role("link", name=re.compile("^SOUTH-")).first.click()
    expect(admin.get_by_label("Result", exact=True)).to_contain_text("Positive")
    wait_for(lambda: admin.evaluate(PAINTED_SHARE), 20)
    admin.get_by_role("slider", name="Threshold").press("Home")
    admin.wait_for_timeout(500)
    painted = admin.evaluate(PAINTED_SHARE)
    admin.get_by_role("slider", name="Threshold").press("End")
    wait_for(lambda: admin.evaluate(PAINTED_SHARE) < painted, 20)
    admin.get_by_role("switch", name="What was skipped, and why").check()
    expect(admin.get_by_text("No nuclei")).to_be_visible()
    wait_for(lambda: admin.evaluate(PAINTED_SHARE) == 0, 20)
    admin.get_by_role("switch", name="Heatmap").check()
    admin.get_by_role("slider", name="Threshold").press("Home")
    wait_for(lambda: admin.evaluate(PAINTED_SHARE), 20)
    assert admin.evaluate(PAINTED_SHARE, 255) == 0
    admin.get_by_role("slider", name="Opacity").press("End")
    wait_for(lambda: admin.evaluate(PAINTED_SHARE, 255), 20)
    whole_slide = admin.get_by_label("Magnification").inner_text()
    admin.keyboard.press("n")
    expect(admin.get_by_role("button", name="1. Score")).to_have_attribute("aria-current", "true")
    expect(admin.get_by_label("Magnification")).not_to_have_text(whole_slide)


def test_cancel_and_ctrl_c(admin, installation):
    admin.goto("/studies/1/models")
    click(admin, "Train a model")
    admin.get_by_label("Recipe").select_option("tiny")
    click(admin, "Start training")
    expect(admin.get_by_text("Running")).to_be_visible(**JOB)
    admin.once("dialog", lambda dialog: dialog.accept())
    click(admin, "Cancel")
    expect(admin.get_by_text("Cancelled")).to_be_visible()

    processes = psutil.Process(installation.process.pid).children(recursive=True)
    os.killpg(installation.process.pid, signal.SIGINT)
    assert installation.process.wait(30) == 0
    assert len(processes) >= 5
    assert psutil.wait_procs(processes, 10)[1] == []
