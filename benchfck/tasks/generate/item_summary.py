"""One item as the tally sees it: its counts, its measures and its questions."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from pydantic import BaseModel

from benchfck.registries import ASKERS
from benchfck.tasks.generate.guesses import Asked
from benchfck.tasks.suite.suite_records import Item, TaskInfo


class Counts(BaseModel):
    """Tallies that add up from item to item. Twins count only under `twins`."""

    # By family:
    tasks: Counter[str] = Counter()
    blind_hits: dict[str, Counter[str]] = {}
    not_asked: dict[str, Counter[str]] = {}
    # By encoding. `brainfuck` has the tokens of `all` programs, and of the `sample` in `carrier_tokens`.
    prompts: Counter[str] = Counter()
    prompt_tokens: Counter[str] = Counter()
    left_out: Counter[str] = Counter()
    twins: Counter[str] = Counter()
    tokens: Counter[str] = Counter()
    carrier_tokens: dict[str, Counter[str]] = {}
    brainfuck: Counter[str] = Counter()
    # The rest are by what their names say. `edits` are by band, with `endless` beside the bands.
    constructors: Counter[str] = Counter()
    tiers: Counter[int] = Counter()
    probes: Counter[int] = Counter()
    edits: Counter[str] = Counter()
    rejections: Counter[str] = Counter()

    def add(self, other: "Counts") -> None:
        for (_, own), (_, added) in zip(self, other, strict=True):
            if isinstance(own, Counter):
                own.update(added)
            else:
                for name, counts in added.items():
                    own.setdefault(name, Counter()).update(counts)


class ItemSummary(BaseModel):
    """A build's journal holds these, to resume from."""

    item_id: str
    constructor: str
    function_id: str
    inputs: list[list[int]]
    table: str
    questions: list[Asked]
    counts: Counts
    measures: dict[str, list[int | float]]


def summary_of(item: Item, tasks: Iterable[TaskInfo], questions: list[Asked]) -> ItemSummary:
    details, size = item.drawn, int(item.drawn.measures.get("tokens", 0))
    counts = Counts(
        left_out=Counter(details.left_out),
        tokens=Counter(details.tokens),
        carrier_tokens={name: Counter(tokens) for name, tokens in details.carrier_tokens.items()},
        brainfuck=Counter(all=size, sample=size if details.carrier_tokens else 0),
        constructors=Counter([item.constructor]),
        tiers=Counter([item.tier]),
        edits=Counter([e.band for e in item.edits] + ["endless" for e in item.edits if e.output is None]),
        not_asked={family: Counter([why]) for family, why in (details.not_asked or {}).items()},
        rejections=Counter(details.rejections),
    )
    lengths = {}
    for task in tasks:
        lengths[task.template_id, task.encoding, task.twin] = task.prompt_tokens
        if not task.twin:
            counts.tasks[task.family] += 1
            counts.prompts[task.encoding] += 1
            counts.prompt_tokens[task.encoding] += task.prompt_tokens
            counts.probes[task.step] += 1
    for question in questions:
        hits = [name for name in ASKERS[question.family].baselines if question.hits[name]]
        counts.blind_hits.setdefault(question.family, Counter()).update(hits * question.tasks)
    twin_errors = defaultdict(list)
    for (template, _, twin), tokens in lengths.items():
        if matched := lengths.get((template, twin, "")):
            twin_errors[twin].append(abs(tokens - matched) / matched)
    counts.twins.update(list(twin_errors))
    return ItemSummary(
        item_id=item.item_id,
        constructor=item.constructor,
        function_id=details.function_id,
        inputs=item.all_inputs,
        table=details.table,
        questions=questions,
        counts=counts,
        measures={name: [value] for name, value in details.measures.items()}
        | {"twin_error": [max(errors) for errors in twin_errors.values()]},
    )
