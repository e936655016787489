"""Where no tape is built, a plain tree-walker checks what the fast interpreter says of each asked input."""

from benchfck.toolchain.ir.comparing import Disagreement
from benchfck.toolchain.ir.evaluation import Unfinished
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.ir.walker import Walked, walk


def check_by_walking(program: Program, data: list[int], claimed: Walked) -> None:
    """Raises Disagreement."""
    try:
        walked = walk(program, data, max_work=claimed.work)
    except Unfinished:
        found = "is not done by then"
    else:
        if walked == claimed:
            return
        found = _described(walked)
    raise Disagreement(f"on input {data} the interpreter {_described(claimed)}; the tree-walker {found}")


def _described(run: Walked) -> str:
    return f"prints {run.output} after {run.work_at} of {run.work:,} units of work"
