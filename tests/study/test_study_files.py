"""What a study's file stands for, and how a bad one is refused."""

import pytest

from benchfck.addons.study.study_spec import load_study
from benchfck.base.errors import InputError

TOP = 'suite = "ladder"\n'
MODEL = '[[models]]\nmodel = "m"\nbase_url = "http://127.0.0.1:1/v1"\n'
CONTROL = '[[models]]\ncontrol = "perfect"\n'


def test_each_model_is_run_under_each_combination(write):
    top = "adaptive = 60\nmax_tokens = 9\nbudget = 3\nprice = [1, 2]\nparam = {seed = 1}\n"
    vary = '[vary]\nreasoning_effort = ["low", "high"]\nparam.top_p = [0.5]\n'
    cells = load_study(write("s.toml", TOP + top + MODEL + "max_tokens = 7\n" + CONTROL + vary)).cells
    assert [cell.name for cell in cells] == [
        f"{label}, reasoning_effort={effort}, param.top_p=0.5"
        for label in ("m", "perfect")
        for effort in ("low", "high")
    ]
    assert cells[1].options.settings == {"max_tokens": 7, "reasoning_effort": "high", "seed": 1, "top_p": 0.5}
    assert cells[1].options.budget is None
    assert (cells[2].options.settings, cells[2].options.price, cells[2].options.adaptive) == ({}, None, 60)


def test_folders_are_plain_distinct_and_stay_when_models_are_added(write):
    labels = ["../up", "نموذج", "موديل", "a/b", "a-b"]
    models = "".join(f'{CONTROL}label = "{label}"\n' for label in labels)
    steps = [f'{CONTROL}label = "run"\nstep = {step}\n' for step in (1, 2)]
    before = [cell.folder for cell in load_study(write("s.toml", TOP + models + steps[0])).cells]
    cells = load_study(write("s.toml", TOP + models + "".join(steps))).cells
    assert [cell.folder for cell in cells] == [*before, "run,step=2"]
    assert all(name.isascii() and "/" not in name and name[0] != "." for name in before)
    assert [cell.name for cell in cells[-2:]] == ["run, step 1", "run, step 2"]


def test_a_suite_is_found_beside_the_file_however_that_was_saved(write):
    spec = write("in/mine.toml", 'extends = "ladder"')
    text = '\ufeffsuite = "mine.toml"\n' + CONTROL
    assert load_study(write("in/s.toml", text.replace("\n", "\r\n"))).suite == str(spec)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TOP + "adaptiv = 9\n" + MODEL, r"(?s)s.toml:2: adaptiv: unknown key.*did you mean 'adaptive'"),
        (TOP + MODEL + "max_tokens = 0", r"s.toml:5: models\[0\].max_tokens"),
        (TOP + MODEL + "batch = true", "unknown key"),
        (TOP + CONTROL + '[[models]]\nmodel = "m"', r"s.toml:4: models\[1\]: give model NAME .* base_url"),
        (TOP + '[[models]]\ncontrol = "prefect"', r"s.toml:2: models\[0\]"),
        (TOP + MODEL * 2, "s.toml:5: .* two cells are named 'm'"),
        (TOP + "budget = 1\n" + MODEL, "needs a price"),
        (TOP + MODEL + '[vary]\neffort = ["low"]', "s.toml:6: effort: unknown key"),
        (TOP + MODEL + "[vary]\nmax_tokens = 5", "expected a list"),
        (TOP + MODEL + "[vary]\nmax_tokens = [5, 5]", "given twice"),
        (TOP + MODEL + '[vary]\nmax_tokens = [5, "many"]', "s.toml:6: max_tokens"),
        (TOP + MODEL + "max_tokens = 1\n[vary]\nmax_tokens = [5]", r"\[vary\] sets this"),
        (TOP + MODEL + f"[vary]\nrepeats = {[*range(1, 31)]}\nlimit = {[*range(1, 31)]}", "900 cells"),
        ('suite = "laddr"\n' + MODEL, r"(?s)s.toml:1: suite: .*did you mean 'ladder'"),
        (TOP, "models: this key is required"),
    ],
)
def test_a_bad_file_is_refused_at_its_place(write, text, message):
    with pytest.raises(InputError, match=message):
        load_study(write("s.toml", text))


@pytest.mark.parametrize(
    "line",
    [
        'base_url = "http://127.0.0.1:1/v1"\napi_key = "sk-secret"',
        'base_url = "http://127.0.0.1:1/v1"\napi_key_env = "sk-secret"',
        'base_url = "http://127.0.0.1:1/v1?key=sk-secret"',
    ],
)
def test_a_key_in_the_file_is_refused_and_not_repeated(write, line):
    with pytest.raises(InputError, match=r"api_key_env|put the key in") as error:
        load_study(write("s.toml", f'{TOP}[[models]]\nmodel = "m"\n{line}'))
    assert "sk-secret" not in str(error.value)


def test_new_check_and_schema_know_a_study(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "benchfck study mine.toml" in call("new", "study", "mine").stdout
    assert "a valid study of 2 cells" in call("check", "mine.toml").stdout
    assert '"api_key_env"' in call("schema", "study").stdout
