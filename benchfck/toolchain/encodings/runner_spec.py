"""An encoding's [runner] table."""

from subprocess import list2cmdline
from typing import Annotated

from pydantic import Field

from benchfck.base.specs import Spec

Word = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]
Code = Annotated[str, Field(max_length=20_000)]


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
        return ", then ".join(f"`{list2cmdline(words)}`" for words in (self.build, self.command) if words)
