"""Every call that an earlier release accepted is still accepted. Additions are fine.

Each cases/interface-VERSION.json is what `released.py` printed for that release, and is never regenerated.
"""

import json
from pathlib import Path

import pytest
from released import commands, python_names

RELEASES = [
    json.loads(path.read_text()) for path in (Path(__file__).parents[1] / "cases").glob("interface-*")
]


def released(part):
    return [pytest.param(name, old, id=name) for release in RELEASES for name, old in release[part].items()]


@pytest.fixture(scope="module")
def today():
    return {"commands": commands(), "python": python_names()}


@pytest.mark.parametrize(("name", "old"), released("commands"))
def test_a_released_command_takes_its_arguments_and_flags(today, name, old):
    def by_name(command):
        return dict(enumerate(command["arguments"])) | command["flags"]

    before, now = by_name(old), by_name(today["commands"][name])
    for parameter, form in before.items():
        assert parameter in now
        assert now[parameter].get("takes_value") == form.get("takes_value"), parameter
        assert now[parameter]["many"] or not form["many"], parameter
    required = [{key for key, form in forms.items() if form["required"]} for forms in (now, before)]
    assert required[0] <= required[1]


@pytest.mark.parametrize(("name", "old"), released("python"))
def test_a_released_name_takes_its_arguments_with_the_same_defaults(today, name, old):
    assert name in today["python"]
    now = today["python"][name]
    if old is None:
        assert now is None
        return
    positional = [[p["name"] for p in side if p["kind"] == "POSITIONAL_OR_KEYWORD"] for side in (old, now)]
    assert positional[1][: len(positional[0])] == positional[0]
    defaults = {p["name"]: p["default"] for p in now}
    for parameter in old:
        assert parameter["name"] in defaults
        assert parameter["default"] in (None, defaults[parameter["name"]]), parameter["name"]
    required = [
        {p["name"] for p in side if not p["default"] and "VAR" not in p["kind"]} for side in (old, now)
    ]
    assert required[1] <= required[0]
