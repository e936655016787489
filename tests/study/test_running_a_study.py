"""Studies of controls, and of servers on loopback."""

import re
import subprocess
import sys
import threading
from collections import Counter

import pytest
from harness.loopback import error
from study.files import model, table

import benchfck
from benchfck.tasks.suite.frozen_suite import FrozenSuite


def test_a_study_of_controls_is_ranked_read_and_verified(call, study, tmp_path):
    controls = {"weak": "slip-every-10", "=strong": "slip-every-150"}
    models = "".join(f'[[models]]\nlabel = "{k}"\ncontrol = "{v}"\n' for k, v in controls.items())
    done = call(*study(models + "[vary]\nmax_tokens = [64]", requests=60))
    out = tmp_path / "out"
    assert done.returncode == 0, done.stderr
    assert done.stdout.index("=strong") < done.stdout.index("weak")
    assert "It is told apart from every other" in done.stdout
    weak, strong = benchfck.horizons(out)
    assert [*weak.items()][:6] == [
        *{"label": "weak", "max_tokens": 64, "family": "T4", "encoding": "python"}.items(),
        *{"template": "t4-plain", "unit": "work"}.items(),
    ]
    assert weak["low"] < weak["horizon"] < weak["high"] < strong["low"]
    assert [row["label"] for row in table(out)] == ["weak", "'=strong"]
    assert float(table(out)[0]["horizon"]) == pytest.approx(weak["horizon"], rel=1e-5)
    assert [row["groups"] for row in table(out)] == [weak["groups"], strong["groups"]] == ["b", "a"]
    [own] = benchfck.horizons(out / "runs/weak,max_tokens=64")
    assert (own["label"], own["horizon"]) == ("slip-every-10", weak["horizon"])
    assert "horizons.csv matches the 2 horizons" in call("verify", out).stdout
    (out / "horizons.csv").write_text((out / "horizons.csv").read_text().replace("weak", "best"))
    assert "differs from what the cells give" in call("verify", out).stderr


@pytest.mark.slow
def test_a_study_prints_the_ratios_between_conditions_as_report_does(call, study, tmp_path):
    text = '[[models]]\ncontrol = "slip-every-30"\n[vary]\nmax_tokens = [64, 128]'
    printed = call(*study(text, requests=30)).stdout.partition("Horizons:")[0]
    assert re.search(r"max_tokens=128 reaches .* as far as .*max_tokens=64", printed)
    assert call("report", tmp_path / "out").stdout.startswith(printed)


def test_a_dry_run_prices_every_cell_and_asks_nothing(call, study, servers):
    text = "price = [0, 100]\nbudget = 9\n" + model("a", servers[0]) + "[vary]\nmax_tokens = [1000, 3000]"
    printed = call(*study(text), "--dry-run").stdout
    assert [line.split()[-2:] for line in printed.splitlines()[1:3]] == [["12", "$1.20"], ["12", "$3.60"]]
    assert "cost: at most $4.80" in printed
    assert not servers[0].asked


def test_a_folder_of_other_things_is_left_alone(call, study, write):
    mine = write("out/horizons.csv", "mine")
    assert "it is not a study" in call(*study('[[models]]\ncontrol = "perfect"')).stderr
    assert [*mine.parent.iterdir()] == [mine]


@pytest.mark.slow
def test_servers_are_asked_at_once_and_a_failure_leaves_the_rest(call, study, servers, tmp_path, monkeypatch):
    first, second = servers
    monkeypatch.setenv("MY_KEY", "sk-not-a-real-key")
    met = threading.Barrier(2, timeout=60)

    def meeting(server, reply):
        def script(task_id, tries):
            if len(server.asked) == 1:
                met.wait()
            return reply

        return script

    first.script, second.script = meeting(first, None), meeting(second, error(401, "who are you"))
    text = "concurrency = 1\n" + model("good", first, 'api_key_env = "MY_KEY"') + model("denied", second)
    text += model("keyless", first, 'api_key_env = "NO_SUCH_KEY"')
    done = call(*study(text))
    assert not met.broken
    assert done.returncode == 1
    assert "2 of 3 cells failed\n  denied: " in done.stderr
    assert "keyless: " in done.stderr
    assert [row["label"] for row in table(tmp_path / "out")] == ["good"]
    assert first.headers[0]["Authorization"] == "Bearer sk-not-a-real-key"
    assert not any(b"sk-not" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


@pytest.mark.slow
def test_a_study_is_killed_resumed_widened_and_verified(call, study, servers, tmp_path):
    first, second = servers
    text = "concurrency = 1\n" + model("a", first) + model("b", second)
    vary = '[vary]\nreasoning_effort = ["low", "high"]\n'
    midway, killed = threading.Event(), threading.Event()

    def script(task_id, tries):
        if len(first.asked) == 17:
            midway.set()
            killed.wait(60)

    first.script = script
    command = [sys.executable, "-m", "benchfck", *map(str, study(text + vary))]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        assert midway.wait(120)
        process.kill()
    killed.set()
    assert call(*study(text + vary)).returncode == 0
    assert Counter(body["reasoning_effort"] for body in first.bodies) == {"low": 12, "high": 13}
    assert 24 <= len(second.asked) <= 25
    before = len(first.asked), len(second.asked)
    assert call(*study(text + model("c", second) + vary)).returncode == 0
    assert len(first.asked) == before[0]
    assert Counter(body["model"] for body in second.bodies[before[1] :]) == {"c": 24}
    assert "matches the 6 horizons of 6 cells" in call("verify", tmp_path / "out").stdout
    assert call("trace", tmp_path / "out/runs/a,reasoning_effort=low", first.asked[0]).returncode == 0


@pytest.mark.slow
def test_a_fresh_seed_is_drawn_once_and_a_flag_gives_another(call, write, tmp_path):
    write("tiny.toml", 'extends = "ladder-short"\ncount = 4\n[dials]\nwork = [8, 16]')
    file = write("s.toml", 'suite = "tiny.toml"\n[[models]]\ncontrol = "perfect"')

    def suite_id(name, *flags):
        assert call("study", file, "-o", tmp_path / name, "--dry-run", "--jobs", 1, *flags).returncode == 0
        return FrozenSuite(tmp_path / name / "suite").suite_id

    assert suite_id("fresh") == suite_id("fresh") != suite_id("one", "--seed", 1)
    file.write_text("seed = 1\n" + file.read_text())
    assert suite_id("again") == suite_id("one") != suite_id("two", "--seed", 2)
