"""`report --figures`."""

import csv
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from planted_ladders import planted_ladder, slipping_at
from planted_runs import contents_for, planted_run, table_in, write_report

from benchfck.base.errors import InputError
from benchfck.measuring.page.figures.plots import plots_of
from benchfck.measuring.report.run_labels import RunLabel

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
    assert [path.stem for path in of_kind(written, ".svg")] == ["accuracy-T4-output-work"]
    pictures = [ElementTree.parse(path).getroot() for path in of_kind(written, ".svg")]
    assert {picture.get("width") for picture in pictures} == {"234pt"}
    assert NAME in " ".join(" ".join(pictures[0].itertext()).split())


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


def test_every_file_says_what_it_is_of(written):
    suite_id = written.report.runs[0].identity.suite_id[:12]
    for path in (*of_kind(written, ".csv"), *of_kind(written, ".tex"), *of_kind(written, ".svg")):
        text = path.read_text(encoding="utf-8").lower()
        assert all(word in text for word in (suite_id, "parser", "run")), path.name
    words = " ".join(ElementTree.parse(of_kind(written, ".svg")[0]).getroot().itertext()).split()
    assert "Work counts the" in " ".join(words)
    [row, *_] = table_in(written.contents, "horizons")
    assert (row["unit"], row["parser"]) == ("work", "permissive_extract")
    assert float(row["horizon_low"]) < 100 < float(row["horizon_high"])


def test_each_side_of_a_contrast_is_under_its_own_heading(tmp_path):
    suite = planted_ladder(tmp_path / "suite", programs=2, encodings=["E0", "python"])
    run = planted_run(
        suite, tmp_path / "run", lambda task, *_: task.encoding == "python" or task.question == 0
    )
    [row] = table_in(contents_for(run), "encodings")
    assert (row["first"], row["first_accuracy"]) == ("E0", "0.5")
    assert (row["second"], row["second_accuracy"], row["difference_in_accuracy"]) == ("python", "1", "0.5")


@pytest.mark.slow
def test_eight_runs_give_a_dozen_files_with_one_colour_for_each_model(tmp_path):
    suite = planted_ladder(tmp_path / "suite", programs=2, encodings=["python"])

    def slipping(work):
        def reply(task, key, repeat):
            return {"response": slipping_at(work, key), "usage": {"completion_tokens": work}}

        return planted_run(suite, tmp_path / str(work), reply)

    labels = [RunLabel(label=f"model-{m}", varied={"effort": e}) for m in "abcd" for e in ("low", "high")]
    runs = [slipping(20 * 2**number) for number in range(8)]
    written = write_report(runs, labels=labels, figures=tmp_path / "figures")
    assert len(written.figure_files) == 12
    for path in of_kind(written, ".csv"):
        header = next(csv.reader(path.read_text(encoding="utf-8").splitlines()))
        assert all(map(str.isidentifier, header)) and len(set(header)) == len(header)
    colours = set()
    for plot in plots_of(written.contents):
        marks = [line.get_color() for line in plot.axes.lines if line.get_marker() not in ("", "None")]
        colours |= set(zip([link.title[:7] for *_, link in plot.points], marks, strict=True))
    assert len(colours) == len({colour for _, colour in colours}) == 4
    assert "model-d, high" in (tmp_path / "figures/horizon-by-cost.svg").read_text(encoding="utf-8")


def test_a_table_says_when_it_needs_xelatex(written):
    assert (
        of_kind(written, ".tex")[0].read_text(encoding="utf-8").splitlines()[1].startswith("% Needs XeLaTeX")
    )
