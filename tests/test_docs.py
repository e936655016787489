"""Each page's `sh` and `python` blocks run in order, in an empty folder. `shell` and `py` blocks do not."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from benchfck.cli import build_app

ROOT = Path(__file__).parents[1]
PAGES = {
    page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
RUNNERS = {"sh": ["bash", "-eo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
# These need no shell, and so no new process.
PLAIN_COMMANDS = re.compile(r"(benchfck [\w ./,=-]+(#.*)?\n)+")


@pytest.mark.parametrize(
    "page",
    [page for page, text in PAGES.items() if "```sh\n" in text or "```python\n" in text],
    ids=lambda p: p.name,
)
@pytest.mark.slow
def test_the_examples_run(page, tmp_path, call, monkeypatch):
    monkeypatch.chdir(tmp_path)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```$", PAGES[page], re.M | re.S):
        if named := re.match(r"# file: (.+)\n", code):
            (tmp_path / named[1]).parent.mkdir(exist_ok=True)
            (tmp_path / named[1]).write_text(code[named.end() :], encoding="utf-8")
        elif language == "sh" and PLAIN_COMMANDS.fullmatch(joined := code.replace("\\\n", "")):
            for line in joined.splitlines():
                done = call(*shlex.split(line, comments=True)[1:])
                assert done.returncode == 0, f"{line}\n{done.stderr}"
        elif language in RUNNERS:
            command = [*RUNNERS[language], code]
            done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=False)
            assert done.returncode == 0, f"{code}\n{done.stderr.decode()}"


def test_the_links_lead_somewhere():
    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / path).resolve() if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                titles = re.findall(r"^#+ (.+)", PAGES[target], re.M)
                assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles], (
                    page,
                    anchor,
                )


def test_help_lists_every_command_once_under_a_job(call):
    listed = re.findall(r"^  (\w+)  ", call("--help").stdout, re.M)
    assert sorted(listed) == sorted(get_command(build_app()).commands)
