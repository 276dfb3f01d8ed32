"""Headless Chromium, signed in to a running Lamina."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, sync_playwright

from benchmarks.site import CSRF, Server


@contextmanager
def browsing(server: Server) -> Iterator[Callable[[], Page]]:
    """Gives a way to open pages, each with an empty cache."""
    address, cookies = f"http://127.0.0.1:{server.port}", {"sessionid": server.cookie.split("=")[1], "csrftoken": CSRF}

    def new_page() -> Page:
        page = browser.new_page(base_url=address, viewport={"width": 1366, "height": 768})
        page.context.add_cookies([{"name": name, "value": value, "url": address} for name, value in cookies.items()])
        return page

    with sync_playwright() as playwright:
        chromium = os.environ.get("LAMINA_CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium)
        yield new_page
