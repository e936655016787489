"""Running an encoding's text in the real language. Only `--run` leads here."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from benchfck.base.errors import InputError
from benchfck.toolchain.encodings.runner_spec import Runner

_MAX_OUTPUT_BYTES = 1_000_000
_COMPLAINT_BYTES = 1500
_SECONDS_FOR_LAST_WORDS = 1


class Ran(NamedTuple):
    output: list[int]
    # Why the command gave no result, if it gave none.
    failure: str = ""


def run_text(runner: Runner, text: str, inputs: Sequence[Sequence[int]]) -> Iterator[Ran]:
    """A result for each input. If the build fails, that is the result of all."""
    with tempfile.TemporaryDirectory(prefix="benchfck-", ignore_cleanup_errors=True) as folder:
        file = Path(folder, "main" + runner.suffix)
        parts = [part.removesuffix("\n") for part in (runner.head, text, runner.tail) if part]
        file.write_text("\n".join(parts) + "\n", encoding="utf-8")
        built = _run(runner.build, file, [], runner.timeout) if runner.build else Ran([])
        for data in inputs:
            yield built if built.failure else _run(runner.command, file, data, runner.timeout)


def _run(command: list[str], file: Path, data: Sequence[int], timeout: float) -> Ran:
    words = [word.replace("{file}", file.name).replace("{python}", sys.executable) for word in command]
    name, pipe, deadline = Path(words[0]).name, subprocess.PIPE, time.monotonic() + timeout
    with tempfile.TemporaryFile() as stdin:
        stdin.write(bytes(data))
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                words, bufsize=0, stdin=stdin, stdout=pipe, stderr=pipe, cwd=file.parent, process_group=0
            )
        except OSError as error:
            hint = "install it, or change the command in [runner]"
            raise InputError(f"cannot run '{words[0]}': {error.strerror}\n  hint: {hint}") from None
    assert process.stdout and process.stderr
    output = _PipeReader(process.stdout, _MAX_OUTPUT_BYTES + 1, drains=False)
    errors = _PipeReader(process.stderr, _COMPLAINT_BYTES, drains=True)
    try:
        output.join(timeout)
        if len(output.data) > _MAX_OUTPUT_BYTES:
            return Ran([], f"{name} prints more than {_MAX_OUTPUT_BYTES:,} bytes")
        with suppress(subprocess.TimeoutExpired):
            process.wait(deadline - time.monotonic())
        if output.is_alive() or process.returncode is None:
            return Ran([], f"{name} passes the time limit of {timeout:g} s")
    finally:
        errors.drains = False
        _kill(process)
    if process.returncode:
        errors.join(_SECONDS_FOR_LAST_WORDS)
        said = (errors.data or output.data[:_COMPLAINT_BYTES]).decode(errors="replace").strip()
        return Ran([], f"{name} fails with status {process.returncode}\n{said}".strip())
    return Ran([*output.data])


class _PipeReader(threading.Thread):
    """Keeps the first `most` bytes. It is a thread, since a child that detaches can hold a pipe for ever."""

    def __init__(self, pipe: IO[bytes], most: int, *, drains: bool) -> None:
        """With `drains`, what follows those bytes is thrown away. Without, the pipe is closed."""
        super().__init__(daemon=True)
        self._pipe, self._most, self.drains, self.data = pipe, most, drains, b""
        self.start()

    def run(self) -> None:
        with self._pipe:
            while (self.drains or len(self.data) < self._most) and (chunk := self._pipe.read(1 << 16)):
                self.data = (self.data + chunk)[: self._most]


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """With all that it started and that stayed in its group. Windows has no such groups."""
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
