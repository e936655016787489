"""A whole run in one call: describe it, ask for what it lacks, and score it."""

import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchfck.api.suite import Suite
from benchfck.base.errors import InputError
from benchfck.controls import control_provider, control_selection
from benchfck.run import display
from benchfck.run.batch import BatchFiles
from benchfck.run.chat import checked_name, settings_of
from benchfck.run.loop import Advance, RunLoop
from benchfck.run.policy import EveryTask, select
from benchfck.run.provider import FunctionProvider, Provider
from benchfck.run.records import ERRORS, RESPONSES, RunInfo
from benchfck.run.scoring import score_run
from benchfck.run.store import RunWriter, open_run, settle
from benchfck.suite.reader import FrozenSuite

_NAMED_SETTINGS = ("temperature", "max_tokens", "max_completion_tokens", "reasoning_effort")


@dataclass(kw_only=True)
class RunOptions:
    """The options of `benchfck run`, and where the run's output goes."""

    respond: Callable[[str], str | None] | None = None
    model: str | None = None
    base_url: str | None = None
    batch: bool = False
    control: str | None = None
    family: Sequence[str] | None = None
    encoding: Sequence[str] | None = None
    tier: Sequence[str] | None = None
    repeats: int = 1
    temperature: float | None = None
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    reasoning_effort: str | None = None
    param: Sequence[str] | None = None
    api_key_env: str | None = None
    concurrency: int = 4
    timeout: float = 1800
    retries: int = 5
    token_budget: int | None = None
    dry_run: bool = False
    progress: Callable[[str], AbstractContextManager[Advance]] = lambda label: nullcontext(lambda *_: None)
    show: Callable[[str], None] = print
    warn: Callable[[str], None] = warnings.warn


def run_suite(suite: str | Path | Suite, out: str | Path, **given: Any) -> None:
    """As `benchfck run`. `respond` is any function from a prompt to a reply."""
    options, folder = RunOptions(**given), Path(out)
    frozen = FrozenSuite(suite.path if isinstance(suite, Suite) else Path(suite))
    info = _describe(frozen, options)
    if options.dry_run:
        options.show(display.estimate(EveryTask(folder, frozen, settle(folder, info).selection), info))
        return
    provider = _provider(frozen, folder, info, options)
    with open_run(folder, frozen, info) as writer:
        policy = EveryTask(folder, frozen, info.selection)
        concurrency = options.concurrency if info.base_url else 1
        loop = RunLoop(writer, policy, provider, concurrency, options.token_budget, options.warn)
        with provider, options.progress("asking" if info.base_url else "answering") as advance:
            loop.run(advance)
        if isinstance(provider, BatchFiles):
            for path in provider.paths:
                options.show(str(path))
            print(provider.next_step(), file=sys.stderr)
            return
        if (folder / RESPONSES).stat().st_size:
            score_and_show(writer, options.show, options.warn)
    loop.conclude()


def _describe(suite: FrozenSuite, options: RunOptions) -> RunInfo:
    settings = settings_of({name: getattr(options, name) for name in _NAMED_SETTINGS}, options.param or [])
    model, control = options.model or (options.respond and "function"), options.control
    sources = [bool(options.base_url), options.batch, options.respond is not None]
    if control is not None and (model or any(sources) or settings or options.token_budget):
        raise InputError("a control is no model: it takes no --model, --base-url, --batch, setting or budget")
    if control is None and (not model or sources.count(True) != 1):
        raise InputError("give --model NAME with either --base-url URL or --batch; or give --control NAME")
    if options.batch and options.token_budget:
        raise InputError("--token-budget cannot stop a batch\n  hint: --dry-run counts its tokens")
    filters = (options.family or [], options.encoding or [], options.tier or [])
    info = RunInfo(
        suite_id=suite.suite_id,
        source="batch" if options.batch else "function",
        model=checked_name(model or (control or "").strip().lower()),
        settings=settings,
        selection=select(suite, *filters, options.repeats),
    )
    if options.base_url:
        from benchfck.run.endpoint import checked_url  # the SDK takes a second to load

        info.source, info.base_url = "endpoint", checked_url(options.base_url)
    elif control is not None:
        info.source, info.selection = "control", control_selection(info.model, suite, info.selection)
    return info


def _provider(suite: FrozenSuite, folder: Path, info: RunInfo, options: RunOptions) -> Provider:
    if respond := options.respond:
        return FunctionProvider(lambda task: respond(suite.task_at(task.offset).prompt))
    if info.source == "endpoint":
        from benchfck.run.endpoint import Endpoint, api_key

        return Endpoint(suite, info, api_key(options.api_key_env), options.timeout, options.retries)
    return BatchFiles(suite, info, folder) if options.batch else control_provider(info.model, suite)


def score_and_show(writer: RunWriter, show: Callable[[str], None], warn: Callable[[str], None]) -> None:
    folder, info = writer.run.folder, writer.run.info
    if not writer.run.suite.has_private:
        command = f"benchfck score SUITE {folder / RESPONSES} -o {folder}"
        warn(f"not scored, since the suite's private/ folder is absent; where it is present, run: {command}")
        return
    summary = score_run(writer)
    show(display.overview(info, summary))
    for warning in display.warnings_of(summary):
        warn(warning)
    if info.source != "endpoint" and summary.responses < summary.expected and (folder / ERRORS).exists():
        warn(f"some lines hold errors instead of replies, and count as missing: see {folder / ERRORS}")
