"""Gathering every measure of a run into its report."""

from collections.abc import Sequence
from dataclasses import replace

from benchfck.measuring.report.measures.accuracy import accuracies, costs, key_probabilities
from benchfck.measuring.report.measures.agreement import agreements, chosen_labels, parser_gaps
from benchfck.measuring.report.measures.contrasts import (
    contrasts_between,
    contrasts_within,
    ratios_between,
    ratios_within,
)
from benchfck.measuring.report.measures.failures import causes, first_failures, mistakes, wrong_fields
from benchfck.measuring.report.measures.horizons import horizons
from benchfck.measuring.report.measures.slips import slips, still_right
from benchfck.measuring.report.report_records import Identity, Report, RunReport
from benchfck.measuring.report.scored_rows import RunRows


def summarize(rows: RunRows) -> RunReport:
    run, suite, validation = rows.run, rows.run.suite, rows.run.suite.validation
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
        plain=bool(info.plain),
        unread_usage=scoring.unread_usage,
        unconfirmed=int((rows.truncated & rows.unconfirmed).sum()),
        system=info.system,
        dollars=scoring.dollars,
        frozen_parser_version=suite.parser_version,
        levels={encoding["name"]: encoding["level"] for encoding in validation.get("encodings", [])},
    )
    fits = list(horizons(rows))
    return RunReport(
        name=info.model,
        identity=identity,
        accuracy=accuracies(rows),
        horizons=fits,
        contrasts=contrasts_within(rows),
        cost=list(costs(rows)),
        agreement=agreements(rows),
        chosen_labels=chosen_labels(rows),
        parser_gaps=parser_gaps(rows),
        horizon_ratios=ratios_within(fits),
        still_right=list(still_right(rows)),
        mistakes=list(mistakes(rows)),
        wrong_fields=list(wrong_fields(rows)),
        first_failures=list(first_failures(rows)),
        causes=list(causes(rows)),
        slips=list(slips(rows)),
        key_probabilities=list(key_probabilities(rows)),
    )


def compare(names: Sequence[str], runs: Sequence[RunRows], reports: Sequence[RunReport]) -> Report:
    """Each run's numbers stay its own; only the contrasts between runs are new."""
    named = [replace(report, name=name) for name, report in zip(names, reports, strict=True)]
    contrasts, unpaired = contrasts_between(dict(zip(names, runs, strict=True)))
    ratios = ratios_between(named, runs[0].method)
    return Report(runs=named, contrasts=contrasts, horizon_ratios=ratios, unpaired=unpaired)
