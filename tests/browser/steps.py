"""What people do in many of the workflows."""

import re
from pathlib import Path

import shapely
from playwright.sync_api import expect

PASSWORD = "a long password"


def click(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def accept(page, link, username=None):
    page.goto(link)
    if username:
        page.get_by_label("Username").fill(username)
    page.get_by_label(re.compile("^Password")).fill(PASSWORD)
    page.get_by_label("Repeat it").fill(PASSWORD)
    click(page, "Continue")
    page.wait_for_url("**/studies**")


def invite(admin, page, role, name=None):
    name = name or role
    admin.goto("/people")
    click(admin, "Add a person")
    admin.get_by_role("dialog").get_by_label("Username").fill(name)
    click(admin, "Add")
    link = admin.get_by_text("/welcome#").inner_text()
    admin.goto("/studies/1/settings")
    click(admin, "Add a member")
    admin.get_by_role("dialog").get_by_label("Username").fill(name)
    admin.get_by_role("dialog").get_by_label("Role").select_option(role)
    click(admin, "Add")
    expect(admin.get_by_label(f"Role of {name}")).to_have_value(role)
    accept(page, link)
    return page


def on_screen(page, x_px, y_px):
    """For a 2048 px slide that is fitted to the window."""
    box = page.get_by_role("application").bounding_box()
    scale = (box["height"] - 32) / 2048
    return box["x"] + box["width"] / 2 + (x_px - 1024) * scale, box["y"] + 16 + y_px * scale


def draw(page, points_px):
    for point in points_px:
        page.mouse.click(*on_screen(page, *point))
    page.keyboard.press("Enter")


def csrf(page):
    return {"X-CSRFToken": next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")}


def drag(page, *points_px, key=None):
    if key:
        page.keyboard.down(key)
    page.mouse.move(*on_screen(page, *points_px[0]))
    page.mouse.down()
    for point in points_px[1:]:
        page.mouse.move(*on_screen(page, *point), steps=4)
    page.mouse.up()
    if key:
        page.keyboard.up(key)


def open_slide(page, number):
    page.goto(f"/studies/1/slides/{number}")
    expect(page.get_by_label("Saving")).to_be_visible()
    page.wait_for_url("**#view=*")


def saved(page, number):
    """The standing outlines, once the server has every edit."""
    page.wait_for_timeout(100)
    expect(page.get_by_label("Saving")).to_have_text("✓ Saved")
    items = page.request.get(f"/api/studies/1/slides/{number}/annotations").json()["annotations"]
    return [
        shapely.geometry.shape(item["geometry"]) for item in items if item["geometry"] and item["state"] != "deleted"
    ]


def assert_accessible(page):
    """axe finds nothing serious."""
    page.evaluate((Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js").read_text())
    page.evaluate("document.getAnimations().forEach((each) => each instanceof CSSTransition && each.finish())")
    found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
    serious = [
        (each["id"], node["html"][:150], node["failureSummary"][:250])
        for each in found
        if each["impact"] in ("serious", "critical")
        for node in each["nodes"][:3]
    ]
    assert serious == [], page.url
