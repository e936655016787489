import dataclasses
from pathlib import Path

import pytest
from suite_files import checksums

from benchfck import CheckFailed
from benchfck.addons.authoring.golden import accept, describe, review_folder
from benchfck.base.specs import load_document, shipped_specs
from benchfck.toolchain.compiler.cells import Op
from benchfck.toolchain.compiler.pipeline import PASSES
from benchfck.toolchain.machine.program import ADD

GOLDEN = Path(__file__).parents[2] / "golden"
CASE = 'ir = "input x; output 3 * x"\nexpect = [{ input = [5], output = [15] }]'


@pytest.fixture
def cases(write):
    folder = write("cases/triple.case.toml", CASE).parent
    list(accept(review_folder(folder)))
    return folder


def review(folder):
    return "\n".join(
        line for case in review_folder(folder) if not case.clean for line in describe(case, False)
    )


def alter(monkeypatch, name, change):
    sound = PASSES[name]
    monkeypatch.setitem(
        PASSES, name, dataclasses.replace(sound, apply=lambda *given: change(sound.apply(*given)))
    )


def test_the_golden_files_are_current():
    assert review(GOLDEN) == ""
    # The library's algorithms, which have a kind, are checked against CPython instead.
    names = {
        name for name in shipped_specs("constructor") if "kind" not in load_document(name, "constructor").data
    }
    assert {path.stem for path in GOLDEN.glob("constructors/*.golden")} == names


def test_a_harmless_change_names_its_pass_and_can_be_accepted(cases, monkeypatch):
    alter(monkeypatch, "layout", lambda ops: [*ops, Op(ADD, 0, 9)])
    shown = review(cases)
    assert "first change: pass 'layout'; only text changed" in shown
    assert "\n+c0 += 9" in shown
    list(accept(review_folder(cases)))
    assert review(cases) == ""
    assert (cases / "triple.case.toml").read_text() == CASE


def test_a_change_of_meaning_is_never_written(cases, monkeypatch, write):
    write("cases/unrelated.ir", "input x")
    before = checksums(cases)
    alter(monkeypatch, "layout", lambda ops: [*ops[:-1], Op(ADD, ops[-1][1], 1), ops[-1]])
    assert "MEANING CHANGED: pass 'layout' changed the meaning: on input [0]" in review(cases)
    with pytest.raises(CheckFailed, match="nothing was written"):
        list(accept(review_folder(cases)))
    assert checksums(cases) == before


def test_a_missed_expectation_is_never_written(cases, write):
    write("cases/triple.case.toml", CASE.replace("3 * x", "4 * x"))
    with pytest.raises(CheckFailed, match=r"prints \[20\], and the case expects \[15\]"):
        list(accept(review_folder(cases)))


def test_a_stored_program_with_another_meaning_is_told_apart(cases):
    stored = cases / "triple.golden/encoding-E0.txt"
    stored.write_text(stored.read_text().replace(".", "+."))
    assert "MEANING CHANGED: on input [0] the stored encoding-E0.txt prints [1], not [0]" in review(cases)


def test_missing_and_orphaned_files_from_the_command_line(call, cases, write):
    (cases / "triple.golden/07-emit.txt").unlink()
    write("cases/gone.golden/00-source.txt", "")
    notes = write("cases/triple.golden/notes.md", "mine")
    before = checksums(cases)
    done = call("golden", "check", cases)
    assert done.returncode == 1
    assert all(
        f"  {line}" in done.stdout for line in ("missing: 07-emit", "orphaned: 00-source", "orphaned: notes")
    )
    assert checksums(cases) == before
    assert "left notes.md alone" in call("golden", "update", cases).stdout
    notes.unlink()
    assert call("golden", "check", cases).stdout == "ok: 1 golden cases match\n"
