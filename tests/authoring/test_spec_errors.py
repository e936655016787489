import pytest
from suite_files import checksums

from benchfck import InputError, compile_suite
from benchfck.addons.authoring.check import check_spec
from benchfck.base.files import shipped

CONSTRUCTOR = 'reference = "x"\nir = """\ninput x\n{}\n"""\n'
TEMPLATE = "family = 'T2'\ntext = '''\n{{{{ legend }}}} {{{{ program }}}}\n{}\n'''"


def refusal(path):
    with pytest.raises(InputError) as error:
        list(check_spec(str(path), None, "quick"))
    return str(error.value)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ('extends = "quick"\ncuont = 3', 2, "did you mean 'count'"),
        ('extends = "quick"\ncount = "3"', 2, "take no quotes"),
        ('extends = "quick"\ncount = 0', 2, "greater than or equal to 1"),
        ('extends = "quick"\nseed = -1', 2, "non-negative integer"),
        ('extends = "quick"\n[gates]\nseed = 1', 3, "move it above"),
        ('extends = "quick"\n[gates]\n\nmin_wrok_share = 1', 4, "did you mean 'min_work_share'"),
        ('extends = "quick"\nencodings = [\n"E0",\n"englsh",\n]', 4, "did you mean 'english'"),
        ('extends = "quick"\nencodings = ["E0", "e0"]', 2, "already has"),
        ('extends = "quick"\nencodings = "E0"', 2, "square brackets"),
        ('extends = "quick"\nencodings = ["gone.toml"]', 2, "no encoding file"),
        ('extends = "quick"\ntiers = [400, 300]', 2, "larger than the one before"),
        ("count = 1\nextends = “quick”", 2, "straight quotes"),
        ("count = 1\nseed =\xa07", 2, "no-break space"),
        (TEMPLATE.format("{% for a in legend %}" * 3 + "{% endfor %}" * 3), 4, "the limit of 2"),
        ("count = 1\ncount = 2", 2, "already set above"),
        ('passes = ["expand", "emit"]', 1, "takes the cells level"),
        ('extends = "default"\nlayouts = ["mirored"]', 2, "did you mean 'mirrored'"),
        (CONSTRUCTOR.format("output y"), 4, "unknown name 'y'"),
        (CONSTRUCTOR.format("if x { }"), 4, "expected a bool"),
        (CONSTRUCTOR.format("param p\noutput x"), 4, "under [parameters]"),
        (CONSTRUCTOR.format("output x; output x"), 2, "must print one byte"),
        (CONSTRUCTOR.format("output x") + "[parameters]\np = { min = 1, max = 300 }", 7, "from 0 to 255"),
        (TEMPLATE.format("{{ legnd }}"), 4, "did you mean 'legend'"),
        (TEMPLATE.format("{% if %}"), 4, "bad template syntax"),
        (TEMPLATE.format("{{ symbols.nothing }}"), 4, "cannot render"),
        ("family = 'T1'\ntext = '{{ program }} {{ input }}'", 2, "never shows 'step'"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "",
)
def test_an_error_gives_the_file_the_line_its_text_and_a_way_out(write, text, line, words):
    message = refusal(path := write("spec.toml", text))
    assert message.startswith(f"{path}:{line}:")
    assert text.split("\n")[line - 1].replace("\xa0", " ") in message
    assert words in message


@pytest.mark.parametrize(
    "text",
    [
        "{{ answer }}",
        "{{ key }}",
        "{{ program.__class__.__mro__ }}",
        "{{ symbols.clear() }}",
        "{{ self._TemplateReference__context }}",
        "{% include 'private/keys.jsonl' %}",
        "{{ program * 1000000000 }}",
        "{% for n in range(9) %}{% endfor %}",
    ],
)
def test_a_template_reaches_only_its_variables(write, text):
    assert "spec.toml:4" in refusal(write("spec.toml", TEMPLATE.format(text)))


def test_an_error_is_placed_in_the_file_that_set_the_key(write):
    write("base/a.toml", 'extends = "quick"\nencodings = ["e.toml"]')
    culprit = write("base/e.toml", 'extends = "E2"\ncarrier = "runlength"')
    message = refusal(write("b.toml", 'extends = "base/a.toml"\ncount = 1'))
    assert message.startswith(f"{culprit}:2: carrier")
    assert "did you mean 'run_length'" in message


def test_a_cycle_is_refused(write):
    write("a.toml", 'extends = "b.toml"')
    assert "b.toml -> a.toml -> b.toml" in refusal(write("b.toml", 'extends = "a.toml"\ncount = 1'))


@pytest.mark.parametrize(
    "text",
    ["#" * 1_000_001, "count = " + "[" * 5000 + "]" * 5000, "a" + ".a" * 5000 + " = 1"],
    ids=["size", "arrays", "keys"],
)
def test_limits_are_stated(write, text):
    assert "the limit of" in refusal(write("spec.toml", text))


def test_a_bom_crlf_and_letter_case_give_the_same_suite(write, tmp_path):
    files = {
        "s.toml": 'extends = "quick"\nconstructors = ["c.toml"]\nencodings = ["E0", "e.toml"]\n'
        'templates = ["t.toml"]',
        "c.toml": shipped("specs", "starters", "constructor.toml").read_text(),
        "e.toml": shipped("specs", "starters", "encoding.toml").read_text(),
        "t.toml": shipped("specs", "starters", "template.toml").read_text(),
    }
    for name, text in files.items():
        write(f"clean/{name}", text)
        recased = text.replace('"E0"', '"e0"').replace('"T1"', '"t1"').replace('"explicit"', '"Explicit"')
        write(f"saved/{name}", "\ufeff" + recased.replace("\n", "\r\n"))
    clean, saved = (
        compile_suite(tmp_path / f / "s.toml", tmp_path / f / "out", count=1) for f in ("clean", "saved")
    )
    assert checksums(clean.path) == checksums(saved.path)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["compile", "quik"], "did you mean 'quick'"),
        (["compile", "utf16.toml"], "save the file as UTF-8"),
        (["compile", "quick", "-o", "utf16.toml/suite"], "utf16.toml"),
        (["verify", "."], "neither a suite nor a run"),
        (["lower", "gone.ir", "--to", "E0"], "gone.ir: cannot read it"),
        (["selfcheck", "--shard", "5/4"], "such as 2/4"),
    ],
)
def test_bad_usage_exits_with_2(cli, tmp_path, arguments, words):
    (tmp_path / "utf16.toml").write_text("count = 1", encoding="utf-16")
    done = cli(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('extends = "python"\n[ops]\noutput = "print({value})"\nadd = "{left} - {right}"', 4),
        ('extends = "python"\n[ops]\nwrap = ""', 3),
        ('extends = "E0"\n[ops]\nright = "<"', 3),
    ],
)
def test_a_bad_override_is_blamed_and_not_what_it_extends(write, text, line):
    culprit = write("own.toml", text)
    assert refusal(culprit).startswith(f"{culprit}:{line}: ")
    if "E0" in text:
        assert refusal(write("further.toml", 'extends = "own.toml"')).startswith(f"{culprit}:{line}: ")
