"""50 people pan, draw and review at once, in a study of 10,000 slides and then of 100,000, with 10 outlines on each.

It runs on SQLite, or on the empty database that LAMINA_DATABASE_URL names.
"""

import argparse
import json
import os
import random
import re
import tempfile
import time
import uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import django
import numpy as np

from benchmarks.harness import LAMINA
from benchmarks.site import CSRF, serving

ANNOTATORS, REVIEWERS, OUTLINES_A_SLIDE = 35, 15, 10
PAUSE_SECONDS, TILES_A_PAN = 3, 12
STUDY = "studies/1"


class Person:
    def __init__(self, port: int, session: str, number: int, until: float) -> None:
        self.line, self.rng, self.until = HTTPConnection("127.0.0.1", port, timeout=120), random.Random(number), until
        self.headers = {
            "Cookie": f"sessionid={session}; csrftoken={CSRF}",
            "X-CSRFToken": CSRF,
            "Content-Type": "application/json",
        }
        self.number, self.times, self.errors = number, defaultdict[str, list[float]](list), list[str]()

    def ask(self, name: str, path: str, body: Any = None) -> Any:
        started = time.perf_counter()
        self.line.request(
            "GET" if body is None else "POST", f"/api/{path}", body and json.dumps(body).encode(), self.headers
        )
        content = (answer := self.line.getresponse()).read()
        self.times[name].append(time.perf_counter() - started)
        if answer.status >= 400:
            self.errors.append(f"{name}: {answer.status} {content[:100]!r}")
        return json.loads(content) if content[:1] in (b"{", b"[") else None

    def pause(self) -> None:
        time.sleep(self.rng.uniform(0, 2 * PAUSE_SECONDS))
        if time.monotonic() > self.until:
            raise TimeoutError

    def pan(self, slide: int) -> None:
        self.pause()
        column, row = self.rng.randrange(35, 85), self.rng.randrange(30, 60)
        for tile in range(TILES_A_PAN):
            self.ask("A tile", f"slides/{slide}/image_files/15/{column + tile % 4}_{row + tile // 4}.jpeg")

    def one_slide(self, is_reviewer: bool) -> None:
        self.pause()
        self.ask("Notifications", "notifications")
        name, path = self.rng.choice(
            [
                ("The slide list", "slides?order=score"),
                ("A search", f"slides?search=T{self.rng.randrange(4000):05d}"),
                ("The worklist", "worklist?page_size=20"),
            ]
            + [("The dashboard", "dashboard")] * is_reviewer
        )
        self.ask(name, f"{STUDY}/{path}")
        self.pause()
        queue = self.ask(
            "A reviewer's queue" if is_reviewer else "An annotator's queue", f"{STUDY}/slides?view=queue&page_size=60"
        )
        # Each reviewer keeps to slides of their own, or they would get in each other's way by design.
        own = [
            row["slide"]["id"]
            for row in queue["results"]
            if not is_reviewer or row["slide"]["id"] % REVIEWERS == self.number % REVIEWERS
        ]
        if not own:
            return
        self.ask("Opening a slide", place := f"{STUDY}/slides/{own[0]}")
        outlines = self.ask("Its outlines", f"{place}/annotations")["annotations"]
        self.ask("Its results", f"{place}/results")
        for turn in range(2):
            self.pan(own[0])
            if not is_reviewer:
                ring = (
                    (np.exp(2j * np.pi * np.arange(61) / 60) * 300 + (9000 + 9000j)).view(float).reshape(-1, 2).tolist()
                )
                change = {
                    "key": str(uuid.uuid4()),
                    "label": "Stroma",
                    "geometry": {"type": "Polygon", "coordinates": [ring]},
                }
                self.ask("Saving an outline", f"{place}/annotations", {"changes": [change]})
            elif versions := {
                each["key"]: each["version"] for each in outlines[turn::2] if each["state"] == "proposed"
            }:
                self.ask("Deciding", f"{place}/decisions", {"action": "approve", "versions": versions})
        if not is_reviewer:
            self.ask("Submitting", f"{place}/submit", {"": ""})

    def work(self) -> "Person":
        try:
            while True:
                self.one_slide(is_reviewer=self.number >= ANNOTATORS)
        except TimeoutError:
            return self


def under_load(sessions: list[str], seconds: float) -> dict[str, list[float]]:
    with serving([LAMINA, "up", "--port", "0"]) as process, ThreadPoolExecutor(len(sessions)) as pool:
        assert process.stdout is not None
        port = int(re.findall(r":(\d+),", process.stdout.readline())[0])
        time.sleep(8)  # until the workers have started up
        until, times = time.monotonic() + seconds, defaultdict[str, list[float]](list)
        people = list(pool.map(Person.work, (Person(port, key, number, until) for number, key in enumerate(sessions))))
    for person in people:
        for name, some in person.times.items():
            times[name] += some
    errors = [error for person in people for error in person.errors]
    print(f"{sum(map(len, times.values()))} requests, {len(errors)} errors", *errors[:5])
    return times


def compare(slide: Path, slides: int, seconds: float) -> None:
    from django.db import connection
    from django.test import Client

    from benchmarks import archive
    from webapp.centers.models import User
    from webapp.jobs.foreground import prepare_database

    prepare_database()
    study, author, sessions, runs = archive.new_study(), User.objects.create_user("author"), list[str](), []
    for count in (slides // 10, slides):
        archive.fill(study, count, slide)
        archive.add_outlines(OUTLINES_A_SLIDE, author)
        for person in archive.add_people(study, ANNOTATORS, REVIEWERS) if not sessions else ():
            (client := Client()).force_login(person)
            sessions.append(client.cookies["sessionid"].value)
        if connection.vendor == "postgresql":  # as it would by itself in time
            connection.cursor().execute("VACUUM ANALYZE")
        runs.append(under_load(sessions, seconds))
    print(f"| {connection.display_name} | p95 at {slides // 10:,} | at {slides:,} | Growth | Requests |")
    for name, times in sorted(runs[1].items()):
        small, large = (1000 * np.percentile(some, 95) for some in (runs[0][name], times))
        print(f"| {name} | {small:.0f} ms | {large:.0f} ms | {large / small:.1f}x | {len(times)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slide", type=Path, help="of at least 22,000 by 16,000 px")
    parser.add_argument("--slides", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(LAMINA_HOME=home, DJANGO_SETTINGS_MODULE="webapp.config.settings")
        django.setup()
        compare(arguments.slide.resolve(), arguments.slides, arguments.seconds)


if __name__ == "__main__":
    main()
