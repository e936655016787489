import pytest

from benchfck import execute

HELLO = "++++++++[>++++[>++>+++<<-]<-]>>+. café, that is a comment >+++++++++."


@pytest.mark.parametrize("encoding", ["E1", "E3"])
def test_what_lower_prints_exec_runs(cli, tmp_path, encoding):
    (tmp_path / "p.ir").write_bytes(b"\xef\xbb\xbfinput x, y\r\noutput x * y + 1\r\n")
    text = cli("lower", tmp_path / "p.ir", "--to", encoding, "--seed", 5).stdout
    (tmp_path / "p.txt").write_text(text, newline="\r\n")
    done = cli("exec", tmp_path / "p.txt", "--encoding", encoding, "--seed", 5, stdin=bytes([20, 10]))
    assert (done.returncode, done.stdout_bytes) == (0, bytes([201]))


def test_every_pass_can_be_shown(cli, tmp_path):
    (tmp_path / "p.ir").write_text("input x\noutput x + 1")
    lines = cli("lower", tmp_path / "p.ir", "--to", "E2", "--dump-passes").stdout.split("\n")
    titles = [line.split()[1] for line in lines if line.startswith("==")]
    assert titles == ["source", "expand", "reorder", "select", "drop_clears", "layout", "pad", "emit", "E2"]


def test_a_program_that_may_not_halt_is_lowered_with_a_warning(cli, tmp_path):
    (tmp_path / "p.ir").write_text("input x\nwhile x != 0 { x += 2 }")
    done = cli("lower", tmp_path / "p.ir", "--to", "E0")
    assert done.returncode == 0
    assert "not checked" in done.stderr


@pytest.mark.parametrize(
    ("program", "status", "output", "words"),
    [
        (HELLO.replace(",", "").encode("latin-1"), 0, b"Ai", ""),
        (b"+.[]", 1, b"\1", "over the step cap of 5,000"),
        (b"-.<", 1, b"\xff", "step 3 moves the pointer off the tape"),
        (b"a comment\n +]", 2, b"", "p.b:2:3: this loop end has no start"),
    ],
)
def test_exec(cli, tmp_path, program, status, output, words):
    (tmp_path / "p.b").write_bytes(program)
    done = cli("exec", tmp_path / "p.b", "--step-cap", 5000)
    assert (done.returncode, done.stdout_bytes) == (status, output)
    assert words in done.stderr


def test_a_slow_program_is_checked_and_the_step_cap_that_it_needs_is_named(call, write):
    source = write("slow.ir", "input x; let n = 0; for i in range(40) { n += u8(x < 255 - i) }; output n")
    done = call("lower", source, "--to", "E0")
    cap = int(done.stderr.split("--step-cap ")[1])
    assert cap > 8_000_000
    assert list(execute(done.stdout, bytes([250]), step_cap=cap).output) == [5]
