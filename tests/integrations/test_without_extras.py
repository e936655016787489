"""What the integrations do without the tools themselves."""

import importlib
import sys

import pytest
from harness.small import build_small

from benchfck import compile_suite
from benchfck.addons.adapters import lm_eval_task as lm_eval_hooks
from benchfck.addons.adapters.lm_eval_export import export_tasks
from benchfck.base.errors import InputError
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import to_line


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return build_small(tmp_path_factory.mktemp("export") / "suite")


def test_a_missing_inspect_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "inspect_ai", None)
    monkeypatch.delitem(sys.modules, "benchfck.addons.adapters.inspect_task", raising=False)
    with pytest.raises(ModuleNotFoundError, match=r'pip install "\.\[inspect\]"'):
        importlib.import_module("benchfck.addons.adapters.inspect_task")


def test_a_missing_lm_eval_gives_the_install_command(suite, tmp_path, monkeypatch, capsys):
    from benchfck.cli.running import export_lm_eval

    monkeypatch.setitem(sys.modules, "lm_eval", None)
    export_lm_eval(suite.folder, tmp_path)
    assert 'pip install ".[lm-eval]"' in capsys.readouterr().err
    assert len(list(tmp_path.glob("*.yaml"))) == 6


def test_an_export_replaces_only_its_own_files(suite, tmp_path):
    export_tasks(suite, tmp_path)
    stale = (tmp_path / "benchfck_T1_E0.yaml").rename(tmp_path / "benchfck_T1_old.yaml")
    (mine := tmp_path / "benchfck_mine.yaml").write_text("mine")
    export_tasks(suite, tmp_path)
    assert (stale.exists(), mine.read_text()) == (False, "mine")
    mine = mine.replace(tmp_path / "benchfck_T1_E0.yaml")
    with pytest.raises(InputError, match="left alone"):
        export_tasks(suite, tmp_path)
    assert mine.read_text() == "mine"


def test_the_lm_eval_hook_gives_both_parsers(suite):
    key = next(suite.keys())
    scores = lm_eval_hooks.score({"key": to_line(key).decode()}, [f"It is\n\n{key.answer}"])
    assert scores == {"strict_exact": 0, "permissive_extract": 1, "unparsed": 0}


def test_lm_eval_is_given_no_conversation(write, tmp_path):
    def exported(templates):
        spec = write("two.toml", f"extends = 'ladder-depth'\ntemplates = {templates}\n[dials]\ndepth = 1")
        return export_tasks(FrozenSuite(compile_suite(spec, tmp_path / "s", count=2).path), tmp_path / "out")

    assert "these are conversations: t4-direct\nwrote 1 tasks" in exported(["t4-direct", "t4-plain"])
    with pytest.raises(InputError, match="these are conversations: t4-direct"):
        exported(["t4-direct"])
