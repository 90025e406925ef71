import pytest

from steel_inventory.imaging.encoding import jpeg
from steel_inventory.perception.items.site import PICTURE, Reference, Site
from steel_inventory.services.fleet import releases
from steel_inventory.services.fleet.lessons import LessonExchange
from support.browsing import choose_files, ready
from support.confirmed import confirm_bundle
from support.model_folders import BLIND, variant
from support.pictures import bundle
from support.reporting import report
from support.work import Site as RunningSite
from support.work import racks


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_from_the_whole_site_to_a_line(person, site, look_at, screen):
    running = RunningSite(site.ledger, racks(14, 10, 3))
    running.enter("count", 1, "14-1b", "R12", 40)
    report(site.ledger, "<i>agv</i>", lacking={"front": "unplugged"}, waiting=3)
    report(site.ledger, "sold", silent_sec=7200)
    page = person("controller", "controller", screen)
    page.click("nav >> text=Fleet")
    look_at(page, "site")
    assert all(
        text in page.inner_text(".rig") for text in ("<i>agv</i>", "not ready", "3 records", "unplugged")
    )
    page.click("summary:has-text('sold')")
    page.click("text=Take it off the list")
    assert ready(page).locator(".rig").count() == 1

    page.click(".area:has(.differs)")
    look_at(page, "area")
    assert page.evaluate(
        "[...document.querySelectorAll('.place')].every((a) => a.scrollWidth <= a.clientWidth)"
    )
    page.click("[aria-label='Level 2']")
    page.wait_for_url("**level=2*")
    assert {name[-1] for name in page.locator(".place").all_inner_texts()} == {"b"}
    page.click(".place:has-text('≠')")
    page.wait_for_url("**/lines?*")
    assert (page.inner_text("h1"), "short" in page.inner_text(".lines")) == ("14-1b", True)


def test_the_map_follows_the_ledger_and_says_when_it_cannot(person, site):
    running, page = RunningSite(site.ledger, racks(1, 2)), person("viewer", "viewer")
    page.clock.install()
    page.goto("/fleet")
    running.visit(50)
    page.clock.fast_forward(16_000)
    page.wait_for_selector(".place.agrees")
    page.context.set_offline(True)
    page.clock.fast_forward(16_000)
    page.wait_for_selector("#stale:has-text('does not answer')")


def test_a_controller_adds_tries_releases_and_takes_back(person, site, counter, look_at, tmp_path):
    confirm_bundle(site, counter, "A-01")
    files, page = (
        list(variant(tmp_path / "new", "counter", **BLIND).iterdir()),
        person("anyone", "controller", "phone"),
    )
    page.goto("/fleet/models")
    page.fill("[name=name]", "January's")
    choose_files(page, "[name=files]", [each for each in files if each.suffix == ".json"])
    page.click("button:text-is('Add')")
    assert "folder is incomplete" in page.inner_text("[role=alert]")
    choose_files(page, "[name=files]", files)
    page.click("button:text-is('Add')")
    page.click("button:text-is('Try')")
    page.wait_for_selector("text=It asks a person more often")
    look_at(page, "trial")
    page.fill("[name=note]", "to see it")
    page.check("[name=anyway]")
    page.click("button:text-is('Release')")
    page.click("button:text-is('Take back')")
    page.wait_for_selector("text=their own model")
    (story,) = releases.stories(site.ledger)
    assert [(each.did, each.by) for each in story.history[2:]] == [
        ("released", "anyone"),
        ("taken_back", "anyone"),
    ]
    page.click("text=Models")
    look_at(page, "models")


def test_a_reference_is_taken_back_from_every_rig(person, site, look_at, tmp_path):
    rig = Site(tmp_path / "rig")
    rig.add(Reference("r", "hook", 5, "", "clerk", 1, False, True, False), {PICTURE: jpeg(bundle()[0])}, [])
    (exchange := LessonExchange(rig, "agv", practice=False)).once(site.ledger)
    page = person("controller", "controller", "phone")
    page.goto("/fleet/references")
    page.click("summary")
    look_at(page, "references")
    page.click("text=From every rig")
    page.wait_for_selector("text=Each rig stops")
    exchange.once(site.ledger)
    assert [each.taken_back_by for each in rig.references(taken_back_too=True)] == ["controller"]
