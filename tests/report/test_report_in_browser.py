"""The page in headless Chromium, opened from a file."""

import shutil

import pytest
from planted_runs import planted_run, planted_suite
from playwright.sync_api import Error, sync_playwright
from question_files import HEADER, build

from benchfck.report.build import write_report

MARKUP = '</script><img src=x onerror="document.title=1"><b>bold</b>'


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
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith(("file:", "blob:")) or problems.append(request.url)
    )

    def go(path, width=1280):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield go
    page.close()
    assert problems == []


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")

    def reply(task, key, repeat):
        return f"{MARKUP}\n{key.answer}" if task.tier else False

    return planted_run(planted_suite(folder / "suite", 3), folder / "run", reply, model="a-long-name/" * 6)


def open_cell(page, title):
    page.locator(f'[data-title="{title}"]:visible').first.click()
    page.wait_for_selector("dialog pre")
    return page.locator("dialog")


def test_a_cell_opens_to_its_prompts_replies_and_keys(visit, run):
    page = visit(write_report([run]).page)
    dialog = open_cell(page, "T2 function · plain")
    assert "2 of 3 correct" in dialog.inner_text()
    assert dialog.locator("summary code").all_inner_texts() == [f"i{n}:function:plain:0" for n in range(3)]
    assert "on input 0 it gives 0, not 77" in dialog.inner_text()

    dialog.get_by_label("Outcome").select_option("correct")
    page.wait_for_selector("dialog pre")
    key = "def solve(inputs):\n    return [inputs[0] ^ 77]"
    texts = ["function asks about\nprogram 1", f"{MARKUP}\n{key}", key]
    assert dialog.locator("pre").all_text_contents() == texts
    assert page.locator("img").count() == 0

    page.keyboard.press("Escape")
    page.get_by_label("strict").check()
    assert "0 of 3 correct" in open_cell(page, "T2 function · plain").inner_text()


def test_a_point_of_a_curve_opens_from_the_keyboard_and_the_numbers_download(visit, run):
    page = visit(write_report([run]).page)
    with page.expect_download() as download:
        page.get_by_role("button", name="summary.csv").click()
    assert download.value.path().read_bytes() == (run / "report/summary.csv").read_bytes()
    page.locator("circle:visible").nth(2).press("Enter")
    page.wait_for_selector("dialog pre")
    assert page.locator("dialog summary code").all_inner_texts() == [f"i{n}:state:E1:2" for n in range(3)]


def test_without_keys_a_cell_opens_to_prompts_only(visit, run, tmp_path):
    dialog = open_cell(visit(write_report([run], tmp_path / "public.html", keys=False).page), "T3 edit · E2")
    assert dialog.locator("h4").all_inner_texts() == ["Prompt"]


def test_nothing_overflows_a_phone(visit, run, tmp_path):
    other = shutil.copytree(run, tmp_path / "other")
    page = visit(write_report([other, run]).page, width=360)
    page.evaluate("document.querySelectorAll('details').forEach((details) => (details.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert open_cell(page, "T1 state").evaluate("(dialog) => dialog.scrollWidth <= dialog.clientWidth")


def test_arabic_lines_start_at_the_right_and_latin_lines_at_the_left(visit, tmp_path):
    suite = build(tmp_path, HEADER + "ما عاصمة مصر؟,القاهرة,دمشق,بغداد,عمان,A", 'labels = "arabic"')
    run = planted_run(suite, tmp_path / "run", lambda task, key, repeat: "Answer: أ")
    dialog = open_cell(visit(write_report([run]).page), "Multiple choice · key أ")
    start_of_text = """(pre) => {
        const range = new Range(), box = pre.getBoundingClientRect();
        range.setStart(pre.firstChild, 0);
        range.setEnd(pre.firstChild, 1);
        return (range.getBoundingClientRect().x - box.x) / box.width;
    }"""
    prompt, reply, _ = (pre.evaluate(start_of_text) for pre in dialog.locator("pre").all())
    assert prompt > 0.9
    assert reply < 0.1
