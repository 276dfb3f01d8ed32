"""The slide list of a study of 100,000 slides, against one of 1,000. The rows are generated."""

import os
import statistics
import tempfile
import time
from pathlib import Path

import django

QUERIES = (
    "", "order=score", "order=review", "order=newest", "view=to_review", "view=positive&order=score", "center=2",
    "center=2&view=in_progress", "case=300", "search=T00124", "search=p53", "page=last",
)  # fmt: skip


def compare() -> None:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from benchmarks.archive import fill, new_study
    from ml.synthetic import PINK, write_synthetic_slide
    from webapp.centers.services import create_person
    from webapp.jobs.foreground import prepare_database
    from webapp.studies.models import Role
    from webapp.studies.services import set_role

    def timed(query: str) -> tuple[float, int]:
        times = []
        for _ in range(15):
            started = time.perf_counter()
            with CaptureQueriesContext(connection) as made:
                assert client.get(f"/api/studies/1/slides?page_size=60&{query}").json()["results"], query
            times.append(1000 * (time.perf_counter() - started))
        return statistics.median(times), len(made)

    prepare_database()
    study, client = new_study(), Client(SERVER_NAME="localhost")
    write_synthetic_slide(slide := Path(os.environ["LAMINA_HOME"], "slide.svs"), (1024, 1024), PINK, False, 0)
    client.force_login(create_person(None, "reviewer", center=study.centers.get(slug="north")))
    set_role(None, study, "reviewer", Role.REVIEWER)
    results = []
    for count in (1000, 100_000):
        fill(study, count, slide)
        connection.queries_log.clear()
        results.append(list(map(timed, QUERIES)))
    for query, (small, few), (large, many) in zip(QUERIES, *results, strict=True):
        print(
            f"{query or 'by name':28}{small:5.1f} ms {large:6.1f} ms {large / small:5.2f}x   {few} and {many} queries"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(
            LAMINA_HOME=home, LAMINA_URL="http://localhost", DJANGO_SETTINGS_MODULE="webapp.config.settings"
        )
        django.setup()
        compare()
