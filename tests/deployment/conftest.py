import os

import pytest

from tests.installation import MAKE_ADMIN, Installation
from tests.servers import PROGRAMS, Postgres, Redis
from tests.slides import PROTOCOL_FILE


@pytest.fixture(scope="session", autouse=True)
def programs():
    if missing := [name for name, path in PROGRAMS.items() if not path]:
        (pytest.fail if os.environ.get("LAMINA_TEST_SERVERS") else pytest.skip)(
            f"{', '.join(missing)} must be installed"
        )


@pytest.fixture
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


def with_a_study(home, cohort, **settings):
    """An installation that does not run yet, and its site admin's token."""
    site = Installation(home, **settings)
    site.run(
        "import", cohort / "manifest.csv", "--study", "trial", "--protocol", PROTOCOL_FILE, "--approved", "--exhaustive"
    )
    return site, site.shell(MAKE_ADMIN)
