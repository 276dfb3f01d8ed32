import base64
import time

import pytest
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from playwright.sync_api import expect

from tests.browser.steps import click, csrf, invite, open_slide
from tests.slides import PROTOCOL_FILE, square

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture
def provider():
    from oidc_provider_mock import User, run_server_in_thread

    def person(name, is_verified):
        return User(sub=name, claims={"email": "reviewer@example.org", "email_verified": is_verified})

    with run_server_in_thread(user_claims=[person("unverified", False), person("verified", True)]) as server:
        yield f"http://localhost:{server.server_port}"


def test_a_hospitals_sign_in_second_factor_sharing_and_trail(admin, new_page, provider):
    reviewer = invite(admin, new_page(), "reviewer")
    admin.request.patch("/api/people/2", data={"center": 1, "email": "Reviewer@example.org"}, headers=csrf(admin))
    admin.goto("/centers/1")
    click(admin, "Hospital sign-in")
    for label, value in (("Issuer", provider), ("Client ID", "lamina"), ("Client secret", "a secret")):
        admin.get_by_label(label).fill(value)
    click(admin, "Save")
    expect(admin.get_by_text(f"through {provider}")).to_be_visible()

    reviewer.goto("/account")
    click(reviewer, "Set up a second factor")
    codes = TOTP(base64.b32decode(reviewer.get_by_label("Key", exact=True).inner_text()), 6, SHA1(), 30)
    reviewer.get_by_label("The code").fill(codes.generate(time.time()).decode())
    click(reviewer, "Turn it on")
    expect(reviewer.get_by_text("signing in asks for a code")).to_be_visible()

    (page := new_page()).route("https://**", lambda route: route.abort())  # the provider's page asks for a style sheet
    for subject, then in (("unverified", "No account here is linked"), ("verified", "One more step")):
        page.goto("/studies/1/worklist")
        page.get_by_role("link", name="With your account at north").click()
        page.get_by_role("button", name=subject, exact=True).click()
        expect(page.get_by_text(then)).to_be_visible()
    page.get_by_label("The code").fill(codes.generate(time.time() + 30).decode())
    click(page, "Sign in")
    expect(page.get_by_role("heading", name="Worklist")).to_be_visible()

    admin.once("dialog", lambda dialog: dialog.accept())
    click(admin, "Withdraw all")
    expect(admin.get_by_text("10 withdrawn")).to_be_visible()
    assert page.request.get("/api/slides/1/thumbnail.jpeg").status == 404
    admin.get_by_label("Search the trail").fill("signed reviewer")
    expect(admin.get_by_text("hospital and code")).to_be_visible()
    admin.goto("/server")
    expect(admin.get_by_text("All is running")).to_be_visible()


def test_markup_stays_text(admin):
    protocol = PROTOCOL_FILE.read_text().replace('"Inflammation"]', f'"Inflammation", "{MARKUP}"]')
    place = "/api/studies/1"
    admin.request.put(f"{place}/protocol", data={"protocol_source": protocol}, headers=csrf(admin))
    outline = {"key": "a", "label": MARKUP, "geometry": square(0, 0, 99)}
    admin.request.post(f"{place}/slides/1/annotations", data={"changes": [outline]}, headers=csrf(admin))
    admin.request.post(
        f"{place}/slides/1/comments", data={"text": f"See {MARKUP}", "spot_px": [9, 9]}, headers=csrf(admin)
    )
    open_slide(admin, 1)
    expect(admin.get_by_text(MARKUP, exact=True).first).to_be_visible()
    expect(admin.get_by_text(f"See {MARKUP}").first).to_be_visible()
    assert admin.locator("img[src=x], b:text('bold')").count() == 0
    assert "script-src 'self';" in admin.request.get("/").headers["content-security-policy"]
