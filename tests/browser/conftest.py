import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.steps import accept, csrf
from tests.installation import Installation
from tests.slides import PROTOCOL_FILE

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]

expect.set_options(timeout=20_000)


@pytest.fixture
def installation(tmp_path):
    """A running `lamina up`."""
    with Installation(tmp_path / "home") as installation:
        installation.start()
        yield installation


@pytest.fixture
def new_page(installation):
    """Opens pages in separate sessions, and fails on a script error, a server error or a breach of the policy."""
    chromium = os.environ.get("LAMINA_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("there is no chromium on PATH, and LAMINA_CHROMIUM is unset")
    problems = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)

        def new_page():
            page = browser.new_page(base_url=installation.address, viewport={"width": 1366, "height": 768})
            page.on("pageerror", problems.append)
            page.on("response", lambda response: response.status >= 500 and problems.append(response.url))
            page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
            return page

        yield new_page
        browser.close()
    assert problems == []


@pytest.fixture
def admin(installation, new_page, cohort):
    page = new_page()
    accept(page, installation.next_link(), "lead")
    expect(page.get_by_text("No studies yet")).to_be_visible()
    flags = ("--study", "trial", "--protocol", PROTOCOL_FILE, "--approved", "--exhaustive")
    installation.run("import", cohort / "manifest.csv", *flags)
    page.request.patch("/api/people/1", data={"center": 1}, headers=csrf(page))
    return page
