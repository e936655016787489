"""One item as the ledger sees it: its counts, its answers, and which guesses and shortcuts get them right."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from pydantic import BaseModel

from benchfck.build.recipe import Recipe
from benchfck.families.asking.candidate import Function, Rejected
from benchfck.families.asking.listing import function_of
from benchfck.families.registry import family_named
from benchfck.suite.records import SET_DIALS, STEPS, Item, Key, TaskInfo, rung_of

# Below these, so few answers are possible that a guess or a shortcut will often hit one.
HELD_FROM_WORK, HELD_FROM_STEP = 16, 64
# A wish that a constructor may be unable to meet is given up after this many candidates.
PATIENCE = 12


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


class Asked(BaseModel):
    """One question, however many encodings and templates ask it."""

    family: str
    answers: list[str]
    tasks: int
    # Where it stands: a unit such as `work`, `steps` or `tier`, to the value of its rung.
    rungs: dict[str, int]
    # Whether audit.max_rung_baseline holds for it.
    held: bool
    # For each guess and shortcut, whether it is right.
    hits: dict[str, bool]


class Entry(BaseModel):
    """A build's journal holds these, to resume from."""

    item_id: str
    constructor: str
    function_id: str
    inputs: list[list[int]]
    table: str
    questions: list[Asked]
    counts: Counts
    measures: dict[str, list[int | float]]


def entry_of(
    recipe: Recipe, item: Item, tasks: Iterable[tuple[TaskInfo, Key]], function: Function | None = None
) -> Entry:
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
    same: defaultdict[tuple[str, int, str], list[tuple[TaskInfo, Key]]] = defaultdict(list)
    lengths = {}
    for task, key in tasks:
        lengths[task.template_id, task.encoding, task.twin] = task.prompt_tokens
        if not task.twin:
            same[task.family, task.question, key.answer].append((task, key))
            counts.tasks[task.family] += 1
            counts.prompts[task.encoding] += 1
            counts.prompt_tokens[task.encoding] += task.prompt_tokens
            counts.probes[task.step] += 1
    function = function or function_of(details.ir)
    questions = [_asked(recipe, item, function, *pairs[0], len(pairs)) for pairs in same.values()]
    for question in questions:
        hits = [name for name in family_named(question.family).questions.baselines if question.hits[name]]
        counts.blind_hits.setdefault(question.family, Counter()).update(hits * question.tasks)
    twin_errors = defaultdict(list)
    for (template, _, twin), tokens in lengths.items():
        if matched := lengths.get((template, twin, "")):
            twin_errors[twin].append(abs(tokens - matched) / matched)
    counts.twins.update(list(twin_errors))
    return Entry(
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


def _asked(recipe: Recipe, item: Item, function: Function, task: TaskInfo, key: Key, tasks: int) -> Asked:
    family, dials = family_named(task.family), recipe.tiers[item.tier - 1].dials
    guesses = {
        name: family.questions.blind_answer(name, task, key, item) for name in family.questions.baselines
    }
    guesses |= family.guesses(task, key) | family.questions.shortcuts(task, key, item, function)
    answers = {name: family.read(guess, None, strict=True) for name, guess in guesses.items()}
    if task.step:
        rungs, high = {STEPS: rung_of(task.step)}, task.step >= HELD_FROM_STEP
    else:
        rungs = {dial: dials[dial] for dial in recipe.varied_dials} or {"tier": item.tier}
        has_work = dials.get("work", task.work or HELD_FROM_WORK) >= HELD_FROM_WORK
        high = has_work or any(dial in dials for dial in SET_DIALS)
    return Asked(
        family=task.family,
        answers=family.right_answers(key),
        tasks=tasks,
        rungs=rungs,
        held=high and bool(recipe.spec.audit.max_rung_baseline),
        hits={name: family.judge(key, answer).correct for name, answer in answers.items()},
    )


def may_be_guessable(recipe: Recipe, entry: Entry) -> bool:
    """An algorithm with few outputs cannot help being guessable. It is kept, and the audit says so."""
    is_written = not recipe.constructor_named(entry.constructor).spec.grammar
    return (
        is_written and recipe.spec.gates.spread_outputs and entry.counts.rejections["blind_guess"] >= PATIENCE
    )


def guessed(recipe: Recipe, entry: Entry) -> Rejected | None:
    """A blind guess may answer no question, and a shortcut none that is held to the limit."""
    for question in [] if may_be_guessable(recipe, entry) else entry.questions:
        blind = family_named(question.family).questions.baselines
        for name, hit in question.hits.items():
            if hit and (question.held or name in blind):
                return Rejected("blind_guess", f"the baseline {name} answers a {question.family} question")
    return None
