"""Following a run's links: from a task back to its sources, or from an item or template to its scores."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict

from benchfck.base.columns import columns
from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.base.messages import transcript
from benchfck.measuring.run.providers.provider import as_plain_text, messages_to_send
from benchfck.measuring.run.scoring.judging import thinking_evidence
from benchfck.measuring.run.store import run_records as records
from benchfck.measuring.run.store.run_records import Response, ScoreRow
from benchfck.measuring.run.store.stored_run import Scored, StoredRun, read_lines
from benchfck.tasks.answers.family_names import family_named
from benchfck.tasks.suite import suite_records as suite_files
from benchfck.tasks.suite.suite_records import IndexEntry

_MIN_PREFIX = 4
_THINKING = {
    "clean": "answered without thinking",
    "unwitnessed": "the server gave no count of thinking",
    "reasoned": "thought first, counted wrong",
}


def trace(run: StoredRun, name: str) -> Iterator[str]:
    """Blocks of text about the task, item or template that `name` is the id of, or the start of the id of."""
    kind, found = _resolve(run, name.strip())
    if kind == "task":
        task = next(task for task in run.suite.index() if task.task_id == found)
        yield from _task(run, task)
    elif kind == "item":
        yield from _item(run, found)
        yield from _scores(run, "item_id", found)
        yield from _diagnosis(run, found)
    else:
        yield from _template(run, found)
        yield from _scores(run, "template_id", found)
    yield from _origin(run)


def _resolve(run: StoredRun, name: str) -> tuple[str, str]:
    # Each spelling, to its kind and id.
    known: dict[str, tuple[str, str]] = {}
    for task in run.suite.index():
        known[task.template_id] = known[task.template_sha256] = "template", task.template_id
        known[task.item_id] = "item", task.item_id
        known[task.task_id] = known[task.prompt_sha256] = "task", task.task_id
    if name in known:
        return known[name]
    near = {found for text, found in known.items() if len(name) >= _MIN_PREFIX and text.startswith(name)}
    items = {found for kind, found in near if kind == "item"}
    if len(items) == 1:  # an item's id may be the start of its tasks' ids
        near = {(kind, found) for kind, found in near if kind != "task" or not found.startswith((*items,))}
    if len(near) == 1:
        return near.pop()
    if near:
        examples = ", ".join(sorted(found for _, found in near)[:4])
        raise InputError(f"{name!r} is the start of {len(near):,} ids, such as {examples}")
    templates = suggest(name, run.suite.templates)
    hint = f"task and item ids are in {run.suite.path(suite_files.INDEX)}; for a template, {templates}"
    raise InputError(f"{run.folder}: its suite has no task, item or template {name!r:.100}{hint_line(hint)}")


def _section(title: str, *lines: str) -> str:
    return "\n".join([f"== {title}", *lines, ""])


def _fields(values: Mapping[str, object]) -> Iterator[str]:
    for name, value in values.items():
        if value not in (None, "", [], {}):
            yield f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"


def _quoted(text: str) -> str:
    """Set off, so that nothing in it can pass for a line of the trace."""
    return "  | " + text.replace("\n", "\n  | ")


def _rows(run: StoredRun, field: str, value: str) -> list[Scored]:
    return [row for row in run.scored() if getattr(row.task, field) == value] if run.is_scored else []


def _task(run: StoredRun, task: IndexEntry) -> Iterator[str]:
    names = ("item_id", "family", "encoding", "twin", "template_id", "constructor", "tier", "question")
    yield _section(
        f"task {task.task_id}",
        *_fields({name: getattr(task, name) for name in names} | {"step": task.step or None}),
    )
    if not run.asked_repeats()(task):
        cause = (
            "the policy did not choose this task"
            if run.info.adaptive
            else "the run's filters leave this task out"
        )
        yield _section("scores", cause)
    elif not run.is_scored:
        yield _section("scores", f"none yet: {run.scoring_command}")
    for _, *scores in _rows(run, "task_id", task.task_id):
        yield _section(
            f"scores, repeat {scores[0].repeat}", *(_verdict(task.family, score) for score in scores)
        )
    for number, _, reply in read_lines(Response, run.folder / records.RESPONSES):
        if reply.task_id == task.task_id:
            yield from _reply(run, reply, number, is_direct=run.suite.templates[task.template_id].direct)
    for failure in run.failures():
        if failure.task_id == task.task_id:
            details = {"kind": failure.kind, "status": failure.status}
            title = f"failed request, repeat {failure.repeat}"
            yield _section(
                title, *_fields(details), *map(_quoted, filter(None, (failure.message, failure.body)))
            )
    if run.suite.has_private:
        keys = run.suite.keys()
        key = next(key for key in keys if key.task_id == task.task_id)
        yield _section("key", *_fields(key.notes()), _quoted(key.answer))
    hashes = {name: getattr(task, name) for name in ("prompt_sha256", "prompt_tokens", "renderer_version")}
    messages = messages_to_send(run.info, run.suite.task_at(task.offset).conversation)
    text = as_plain_text(messages) if run.info.plain else transcript(messages)
    yield _section("prompt", *_fields(hashes), _quoted(text))
    yield from _template(run, task.template_id)
    yield from _item(run, task.item_id)


def _verdict(family: str, score: ScoreRow) -> str:
    parts = [f"{score.parser}: {score.outcome}"]
    if score.witness:
        parts.append(_THINKING[score.witness])
    if score.answer is not None:
        parts.append(f"read {score.answer}")
    return "; ".join([*parts, *family_named(family).remarks(score.details)])


def _reply(run: StoredRun, reply: Response, number: int, *, is_direct: bool) -> Iterator[str]:
    names = ("model", "finish_reason", "server_finish_reason", "refusal", "usage", "latency_seconds")
    shown = {name: getattr(reply, name) for name in (*names, "request", "key_logprob")}
    # As JSON, so that a line end in what the server sent stays on its line.
    sent = {name: json.dumps(value, ensure_ascii=False) for name, value in shown.items() if value}
    if is_direct:
        sent["thinking"] = thinking_evidence(reply)
    yield _section(
        f"reply, repeat {reply.repeat} ({run.folder / records.RESPONSES}:{number})",
        *_fields(sent),
        *(["reasoning:", _quoted(reply.reasoning)] if reply.reasoning else []),
        *(["response: null"] if reply.response is None else ["response:", _quoted(reply.response)]),
    )


def _template(run: StoredRun, template_id: str) -> Iterator[str]:
    template = run.suite.templates[template_id]
    details = {"family": template.family, "version": template.version, "sha256": template.sha256}
    yield _section(f"template {template_id}", *_fields(details), _quoted(template.text.rstrip("\n")))


def _item(run: StoredRun, item_id: str) -> Iterator[str]:
    if not run.suite.has_private:
        yield _section(f"item {item_id}", "its record is in the suite's private/ folder, which is absent")
        return
    number, item = next(pair for pair in enumerate(run.suite.items(), 1) if pair[1].item_id == item_id)
    lines = list(_fields({name: getattr(item, name) for name in ("constructor", "tier", "input", "output")}))
    for name, value in asdict(item.details).items() if item.details else ():
        long_text = isinstance(value, str) and "\n" in value
        lines += [f"{name}:", _quoted(value.rstrip("\n"))] if long_text else _fields({name: value})
    yield _section(f"item {item_id} ({run.suite.path(suite_files.ITEMS)}:{number})", *lines)


def _scores(run: StoredRun, field: str, value: str) -> Iterator[str]:
    """Every prompt of an item or a template, whether or not the run has a score for it."""
    scored: dict[str, list[Scored]] = defaultdict(list)
    for row in _rows(run, field, value):
        scored[row.task.task_id].append(row)
    rows: list[list[object]] = [
        ["task_id", "family", "encoding", "template", "step", "prompt_sha256", "repeat", *Scored._fields[1:]]
    ]
    asked = run.asked_repeats()
    for task in run.suite.index():
        if getattr(task, field) == value:
            start = [task.task_id, task.family, task.encoding, task.template_id, task.step or ""]
            absent = "not scored" if asked(task) else "not asked"
            ends = [
                (str(s.repeat), str(s.outcome), str(p.outcome)) for _, s, p in scored.get(task.task_id, ())
            ]
            rows += [[*start, task.prompt_sha256[:12], *end] for end in ends or [("", absent, absent)]]
    yield _section("prompts and scores", *columns(rows))


def _diagnosis(run: StoredRun, item_id: str) -> Iterator[str]:
    rows: list[Iterable[object]] = [
        (d.encoding, d.template_id, d.repeat, d.parser, d.step, d.outcome, " ".join(d.wrong_fields or []))
        for d in run.diagnoses()
        if d.item_id == item_id
    ]
    if rows:
        header = ["encoding", "template", "repeat", "parser", "step", "outcome", "wrong_fields"]
        yield _section("earliest failed T1 probes", *columns([header, *map(list, rows)]))


def _origin(run: StoredRun) -> Iterator[str]:
    manifest, info = run.suite.manifest, asdict(run.info)
    frozen = run.suite.document(suite_files.PARSERS)["version"]
    names = ("source", "api", "model", "revision", "base_url", "settings", "system", "no_prefill", "plain")
    yield _section(f"run {run.folder}", *_fields({name: info[name] for name in (*names, "adaptive")}))
    yield _section(
        f"suite {manifest.name} ({run.suite.folder})",
        f"suite_id: {manifest.suite_id}",
        f"parsers: {suite_files.PARSERS}, version {frozen}, sha256 {manifest.files[suite_files.PARSERS]}",
        f"spec: {suite_files.SPEC}, sha256 {manifest.files[suite_files.SPEC]}",
    )
