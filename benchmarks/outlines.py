"""Opening, panning and saving on a slide with 20,000 outlines of 60 vertices, in headless Chromium."""

import argparse
import os
import statistics
import time
from pathlib import Path

import numpy as np
import shapely
from playwright.sync_api import Page

from benchmarks.browser import browsing
from benchmarks.harness import lamina
from benchmarks.site import lamina_serving
from ml.outlines.formats import geojson
from ml.slides.opening import open_slide

OUTLINES, VERTICES = 20_000, 60
LABELS = ("Carcinoma", "Benign glands", "Stroma", "Inflammation")
SHOWN = """(hasOutlines) => new Promise((resolve) => {
  function isDrawn() {
    if (!hasOutlines) return document.querySelector("aside");
    const canvas = document.querySelector(".outlines canvas");
    return canvas?.width && canvas.getContext("2d").getImageData(400, 300, 50, 50).data.some(Boolean);
  }
  const check = () => (isDrawn() ? resolve(performance.now()) : requestAnimationFrame(check));
  check();
})"""
WATCH_FRAMES = """window.frameTimes = [];
(function tick(now) { frameTimes.push(now); requestAnimationFrame(tick) })(performance.now())"""


def write_outlines(path: Path, width_px: int, height_px: int) -> None:
    rng, angles = np.random.default_rng(0), np.linspace(0, 2 * np.pi, VERTICES, endpoint=False)
    centres = rng.uniform(100, (width_px - 100, height_px - 100), (OUTLINES, 1, 2))
    radii = rng.uniform(25, 80, (OUTLINES, 1, 1)) * rng.uniform(0.9, 1.1, (OUTLINES, VERTICES, 1))
    rings = (centres + radii * np.column_stack([np.cos(angles), np.sin(angles)])).round(2)
    path.write_bytes(
        geojson.write((LABELS[n % len(LABELS)], shapely.Polygon(ring), {}) for n, ring in enumerate(rings))
    )


def panning(page: Page) -> str:
    page.mouse.move(500, 400)
    page.mouse.down()
    page.evaluate("frameTimes.length = 0")
    page.mouse.move(800, 550, steps=90)
    gaps = np.diff(page.evaluate("frameTimes"))
    page.mouse.up()
    page.wait_for_timeout(1500)
    return "median {:.0f} ms a frame, 95th percentile {:.0f} ms".format(*np.percentile(gaps, [50, 95]))


def measure(page: Page, count: int) -> None:
    opened = []
    for _ in range(3):
        page.goto("about:blank")
        page.goto("/studies/1/slides/1", wait_until="commit")
        opened.append(page.evaluate(SHOWN, count > 0))
    print(f"{count} outlines: open in {statistics.median(opened) / 1000:.2f} s")
    page.wait_for_timeout(1000)
    page.evaluate(WATCH_FRAMES)
    print("  Panning the whole slide:", panning(page))
    page.get_by_role("button", name="10×").click()
    page.wait_for_timeout(2000)
    print("  Panning at 10×:", panning(page))
    page.keyboard.press("q")
    page.mouse.move(400, 300)
    page.mouse.down()
    page.mouse.move(500, 400, steps=3)
    started = time.perf_counter()
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.mouse.up()
    print(f"  From the end of a stroke until it is saved: {time.perf_counter() - started:.2f} s")
    page.keyboard.press("Control+z")
    page.wait_for_timeout(1500)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slide", type=Path)
    slide = open_slide(path := parser.parse_args().slide.resolve())
    with lamina_serving([path]) as server, browsing(server) as new_page:
        home, page = Path(os.environ["LAMINA_HOME"]), new_page()
        measure(page, 0)
        write_outlines(home / "outlines.geojson", slide.width_px, slide.height_px)
        (home / "outlines.csv").write_text(f'slide,center,annotations\n"{path}",benchmark,outlines.geojson')
        print(f"Import: {lamina('import', home / 'outlines.csv', '--study', 'benchmark').seconds:.1f} s")
        measure(page, OUTLINES)


if __name__ == "__main__":
    main()
