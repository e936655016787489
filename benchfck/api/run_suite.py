"""A whole run in one call: describe it, ask for what it lacks, and score it."""

import re
import shlex
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchfck.api.run_options import run_options
from benchfck.api.run_sources import describe, provider_for
from benchfck.base.errors import CheckFailed, InputError, inert
from benchfck.measuring.run.budget import Allowance
from benchfck.measuring.run.loop import Advance, RunLimits, RunLoop
from benchfck.measuring.run.options import RunOptions
from benchfck.measuring.run.policies.policy import EveryTask, Policy
from benchfck.measuring.run.scoring import display
from benchfck.measuring.run.scoring.scores import score_run
from benchfck.measuring.run.spending import system_tokens
from benchfck.measuring.run.store.run_records import ERRORS, RESPONSES, RunInfo, Summary
from benchfck.measuring.run.store.run_writer import RunWriter, open_run, refuse_foreign_folder, settle
from benchfck.measuring.run.usage import output_limit
from benchfck.tasks.suite.frozen_suite import FrozenSuite

if TYPE_CHECKING:
    from benchfck.api.suite import Suite
    from benchfck.measuring.run.estimate import DryRun

# A Jinja template starts with a brace too, and is meant as text.
_MEANT_AS_JSON = re.compile(r"\[|\{(?![{%#])|(True|False|None)$")


@dataclass(frozen=True)
class Listener:
    """Where a run's warnings and progress go."""

    warn: Callable[[str], None] = warnings.warn
    progress: Callable[[str], AbstractContextManager[Advance]] = lambda label: nullcontext(lambda *_: None)


@dataclass
class RunResult:
    path: Path
    text: str = ""
    """What `benchfck run` prints."""
    summary: Summary | None = field(default=None, repr=False)
    """The run's summary.json, if it was scored."""
    accuracy: dict[str, float] = field(default_factory=dict)
    """By family, under `permissive_extract`. An adaptive run has none."""
    failure: str = field(default="", repr=False)
    paused: str = field(default="", repr=False)
    """The budget or the limit that ended the run, if one did."""
    stopped: bool = field(default=False, repr=False)
    """Whether a fault ended the run, and not only some of its requests."""
    estimate: "DryRun | None" = field(default=None, repr=False)
    """Of a dry run."""

    def check(self) -> None:
        if self.failure:
            raise CheckFailed(self.failure)


def run_suite(
    suite: "str | Path | Suite",
    out: str | Path,
    *,
    respond: Callable[[Any], object] | None = None,
    model: str | None = None,
    base_url: str | None = None,
    **options: Any,
) -> RunResult:
    """As `benchfck run`, whose flags are the options. `respond` is any function from a prompt to a reply."""
    checked = run_options(respond=respond, model=model, base_url=base_url, **options)
    frozen = FrozenSuite(Path(suite) if isinstance(suite, str | PathLike) else suite.path)
    result = carry_out(frozen, Path(out), checked, Listener())
    result.check()
    return result


def carry_out(
    suite: FrozenSuite, folder: Path, options: RunOptions, listener: Listener, shared: Allowance | None = None
) -> RunResult:
    """Requests that failed do not raise: what was stored is scored, and the result's `check` raises.

    `shared` holds dollars that other runs draw on too. It is charged only for what this call sends.
    """
    wanted = describe(suite, options)
    refuse_foreign_folder(folder, suite)
    info, _ = settle(folder, wanted)
    _check_limits(suite, info, options, listener.warn)
    for name, value in info.settings.items():
        if isinstance(value, str) and _MEANT_AS_JSON.match(value):
            listener.warn(f"--param {name}: {value!r:.80} is not valid JSON, so it is sent as text")
    if options.dry_run:
        from benchfck.measuring.run.estimate import estimate

        ahead = estimate(suite, folder, info, options.limit)
        return RunResult(folder, str(ahead), estimate=ahead)
    provider = provider_for(suite, folder, info, options)
    limits = RunLimits(options.retries, options.limit, options.token_budget, options.budget, shared)
    with open_run(folder, suite, wanted) as writer:
        loop = RunLoop(writer, _policy(writer), provider, limits, listener.warn)
        with provider, listener.progress("writing" if options.batch else "asking") as advance:
            loop.run(advance)
        _check_unchanged(suite, folder)
        result = RunResult(folder)
        if options.batch:
            result.text = "\n".join(map(str, provider.paths))
        elif (folder / RESPONSES).stat().st_size:
            result = score(writer, listener.warn)
    result.paused, result.stopped = loop.paused_by, bool(loop.stopped_by)
    if loop.paused_by:
        listener.warn(loop.paused_by)
    if loop.failures or loop.stopped_by:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in loop.failures.most_common())
        cause = inert(loop.stopped_by or f"some requests brought no reply ({kinds})")
        where = f"the failures are in {folder / ERRORS}; " if loop.failures else ""
        advice = loop.advice or f"{where}the same command asks only for what is missing"
        result.failure = f"{cause}\n  hint: {advice}"
    return result


def _check_limits(
    suite: FrozenSuite, info: RunInfo, options: RunOptions, warn: Callable[[str], None]
) -> None:
    limit = output_limit(info.settings)
    if options.budget and not info.price:
        raise InputError("--budget needs --price, to know what a request may cost before it is sent")
    if (options.budget or options.token_budget) and not limit:
        warn("with no output limit, the requests in flight can pass the budget; --max-tokens sets one")
    if not (info.context or options.batch_tokens):
        return
    system = system_tokens(info)
    prompts = [task.prompt_tokens + system for task in suite.index() if info.selection.holds(task)]
    if options.batch_tokens and max(prompts) > options.batch_tokens:
        raise InputError(f"--batch-tokens {options.batch_tokens:,}: the longest prompt has {max(prompts):,}")
    if info.context and (over := sum(tokens + (limit or 0) > info.context for tokens in prompts)):
        what = "the prompt and the output limit together exceed" if limit else "the prompt exceeds"
        warn(
            f"in {over:,} of {len(prompts):,} tasks, {what} --context {info.context:,}; "
            "some servers then drop the start of the prompt without a word"
        )


def _policy(writer: RunWriter) -> Policy:
    run = writer.run
    if not run.info.adaptive:
        return EveryTask(run.folder, run.suite, run.info.selection)
    from benchfck.measuring.run.policies.adaptive import AdaptivePolicy

    return AdaptivePolicy(writer, run.info.adaptive)


def _check_unchanged(suite: FrozenSuite, folder: Path) -> None:
    """The keys are read only now, so they must still be those of the prompts that were sent."""
    try:
        suite.check_hashes()
    except CheckFailed:
        raise CheckFailed(
            f"{suite.folder}: the suite was changed, or compiled again, during the run. No changed prompt "
            f"was sent, and the replies in {folder} are of suite {suite.suite_id[:12]}"
            "\n  hint: compile the earlier spec again, and the same command resumes"
        ) from None


def score(writer: RunWriter, warn: Callable[[str], None]) -> RunResult:
    folder, info, suite = writer.run.folder, writer.run.info, writer.run.suite
    if not suite.has_private:
        command = shlex.join(["benchfck", "score", "SUITE", str(folder / RESPONSES), "-o", str(folder)])
        warn(f"not scored, since the suite's private/ folder is absent; where it is present, run: {command}")
        return RunResult(folder)
    summary = score_run(writer)
    for warning in display.warnings_of(summary):
        warn(warning)
    if summary.parser_version != suite.parser_version:
        warn(f"scored by parser version {summary.parser_version}; the suite froze {suite.parser_version}")
    if (
        info.source in ("file", "batch")
        and summary.responses < summary.expected
        and (folder / ERRORS).exists()
    ):
        warn(f"some lines hold errors instead of replies, and count as missing: see {folder / ERRORS}")
    return RunResult(
        folder, display.overview(info, summary), summary, {} if info.adaptive else _accuracy(summary)
    )


def _accuracy(summary: Summary) -> dict[str, float]:
    right: Counter[str] = Counter()
    answered: Counter[str] = Counter()
    for tally in summary.tallies:
        if tally.parser == "permissive_extract" and not tally.twin:
            right[tally.family] += tally.outcomes["correct"]
            answered[tally.family] += sum(tally.outcomes.values()) - tally.outcomes["missing"]
    return {family: right[family] / count for family, count in answered.items() if count}
