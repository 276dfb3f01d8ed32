import io
import re
import signal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.steps import click, on_screen
from tests.servers import wait_for
from tests.slides import picture, write_aperio, write_mrxs

OPENSEADRAGON = Path(__file__).parents[2] / "frontend/node_modules/openseadragon/build/openseadragon/openseadragon.js"
OPEN_DZI = """() => new Promise((resolve, reject) => {
  document.body.innerHTML = '<div id="view" style="width: 512px; height: 512px"></div>';
  const viewer = OpenSeadragon({
    id: "view", tileSources: "/api/slides/2/image.dzi", showNavigationControl: false, drawer: "canvas",
  });
  viewer.addHandler("tile-load-failed", ({ message }) => reject(message));
  viewer.addHandler("open", () => viewer.world.getItemAt(0).addHandler("fully-loaded-change", () => resolve()));
})"""


def views(page):
    return {name: list(map(float, view.split("_"))) for name, view in re.findall(r"(view|second)=([^&]+)", page.url)}


def test_an_upload_survives_a_reload_and_a_restart(admin, installation, tmp_path):
    (folder := tmp_path / "batch").mkdir()
    write_mrxs(folder / "T1_HE.mrxs", picture(1024, 1024))
    large = write_aperio(folder / "T1_p53.svs", picture(1024, 768))
    with large.open("ab") as file:
        file.write(np.random.default_rng(0).bytes(70 * 2**20))
    offsets, allowed = [], [1]

    def count_pieces(route):
        offset = int(route.request.headers.get("upload-offset", 0))
        if offset >= allowed[0] * 32 * 2**20:
            return route.abort()
        offsets.append(offset)
        return route.continue_()

    admin.route("**/api/uploads/*", count_pieces)
    admin.on("dialog", lambda dialog: dialog.accept())
    admin.goto("/studies/1/add-slides")
    admin.locator("input[webkitdirectory]").set_input_files(folder)
    expect(admin.get_by_text("Connection lost")).to_be_visible()
    admin.reload()
    expect(admin.get_by_text("Interrupted.")).to_be_visible()

    allowed[0] = 2
    admin.locator("input[webkitdirectory]").set_input_files(folder)
    admin.get_by_label("pattern").fill("{patient}_{stain}")
    expect(admin.get_by_label("Preview")).to_contain_text("T1_p53.svsT1p53")
    expect(admin.get_by_text("Connection lost")).to_be_visible()
    click(admin, "Add the slides")
    installation.stop(signal.SIGKILL)
    allowed[0] = 3
    admin.wait_for_timeout(1500)
    installation.start(installation.address.split(":")[-1])
    expect(admin.get_by_text("2 added")).to_be_visible(timeout=60_000)
    assert offsets.count(32 * 2**20) == 1
    assert admin.request.get("/api/slides/12/original").body() == large.read_bytes()

    admin.get_by_role("link", name="NORTH-0006-2").click()
    click(admin, "Details")
    wait_for(lambda: admin.get_by_alt_text("label").evaluate("image => image.naturalWidth") == 96, 20)
    admin.goto("/studies/1/slides?order=newest")
    admin.get_by_label("Select NORTH-0006-2").check()
    admin.get_by_label("Select NORTH-0006-1").check()
    click(admin, "Edit details")
    admin.get_by_label("Diagnosis").fill("<b>STIC</b>")
    click(admin, "Save for 2 slides")
    expect(admin.get_by_text("Patient T1 · p53 · <b>STIC</b>")).to_be_visible()
    click(admin, "Move to the bin")
    expect(admin.get_by_text("10 slides")).to_be_visible()


def test_the_viewers_tools(admin, cohort):
    admin.goto("/studies/1/slides/1")
    admin.get_by_role("application").press("c")
    expect(admin.get_by_role("heading", name="NORTH-0001-2")).to_be_visible()
    click(admin, "Ruler")
    for point in ((400, 600), (1000, 1400)):
        admin.mouse.click(*on_screen(admin, *point))
    assert float(admin.get_by_label("Length").inner_text().removesuffix(" µm")) == pytest.approx(500, abs=3)
    admin.keyboard.press("Escape")

    click(admin, "Side by side")
    admin.get_by_role("button", name="NORTH-0001-1").click()
    expect(admin.get_by_label("Second slide", exact=True)).to_be_visible()
    click(admin, "20×")
    admin.wait_for_url(re.compile("second=1024_1024_1_0"))
    admin.keyboard.press("t")
    admin.mouse.move(800, 400)
    admin.mouse.down()
    admin.mouse.move(700, 300, steps=5)
    admin.wait_for_timeout(300)
    admin.mouse.up()
    admin.wait_for_timeout(500)
    shown = views(admin)
    assert shown["view"] == shown["second"]
    assert (np.hypot(*np.subtract(shown["view"][:2], 1024)), shown["view"][3]) == (pytest.approx(141, abs=30), 15)
    admin.reload()
    expect(admin.get_by_role("button", name="Rotate 15°")).to_be_visible()
    expect(admin.get_by_label("Magnification")).to_have_text("20×")
    admin.get_by_role("button", name="Brightness").first.click()
    admin.get_by_role("slider", name="Contrast").press("End")
    expect(admin.locator(".slide-pixels").first).to_have_css("filter", "brightness(1) contrast(2.5)")
    assert views(admin) == shown

    admin.route("**/elsewhere", lambda route: route.fulfill(body="<body>", content_type="text/html"))
    admin.goto("/elsewhere")
    admin.evaluate(OPENSEADRAGON.read_text() + ";window.OpenSeadragon = OpenSeadragon; 0")
    admin.evaluate(OPEN_DZI)
    admin.wait_for_timeout(500)
    seen = Image.open(io.BytesIO(admin.locator("#view").screenshot())).convert("RGB").reduce(8)
    assert np.abs(np.subtract(seen, Image.open(cohort / "p0-lesion.svs").reduce(32), dtype=int)).mean() < 3
