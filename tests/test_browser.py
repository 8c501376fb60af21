"""The page, in a real browser."""

import csv
import shutil
from pathlib import Path

import pytest
from files import read
from serving import HOSTILE, TEXTS, Service, prepare_review

pytest.importorskip("fastapi", reason="install the extra `service`")
playwright = pytest.importorskip("playwright.sync_api", reason="install the extra `dev`")
expect = playwright.expect
expect.set_options(timeout=60_000)

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 700}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SELECT = """(words) => {
  const walker = document.createTreeWalker(document.getElementById("text"), NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(words));
  const node = walker.currentNode, start = node.data.indexOf(words);
  getSelection().setBaseAndExtent(node, start, node, start + words.length);
}"""


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("install chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser):
    """It fails the test if a page has an error, runs a text's script or asks another host."""
    pages, faults = [], []

    def open_page(service, viewport=LAPTOP):
        pages.append(page := browser.new_page(viewport=viewport))
        page.on("pageerror", faults.append)
        page.on("request", lambda own: service.url in own.url or faults.append(own.url))
        page.goto(service.url)
        return page

    yield open_page
    for page in pages:
        assert page.evaluate("window.hacked") is None
        assert page.locator("main img, main script, main b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        page.close()
    assert faults == []


def press(page, key):
    """As a person does, once the page has shown what the last key did."""
    expect(page.locator("#actions")).not_to_have_attribute("aria-busy", "true")
    page.keyboard.press(key)


def save_download(page, button, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name=button, exact=True).click()
    download.value.save_as(path := Path(folder, download.value.suggested_filename))
    return path


@pytest.fixture(scope="module")
def annotating():
    with Service("--sets", "CL,UBERON,HP,Gene") as service:
        yield service


@pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_a_text_is_shown_as_it_is_with_its_mentions(visit, annotating, viewport, tmp_path):
    text = HOSTILE.replace("\r", "") + "BRAF in retinal ganglion cells 🧬\nShe had no seizures."
    concepts = annotating.get("/annotate", {"text": text, "context": True})["concepts"]
    page = visit(annotating, viewport)
    page.get_by_label("Negation").check()
    page.get_by_label("Text", exact=True).fill(text)
    page.keyboard.press("Control+Enter")
    expect(page.locator("tbody tr")).to_have_count(len(concepts))
    assert page.locator("#text").text_content() == text
    details = page.locator("#details")
    page.locator("#text").focus()
    for concept in concepts:
        page.keyboard.press("ArrowRight")
        expect(details).to_contain_text(concept["id"])
        assert "".join(page.locator("mark.chosen").all_text_contents()) == concept["text"]
    expect(details).to_contain_text("negatedyes")
    expect(details).to_contain_text("ParentsAbnormal nervous system physiology")
    link = details.get_by_role("link", name="HP:0001250")
    expect(link).to_have_attribute("href", "http://purl.obolibrary.org/obo/HP_0001250")
    page.get_by_role("button", name="BRAF").click()
    expect(details).to_contain_text("Alternatives")

    # Two mentions overlap here, and a second click goes to the other.
    overlapped = page.locator("mark", has_text="retinal")
    assert overlapped.evaluate("mark => mark.style.backgroundImage").count("gradient") == 2
    for name in "UBERON", "CL":
        overlapped.click()
        expect(details.locator("h2 .set")).to_have_text(name)
    page.locator("#legend").get_by_label("UBERON").uncheck()
    expect(page.locator("mark", has_text="retinal")).to_have_text("retinal ganglion cells")
    table = save_download(page, "Download CSV", tmp_path).read_text("utf-8").splitlines()
    rows = [(int(row["start"]), row["id"]) for row in csv.DictReader(table)]
    assert rows == [(own["start"], own["id"]) for own in concepts if own["set"] != "UBERON"]


def test_a_review_by_keyboard_outlives_a_kill_and_is_exported(visit, tmp_path):
    service = Service(*(options := prepare_review(tmp_path)))
    with service:
        page = visit(service)
        saved, left, heading = (page.locator(name) for name in ("#saved", "#left", "#details h2"))
        expect(left).to_contain_text("7 of 7 mentions left")
        expect(heading).to_contain_text("date")
        press(page, "e")
        press(page, "r")
        expect(saved).to_have_text("Saved: rejected “date” in 2 places.")
        expect(left).to_contain_text("5 of 7")
        press(page, "a")
        expect(left).to_contain_text("4 of 7")
        press(page, "u")
        expect(left).to_contain_text("5 of 7")
        expect(heading).to_contain_text("undecided")

        page.get_by_label("Order").select_option("reading")
        expect(page.locator("#actions")).not_to_have_attribute("aria-busy", "true")
        page.get_by_label("Document", exact=True).fill("1")
        press(page, "Tab")
        expect(page.locator("#heading")).to_have_text("<b>one</b>")
        assert page.locator("#text").text_content() == TEXTS["<b>one</b>"]
        expect(heading).to_contain_text("cheese")
        press(page, "c")
        page.keyboard.type("goats cheese")
        page.keyboard.press("Enter")
        expect(page.locator("#matches button").first).to_be_focused()
        page.keyboard.press("Enter")
        expect(saved).to_have_text("Saved: changed “cheese”.")
        expect(heading).to_contain_text("raw milk")

        page.evaluate(SELECT, " skyr ")
        expect(page.locator("#add")).to_have_class("good")
        press(page, "d")
        page.get_by_label("Search for").fill("FOOD:5")
        page.locator("#matches").get_by_role("button", name="yogurt").click()
        expect(saved).to_have_text("Saved: added “skyr”.")
        service.kill()

    press(page, "f")
    page.keyboard.press("Enter")
    expect(saved).to_have_text("Not saved.")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    with Service(*options, port=service.port):
        page.reload()
        expect(left).to_contain_text("4 of 7")
        page.get_by_role("button", name="Export").click()
        page.get_by_label("Format").select_option("bioc-xml")
        one, two, three = read(save_download(page, "Download", tmp_path))
    assert [(c["text"], c["id"], c["attributes"]["review"]) for c in one["concepts"]] == [
        ("cheese", "FOOD:4", "added"),
        ("skyr", "FOOD:5", "added"),
        ("raw milk", "FOOD:2", "pending"),
    ]
    assert [c["text"] for c in two["concepts"] + three["concepts"]] == [
        "cheese",
        "cheese",
        "yogurt",
    ]


def test_two_tabs_keep_each_others_decisions(visit, tmp_path):
    with Service(*prepare_review(tmp_path)) as service:
        laptop, phone = visit(service), visit(service, PHONE)
        for page in laptop, phone:
            expect(page.locator("#details h2")).to_contain_text("date")
        laptop.get_by_role("button", name="Reject").click()
        expect(laptop.locator("#left")).to_contain_text("6 of 7")
        phone.get_by_role("button", name="Skip").click()
        expect(phone.locator("#details h2")).not_to_contain_text("date")
        expect(phone.get_by_role("button", name="Accept")).to_be_in_viewport()
        phone.get_by_role("button", name="Accept").click()
        expect(phone.locator("#left")).to_contain_text("5 of 7")
        laptop.get_by_role("button", name="Undo").click()
        expect(laptop.locator("#saved")).to_have_text("Saved: no longer rejected “date”.")
        assert service.get("/review")["latest"]["action"] == "accept"

        # With no mouse, the words to add are typed.
        expect(laptop.locator("#details h2")).to_contain_text("date")
        press(laptop, "d")
        laptop.keyboard.type("was")
        laptop.get_by_label("Search for").fill("cheese")
        laptop.locator("#matches button").first.click()
        expect(laptop.locator("#saved")).to_have_text("Saved: added “was”.")
        press(laptop, "f")
        expect(laptop.locator("#consequence")).to_contain_text("no mention of FOOD is missing")
        laptop.keyboard.press("Enter")
        expect(laptop.locator("#left")).to_contain_text("1 of 3 documents finished")
