"""`report --figures`."""

import csv
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from benchfck.measuring.page.figures.comparisons import contrasts
from benchfck.measuring.page.figures.tables import as_csv, as_latex
from planted_ladders import planted_ladder, slipping_at
from planted_runs import planted_run

from benchfck.base.errors import InputError
from benchfck.measuring.page.report_writer import write_report
from benchfck.measuring.report.report_records import Contrast
from benchfck.measuring.statistics.intervals import IntervalEstimate

NAME = r"m_1 \input{x} 50% $a$ <b> & é 模"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    suite = planted_ladder(folder / "suite", programs=2)
    run = planted_run(suite, folder / "run", lambda task, key, repeat: slipping_at(100, key), model=NAME)
    return write_report([run], figures=folder / "figures")


def of_kind(written, suffix):
    return [path for path in written.figure_files if path.suffix == suffix]


def test_each_plot_is_an_svg_and_a_pdf_one_column_wide(written):
    assert [path.stem for path in of_kind(written, ".svg")] == [
        path.stem for path in of_kind(written, ".pdf")
    ]
    assert {"accuracy-T4-work", "still-right-T4"} <= {path.stem for path in of_kind(written, ".svg")}
    pictures = [ElementTree.parse(path).getroot() for path in of_kind(written, ".svg")]
    assert {picture.get("width") for picture in pictures} == {"234pt"}
    assert any(NAME in text for picture in pictures for text in picture.itertext())


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_the_tables_compile_and_a_name_stays_text(written, tmp_path):
    tables = [path.read_text(encoding="utf-8") for path in of_kind(written, ".tex")]
    assert any(r"m\_1 \textbackslash{}input\{x\} 50\%" in table for table in tables)
    body = "\\clearpage\n".join(tables)
    paper = (
        rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{body}\end{{document}}"
    )
    (tmp_path / "paper.tex").write_text(paper, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-2000:]


@pytest.mark.slow
def test_a_figure_that_was_edited_is_not_replaced(written, tmp_path):
    figures = shutil.copytree(written.figure_files[0].parent, tmp_path / "figures")
    (figures / "horizons.tex").write_text("mine")
    with pytest.raises(InputError, match="this was edited"):
        write_report([written.page.parent], figures=figures)
    assert (figures / "horizons.tex").read_text() == "mine"


def test_the_few_that_a_paper_needs_are_at_the_top(written):
    folder = written.figure_files[0].parent
    top = {path.name for path in written.figure_files if path.parent == folder}
    assert top == {"accuracy-T4-work.svg", "accuracy-T4-work.pdf", "horizons.csv", "horizons.tex"}
    assert {path.parent for path in written.figure_files} == {folder, folder / "more"}


def test_every_file_says_what_it_is_of(written):
    suite_id = written.report.runs[0].identity.suite_id[:12]
    for path in (*of_kind(written, ".csv"), *of_kind(written, ".tex"), *of_kind(written, ".svg")):
        text = path.read_text(encoding="utf-8")
        assert all(word in text for word in (suite_id, "Parser", "Run")), path.name
    assert "its horizon" in " ".join(ElementTree.parse(of_kind(written, ".svg")[0]).getroot().itertext())
    [row, *_] = csv.DictReader(of_kind(written, ".csv")[0].read_text(encoding="utf-8").splitlines())
    assert (row["Unit"], row["Parser"]) == ("work", "permissive_extract")
    assert 64 < float(row["50% horizon"]) < 128


def test_a_contrast_is_in_shares_throughout():
    difference = IntervalEstimate(0.25, 0.1, 0.4)
    shares = {
        "first_accuracy": 0.5,
        "second_accuracy": 0.75,
        "difference": difference,
        "token_ratio": 1,
        "p": 1,
    }
    about = {"parser": "strict_exact", "where": {"family": "T4"}, "kind": "run", "first": "a", "second": "b"}
    *_, table = contrasts("", [Contrast(**about, **shares, items=9, pairs=9)])
    assert ",0.75,0.5,0.25,0.1,0.4," in as_csv(table)
    assert "XeLaTeX" not in as_latex(table)


def test_a_table_says_when_it_needs_xelatex(written):
    assert (
        of_kind(written, ".tex")[0].read_text(encoding="utf-8").splitlines()[1].startswith("% Needs XeLaTeX")
    )
