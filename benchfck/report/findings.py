"""The sentences that go with a horizon, alike in the terminal and on the page's first screen."""

from collections.abc import Iterator

from benchfck.families.registry import family_named
from benchfck.report import wording
from benchfck.report.records import Horizon, Part, RunReport, Slips
from benchfck.report.wording import counted, percent

_SUBSETS = {"clean": "From the clean replies alone", "not_reasoned": "Without the reasoned replies"}
# Which failures a horizon's `endings` counts. If it was not placed, it counts them all.
_NEAR = {
    "within_range": " near the horizon",
    "below_range": " on the easiest tasks",
    "above_range": " on the hardest tasks",
}


def findings(run: RunReport, parser: str) -> Iterator[str]:
    """Where the run has several horizons, each sentence starts with the tasks that it is about."""
    horizons = [horizon for horizon in run.horizons if horizon.parser == parser]
    slips = [row for row in run.slips if row.parser == parser]
    several_units = len({horizon.unit for horizon in horizons}) > 1
    for horizon in horizons:
        tasks = wording.short_condition(horizon.where) + (f", in {horizon.unit}" if several_units else "")
        sentences = list(about_horizon(horizon, [row for row in slips if row.where == horizon.where]))
        slips = [row for row in slips if row.where != horizon.where]
        yield from (f"{tasks}: {sentence}" if len(horizons) > 1 else sentence for sentence in sentences)
    for row in run.horizon_ratios:
        if row.parser == parser and row.kind == "template" and row.ratio:
            times, interval = wording.ratio(row.ratio)
            tasks = wording.short_condition(row.where)
            yield f"{tasks}: The horizon under {row.second} is {times} ({interval}) that under {row.first}."


def about_horizon(horizon: Horizon, slips: list[Slips]) -> Iterator[str]:
    yield from _witnesses(horizon)
    reach = [_ending(horizon)] if horizon.endings else []
    reach += map(_slips, slips)
    if reach:
        yield " ".join(reach)
    yield from _doubts(horizon)
    if horizon.kinds:
        kinds = "; ".join(f"{part.label} {_against_the_mix(part)}" for part in horizon.kinds)
        yield f"Each kind of algorithm against the mix: {kinds}."


def main_ending(horizon: Horizon) -> str:
    """A word or two, for a column."""
    return wording.spaced(next(iter(horizon.endings), ""))


def _ending(horizon: Horizon) -> str:
    (main, count), *others = horizon.endings.items()
    status = horizon.crossings[0].status
    lead = "What ends its reach" if status != "above_range" else "Its reach was not found. Where it failed"
    near = _NEAR.get(status, "")
    failures = counted(sum(horizon.endings.values()), "failure")
    rest = "".join(f"; {wording.ENDINGS[ending]} in {number:,}" for ending, number in others)
    return f"{lead}: {wording.ENDINGS[main]}, in {count:,} of {failures}{near}{rest}."


def _slips(row: Slips) -> str:
    value, interval = wording.work_between(row)
    if not row.slips:
        return f"Work between slips: {value}, since it made none in {row.work_seen:,} units of work."
    interval = f" ({interval})" if interval else ""
    return f"Work between slips: {value}{interval}, as {row.slips:,} of {row.responses:,} replies slipped."


def _witnesses(horizon: Horizon) -> Iterator[str]:
    if not horizon.witnesses:
        return
    clean, unwitnessed, reasoned = (horizon.witnesses[name] for name in ("clean", "unwitnessed", "reasoned"))
    no_count = " (no count of tokens shows whether it thought)" if unwitnessed else ""
    as_wrong = " (counted as wrong)" if reasoned else ""
    yield f"Replies: {clean:,} clean, {unwitnessed:,} unwitnessed{no_count}, {reasoned:,} reasoned{as_wrong}."
    for part in horizon.subsets:
        value, interval = wording.crossing(part, part.crossing)
        if (value, interval) != wording.crossing(horizon, horizon.crossings[0]):
            yield f"{_SUBSETS[part.label]}, the horizon is {value} ({interval})."


def _doubts(horizon: Horizon) -> Iterator[str]:
    if horizon.dip:
        stretch = _stretch(horizon.unit, *horizon.dip)
        yield f"Accuracy dips at {stretch} and then rises again. The fit is of the tasks above the dip."
    if horizon.two_falls:
        yield "Accuracy falls twice, as when a model only sometimes thinks. One horizon sums that up poorly."
    if misfit := horizon.misfit:
        stretch = _stretch(horizon.unit, misfit.first, misfit.last)
        yield (
            f"The points contradict the fit: at {stretch}, accuracy is {percent(misfit.measured)} and the "
            f"fit gives {percent(misfit.fitted)}. Trust the points over the horizon."
        )
    family = family_named(str(horizon.where["family"]))
    if family.dial not in (None, horizon.unit):
        yield (
            f"This horizon is in {horizon.unit}, which is not what makes {family.name} hard. "
            f"Measure it on a suite that varies {family.dial}."
        )


def _stretch(unit: str, first: int, last: int) -> str:
    return f"{unit} {first:,}" + (f" to {last:,}" if last > first else "")


def _against_the_mix(part: Part) -> str:
    value, interval = wording.ratio(part.ratio) if part.ratio else wording.crossing(part, part.crossing)
    return f"{value} ({interval})"
