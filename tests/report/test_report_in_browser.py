"""The page in headless Chromium and Firefox, opened from a file."""

import json
from xml.etree import ElementTree

import browsers
import pytest
from planted_ladders import planted_ladder, slipping_at
from planted_runs import planted_run, planted_suite, write_report
from question_files import HEADER, build

from benchfck.api.write_report import report_runs
from benchfck.tasks.suite.frozen_suite import FrozenSuite

MARKUP = '</script><img src=x onerror="document.title=1"><b>bold</b>'
A4_TEXT_WIDTH = 688  # 210 mm less the margins, in CSS pixels
OPEN_ALL = "document.querySelectorAll('main details').forEach((details) => (details.open = true))"
OVERFLOWING_TABLES = (
    "all('table').filter((t) => box(t).right > document.documentElement.clientWidth + 1).length"
)
CURVES = """one('[alt*="ccuracy against"]').parentElement"""
# The pieces of a line in the dialog, as they stand from left to right.
FROM_THE_LEFT = """(() => {
    const shown = all("dialog pre div", line)[0];
    const place = (piece) => {
        const walker = document.createTreeWalker(shown, NodeFilter.SHOW_TEXT), range = new Range();
        while (!walker.nextNode().data.includes(piece));
        const node = walker.currentNode;
        range.setStart(node, node.data.indexOf(piece));
        range.setEnd(node, node.data.indexOf(piece) + piece.length);
        return box(range).x;
    };
    return pieces.toSorted((a, b) => place(a) - place(b));
})()"""


@pytest.fixture(scope="module")
def chromium():
    with browsers.chromium() as tab:
        yield tab


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with browsers.firefox(tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)])
def visit(request):
    tab = request.getfixturevalue(request.param)
    yield tab.open
    assert tab.take_problems() == []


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


@pytest.fixture(scope="module")
def arabic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arabic")
    suite = build(
        folder, HEADER + '"DNA هو اختصار لأي مصطلح هنا؟\nDefine كتاب briefly",2 - س,(C++),بغداد,عمان,A'
    )
    run = planted_run(suite, folder / "run", lambda task, key, repeat: "\u202eevil\nThe answer is C")
    return write_report([run]).page


def open_cell(tab, title):
    tab.run("""all('a[href^="#replies-"]').find((link) => link.title.includes(title)).focus()""", title=title)
    tab.press("Enter")
    tab.wait_for("one('dialog pre')")
    return tab


def close_cell(tab):
    tab.press("Escape")
    tab.wait_for("!location.hash.includes('replies') && !one('dialog')")


def test_the_first_screen_has_the_answer(visit, comparison):
    tab = visit(comparison)
    assert tab.run("['.answer', 'img', 'tbody tr'].every((name) => box(one(name)).bottom <= innerHeight)")
    assert "It is told apart from every other." in tab.run("texts('.answer')")[0]
    assert tab.run("texts('tbody td:first-child')")[1] == "weak"
    assert "The horizon is the difficulty" in tab.run("texts('.terms')")[0]
    assert tab.run("document.documentElement.scrollHeight") <= 3 * browsers.HEIGHT


def test_a_run_opens_from_its_row_and_its_replies_open_above_it(visit, comparison):
    tab = visit(comparison)
    tab.click("one('td a', 'weak')")
    tab.wait_for("one('dialog.run img')")
    assert tab.run("texts('dialog .answer')")[0].startswith("The horizon in python is work")
    tab.click("""one('dialog td a[href^="#replies-"]')""")
    tab.wait_for("one('#replies pre')")
    tab.press("Escape")
    tab.wait_for("!one('#replies') && one('dialog.run') && location.hash.startsWith('#run-')")


def test_a_count_of_wrong_answers_opens_them_aligned_with_their_keys(visit, comparison):
    tab = visit(comparison)
    tab.click("""one('td a[href$="-wrong_answer"]')""")
    tab.wait_for("one('dialog pre')")
    assert tab.run("texts('dialog h4')") == ["Question", "Program", "The whole reply"]
    assert set(tab.run("texts('dialog summary .badge')")) == {"wrong answer"}
    reply, key = tab.run("texts('.aligned mark')")
    assert int(reply) == int(key) + 1
    assert len(set(tab.run("all('.aligned mark').map((mark) => box(mark).x)"))) == 1
    assert MARKUP in tab.run("texts('dialog')")[0]
    assert tab.run("all('dialog img').length") == 0


def test_back_closes_a_cell_and_more_rows_get_the_focus(visit, comparison):
    tab = visit(comparison)
    open_cell(tab, "T4 output").run("history.back()")
    tab.wait_for("!one('dialog')")
    tab.click("""one('td a[href^="#replies-"]')""")
    tab.wait_for("one('dialog button', 'Show more')")
    tab.click("one('dialog button', 'Show more')")
    tab.wait_for("document.activeElement === all('.example > summary')[50]")


@pytest.mark.parametrize("address", ["#replies-0123456789-", "#run-0123456789", "#cell-7-wrong"])
def test_a_stale_link_says_that_it_is(visit, comparison, address):
    tab = visit(comparison)
    tab.run("(location.hash = address)", address=address)
    tab.wait_for("one('dialog h2', 'Not in this report')")


def test_a_figure_is_one_tab_stop(visit, comparison):
    tab = visit(comparison)
    stops = tab.run(f"[...{CURVES}.querySelectorAll('a')].map((mark) => mark.tabIndex)")
    assert (len(stops), stops.count(0)) == (22, 1)
    tab.run(f"{CURVES}.querySelector('a').focus()")
    tab.press("ArrowRight")
    assert tab.run(f"document.activeElement === {CURVES}.querySelectorAll('a')[1]")
    tab.press("Enter")
    tab.wait_for("one('dialog pre')")


def test_the_middle_of_every_point_opens_its_own_replies(visit, comparison):
    """Both runs are at 100% on the easy rungs."""
    tab = visit(comparison)
    tab.run(f"{CURVES}.scrollIntoView({{block: 'center'}})")
    beneath = "document.elementFromPoint(box(a).x + box(a).width / 2, box(a).y + box(a).height / 2)"
    assert tab.run(f"[...{CURVES}.querySelectorAll('a')].filter((a) => {beneath} !== a).length") == 0


def test_nothing_overflows_a_phone(visit, comparison):
    tab = visit(comparison, width=360)
    tab.run(OPEN_ALL)
    assert tab.run("document.documentElement.scrollWidth <= innerWidth && innerWidth < 640")
    assert tab.run(OVERFLOWING_TABLES) == 0
    assert min(tab.run("all('.long').map((name) => box(name).width)")) > 100
    assert open_cell(tab, "T4 output").run("one('dialog').scrollWidth <= one('dialog').clientWidth")


def test_a_reply_that_cannot_be_read_says_why_and_without_keys_is_not_shown(visit, tmp_path):
    replies = {"T2": "def solve(inputs):\n    return [inputs[0] ** 2]", "T3": '{"output": [1.0]}'}
    suite = planted_suite(tmp_path / "suite", 2)
    run = planted_run(suite, tmp_path / "run", lambda task, key, repeat: replies.get(task.family))
    tab = visit(write_report([run]).page)
    assert tab.run("box(one('.caution', 'only 2 items')).bottom < box(one('table')).top")
    for title, cause in {"T2 function": "**", "T3 edit": "1.0"}.items():
        assert cause in open_cell(tab, title).run("texts('.verdict')")[0]
        close_cell(tab)
    tab = visit(write_report([run], tmp_path / "public.html", keys=False).page)
    assert open_cell(tab, "T3 edit").run("texts('dialog h4')") == ["Question", "Program"]


def test_mixed_lines_read_as_they_were_written_and_an_override_is_spelt_out(visit, arabic):
    tab = open_cell(visit(arabic), "Multiple choice")
    for line, pieces in {
        "DNA": ["هنا", "اختصار", "DNA"],
        "Define": ["Define", "كتاب", "briefly"],
        "2 - س": ["س", "-", "2"],
        "(C++)": ["(", "C", "++", ")"],
    }.items():
        assert tab.run(FROM_THE_LEFT, line=line, pieces=pieces) == pieces
    assert "\\u202eevil\nThe answer is C" in tab.run("texts('dialog pre')")


def test_a_wrong_choice_shows_both_options(visit, arabic):
    tab = open_cell(visit(arabic), "Multiple choice")
    assert tab.run("texts('dialog h4')")[1:3] == ["Chosen", "Key"]
    assert tab.run("texts('dialog pre')")[1:3] == ["C. بغداد", "A. 2 - س"]


@pytest.mark.slow
def test_an_edit_is_shown_as_two_passages(visit, quick_suite, tmp_path):
    suite = FrozenSuite(quick_suite)
    task = next(task for task in suite.tasks() if task.family == "T3")
    run = planted_run(suite, tmp_path / "run", lambda each, key, repeat: each == task or None)
    tab = open_cell(visit(write_report([run]).page), "T3 edit")
    assert tab.run("texts('del, ins')") == [task.variables["edit"][side].strip() for side in ("old", "new")]
    assert "offset" not in tab.run("texts('dialog p')")[1]


def test_a_long_text_says_that_it_is_cut_short(visit, tmp_path):
    suite = planted_ladder(tmp_path / "suite", programs=1, rungs=[8], encodings=["python"])
    run = planted_run(suite, tmp_path / "run", lambda *_: "line\n" * 99 + "end")
    tab = open_cell(visit(write_report([run]).page), "T4 output")
    tab.click("one('dialog button', 'Show all 100 lines')")
    assert tab.run("one('pre', 'end').scrollHeight <= one('pre', 'end').clientHeight")


@pytest.mark.slow
def test_a_wrong_input_says_what_it_prints(visit, slice_of, tmp_path):
    suite = FrozenSuite(slice_of("ladder", 1, 'templates = ["t4-plain", "t5-plain"]\n[dials]\nwork = [16]'))
    [item] = suite.items()
    reply = json.dumps({"input": item.input})
    run = planted_run(
        suite, tmp_path / "run", lambda task, key, repeat: reply if task.family == "T5" else None
    )
    tab = open_cell(visit(report_runs([run]).page), "T5 input")
    assert f"On this input the program prints {item.output}." in tab.run("texts('.verdict')")[0]


@pytest.mark.slow
def test_a_conversation_is_shown_turn_by_turn(visit, slice_of, tmp_path):
    suite = FrozenSuite(slice_of("ladder-depth", 2, "[dials]\ndepth = [1, 2]"))
    run = planted_run(suite, tmp_path / "run", lambda task, key, repeat: f"<think>Hm.</think>{key.answer}")
    tab = visit(report_runs([run]).page)
    assert "Thought first, counted wrong: 2" in " ".join(tab.run("texts('.remark')"))
    open_cell(tab, "T4 output").click("one('dialog summary', 'The whole conversation')")
    assert set(tab.run("texts('.badge')")) == {"thought first"}
    assert tab.run("texts('h5')") == ["user", "assistant, which the reply continues"]
    tab.click("one('dialog summary', 'The turns before it')")
    assert tab.run("texts('h5')")[2:] == [turn["role"] for turn in next(suite.tasks()).conversation[:-2]]


# Downloads and print media can be driven only in Chromium.


def saved(page, name):
    with page.expect_download() as download:
        page.locator(f':is([data-save="{name}"], [download="{name}"]):visible').click()
    return download.value.path().read_bytes()


def test_figures_and_tables_leave_the_page_whole(chromium, comparison):
    tab = chromium.open(comparison)
    texts = set(ElementTree.fromstring(saved(tab.page, "accuracy.svg")).itertext())
    assert {"Accuracy against work, in python", "Accuracy", "best blind guess"} <= texts
    assert saved(tab.page, "ranking.png").startswith(b"\x89PNG")
    assert rb"\begin{tabular}" in saved(tab.page, "ranking.tex")
    assert saved(tab.page, "summary.csv") == (comparison.parent / "report/comparison.csv").read_bytes()
    assert len(saved(tab.page, "ranking.csv").splitlines()) == 7
    assert tab.take_problems() == []


def test_on_paper_nothing_is_cut_off_folded_or_repeated(chromium, comparison):
    tab = open_cell(chromium.open(comparison, A4_TEXT_WIDTH), "T4 output")
    folded = tab.page.locator("main details:not([open])").count()
    tab.page.emulate_media(media="print")
    try:
        tab.run("dispatchEvent(new Event('beforeprint'))")
        assert tab.page.locator("main details:not([open])").count() == 0
        assert tab.run(OVERFLOWING_TABLES) == 0
        assert tab.run("getComputedStyle(one('dialog')).position") == "static"
        tab.run("dispatchEvent(new Event('afterprint'))")
        assert tab.page.locator("main details:not([open])").count() == folded > 0
    finally:
        tab.page.emulate_media(media="screen")
    assert tab.take_problems() == []
