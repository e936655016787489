"""Running an encoding's text in the real language. Only `--run` leads here."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field

from benchfck.base.errors import InputError
from benchfck.base.specs import Spec

Word = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]
Code = Annotated[str, Field(max_length=20_000)]

_MAX_OUTPUT_BYTES = 1_000_000
_COMPLAINT_BYTES = 1500


class Runner(Spec):
    """How to run a program: input bytes on stdin, output bytes on stdout. Used only under `--run`."""

    command: list[Word] = Field(min_length=1)
    """Runs in a temporary folder, with no shell. {file} is the program, and {python} this interpreter."""
    build: list[Word] = Field(default=[])
    """A command that runs once for each program, before `command`."""
    suffix: Annotated[str, Field(pattern=r"^[\w.-]*$", max_length=20)] = ""
    """The end of the file's name, such as ".js"."""
    head: Code = ""
    """Put before the program, such as definitions of read() and write()."""
    tail: Code = ""
    """Put after the program."""
    timeout: float = Field(default=10, gt=0, le=600)
    """The seconds that one build or one run may take."""

    @property
    def shown(self) -> str:
        return ", then ".join(
            f"`{subprocess.list2cmdline(words)}`" for words in (self.build, self.command) if words
        )


class Ran(NamedTuple):
    output: list[int]
    # Why the command gave no result, if it gave none.
    failure: str = ""


def run_text(runner: Runner, text: str, inputs: Sequence[Sequence[int]]) -> Iterator[Ran]:
    """A result for each input. If the build fails, that is the result of all."""
    with tempfile.TemporaryDirectory(prefix="benchfck-") as folder:
        file = Path(folder, "main" + runner.suffix)
        parts = [part.removesuffix("\n") for part in (runner.head, text, runner.tail) if part]
        file.write_text("\n".join(parts) + "\n", encoding="utf-8")
        built = _run(runner.build, file, [], runner.timeout) if runner.build else Ran([])
        for data in inputs:
            yield built if built.failure else _run(runner.command, file, data, runner.timeout)


def _run(command: list[str], file: Path, data: Sequence[int], timeout: float) -> Ran:
    words = [word.replace("{file}", file.name).replace("{python}", sys.executable) for word in command]
    name = Path(words[0]).name
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        stdin.write(bytes(data))
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                words, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, cwd=file.parent, process_group=0
            )
        except OSError as error:
            hint = "install it, or change the command in [runner]"
            raise InputError(f"cannot run '{words[0]}': {error.strerror}\n  hint: {hint}") from None
        output, timed_out = _output_of(process, timeout)
        stderr.seek(0)
        complaint = stderr.read(_COMPLAINT_BYTES) or output[:_COMPLAINT_BYTES]
    if timed_out:
        return Ran([], f"{name} passes the time limit of {timeout:g} s")
    if len(output) > _MAX_OUTPUT_BYTES:
        return Ran([], f"{name} prints more than {_MAX_OUTPUT_BYTES:,} bytes")
    if process.returncode:
        said = complaint.decode(errors="replace").strip()
        return Ran([], f"{name} fails with status {process.returncode}\n{said}".strip())
    return Ran([*output])


def _output_of(process: "subprocess.Popen[bytes]", timeout: float) -> tuple[bytes, bool]:
    """What it prints, and whether its time ran out. Whatever it started ends with it."""
    timed_out = threading.Event()

    def stop() -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)

    def time_is_up() -> None:
        timed_out.set()
        stop()

    timer = threading.Timer(timeout, time_is_up)
    timer.start()
    assert process.stdout
    with process:
        try:
            output = process.stdout.read(_MAX_OUTPUT_BYTES + 1)
            if len(output) <= _MAX_OUTPUT_BYTES:
                process.wait()
        finally:
            timer.cancel()
            stop()
    return output, timed_out.is_set()
