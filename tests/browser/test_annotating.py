import json

import numpy as np
import pytest
import shapely
from playwright.sync_api import expect

from tests.browser.steps import PASSWORD, click, csrf, drag, draw, invite, on_screen, open_slide, saved
from tests.slides import square, write_slide

BLANK = 11
GLAND = shapely.Point(1500, 600).buffer(250).difference(shapely.Point(1500, 600).buffer(80))


@pytest.fixture
def admin(admin, installation, tmp_path):
    """With a slide that has no outlines, and one ring of dark tissue."""
    is_gland = shapely.contains_xy(GLAND, *np.meshgrid(np.arange(2048), np.arange(2048)))
    noise = np.random.default_rng(0).integers(-25, 25, (2048, 2048, 1))
    (tmp_path / "new").mkdir()
    write_slide(
        tmp_path / "new/gland.tiff",
        (np.where(is_gland[..., None], (110, 60, 150), (225, 170, 205)) + noise).astype(np.uint8),
    )
    installation.run("import", tmp_path / "new", "--study", "trial", "--center", "north")
    return admin


def near(shape, expected):
    return shape.symmetric_difference(expected).area < 0.08 * expected.area


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def assign(admin, duty, *names):
    admin.goto("/studies/1/slides?view=unmarked")
    admin.get_by_label("Select NORTH-0006-1").check()
    click(admin, "Assign")
    admin.get_by_label("To", exact=True).select_option(duty)
    for name in names:
        admin.get_by_role("dialog").get_by_label(name, exact=True).check()
    click(admin, "Save for 1 slide")
    expect(admin.get_by_role("dialog")).to_be_hidden()


def test_every_tool(admin):
    def last():
        return saved(admin, BLANK)[-1]

    open_slide(admin, BLANK)
    press(admin, "d")
    draw(admin, [(100, 200), (500, 200), (300, 600)])
    assert near(last(), shapely.Polygon([(100, 200), (500, 200), (300, 600)]))
    press(admin, "f")
    drag(admin, (600, 200), (1000, 600), (1000, 200), (600, 600))
    assert (last().geom_type, last().area) == ("MultiPolygon", pytest.approx(80_000, rel=0.05))
    press(admin, "u")
    drag(admin, (100, 700), (500, 1100))
    assert near(last(), shapely.Point(300, 900).buffer(200))
    press(admin, ".")
    drag(admin, (700, 900))
    assert last().coords[0] == pytest.approx((700, 900), abs=4)
    press(admin, "g")
    drag(admin, (1500, 430))
    admin.wait_for_timeout(700)
    assert (last().intersection(GLAND).area / last().union(GLAND).area > 0.85, len(last().interiors)) == (True, 1)

    press(admin, "q")
    drag(admin, (200, 1200), (800, 1600))
    assert near(last(), shapely.box(200, 1200, 800, 1600))
    drag(admin, (700, 1200), (1000, 1600), key="Shift")
    drag(admin, (300, 1300), (500, 1500), key="Alt")
    holed = shapely.box(200, 1200, 1000, 1600).difference(shapely.box(300, 1300, 500, 1500))
    assert near(last(), holed)
    press(admin, "b")
    drag(admin, (950, 1400), (1400, 1400))
    assert last().contains(shapely.Point(1400, 1400))
    press(admin, "x")
    drag(admin, (1400, 1400), (1100, 1400))
    assert not last().contains(shapely.Point(1300, 1400))
    press(admin, "Control+z", "Control+z", "Control+z", "Control+Shift+z")
    assert near(last(), holed)

    press(admin, "s")
    drag(admin, (700, 1150), (700, 1650))
    assert near(last(), shapely.box(700, 1200, 1000, 1600))
    press(admin, "v")
    drag(admin, (600, 1400))
    drag(admin, (850, 1400), key="Shift")
    press(admin, "j")
    assert (near(last(), holed), last().geom_type, len(saved(admin, BLANK))) == (True, "Polygon", 6)
    press(admin, "e")
    drag(admin, (850, 1400), (850, 1500))
    assert last().bounds == pytest.approx((200, 1300, 1000, 1700), abs=5)
    drag(admin, (1000, 1700), (1200, 1750))
    assert last().bounds[2] == pytest.approx(1200, abs=5)

    press(admin, "Delete")
    assert len(saved(admin, BLANK)) == 5
    click(admin, "2 deleted")
    expect(admin.get_by_role("listbox", name="Gallery")).to_be_focused()
    press(admin, "Enter")
    assert last().bounds[2] == pytest.approx(1200, abs=5)
    click(admin, "History")
    admin.get_by_role("button", name="v1:").click()
    click(admin, "Restore v1")
    assert near(last(), shapely.box(200, 1200, 800, 1600))

    press(admin, "q")
    pen = admin.context.new_cdp_session(admin)
    for kind, point in (
        ("mousePressed", (1500, 1200)),
        ("mouseMoved", (1600, 1300)),
        ("mouseMoved", (1800, 1500)),
        ("mouseReleased", (1800, 1500)),
    ):
        x, y = on_screen(admin, *point)
        pen.send(
            "Input.dispatchMouseEvent",
            {"type": kind, "x": x, "y": y, "button": "left", "pointerType": "pen", "force": 0.5},
        )
    assert near(last(), shapely.box(1500, 1200, 1800, 1500))
    view = admin.url
    drag(admin, (1500, 1000), (1200, 1000), key=" ")
    expect(admin).not_to_have_url(view)
    assert len(saved(admin, BLANK)) == 7
    press(admin, "Shift+?")
    expect(admin.get_by_role("dialog", name="Keys")).to_contain_text("Wand")


def test_edits_survive_a_lost_connection_a_reload_and_an_expired_sign_in(admin):
    open_slide(admin, BLANK)
    press(admin, "q")
    drag(admin, (200, 200), (600, 600))
    (key,) = saved(admin, BLANK) and [
        item["key"] for item in admin.request.get("/api/studies/1/slides/11/annotations").json()["annotations"]
    ]
    admin.context.set_offline(True)
    drag(admin, (500, 200), (900, 600), key="Shift")
    drag(admin, (200, 1000), (600, 1400))
    expect(admin.get_by_label("Saving")).to_have_text("Offline: 2 edits kept here")

    admin.route("**/annotations", lambda route: route.abort() if route.request.method == "POST" else route.continue_())
    admin.context.set_offline(False)
    theirs = {"changes": [{"key": key, "version": 1, "label": "Stroma", "geometry": square(200, 200, 300)}]}
    assert admin.request.post("/api/studies/1/slides/11/annotations", data=theirs, headers=csrf(admin)).ok
    admin.reload()
    expect(admin.get_by_label("Saving")).to_have_text("Offline: 2 edits kept here")
    admin.context.clear_cookies(name="sessionid")
    admin.unroute("**/annotations")
    admin.get_by_label("Username").fill("lead")
    admin.get_by_label("Password", exact=True).fill(PASSWORD)
    click(admin, "Sign in")
    expect(admin.get_by_text("lead changed this while you worked on it.")).to_be_visible()
    click(admin, "Keep both")
    expected = [shapely.box(200, 200, 500, 500), shapely.box(200, 1000, 600, 1400), shapely.box(200, 200, 900, 600)]
    assert [near(*pair) for pair in zip(saved(admin, BLANK), expected, strict=True)] == [True] * 3


def test_two_rounds_between_two_accounts(admin, new_page):
    annotator, reviewer = (invite(admin, new_page(), role) for role in ("annotator", "reviewer"))
    assign(admin, "annotate", "annotator")
    annotator.goto("/")
    annotator.get_by_role("link", name="NORTH-0006-1").click()
    open_slide(annotator, BLANK)
    press(annotator, "q")
    drag(annotator, (1250, 350), (1750, 850))
    drag(annotator, (200, 200), (500, 500))
    annotator.get_by_role("checkbox", name="Every lesion is marked").check()
    click(annotator, "Submit for review")
    expect(annotator.get_by_label("Review", exact=True)).to_contain_text("Waiting for review")

    reviewer.goto("/")
    expect(reviewer.get_by_role("link", name="NORTH-0006-1")).to_be_visible()
    open_slide(reviewer, BLANK)
    press(reviewer, "Shift+G")
    expect(reviewer.get_by_role("listbox", name="Gallery")).to_be_focused()
    press(reviewer, "y")
    reviewer.get_by_label("What should change").fill("<i>Leave out</i> the lumen")
    press(reviewer, "Enter")
    expect(reviewer.get_by_role("option").first).to_contain_text("Changes requested")
    expect(reviewer.get_by_role("listbox", name="Gallery")).to_be_focused()
    press(reviewer, "a")
    expect(reviewer.get_by_role("dialog").get_by_role("option").last).to_contain_text("Approved")
    press(reviewer, "Escape")
    expect(reviewer.get_by_role("dialog")).to_be_hidden()
    press(reviewer, "k")
    drag(reviewer, (600, 1500))
    reviewer.get_by_label("Comment", exact=True).fill("Missed")
    press(reviewer, "Enter")
    expect(reviewer.get_by_role("button", name="1. Missed")).to_be_visible()
    click(reviewer, "Send back")
    expect(reviewer.get_by_label("Review", exact=True)).to_contain_text("Sent back")

    annotator.goto("/")
    annotator.get_by_role("button", name="Notifications").click()
    annotator.get_by_role("menuitem", name="sent NORTH-0006-1 back").click()
    open_slide(annotator, BLANK)
    drag(annotator, (1300, 400))
    expect(annotator.get_by_label("Selected outline")).to_contain_text("<i>Leave out</i> the lumen")
    press(annotator, "u")
    drag(annotator, (1420, 520), (1580, 680), key="Alt")
    drag(annotator, (500, 1400), (700, 1600))
    click(annotator, "Submit for review")
    expect(annotator.get_by_label("Review", exact=True)).to_contain_text("Round 2")

    open_slide(reviewer, BLANK)
    press(reviewer, "w")
    expect(reviewer.get_by_label("Selected outline")).to_contain_text("Changed from the dotted line")
    press(reviewer, "a")
    expect(reviewer.get_by_label("Selected outline")).to_contain_text("New since the last round")
    press(reviewer, "a")
    reviewer.get_by_label("Statement: Every lesion is marked").get_by_role("button", name="Approve").click()
    click(reviewer, "1. Missed")
    click(reviewer, "Resolve")
    expect(reviewer.get_by_label("Review", exact=True)).to_contain_text("Agreed")
    reviewer.goto("/studies/1/dashboard")
    expect(reviewer.get_by_label("Rounds to consensus")).to_contain_text("2 rounds1 slide")


def test_blind_reading(admin, new_page):
    readers = [invite(admin, new_page(), "annotator", name) for name in ("first", "second")]
    assign(admin, "read", "first", "second")
    for reader, left in zip(readers, (200, 400), strict=True):
        open_slide(reader, BLANK)
        assert saved(reader, BLANK) == []
        reader.on("dialog", lambda dialog: dialog.accept())
        if left == 200:
            press(reader, "q")
            drag(reader, (left, 200), (left + 800, 600))
        else:
            content = json.dumps(
                {"geometry": square(left, 200, 400), "properties": {"classification": "Tumor"}}
            ).encode()
            click(reader, "Import")
            reader.locator("input[type=file]").set_input_files(
                {"name": "a.geojson", "mimeType": "text/plain", "buffer": content}
            )
            reader.get_by_label("Label for Tumor").select_option("Carcinoma")
            click(reader, "Import 1 file")
            click(reader, "Done")
        click(reader, "Submit my reading")
        expect(reader.get_by_text("Your reading is submitted" if left == 200 else "To adjudicate")).to_be_visible()

    open_slide(admin, BLANK)
    expect(admin.get_by_label("Label compared")).to_contain_text("Carcinoma · Dice 0.6")
    click(admin, "Start from the majority outline")
    expect(admin.get_by_text("Next of 1 for you")).to_be_visible()
    press(admin, "w", "a")
    expect(admin.get_by_label("Review", exact=True)).to_contain_text("Agreed")
    assert near(*saved(admin, BLANK), shapely.box(400, 200, 800, 600))
