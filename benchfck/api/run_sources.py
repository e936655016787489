"""From a run's options to who answers it: what is checked first, what is frozen, and the provider."""

from dataclasses import replace
from pathlib import Path

from benchfck.api.run_options import price_of
from benchfck.measuring.controls import ControlProvider, control_selection
from benchfck.measuring.controls.replies import control_families
from benchfck.measuring.run.exchange.batch import BatchFiles
from benchfck.measuring.run.options import RunOptions
from benchfck.measuring.run.policies.policy import select
from benchfck.measuring.run.providers.apis import WIRE_FORMATS, api_key, checked_url, require_packages
from benchfck.measuring.run.providers.endpoint import Endpoint
from benchfck.measuring.run.providers.function import FunctionProvider
from benchfck.measuring.run.providers.provider import Provider
from benchfck.measuring.run.store.run_records import RunInfo
from benchfck.tasks.suite.frozen_suite import FrozenSuite

_CONCURRENCY = 4
# A local model writes on until it is stopped, so it always has an output limit.
_LOCAL_LIMIT, _LOCAL_DIRECT_LIMIT = 1024, 32


def check_before_compiling(options: RunOptions) -> None:
    """A slip in the command should not have to wait for the suite."""
    _ = options.settings
    require_packages(options.api)
    if options.control is not None:
        control_families(options.name)
    elif options.base_url:
        checked_url(options.base_url, WIRE_FORMATS[options.api])
        api_key(options.api_key_env, WIRE_FORMATS[options.api])
    elif options.api == "transformers":
        from benchfck.measuring.run.providers.checkpoint import (  # torch loads slowly
            check_settings,
            config_file,
        )

        check_settings(options.settings)
        config_file(options.name, options.settings)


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
        price=price_of(options.price),
        context=options.context,
    )
    if options.adaptive:
        from benchfck.measuring.run.policies.adaptive import (  # so does scipy
            adaptive_selection,
            frozen_policy,
        )

        info.selection = adaptive_selection(suite, info.selection)
        info.adaptive = frozen_policy(suite, options.adaptive)
    if options.control is not None:
        return replace(info, source="control", selection=control_selection(info.model, suite, info.selection))
    if options.base_url:
        address = checked_url(options.base_url, WIRE_FORMATS[options.api])
        return replace(info, source="endpoint", base_url=address)
    return _local(suite, info) if options.api == "transformers" else info


def _local(suite: FrozenSuite, info: RunInfo) -> RunInfo:
    require_packages("transformers")
    from benchfck.measuring.run.providers.checkpoint import check_settings, revision_of

    check_settings(info.settings)
    templates = {task.template_id for task in suite.index() if info.selection.holds(task)}
    all_direct = all(suite.templates[name].direct for name in templates)
    settings = {"max_new_tokens": _LOCAL_DIRECT_LIMIT if all_direct else _LOCAL_LIMIT} | info.settings
    return replace(info, source="local", settings=settings, revision=revision_of(info.model, settings))


def provider_for(suite: FrozenSuite, folder: Path, info: RunInfo, options: RunOptions) -> Provider:
    if options.respond:
        return FunctionProvider(info, options.respond, options.concurrency or 1, options.timeout)
    concurrency = options.concurrency or _CONCURRENCY
    if info.source == "endpoint":
        require_packages(options.api)
        wire = WIRE_FORMATS[options.api]
        key = api_key(options.api_key_env, wire)
        return Endpoint(
            info, wire, key, concurrency=concurrency, timeout=options.timeout, stream=options.stream
        )
    if info.source == "local":
        from benchfck.measuring.run.providers.local import LocalModel

        return LocalModel(info, concurrency)
    if info.source == "batch":
        return BatchFiles(info, folder, options.batch_tokens)
    return ControlProvider(info.model, suite)
