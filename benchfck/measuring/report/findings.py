"""What a report says in sentences, alike in the terminal and on the page."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from benchfck.measuring.report import wording
from benchfck.measuring.report.ranking import Ranking
from benchfck.measuring.report.report_records import Horizon, HorizonPart, Identity
from benchfck.measuring.report.run_labels import differing, settings_of, spelt
from benchfck.measuring.report.scored_rows import WITNESSES
from benchfck.measuring.report.views import RunHorizon, RunView, described, short_names
from benchfck.measuring.report.wording import counted, listed, percent
from benchfck.tasks.answers.family_names import family_named

_FEW_ITEMS = 20
_LOW_CEILING, _EASY_BY = 0.9, 4
_SUBSETS = {
    "clean": "From the replies known to be without thinking",
    "not_reasoned": "Leaving out the replies that thought first",
}
# What each control does. The others are blind baselines.
_CONTROLS = {
    "perfect": "gives the key",
    "slip-every-N": "runs the program, and puts a variable off by 1 about once in N units of work",
    "stop-at-N": "runs the program without error, and stops after N units of work",
    "drift-after-N": "runs the program, and moves the pointer one cell too far after N steps",
    "pointer-off-by-one": "runs the program, and reports the pointer one too high",
    "no-wrap": "runs the program with cells that stop at 0 and 255",
}


def _reach(horizon: Horizon | HorizonPart, unit: str) -> str:
    """Such as "work 76 (95% interval 55 to 102)", "92 steps (…)" or "under depth 1 (the easiest asked)"."""
    value, detail = wording.crossing(horizon)
    value = re.sub(r"[\d.,]+", rf"\g<0> {unit}" if unit.endswith("s") else rf"{unit} \g<0>", value)
    return f"{value} ({'95% interval ' if horizon.crossing.steps else ''}{detail})"


def _named_horizons(view: RunView) -> Iterator[tuple[str, RunHorizon]]:
    for name, run in zip(short_names([run.factors for run in view.horizons]), view.horizons, strict=True):
        family = run.factors["family"]
        tasks = [family if view.rows.varies("family") and family not in name else "", name]
        yield " in ".join(filter(None, ["horizon", ", ".join(filter(None, tasks))])), run


def horizons_of_run(view: RunView) -> Iterator[str]:
    for name, run in _named_horizons(view):
        sentence = f"The {name} is {_reach(run.horizon, run.horizon.unit)}"
        if run.horizon.crossing.status == "below_range":
            easiest = next(rung for rung in run.rungs if rung.responses)
            sentence += f", where {easiest.correct:,} of {counted(easiest.responses, 'answer')} are right"
        yield sentence + "."


def accuracies_of_run(view: RunView) -> Iterator[str]:
    """Of each family that has no horizon."""
    fitted = {h.where["family"] for h in view.run.horizons if h.crossing.status != "too_few_probes"}
    for cell in view.by("family"):
        if cell.accuracy and cell.where["family"] not in fitted:
            share = f"{percent(cell.accuracy.value)} (95% interval {wording.interval(cell.accuracy)})"
            blind = "" if cell.baseline is None else f", where a blind guess gets {percent(cell.baseline)}"
            yield f"Accuracy on {described(cell.where)} is {share}{blind}."


def thinking(views: Sequence[RunView]) -> Iterator[str]:
    """The condition under which the models were measured, which a setting alone does not ensure."""
    runs = {view.name: view.rows.run.summary for view in views if view.run.identity.source != "control"}
    thought = {name: (run.showed_thinking, run.responses) for name, run in runs.items()}
    continued = {name: (run.continued_prefill, run.prefilled) for name, run in runs.items()}
    yield from _how_many("showed thinking", thought)
    yield from _how_many("continued the prefill, which is the start of the answer", continued)
    clean, uncounted, reasoned = (sum(v.rows.witness.equals(name).sum() for v in views) for name in WITNESSES)
    if uncounted or reasoned:
        parts = {
            f"answered without thinking: {clean:,} of {clean + uncounted + reasoned:,}": clean,
            f"thought first, counted wrong: {reasoned:,}": reasoned,
            f"the server gave no count of thinking for {counted(uncounted, 'reply')}": uncounted,
        }
        yield wording.those_that_apply(parts, "; ").capitalize() + "."


def _how_many(did: str, by_run: Mapping[str, tuple[int | None, int]]) -> Iterator[str]:
    counts = {name: (some, of) for name, (some, of) in by_run.items() if of and some is not None}
    if counts:
        total, replies = map(sum, zip(*counts.values(), strict=True))
        without = listed([name for name, (some, _) in counts.items() if total and not some])
        yield f"{total:,} of {counted(replies, 'reply')} {did}." + (without and f" None did in {without}.")


def remarks_on_run(view: RunView) -> Iterator[str]:
    """What bears on its horizons."""
    for name, run in _named_horizons(view):
        horizon = run.horizon
        for part in horizon.subsets:
            if _reach(part, horizon.unit) != _reach(horizon, horizon.unit):
                yield f"{_SUBSETS[part.label]}, the {name} is {_reach(part, horizon.unit)}."
        yield from (f"The {name} {doubt}." for doubt in doubts(horizon).values())


def doubts(horizon: Horizon) -> dict[str, str]:
    """Each reason not to take a horizon at its word: in brief, and as the end of a sentence about it."""
    found, unit = {}, horizon.unit
    for limit in horizon.limits:
        brief = "replies missing" if limit.cause == "missing" else f"{limit.cause} reached"
        found[brief.replace("_", " ")] = f"may be off: {wording.limit(limit)}"
    # Just below a horizon, every model is often wrong.
    has_easy_tasks = (horizon.crossing.steps or 0) >= _EASY_BY * horizon.first_step
    if has_easy_tasks and horizon.ceiling and (horizon.ceiling_high or 1) < _LOW_CEILING:
        easiest = f"{horizon.ceiling:.0%}"
        found[f"{easiest} on easy tasks"] = f"is of a model that gets only {easiest} of easy tasks right"
    if horizon.partial_mix:
        some = "{:,} of the {:,} algorithms".format(*horizon.partial_mix)
        found[f"only {some}"] = f"lies where the suite has only {some}, so it depends on which those are"
    if horizon.dip:
        found["above a dip"] = f"is fitted above {_stretch(unit, *horizon.dip)}, where accuracy dips"
    if horizon.two_falls:
        found["falls twice"] = "sums the curve up poorly, because accuracy falls twice"
    if misfit := horizon.misfit:
        found["points contradict the fit"] = (
            f"is in doubt: at {_stretch(unit, misfit.first, misfit.last)}, accuracy is "
            f"{percent(misfit.measured)} and the fit gives {percent(misfit.fitted)}"
        )
    if (dial := family_named(str(horizon.where["family"])).dial) not in (None, unit):
        found[f"not in {dial}"] = f"says little: measure these tasks on a suite that varies {dial}"
    return found


def _stretch(unit: str, first: int, last: int) -> str:
    return f"{unit} {first:,}" + (f" to {last:,}" if last > first else "")


def verdict(ranking: Ranking, tasks: str) -> Iterator[str]:
    """`tasks` tells the ranking from the others."""
    if len(ranking.runs) > 1:
        sentences = " ".join(_highest(ranking))
        yield f"In {tasks}: {sentences}" if tasks else sentences
    if any(part.label == "clean" for run in ranking.placed for part in run.horizon.subsets):
        clean = ranking.without_thinking()
        if len(clean.placed) > 1 and set(clean.leaders) != set(ranking.leaders):
            yield f"{_SUBSETS['clean']}, that changes. {' '.join(_highest(clean))}"


def _highest(ranking: Ranking) -> Iterator[str]:
    if ranking.placed:
        leaders, top = ranking.leaders, ranking.placed[0].horizon
        reach = _reach(top, top.unit)
        if len(ranking.placed) == 1:
            yield f"The horizon of {leaders[0]} is {reach}."
        elif not ranking.has_horizons:
            yield f"Every horizon is {reach}."
        elif len(leaders) == 1:
            yield f"{leaders[0]} has the highest horizon, {reach}. It is told apart from every other."
        else:
            tie = "all runs" if len(leaders) == len(ranking.runs) else listed(leaders)
            yield f"No run is clearly highest. The best estimate is {reach}. Tied for the lead: {tie}."
        yield from (f"The top horizon {doubt}." for doubt in doubts(top).values())
    if unplaced := [run.view.name for run in ranking.unplaced]:
        yield f"The ranking leaves out {listed(unplaced)}, for which no horizon was found."


def unlike_settings(views: Sequence[RunView]) -> Iterator[str]:
    """Those that the runs' names do not already give. A control takes no settings."""
    models = [view for view in views if view.run.identity.source != "control"]
    named = {name.removeprefix("param.") for view in models for name in view.label.varied}
    for name in differing([view.rows.run for view in models]):
        runs = defaultdict(list)
        for view in models:
            runs[spelt(settings_of(view.rows.run).get(name, "not set"))].append(view.name)
        if name not in named:
            values = [f"{value:.80} in {listed(names)}" for value, names in runs.items()]
            yield f"The runs were not asked alike: {name} is {', but '.join(values)}."


def cautions(views: Sequence[RunView]) -> Iterator[str]:
    """What a reader must know before quoting a number. Each names its runs, unless it is about them all."""
    yield from unlike_settings(views)
    about = defaultdict(list)
    for view in views:
        for caution in _cautions(view.run.identity):
            about[caution].append(view.name)
    for caution, names in about.items():
        yield caution if len(names) == len(views) else f"{listed(names)}: {caution}"


def _cautions(run: Identity) -> Iterator[str]:
    if run.source == "control":
        name = re.sub(r"\d+$", "N", run.model)
        yield f"A control, not a model: {name} {_CONTROLS.get(name, 'makes a guess that skips the work')}."
    if 0 < run.items < _FEW_ITEMS:
        yield f"Intervals are rough, since the replies cover only {counted(run.items, 'item')}."
    if missing := run.expected - run.responses:
        yield (
            f"{missing:,} of {run.expected:,} replies are missing. Accuracy is over the rest, and is "
            "biased if the missing ones are the harder ones."
        )
    of_replies = {
        "The server gave no reason for cutting off {}.": run.unconfirmed,
        "The usage of {} could not be read, so the cost is an upper bound.": run.dollars and run.unread_usage,
        "The usage of {} suggests that the server cut the prompt.": run.cut_prompts,
        "{} passed the output limit that was asked for.": run.overlong_replies,
    }
    yield from (text.format(counted(int(number), "reply")) for text, number in of_replies.items() if number)
    if run.no_prefill:
        yield "The prompts were sent without their prefill."
    if len(run.served_models) > 1:
        yield f"The server named {len(run.served_models):,} different models."
    if run.frozen_parser_version not in (None, run.parser_version):
        yield (
            f"The replies were scored again under version {run.parser_version} of the parsers. The suite "
            f"froze version {run.frozen_parser_version}, so compare only with runs that were scored alike."
        )
    elif run.parser_departures:
        yield f"The parsers differ from those that the suite froze: {run.parser_departures[0]}."
