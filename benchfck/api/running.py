"""A whole run in one call: describe it, ask for what it lacks, and score it."""

import shlex
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchfck.api.run_options import RunOptions, price_of, run_options
from benchfck.api.suite import Suite
from benchfck.base.errors import CheckFailed, InputError
from benchfck.controls import control_provider, control_selection
from benchfck.run import usage
from benchfck.run.exchange.batch import BatchFiles
from benchfck.run.loop import Advance, Limits, RunLoop
from benchfck.run.policies.policy import EveryTask, Policy, select
from benchfck.run.providers.provider import FunctionProvider, Provider
from benchfck.run.scoring import display
from benchfck.run.scoring.scores import score_run
from benchfck.run.spending import system_tokens
from benchfck.run.store.records import ERRORS, RESPONSES, RunInfo, Summary
from benchfck.run.store.writer import RunWriter, open_run, refuse_foreign_folder, settle, stored_slots
from benchfck.suite.reader import FrozenSuite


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

    def check(self) -> None:
        if self.failure:
            raise CheckFailed(self.failure)


def run_suite(
    suite: str | Path | Suite,
    out: str | Path,
    *,
    respond: Callable[[str], object] | None = None,
    model: str | None = None,
    base_url: str | None = None,
    **options: Any,
) -> RunResult:
    """As `benchfck run`, whose flags are the options. `respond` is any function from a prompt to a reply."""
    checked = run_options(respond=respond, model=model, base_url=base_url, **options)
    frozen = FrozenSuite(suite.path if isinstance(suite, Suite) else Path(suite))
    result = carry_out(frozen, Path(out), checked, Listener())
    result.check()
    return result


def carry_out(suite: FrozenSuite, folder: Path, options: RunOptions, listener: Listener) -> RunResult:
    """Requests that failed do not raise: what was stored is scored, and the result's `check` raises."""
    wanted = _describe(suite, options)
    refuse_foreign_folder(folder, suite)
    info, _ = settle(folder, wanted)
    _check_limits(suite, info, options, listener.warn)
    if options.dry_run:
        return RunResult(folder, _estimate(suite, folder, info, options.limit))
    provider = _provider(suite, folder, info, options)
    concurrency = options.concurrency if options.base_url else 1
    limits = Limits(concurrency, options.retries, options.limit, options.token_budget, options.budget)
    with open_run(folder, suite, wanted) as writer:
        loop = RunLoop(writer, _policy(writer), provider, limits, listener.warn)
        with provider, listener.progress("writing" if options.batch else "asking") as advance:
            loop.run(advance)
        _check_unchanged(suite, folder)
        result = RunResult(folder)
        if isinstance(provider, BatchFiles):
            result.text = "\n".join(map(str, provider.paths))
        elif (folder / RESPONSES).stat().st_size:
            result = score(writer, listener.warn)
    if loop.paused_by:
        listener.warn(loop.paused_by)
    if loop.failures or loop.stopped_by:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in loop.failures.most_common())
        cause = display.inert(loop.stopped_by or f"some requests brought no reply ({kinds})")
        where = f"the failures are in {folder / ERRORS}; " if loop.failures else ""
        result.failure = f"{cause}\n  hint: {where}the same command asks only for what is missing"
    return result


def _describe(suite: FrozenSuite, options: RunOptions) -> RunInfo:
    info = RunInfo(
        suite_id=suite.suite_id,
        source="batch" if options.batch else "function",
        model=options.name,
        settings=options.settings,
        selection=select(
            suite, options.family, options.encoding, options.tier, options.repeats, options.template
        ),
        system=options.system or None,
        price=price_of(options.price),
        context=options.context,
    )
    if options.base_url:
        from benchfck.run.providers.endpoint import checked_url  # the SDK takes a second to load

        info.source, info.base_url = "endpoint", checked_url(options.base_url)
    if options.adaptive:
        from benchfck.run.policies.adaptive import adaptive_selection, frozen_policy  # and so does scipy

        info.selection = adaptive_selection(suite, info.selection)
        info.adaptive = frozen_policy(suite, options.adaptive)
    if options.control is not None:
        info.source, info.selection = "control", control_selection(info.model, suite, info.selection)
    return info


def _check_limits(
    suite: FrozenSuite, info: RunInfo, options: RunOptions, warn: Callable[[str], None]
) -> None:
    limit = usage.output_limit(info.settings)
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


def _estimate(suite: FrozenSuite, folder: Path, info: RunInfo, limit: int | None) -> str:
    if info.adaptive:
        from benchfck.run.policies.adaptive import prompts_ahead

        stored = stored_slots(folder)
        shortest, longest = prompts_ahead(suite, info.selection, info.adaptive, stored)
        count = len(stored)
    else:
        policy = EveryTask(folder, suite, info.selection)
        shortest = longest = [request.task.prompt_tokens for request in policy.pending]
        count = policy.stored
    system = system_tokens(info)
    shortest, longest = ([tokens + system for tokens in prompts[:limit]] for prompts in (shortest, longest))
    return display.estimate(info, count, shortest, longest)


def _policy(writer: RunWriter) -> Policy:
    run = writer.run
    if not run.info.adaptive:
        return EveryTask(run.folder, run.suite, run.info.selection)
    from benchfck.run.policies.adaptive import AdaptivePolicy

    return AdaptivePolicy(writer, run.info.adaptive)


def _provider(suite: FrozenSuite, folder: Path, info: RunInfo, options: RunOptions) -> Provider:
    if options.respond:
        return FunctionProvider(options.respond)
    if options.base_url:
        from benchfck.run.providers.endpoint import Endpoint, api_key

        return Endpoint(info, api_key(options.api_key_env), options.timeout, stream=options.stream)
    if options.batch:
        return BatchFiles(info, folder, options.batch_tokens)
    return control_provider(info.model, suite)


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
