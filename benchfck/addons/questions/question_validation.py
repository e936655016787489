"""The validation report of a question suite. It is public, so it holds counts and names no answer."""

from collections import Counter
from statistics import fmean
from typing import Any

from benchfck.addons.questions.answers import DESCRIPTIONS
from benchfck.addons.questions.bank import ChoiceQuestion
from benchfck.addons.questions.question_suite import QuestionSet
from benchfck.base.hashing import json_document
from benchfck.tasks.suite import suite_records as records

# With only a few questions, "the longest option is always right" would give the keys away.
_FEWEST_FOR_LONGEST_OPTION = 20


def companion_files(plan: QuestionSet) -> dict[str, bytes]:
    """The files that a question suite has beyond those of every suite."""
    report = _report(plan)
    skipped = [{"line": line, "cause": cause} for line, cause in plan.bank.skipped.items()]
    return {
        records.VALIDATION: json_document(report),
        records.VALIDATION_TEXT: _as_text(plan, report).encode(),
        f"private/{plan.source_name}": plan.source,
        "private/skipped.json": json_document({"format_version": records.FORMAT_VERSION, "rows": skipped}),
    }


def _report(plan: QuestionSet) -> dict[str, Any]:
    questions = [question for question, _ in plan.chosen]
    shown = [(question, order) for question, orders in plan.chosen for order in orders]
    key_places = Counter(order.index(question.right) for question, order in shown)
    baselines = {
        "chance": fmean(1 / len(order) for _, order in shown),
        "most_common": max(key_places.values()) / len(shown),
    }
    if len(questions) >= _FEWEST_FOR_LONGEST_OPTION:
        baselines["longest_option"] = fmean(_longest_option_credit(question) for question, _ in shown)
    distinct = {(question.context, question.text, *sorted(question.options)) for question in questions}
    sizes = Counter(len(question.options) for question in questions)
    unrotated = plan.unrotated()
    report = {
        "format_version": records.FORMAT_VERSION,
        "reader_version": plan.reader.version,
        "source_sha256": plan.source_sha256,
        "valid_rows": len(plan.bank.questions),
        "skipped_rows": len(plan.bank.skipped),
        "questions": len(questions),
        "repeated_questions": len(questions) - len(distinct),
        "questions_by_option_count": {str(size): sizes[size] for size in sorted(sizes)},
        "answer_is": plan.bank.settings.answer_is,
        "rotate": plan.spec.questions.rotate,
        "unrotated": list(unrotated),
        "unrotated_because": unrotated,
        "baselines": {plan.templates[0].family: {name: round(share, 6) for name, share in baselines.items()}},
    }
    return {part: value for part, value in report.items() if part not in plan.reader.unreported}


def _longest_option_credit(question: ChoiceQuestion) -> float:
    """The chance of being right by picking the longest option, with ties broken at random."""
    lengths = [len(option) for option in question.options]
    return 1 / lengths.count(max(lengths)) if lengths[question.right] == max(lengths) else 0.0


def _unrotated_by_reason(plan: QuestionSet) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for item_id, reason in plan.unrotated().items():
        groups.setdefault(plan.rotation.reasons[reason], []).append(item_id)
    return groups


def _as_text(plan: QuestionSet, report: dict[str, Any]) -> str:
    settings, skipped = plan.bank.settings, report["skipped_rows"]
    sizes = ", ".join(f"{count:,} with {size}" for size, count in report["questions_by_option_count"].items())
    facts = {
        "Source SHA-256": report["source_sha256"],
        "Valid rows": f"{report['valid_rows']:,}",
        "Skipped rows": f"{skipped:,}, listed in private/skipped.json" if skipped else "0",
        "Questions": f"{report['questions']:,}" + (", a seeded sample" if plan.spec.count else ""),
        "Repeats of another": f"{report['repeated_questions']:,}",
        "Options": sizes,
        "Answers read as": DESCRIPTIONS[report["answer_is"]],
        "Context column": settings.context or "none",
        "Labels": settings.labels,
        "Templates": ", ".join(template.id for template in plan.templates),
        "Rotation": "every cyclic order of the options" if settings.rotate else "none",
    }
    lines = [f"Question suite {plan.spec.name}", "", *(f"  {name:<20}{fact}" for name, fact in facts.items())]
    for reason, unrotated in _unrotated_by_reason(plan).items():
        lines += ["", f"Left unrotated ({len(unrotated):,}), because {reason}:"]
        lines += ["  " + " ".join(unrotated[start : start + 10]) for start in range(0, len(unrotated), 10)]
    lines += ["", "Blind baselines"]
    lines += [
        f"  {name:<20}{share:.1%}" for name, share in report["baselines"][plan.templates[0].family].items()
    ]
    return "\n".join(lines) + "\n"
