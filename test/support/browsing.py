"""Steps that people take in a browser, and records with pictures for them to check."""

from dataclasses import replace

from steel_inventory.domain.bars import Bar, BarCount, Bundle, Region, Suspect
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.reasons.bars import BarReason
from steel_inventory.domain.status import Status
from steel_inventory.domain.view import View
from steel_inventory.ledger.storage import entries
from steel_inventory.rigs.conclusion import concluded
from steel_inventory.services.evidence import with_files
from support.pictures import bundle
from support.results import seen as seen_as
from support.warehouse import hour

PASSWORD = "long enough"
_SMALL_TARGETS = """
[...document.querySelectorAll("a, button, input, select, textarea, summary")]
  .filter((each) => each.checkVisibility())
  .map((each) => (each.matches("[type=checkbox], .button [type=file]") && each.closest("label")) || each)
  .filter((each) => (({ width, height }) => Math.min(width, height) < 43.9)(each.getBoundingClientRect()))
  .map((each) => each.outerHTML.slice(0, 120))
"""
# A click waits by itself for its target to take it. Without this, it may come before the page's scripts.
NO_CLICKS_UNTIL_READY = """
const sheet = new CSSStyleSheet();
sheet.replaceSync("* { pointer-events: none !important }");
document.adoptedStyleSheets = [sheet];
addEventListener("load", async () => {
  const scripts = [...document.querySelectorAll("script[type=module]")];
  await Promise.allSettled(scripts.map((script) => import(script.src)));
  document.adoptedStyleSheets = [];
  window.isReady = true;
});
"""


def ready(page):
    """Loaded, and with its scripts run to their end, which for the marker editor is later."""
    page.wait_for_function("() => window.isReady")
    return page


def choose_files(page, selector, files):
    page.wait_for_selector(selector, state="attached")
    ready(page).set_input_files(selector, files)


def log_in(page, name):
    page.fill("[name=name]", name)
    page.fill("[name=password]", PASSWORD)
    with page.expect_navigation():
        page.press("[name=password]", "Enter")


def small_targets(page):
    """Whatever can be tapped, and is under 44 px either way."""
    return page.evaluate(_SMALL_TARGETS)


def on_screen(page, x, y):
    svg = page.locator("#editor svg")
    svg.wait_for()
    ready(page)
    svg.scroll_into_view_if_needed()
    return svg.evaluate(
        "(svg, xy) => (p => [p.x, p.y])(new DOMPoint(...xy).matrixTransform(svg.getScreenCTM()))",
        [float(x), float(y)],
    )


def tap(page, x, y):
    (page.touchscreen.tap if page.viewport_size["width"] < 500 else page.mouse.click)(*on_screen(page, x, y))


def doubtful_sweep(site, location):
    picture, labels = bundle()
    marks = labels[:, :3].tolist()
    ends = tuple(Bar(*mark, 0.6, index == 1, 0, mark[2]) for index, mark in enumerate(marks))[1:]
    reasons = (BarReason.DOUBTFUL_BARS(bars=1), BarReason.MAY_BE_HIDING(places=1))
    hiding, bundles = (
        (Suspect(*marks[0], marks[0][2]),),
        (Bundle(len(ends), "round", Region(0, 0, 640, 480)),),
    )
    count = BarCount(Status.REVIEW, reasons, "round", ends, hiding, "a", bundles)
    view = replace(View.of("front", Frame(picture)), classification=seen_as("bars"), bars=count)
    inspection = concluded(Inspection(Kind.SWEEP, location, hour(47), "agv", views=(view,)))
    with site.ledger.writing() as connection:
        return entries.add(connection, *with_files(inspection)), labels
