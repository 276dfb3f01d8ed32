"""Every feature through the command line, the API and the browser, on generated inputs and on ten times as much."""

import argparse
import os
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.browser import browsing
from benchmarks.generated import write_cohort, write_repeated
from benchmarks.harness import LAMINA, PROTOCOL, lamina, run
from benchmarks.site import SIGN_IN, Server, serving

PATIENTS, SHAPES, MINUTES = 4, 50, 0.15
CODINGS = {"0.5 µm/px": (0.5, False), "0.25 µm/px": (0.25, False), "JPEG 2000": (0.5, True)}
PAGES = {
    "First view of a slide": ("slides/{large}", "canvas"),
    "Slide list": ("slides", "img[src*=thumbnail]"),
    "Dashboard": ("dashboard", "table"),
    "Worklist": ("worklist", "article svg"),
    "Hard negatives": ("hard-negatives", "text=Waiting"),
    "Comparing models": ("models/compare", "svg[role=img]"),
}
Figures = dict[tuple[str, str], tuple[float, float]]  # by feature and interface: seconds, and peak GB or 0


def by_command(folder: Path, scale: int, detector: str, figures: Figures) -> None:
    """It leaves a large slide as the study's last."""

    def timed(feature: str, *arguments: object) -> Any:
        figures[feature, "command"] = ((ran := lamina(*arguments)).seconds, ran.peak_gb)
        return ran.value

    manifest, limit = write_cohort(folder / "cohort", PATIENTS * scale), ("--minutes", MINUTES)
    (protocol := folder / "protocol.toml").write_text(PROTOCOL.read_text().replace("patch-classifier", detector))
    timed("Import", "import", manifest, "--study", "s", "--protocol", protocol, "--approved", "--exhaustive")
    first = timed("Training, with its data", "train", "--study", "s", "--center", "north", *limit)["model"]
    model = timed("Calibration", "calibrate", first, "--center", "south", *limit)["model"]
    timed("Evaluation", "evaluate", model)
    timed("Harvesting", "harvest", model)
    for name, coding in CODINGS.items():
        (own := folder / str(coding)).mkdir()
        slide = write_repeated(own / "slide.svs", *((2, 1) if scale == 1 else (5, 4)), *coding)
        timed(f"Screening, {name}", "screen", slide, "--model", model, "--out", own / "out")
    timed("Start-up", "inspect", slide := folder / str(CODINGS["0.5 µm/px"]) / "slide.svs")
    (folder / "large.csv").write_text(f'slide,center\n"{slide}",north')
    lamina("import", folder / "large.csv", "--study", "s")
    timed("Backup", "backup", folder / "backup")


@contextmanager
def timing(figures: Figures, *key: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    figures[key[0], key[1]] = (time.perf_counter() - started, 0)


def by_api(server: Server, large: int, scale: int, figures: Figures) -> None:
    def until_done(job: dict[str, Any]) -> None:
        while not server.call("GET", f"jobs/{job['id']}")["finished_at"]:
            time.sleep(0.1)

    def save(first: int, count: int) -> None:
        ring = [[0, 0], [90, 0], [90, 90], [0, 0]]
        changes = [
            {"key": f"k{n}", "label": "Stroma", "geometry": {"type": "Polygon", "coordinates": [ring]}}
            for n in range(first, first + count)
        ]
        server.call("POST", f"studies/1/slides/{large}/annotations", {"changes": changes})

    steps: dict[str, Callable[[], object]] = {
        "First view of a slide": lambda: server.seconds_for_tiles([f"/api/slides/{large}/image_files/10/0_0.jpeg"]),
        "Saving many outlines": lambda: save(0, SHAPES * scale),
        "Saving one more": lambda: save(SHAPES * scale, 1),
        "Export of outlines": lambda: server.call("GET", "studies/1/export"),
        "Screening the study": lambda: until_done(server.call("POST", "models/2/screenings", {})),
        "Export of results": lambda: server.call("GET", "studies/1/worklist/results.zip"),
        "Evaluation": lambda: until_done(server.call("POST", "models/1/evaluations", {"ignored_under_um": 275})),
    }
    for feature, step in steps.items():
        with timing(figures, feature, "API"):
            step()


def by_browser(server: Server, large: int, figures: Figures) -> None:
    """From navigation until the content is there and its pictures have come. The middle of three."""
    with browsing(server) as new_page:
        for feature, (path, content) in PAGES.items():
            times = []
            for _ in range(3):
                page = new_page()
                page.goto(f"/studies/1/{path.format(large=large)}")
                page.locator(content).first.wait_for()
                page.wait_for_load_state("networkidle")
                times.append(
                    page.evaluate("Math.max(...performance.getEntries().map((each) => each.responseEnd ?? 0))")
                )
                page.close()
            figures[feature, "browser"] = (statistics.median(times) / 1000, 0)


def measure(scale: int, detector: str) -> Figures:
    figures: Figures = {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LAMINA_HOME"] = str(Path(folder, "home"))
        by_command(Path(folder), scale, detector, figures)
        cookie, large = run(LAMINA, "shell", "--command", SIGN_IN).value, 4 * PATIENTS * scale + 1
        with serving([LAMINA, "up", "--port", "0"]) as process:
            with timing(figures, "Start-up", "API"):
                assert process.stdout is not None
                server = Server(int(re.findall(r":(\d+),", process.stdout.readline())[0]), process.pid, cookie)
                server.call("GET", "session")
            time.sleep(4)  # until the workers have started up
            by_api(server, large, scale, figures)
            by_browser(server, large, figures)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--detector", default="patch-classifier", choices=["patch-classifier", "two-step-segmenter"])
    detector = parser.parse_args().detector
    small, large = measure(1, detector), measure(10, detector)
    print("| Feature | Through | Small | Ten times | Growth | Peak memory |")
    for key, (seconds, gb) in small.items():
        memory = f"{gb:.1f} to {large[key][1]:.1f} GB" if gb else ""
        times = f"{seconds:.2f} s | {large[key][0]:.2f} s | {large[key][0] / seconds:.1f}x"
        print(f"| {' | '.join(key)} | {times} | {memory} |")


if __name__ == "__main__":
    main()
