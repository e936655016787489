"""The gates on one run of the IR: it meets the dials, and a reader can skip none of it."""

from collections.abc import Collection, Mapping

from benchfck.base.seeds import Rng
from benchfck.build.cycles import cycling_part
from benchfck.families.asking.candidate import Rejected
from benchfck.families.asking.settings import DIAL_TOLERANCE, REAL_WORK, Gates
from benchfck.ir import dependence, measures, nodes
from benchfck.ir.printer import print_program
from benchfck.ir.trace import Trace

_ZEROS = (nodes.Constant(0), nodes.Constant(0, "bool"))


def dials_of(run: Trace, counters: Collection[str], wanted: Collection[str] = ()) -> dict[str, int]:
    """Work, size and memory, and any other dial that is wanted."""
    dials = {"work": run.work, "size": len(run.flat.statements), "memory": measures.memory(run, counters)}
    if "depth" in wanted:
        dials["depth"] = dependence.depth(run)
    if "forks" in wanted:
        dials["forks"] = dependence.forks(run, counters)
    return dials


def dial_error(measured: Mapping[str, int], wanted: Mapping[str, int]) -> float:
    """Raises Rejected past the tolerance."""
    errors = {dial: abs(measured[dial] - value) / value for dial, value in wanted.items()}
    for dial, error in errors.items():
        if error > DIAL_TOLERANCE:
            raise Rejected("dials", f"{dial} is {measured[dial]:,}, for a dial of {wanted[dial]:,}")
    return max(errors.values())


def check_real_work(
    run: Trace, counters: Collection[str], gates: Gates, aim: int, seed: str, *, is_grown: bool
) -> dict[str, float]:
    """What was measured. `aim` is the tier's work: a run that falls just short of it is held to it too.

    A written algorithm has rare cases by nature, and its counters say where in its data it has got to. So
    a branch need only go each way once, and the same data twice is no cycle.
    """
    if gates.min_branch_share and not is_grown and 0 in _rarer_ways(run):
        raise Rejected("branch", "an `if` always goes the same way")
    if gates.no_idle_statements:
        _require_no_idle(run, is_grown)
    found: dict[str, float] = {}
    if max(run.work, aim) < REAL_WORK:
        return found
    if gates.min_branch_share and is_grown:
        shares = _rarer_ways(run)
        found["branch_share"] = round(min(shares, default=0), 9)
        if found["branch_share"] < gates.min_branch_share:
            problem = (
                f"an `if` goes one way only {min(shares):.2f} of the time" if shares else "there is no `if`"
            )
            raise Rejected("branch", problem)
    if gates.no_repeated_state and is_grown:
        repeat = measures.first_repeat(run, counters)
        if repeat is not None:
            raise Rejected("repeated_state", f"the data repeats after {repeat:,} units of work")
    if gates.no_cycling_part and (name := cycling_part(run, counters)):
        raise Rejected("cycling_part", f"the values of '{name}' repeat from trip to trip")
    if gates.min_slip_share:
        found["slip_share"] = measures.slip_share(run, counters, Rng(seed, "slips", *run.data))
        if found["slip_share"] < gates.min_slip_share:
            raise Rejected("slips", f"{found['slip_share']:.2f} of slips change the output")
    return found


def _rarer_ways(run: Trace) -> list[float]:
    """For each `if` that ran, how often it went its rarer way."""
    return [min(share, 1 - share) for share in measures.branch_shares(run).values()]


def _require_no_idle(run: Trace, is_grown: bool) -> None:
    """An algorithm needs its `let low = 0`, though a variable whose `let` is deleted starts at 0 as well."""
    for number in measures.idle_statements(run):
        statement = run.flat.statements[number]
        if isinstance(statement, nodes.Let) and statement.value in _ZEROS and not is_grown:
            continue
        text = print_program(nodes.Program((), (), (), (statement,))).splitlines()[0]
        raise Rejected("idle_statement", f"`{text}` can be deleted")
