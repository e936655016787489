"""A study's folder is enough to check it and to add to it, and no start loses what it holds."""

import shutil
import tomllib

import pytest
from harness.loopback import error
from study.files import contents, labels, model

from benchfck.addons.study import placing
from benchfck.base.errors import InputError

pytestmark = pytest.mark.slow
CONTROL = '[[models]]\ncontrol = "slip-every-20"\n'


@pytest.mark.parametrize("is_compiled", [True, False])
def test_a_copy_of_the_folder_resumes_and_asks_only_a_new_model(
    call, write, servers, ladder, tmp_path, is_compiled
):
    server, mine, copy = servers[0], tmp_path / "mine", tmp_path / "far/away"
    shutil.copytree(ladder, mine / "compiled")
    shutil.copy(ladder.parent / "slice.toml", mine)
    suite = 'suite = "compiled"' if is_compiled else 'suite = "slice.toml"\ncount = 32\nseed = '
    seed = "" if is_compiled else repr(tomllib.loads((ladder / "private/spec.toml").read_text())["seed"])
    text = f"{suite}{seed}\nadaptive = 3\n" + model("a", server, "param = {seed = 1}")
    text += "[vary]\nencoding = ['python']"
    assert call("study", write("mine/s.toml", text), "-o", mine / "out").returncode == 0
    shutil.copytree(mine / "out", copy)
    shutil.rmtree(mine)
    assert call("verify", copy).returncode == 0
    added = (copy / "study.toml").read_text() + "# hers\n" + model("b", server)
    assert call("study", write("far/away/study.toml", added), "-o", copy).returncode == 0
    assert [body["model"] for body in server.bodies] == [*"aaabbb"]
    assert (labels(copy), (copy / "study.toml").read_text()) == (["a", "b"], added)
    assert call("verify", copy).returncode == 0


def test_cells_that_are_left_out_are_named_and_can_be_had_back(call, study, servers, tmp_path):
    server, out = servers[0], tmp_path / "out"
    call(*study(model("a", server) + model("b", server), 2))
    for flags in (["--dry-run"], []):
        printed = call(*study(model("hers", server), 2), *flags).stdout
        assert "the file does not ask for them: a; b\n" in printed
        assert "out/study*.toml" in printed
    assert labels(out) == ["hers"]
    (out / "study.toml").write_text((out / "study-1.toml").read_text() + model("hers", server))
    assert "left out" not in call("study", out / "study.toml", "-o", out).stdout
    assert (labels(out), len(server.asked)) == (["a", "b", "hers"], 6)


def test_a_start_in_which_every_cell_is_refused_changes_nothing(call, study, servers, tmp_path):
    server, out = servers[0], tmp_path / "out"
    call(*study("max_tokens = 9\n" + model("a", server), 2))
    before = contents(out)
    for text, cause in (
        ("max_tokens = 10\nprice = [1, 1]\n" + model("a", server), "give the model a new label"),
        (model("b", server, 'api_key_env = "NO_SUCH_KEY"'), "no environment variable"),
    ):
        done = call(*study(text, 2))
        assert (done.returncode, contents(out)) == (1, before)
        assert cause in done.stderr
    server.script = lambda *_: error(401, "who are you")
    assert "keeps the results of the earlier file" in call(*study(model("b", server), 2)).stderr
    assert contents(out).items() >= before.items()
    assert call("verify", out).returncode == 0


def test_a_finished_cell_stays_when_its_checkpoint_is_gone(call, study, servers, tmp_path, monkeypatch):
    server, describe = servers[0], placing.describe
    call(*study(model("a", server), 2))

    def without_a(suite, options):
        if options.model == "a":
            raise InputError("there is no such folder")
        return describe(suite, options)

    monkeypatch.setattr(placing, "describe", without_a)
    assert call(*study(model("a", server) + CONTROL, 2)).returncode == 0
    assert labels(tmp_path / "out") == ["a", "slip-every-20"]
    assert (
        "a: there is no such folder"
        in call(*study(model("a", server, "temperature = 1") + CONTROL, 2)).stderr
    )


def test_a_study_keeps_to_one_suite(call, study, write, grown, tmp_path):
    call(*study(CONTROL, 2))
    before = contents(tmp_path / "out")
    other = write("other.toml", f"suite = {str(grown)!r}\n{CONTROL}label = 'new'")
    assert "this run is of suite" in call("study", other, "-o", tmp_path / "out").stderr
    assert contents(tmp_path / "out") == before
