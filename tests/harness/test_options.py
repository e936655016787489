"""A run's option is one field, from which its flag and a study's key follow."""

import subprocess
import sys
from dataclasses import fields

import pytest
from harness.small import lines

from benchfck import InputError, run_suite
from benchfck.addons.study.study_spec import Model
from benchfck.measuring.run.options import RunOptions


def test_every_option_is_a_flag_and_nearly_every_one_a_key_of_a_study(call):
    names = {option.name for option in fields(RunOptions)}
    for command in ("run", "measure"):
        words = call(command, "--help").stdout.split()
        assert {name for name in names if f"--{name.replace('_', '-')}" not in words} == {"respond"}
    assert names - Model.model_fields.keys() == {"respond", "batch", "batch_tokens", "dry_run"}


def test_a_flag_has_the_bounds_and_the_type_that_python_has(ask, small, run):
    with pytest.raises(InputError, match=r"--repeats: .* 1000") as refusal:
        run_suite(small.folder, run, control="perfect", repeats=1001)
    assert str(refusal.value) in ask("--repeats", 1001).stderr
    assert ask("--timeout", 90.5, "--limit", 1).returncode == 0
    assert len(lines(run / "responses.jsonl")) == 1


def test_the_flags_are_made_without_pydantic():
    code = "import sys, benchfck.cli; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
