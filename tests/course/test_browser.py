"""The widgets in real JupyterLab."""

import os
from pathlib import Path

import nbformat
import pytest
from helpers.lab import NOTEBOOK, find_browser, middle, running_lab, widget_of
from helpers.lessons import code_cells, comparable
from nbval.plugin import coalesce_streams
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

SUPPORT_VECTOR = 11  # a circle on the edge of the band in viz.hard_margin()
ROOT = Path(__file__).parents[2]
LESSONS = sorted(path.name for path in ROOT.glob("lessons/*.ipynb"))
CONTROLS = "select, input[type=checkbox], .noUi-target:not([disabled]) .noUi-handle"
SLIDE_FITS = f"""start => {{
    {NOTEBOOK}.content.activeCellIndex = start;
    const cells = {NOTEBOOK}.content.widgets.map(cell => cell.node);
    const shown = cells.filter(node => node.classList.contains('jp-deck-mod-visible'));
    if (shown[0] !== cells[start]) return false;
    const frame = shown[0].closest('.jp-WindowedPanel-outer').getBoundingClientRect();
    return shown[0].getBoundingClientRect().top >= Math.max(frame.top, 0)
        && shown.at(-1).getBoundingClientRect().bottom <= Math.min(frame.bottom, 720);
}}"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    if not find_browser():
        reason = "no Chromium or Chrome on PATH; install one, or set KQLIB_BROWSER to its path"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with running_lab(tmp_path_factory.mktemp("lab")) as lab:
        lab.visit()
        lab.landed_on = lab.page.url
        yield lab


def show(lab, code):
    lab.write(code)
    lab.run_all()
    return lab.plane()


def test_start_lands_on_lesson_00_behind_a_token_on_loopback(lab):
    assert "00_start_here.ipynb" in lab.landed_on
    assert lab.info["hostname"] in ("localhost", "127.0.0.1")
    assert len(lab.info["token"]) >= 32


def test_dragging_a_point_moves_the_boundary_and_the_saved_copy_reopens_cleanly(lab):
    lab.open("00_start_here.ipynb")
    expect(lab.page.locator(".jp-RenderedImage img").first).to_be_attached()
    lab.run_all()
    plane = lab.plane()
    boundary = plane.locator(".kq-line-shape").last
    before = boundary.get_attribute("d")
    lab.drag(middle(plane.locator(".kq-point").nth(SUPPORT_VECTOR)), -15, 15)
    expect(boundary).not_to_have_attribute("d", before)
    expect(widget_of(plane)).not_to_contain_text("1.413")

    lab.command("docmanager:save")
    lab.open("04_hyperplanes.ipynb")
    lab.open("00_start_here.ipynb")
    expect(lab.page.locator(".jp-RenderedImage img")).to_have_count(3)
    assert "widget-view" not in (lab.folder / "00_start_here.ipynb").read_text(encoding="utf-8")
    assert "model not found" not in lab.page.content()


def test_mouse_keyboard_and_touch(lab):
    plane, page = show(lab, "viz.hard_margin()"), lab.page
    points, words = plane.locator(".kq-point"), widget_of(plane).locator(".kq-readout")
    x, y = middle(plane.locator(".kq-axes rect"))

    page.mouse.click(x + 170, y - 170)
    expect(words).to_contain_text("of the 21 points")
    page.mouse.dblclick(x + 170, y - 170)
    expect(words).to_contain_text("not separable")
    plane.get_by_role("button", name="Delete").click()
    expect(words).to_contain_text("of the 20 points")

    plane.locator(".kq-panel").focus()
    page.keyboard.press("a")
    expect(words).to_contain_text("of the 21 points")
    with lab.repainted(plane):
        page.keyboard.press("ArrowRight")
    page.keyboard.press("r")
    expect(points.last).to_contain_class("kq-negative")
    page.keyboard.press("Delete")
    expect(words).to_contain_text("1.413")
    assert len(lab.cells()) == 1  # JupyterLab's own shortcuts stayed out of it

    touch = page.context.new_cdp_session(page)
    x, y = middle(points.nth(SUPPORT_VECTOR))
    with lab.repainted(plane):
        for kind, shift in ("touchStart", 0), ("touchMove", 10), ("touchMove", 25):
            finger = {"x": x, "y": y + shift}
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert middle(points.nth(SUPPORT_VECTOR)) == pytest.approx((x, y + 25), abs=1)
    page.touchscreen.tap(x + 150, y - 80)
    expect(points).to_have_count(21)

    plane.get_by_role("button", name="Reset").click()
    expect(words).to_contain_text("1.413")
    plane.locator(".kq-panel").focus()
    for _ in range(10):
        page.keyboard.press("n")
        page.keyboard.press("Delete")
    expect(words).to_contain_text("needs both classes")
    assert [output["output_type"] for output in lab.cells()[0]["outputs"]] == ["execute_result"]


def test_three_points_can_be_put_exactly_in_line(lab):
    plane = show(lab, "viz.shattering()")
    top, left = (middle(plane.locator(".kq-point").nth(i)) for i in (0, 1))
    lab.drag(top, 0, left[1] - top[1] + 5)
    expect(widget_of(plane)).to_contain_text("6 of 8 labellings")
    lab.page.keyboard.press("ArrowUp")
    expect(widget_of(plane)).to_contain_text("8 of 8 labellings")


def test_requests_that_are_overtaken_are_dropped(lab):
    """Python is held in its first answer until the drag is over, and then sees only the end."""
    code = """
import os, time
from kqlib.viz._explorer import Explorer, Scene
calls = []
def draw(X, y):
    calls.append(X)
    while len(calls) == 2 and not os.path.exists("go"):
        time.sleep(0.05)
    return [Scene()], [f"call {len(calls)} at {X[0, 0]:.1f}"]
Explorer(draw, "", points=([[0, 0]], [1]))"""
    plane = show(lab, code)
    start = middle(plane.locator(".kq-point"))
    lab.drag(start, 300, 0, steps=40)
    assert middle(plane.locator(".kq-point"))[0] > start[0] + 150  # the point did not wait
    (lab.folder / "go").touch()
    expect(widget_of(plane).locator(".kq-readout")).to_have_text("call 3 at 3.5")


def test_a_slow_job_shows_a_bar_that_leaves_no_trace(lab):
    code = """
import os, time
from kqlib._progress import tracked
for _ in tracked(iter(lambda: os.path.exists("done"), True), "Waiting"):
    time.sleep(0.05)"""
    lab.write(code)
    lab.page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")
    outputs = lab.page.locator(".jp-OutputArea-output")
    expect(outputs).to_contain_text("Waiting: ")
    (lab.folder / "done").touch()
    expect(outputs).to_have_text("")
    assert [output["output_type"] for output in lab.cells()[0]["outputs"]] == ["display_data"]


@pytest.mark.runs_whole_lesson
@pytest.mark.parametrize("lesson", LESSONS)
def test_the_lesson_runs_its_widgets_answer_and_its_slides_fit(lab, lesson):
    lab.open(lesson)
    lab.problems.clear()
    lab.run_all()
    assert_it_shows_what_is_stored(lab, ROOT / "lessons" / lesson)
    outputs = [output for cell in lab.cells() for output in cell.get("outputs", [])]
    assert not [o for o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"]
    widgets = sum("kqlib" in output.get("metadata", {}) for output in outputs)
    assert widgets >= 1
    expect(lab.page.locator(".kq-plane")).to_have_count(widgets)
    for number in range(widgets):
        plane = lab.plane(number)
        for control in reversed(widget_of(plane).locator(CONTROLS).element_handles()):
            with lab.repainted(plane):
                operate(lab, control)
        if plane.locator(".kq-turns").count():
            with lab.repainted(plane):
                lab.drag(middle(plane.locator(".kq-turns")), 40, 10)
        elif plane.locator(".kq-point").count():
            x, y = middle(plane.locator(".kq-point").last)
            to_x, to_y = middle(plane.locator(".kq-area").first)
            with lab.repainted(plane):
                lab.drag((x, y), to_x - x - 30, to_y - y + 20)
    assert_every_slide_fits(lab)  # last, since the page goes on moving after a presentation
    expect(lab.page.locator("mjx-merror")).to_have_count(0)
    assert [problem for problem in lab.problems if "debugger" not in problem] == []


def test_the_slides_fit_with_the_answers_shown(lab):
    lab.open("solutions/05_maximum_margin.ipynb")  # it has one of the longest explanations
    lab.run_all()
    assert_every_slide_fits(lab)


def assert_it_shows_what_is_stored(lab, path):
    cells = [cell for cell in lab.cells() if cell["cell_type"] == "code"]
    for cell, stored in zip(cells, code_cells(path), strict=True):
        # A progress bar, which appears only on a slow machine, leaves an empty output behind.
        outputs = [output for output in cell["outputs"] if output.get("data") != {"text/html": ""}]
        outputs = coalesce_streams(nbformat.from_dict(outputs))
        assert comparable(outputs) == comparable(stored.outputs), stored.source


def operate(lab, control):
    if control.evaluate("node => node.tagName") == "SELECT":
        control.select_option(index=0 if control.evaluate("node => node.selectedIndex") else 1)
    elif control.get_attribute("type") == "checkbox":
        control.click()
    else:
        control.scroll_into_view_if_needed()
        low, now = (float(control.get_attribute(f"aria-value{end}")) for end in ("min", "now"))
        lab.drag(middle(control), -60 if now > low else 60, 0, steps=1)


def assert_every_slide_fits(lab):
    """Page through the lesson in jupyterlab-deck. Nothing may be cut off, or need scrolling."""
    page, size = lab.page, lab.page.viewport_size
    starts = [i for i, c in enumerate(lab.cells()) if c["metadata"]["slideshow"]["slide_type"]]
    page.set_viewport_size({"width": 1280, "height": 720})
    page.evaluate(f"{NOTEBOOK}.content.activeCellIndex = 0")
    lab.command("deck:start")
    try:
        expect(page.locator(".jp-RenderedMarkdown p").first).to_have_css("font-size", "19px")
        for start in starts:
            page.wait_for_function(SLIDE_FITS, arg=start, timeout=15_000)
    except PlaywrightTimeoutError:
        pytest.fail(f"The slide that starts at cell {start} does not fit.")
    finally:
        lab.command("deck:stop")
        page.set_viewport_size(size)
