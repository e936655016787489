"""Commands for one program."""

import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

_ENCODING_HELP = "A shipped encoding such as python or E0 (Brainfuck), or a TOML file."
_MAX_PROGRAM_BYTES = 64_000_000


@app.command()
def lower(
    file: Annotated[Path, typer.Argument(help="A program in the IR, benchfck's own small language.")],
    to: Annotated[str, typer.Option(help=_ENCODING_HELP)],
    seed: Annotated[str, typer.Option(help="Chooses among the ways to compile it.")] = "0",
    dump_passes: Annotated[
        bool, typer.Option("--dump-passes", help="Print the text after each pass.")
    ] = False,
    size: Annotated[int, typer.Option(min=0, max=200_000, help="Pad to about this many tokens.")] = 0,
    pipeline: Annotated[str, typer.Option(help="A shipped pipeline, or a TOML file.")] = "default",
) -> None:
    """Compile one program to Python, Brainfuck or another encoding.

    The result of every pass is checked on every input.
    """
    from benchfck.api.one_program import load_codec, lower_source
    from benchfck.base.files import read_source
    from benchfck.toolchain.ir.parser import MAX_IR_BYTES

    codec = load_codec(to, seed)
    lowered = lower_source(
        read_source(file, MAX_IR_BYTES), codec, seed, size, pipeline, every_pass=dump_passes
    )
    if dump_passes:
        for stage in lowered.stages:
            print(stage.dump())
        print(f"== {codec.spec.name} ==")
    print(lowered.text)
    if lowered.caveat:
        print(f"warning: {file}: {lowered.caveat}", file=sys.stderr)


@app.command("exec")
def exec_(
    file: Annotated[Path, typer.Argument(help="A printed program.")],
    encoding: Annotated[str, typer.Option(help=_ENCODING_HELP)] = "E0",
    step_cap: Annotated[
        int, typer.Option(min=0, max=2**62, help="The most instructions to run.")
    ] = 8_000_000,
    seed: Annotated[str, typer.Option(help="For a shuffled encoding: the seed given to `lower`.")] = "0",
) -> None:
    """Run a program, with input bytes on stdin and output bytes on stdout."""
    from benchfck.api.one_program import failure_of, load_codec, run_parsed
    from benchfck.base.files import read_source

    codec = load_codec(encoding, seed)
    # A comment may be in any character set.
    program = codec.parse(
        read_source(file, _MAX_PROGRAM_BYTES, "replace" if codec.spec.comments else "strict")
    )
    # A step reads at most one byte, so endless input is no trouble.
    most = (step_cap if "," in program else 0) if isinstance(program, str) else len(program.inputs)
    outcome = run_parsed(
        program, sys.stdin.buffer.read(most if most < 2**30 else -1) if most else b"", step_cap
    )
    sys.stdout.buffer.write(outcome.output)
    sys.stdout.flush()
    if failure := failure_of(outcome):
        raise type(failure)(f"{file}: {failure}")
