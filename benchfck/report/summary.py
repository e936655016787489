"""Gathering every measure of a run into its report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchfck.base.errors import InputError
from benchfck.report.measures.accuracy import accuracies
from benchfck.report.measures.agreement import agreements
from benchfck.report.measures.contrasts import contrasts_between, contrasts_within
from benchfck.report.measures.cost import costs
from benchfck.report.measures.endings import causes
from benchfck.report.measures.failures import first_failures, mistakes, still_right, wrong_fields
from benchfck.report.measures.horizons import horizons
from benchfck.report.measures.ratios import ratios_between, ratios_within
from benchfck.report.measures.reading import chosen_labels, parser_gaps
from benchfck.report.measures.slips import slips
from benchfck.report.records import Identity, Report, RunReport
from benchfck.report.rows import Rows
from benchfck.run.store.reader import StoredRun, read_run_info
from benchfck.suite.reader import FrozenSuite
from benchfck.suite.records import PARSERS


def open_runs(folders: Sequence[Path], suites: Sequence[Path] = ()) -> list[StoredRun]:
    """`suites` says where suites have moved to. Each is opened, and its hashes checked, once."""
    opened = {suite.suite_id: suite for suite in map(FrozenSuite, suites)}
    wanted = [read_run_info(folder).suite_id for folder in folders]
    for suite in opened.values():
        if suite.suite_id not in wanted:
            raise InputError(f"{suite.folder}: none of the runs is of this suite, {suite.suite_id[:12]}")
    runs = []
    for folder, suite_id in zip(folders, wanted, strict=True):
        runs.append(StoredRun(folder, opened.get(suite_id)))
        opened[suite_id] = runs[-1].suite
    return runs


def run_names(runs: Sequence[StoredRun]) -> list[str]:
    """The model's name, with as much more as it takes to tell the runs apart."""
    models = Counter(run.info.model for run in runs)
    names = [
        run.info.model + (f" ({run.folder.resolve().name})" if models[run.info.model] > 1 else "")
        for run in runs
    ]
    if len(set(names)) == len(names):
        return names
    return [f"{number}: {name}" for number, name in enumerate(names, 1)]


def summarize(rows: Rows) -> RunReport:
    run, suite, validation = rows.run, rows.run.suite, rows.validation
    info, scoring = run.info, run.summary
    identity = Identity(
        model=info.model,
        source=info.source,
        settings=info.settings,
        selection=info.selection,
        served_models=scoring.served_models,
        created=info.created,
        benchfck_version=info.benchfck_version,
        parser_version=scoring.parser_version,
        suite_name=suite.manifest.name,
        suite_kind=suite.manifest.kind,
        suite_id=suite.suite_id,
        reference_encoding=validation.get("reference_encoding"),
        templates={name: template.sha256 for name, template in suite.templates.items()},
        files=scoring.files,
        items=len(set(rows.item[rows.answered].tolist())),
        expected=len(rows.tasks),
        responses=int(rows.answered.sum()),
        parser_departures=scoring.parser_departures,
        cut_prompts=scoring.cut_prompts,
        overlong_replies=scoring.overlong_replies,
        adaptive=rows.adaptive,
        api=info.api,
        revision=info.revision,
        no_prefill=bool(info.no_prefill),
        unread_usage=scoring.unread_usage,
        unconfirmed=int((rows.truncated & rows.unconfirmed).sum()),
        system=info.system,
        dollars=scoring.dollars,
        frozen_parser_version=suite.document(PARSERS)["version"],
        levels={encoding["name"]: encoding["level"] for encoding in validation.get("encodings", [])},
    )
    fits = horizons(rows)
    return RunReport(
        name=info.model,
        identity=identity,
        accuracy=accuracies(rows),
        horizons=fits,
        contrasts=contrasts_within(rows),
        cost=costs(rows),
        agreement=agreements(rows),
        chosen_labels=chosen_labels(rows),
        parser_gaps=parser_gaps(rows),
        horizon_ratios=ratios_within(fits),
        still_right=still_right(rows),
        mistakes=mistakes(rows),
        wrong_fields=wrong_fields(rows),
        first_failures=first_failures(rows),
        causes=causes(rows),
        slips=slips(rows),
    )


def compare(names: Sequence[str], runs: Sequence[Rows], reports: Sequence[RunReport]) -> Report:
    """Each run's numbers stay its own; only the contrasts between runs are new."""
    named = [replace(report, name=name) for name, report in zip(names, reports, strict=True)]
    contrasts, unpaired = contrasts_between(dict(zip(names, runs, strict=True)))
    return Report(runs=named, contrasts=contrasts, horizon_ratios=ratios_between(named), unpaired=unpaired)
