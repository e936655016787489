"""From a run's options to who answers it: what is checked first, what is frozen, and the provider.

A run loads only what it uses, since torch, scipy and the vendors' clients are slow to load.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from benchfck.api.run_options import price_of
from benchfck.measuring.controls import ControlProvider, control_families, control_selection
from benchfck.measuring.run.options import RunOptions
from benchfck.measuring.run.policies.policy import select
from benchfck.measuring.run.providers.apis import api_key, checked_url, require_packages, wire_format
from benchfck.measuring.run.providers.key_chance import END_OF_TURN, key_texts
from benchfck.measuring.run.providers.provider import Provider
from benchfck.measuring.run.store.run_records import RunInfo
from benchfck.tasks.suite.frozen_suite import FrozenSuite

_CONCURRENCY = 4
_LIMIT, _DIRECT_LIMIT = 1024, 32


def check_before_compiling(options: RunOptions) -> None:
    """A slip in the command should not have to wait for the suite."""
    _ = options.settings
    require_packages(options.api)
    if options.control is not None:
        control_families(options.name)
    elif options.base_url:
        checked_url(options.base_url, wire_format(options.api))
        api_key(options.api_key_env, wire_format(options.api))
    elif options.api == "transformers":
        from benchfck.measuring.run.providers.checkpoint_files import CheckpointFiles

        CheckpointFiles(options.name, options.settings)


def describe(suite: FrozenSuite, options: RunOptions) -> RunInfo:
    info = RunInfo(
        suite_id=suite.suite_id,
        source="batch" if options.batch else "function",
        model=options.name,
        settings=options.settings,
        selection=select(suite, options.repeats, **options.filters),
        system=options.system or None,
        api=None if options.api == "chat" else options.api,
        no_prefill=options.no_prefill or None,
        plain=options.plain or options.api == "completions" or None,
        key_probability=options.key_probability or None,
        price=price_of(options.price),
        context=options.context,
    )
    if options.adaptive:
        from benchfck.measuring.run.policies.adaptive import adaptive_selection, frozen_policy

        info.selection = adaptive_selection(suite, info.selection)
        info.adaptive = frozen_policy(suite, options.adaptive)
    if options.control is not None:
        return replace(info, source="control", selection=control_selection(info.model, suite, info.selection))
    if options.base_url:
        address = checked_url(options.base_url, wire_format(options.api))
        info = replace(info, source="endpoint", base_url=address)
    if options.api == "completions":
        info.settings = _default_settings(suite, info, "max_tokens") | info.settings
    return _local(suite, info) if options.api == "transformers" else info


def _default_settings(suite: FrozenSuite, info: RunInfo, limit_name: str) -> dict[str, Any]:
    """A model that continues a text writes on until it is stopped, so it always has an output limit."""
    asked = {task.template_id for task in suite.index() if info.selection.holds(task)}
    templates = [suite.templates[name] for name in asked]
    if not all(template.direct for template in templates):
        return {limit_name: _LIMIT}
    # Without a prefill, the blank line comes before the answer. A local model is stopped by what it wrote.
    can_stop = info.base_url and not info.no_prefill and all(template.prefill for template in templates)
    return {limit_name: _DIRECT_LIMIT} | ({"stop": [END_OF_TURN]} if can_stop else {})


def _local(suite: FrozenSuite, info: RunInfo) -> RunInfo:
    require_packages("transformers")
    from benchfck.measuring.run.providers.checkpoint_files import CheckpointFiles

    files = CheckpointFiles(info.model, info.settings)
    settings = _default_settings(suite, info, "max_new_tokens") | info.settings
    has_template = settings.get("chat_template") or files.tokenizer().chat_template
    plain = info.plain or not has_template or None
    return replace(info, source="local", settings=settings, revision=files.revision(), plain=plain)


def provider_for(suite: FrozenSuite, folder: Path, info: RunInfo, options: RunOptions) -> Provider:
    if options.respond:
        from benchfck.measuring.run.providers.function import FunctionProvider

        return FunctionProvider(info, options.respond, options.concurrency or 1, options.timeout)
    if info.source == "endpoint":
        return _endpoint(suite, info, options)
    if info.source == "local":
        from benchfck.measuring.run.providers.local import LocalModel

        return LocalModel(info, options.concurrency or _CONCURRENCY, suite.templates, key_texts(suite, info))
    if info.source == "batch":
        from benchfck.measuring.run.exchange.batch import BatchFiles

        return BatchFiles(info, folder, options.batch_tokens)
    return ControlProvider(info.model, suite)


def _endpoint(suite: FrozenSuite, info: RunInfo, options: RunOptions) -> Provider:
    from benchfck.measuring.run.providers.endpoint import Endpoint

    require_packages(options.api)
    wire, concurrency = wire_format(options.api), options.concurrency or _CONCURRENCY
    key = api_key(options.api_key_env, wire)
    pace: dict[str, Any] = {"concurrency": concurrency, "timeout": options.timeout, "stream": options.stream}
    if not info.key_probability:
        return Endpoint(info, wire, key, **pace)
    from benchfck.measuring.run.providers.plain_completions import KeyedEndpoint

    return KeyedEndpoint(key_texts(suite, info), info, wire, key, **pace)
