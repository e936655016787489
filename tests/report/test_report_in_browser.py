"""The page in headless Chromium, opened from a file."""

import shutil
from xml.etree import ElementTree

import pytest
from planted_ladders import planted_ladder, slipping_at
from planted_runs import planted_run, planted_suite
from playwright.sync_api import Error, expect, sync_playwright
from question_files import HEADER, build

from benchfck.report.build import write_report

MARKUP = '</script><img src=x onerror="document.title=1"><b>bold</b>'
A4_TEXT_WIDTH = 688  # 210 mm less the margins, in CSS pixels
OPEN_ALL = "document.querySelectorAll('main details').forEach((details) => (details.open = true))"
OVERFLOWING_TABLES = """[...document.querySelectorAll('table')].filter((table) =>
    table.getBoundingClientRect().right > document.documentElement.clientWidth + 1).length"""
# Where a piece of text lies in an element, from 0 at its left edge to 1 at its right.
PLACE_OF = """(element, text) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
    while (!walker.nextNode().data.includes(text));
    const node = walker.currentNode, box = element.getBoundingClientRect();
    range.setStart(node, node.data.indexOf(text));
    range.setEnd(node, node.data.indexOf(text) + text.length);
    return (range.getBoundingClientRect().x - box.x) / box.width;
}"""


@pytest.fixture(scope="module")
def browser():
    installed = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=installed)
        except Error:
            if installed:
                raise
            pytest.skip("no Chromium is installed: install your system's, or `playwright install chromium`")
        yield chromium


@pytest.fixture
def visit(browser):
    page, problems = browser.new_page(permissions=["clipboard-read", "clipboard-write"]), []
    page.set_default_timeout(15_000)
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: request.url.startswith("http") and problems.append(request.url))

    def go(path, width=1280):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield go
    page.close()
    assert problems == []


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    """Two runs on a ladder, which slip after 100 and after 1,000 units of work."""
    folder = tmp_path_factory.mktemp("ladder")
    suite = planted_ladder(folder / "suite", programs=4)

    def slipping(work, name):
        def reply(task, key, repeat):
            return f"{MARKUP}\n{slipping_at(work, key)}"

        return planted_run(suite, folder / str(work), reply, model=name)

    return write_report([slipping(100, "weak"), slipping(1000, "a-long-name/" * 6)]).page


def open_cell(page, title):
    page.locator(f'a[href^="#cell-"][title*="{title}"]:visible').first.press("Enter")
    page.wait_for_selector("dialog pre")
    return page.locator("dialog")


def saved(page, name):
    with page.expect_download() as download:
        page.locator(f'[data-save="{name}"]:visible').click()
    return download.value.path().read_bytes()


def test_the_first_screen_has_the_figure_and_the_horizons(visit, comparison):
    page = visit(comparison)
    for first in (page.locator("img:visible").first, page.locator("table:visible").first):
        box = first.bounding_box()
        assert box["y"] + box["height"] <= 800
    assert "Horizons, in work" in page.locator("h3:visible").first.inner_text()
    assert "horizon: the difficulty" in page.locator(".terms:visible").first.inner_text()


def test_the_wrong_part_of_a_bar_opens_wrong_replies_aligned_with_their_keys(visit, comparison):
    page = visit(comparison)
    page.evaluate(OPEN_ALL)
    page.locator('.plot a[href$="-wrong"]:visible').first.click()
    dialog = page.locator("dialog")
    expect(dialog.locator("h4")).to_have_text(["Question", "Program", "The whole reply"])
    assert set(dialog.locator("summary .badge").all_inner_texts()) == {"wrong"}
    reply, key = dialog.locator(".aligned mark").all()
    assert int(reply.inner_text()) == int(key.inner_text()) + 1
    assert reply.bounding_box()["x"] == key.bounding_box()["x"]
    assert MARKUP in dialog.inner_text()
    assert dialog.locator("img").count() == 0


def test_back_closes_a_cell_and_more_rows_get_the_focus(visit, comparison):
    page = visit(comparison)
    page.evaluate(OPEN_ALL)
    dialog = open_cell(page, "T4 output")
    page.go_back()
    expect(dialog).to_be_hidden()
    page.locator('td a[href^="#cell-"]:visible').first.click()
    page.get_by_role("button", name="Show more").click()
    expect(dialog.locator(".example > summary").nth(50)).to_be_focused()


def test_a_figure_is_one_tab_stop(visit, comparison):
    page = visit(comparison)
    plot = page.locator(".plot:visible", has=page.locator('[alt*="accuracy against"]')).first
    assert plot.locator("a").count() > 60
    assert plot.locator('a[tabindex="0"]').count() == 1
    plot.locator("a").first.press("ArrowRight")
    expect(plot.locator("a").nth(1)).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("dialog pre").first).to_be_visible()


def test_figures_and_tables_leave_the_page_whole(visit, comparison):
    page = visit(comparison)
    texts = set(ElementTree.fromstring(saved(page, "accuracy-T4-work.svg")).itertext())
    assert {"T4 output: accuracy against work", "Accuracy", "best blind guess"} <= texts
    assert saved(page, "accuracy-T4-work.png").startswith(b"\x89PNG")
    assert rb"\begin{tabular}" in saved(page, "horizons.tex")
    assert saved(page, "summary.csv") == (comparison.parent / "report/comparison.csv").read_bytes()
    page.locator('[data-copy="horizons.tsv"]').click()
    expect(page.locator('[data-copy="horizons.tsv"]')).to_have_text("Copied")
    rows = [line.split("\t") for line in page.evaluate("navigator.clipboard.readText()").splitlines()]
    assert [len(row) for row in rows] == [10] * 7


def test_on_paper_nothing_is_cut_off_folded_or_repeated(visit, comparison):
    page = visit(comparison, A4_TEXT_WIDTH)
    dialog = open_cell(page, "T4 output")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("main details:not([open])").count() == 0
    assert page.evaluate(OVERFLOWING_TABLES) == 0
    assert dialog.evaluate("(dialog) => dialog.open && getComputedStyle(dialog).position") == "static"
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("main details[open]").count() == 0


def test_nothing_overflows_a_phone(visit, comparison):
    page = visit(comparison, width=360)
    page.evaluate(OPEN_ALL)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate(OVERFLOWING_TABLES) == 0
    assert min(name.bounding_box()["width"] for name in page.locator(".long:visible").all()) > 100
    assert open_cell(page, "T4 output").evaluate("(dialog) => dialog.scrollWidth <= dialog.clientWidth")


def test_a_reply_that_cannot_be_read_says_why_and_without_keys_is_not_shown(visit, tmp_path):
    replies = {"T2": "def solve(inputs):\n    return [inputs[0] ** 2]", "T3": '{"output": [1.0]}'}
    suite = planted_suite(tmp_path / "suite", 2)
    run = planted_run(suite, tmp_path / "run", lambda task, key, repeat: replies.get(task.family))
    page = visit(write_report([run]).page)
    for title, cause in {"T2 function": "**", "T3 edit": "1.0"}.items():
        assert cause in open_cell(page, title).locator(".verdict").inner_text()
        page.keyboard.press("Escape")
        page.wait_for_url(lambda url: "#cell" not in url)
    dialog = open_cell(visit(write_report([run], tmp_path / "public.html", keys=False).page), "T3 edit")
    assert dialog.locator("h4").all_inner_texts() == ["Question", "Program"]


def test_arabic_with_latin_terms_and_labels_reads_from_the_right(visit, tmp_path):
    suite = build(tmp_path, HEADER + "DNA هو اختصار لأي مصطلح في لغة C++ هنا؟,القاهرة,دمشق,بغداد,عمان,A")
    run = planted_run(suite, tmp_path / "run", lambda task, key, repeat: "The answer is A")
    dialog = open_cell(visit(write_report([run]).page), "Multiple choice")
    question, reply = dialog.locator("pre").first, dialog.locator("pre", has_text="The answer is").first
    place = {text: question.evaluate(PLACE_OF, text) for text in ("DNA", "اختصار", "C", "++", "B", "دمشق")}
    assert place["DNA"] > place["اختصار"] > place["C"]
    assert reply.evaluate(PLACE_OF, "The") < 0.1
