"""Making the item of one slot: all that a worker does."""

from collections import Counter
from dataclasses import dataclass, field
from typing import get_args

from pydantic import ValidationError

from benchfck.base.domain import domain
from benchfck.base.errors import CheckFailed, hint_line
from benchfck.base.hashing import sha256
from benchfck.base.seeds import derive
from benchfck.base.tokens import count_program_tokens
from benchfck.build.candidate import draw_candidate
from benchfck.build.gates import CAUSES
from benchfck.build.ledger import Entry, entry_of
from benchfck.build.recipe import Recipe
from benchfck.build.tasks import word_tasks
from benchfck.build.twins import twin_tasks
from benchfck.compiler.equivalence import Disagreement, check_encodings
from benchfck.encodings.codec import codec_for
from benchfck.encodings.spec import EncodingSpec
from benchfck.families.candidate import Rejected
from benchfck.families.questions import Listing
from benchfck.ir.printer import print_program
from benchfck.machine.explicit import Carrier
from benchfck.suite.records import FrozenTask, Item, Key, ProgramDetails

# Printing under every carrier is costly, so only the first items are measured that way.
CARRIER_SAMPLE = 3


@dataclass(frozen=True)
class Attempts:
    """The candidates rejected so far for one slot. Their number is also the next candidate's."""

    causes: Counter[str] = field(default_factory=Counter)
    details: dict[str, str] = field(default_factory=dict)

    def after(self, rejection: Rejected) -> "Attempts":
        causes = self.causes + Counter([rejection.cause])
        return Attempts(causes, self.details | {rejection.cause: rejection.detail})


@dataclass(frozen=True)
class Made:
    item: Item
    tasks: list[tuple[FrozenTask, Key]]
    attempts: Attempts
    entry: Entry


def make_item(recipe: Recipe, index: int, attempts: Attempts) -> Made:
    """The first candidate after `attempts` that passes every gate that needs no other item."""
    constructor, tier = recipe.slot(index)
    place = f"item {index} (constructor '{constructor.spec.name}', tier {tier})"
    while attempts.causes.total() < recipe.spec.gates.max_attempts:
        try:
            return try_candidate(recipe, index, attempts)
        except Rejected as rejection:
            attempts = attempts.after(rejection)
        except Disagreement as error:
            raise Disagreement(f"{place}: {error}") from None
    ranked = attempts.causes.most_common()
    lines = [f"{place}: the gate '{ranked[0][0]}' blocks it; all {attempts.causes.total()} candidates failed"]
    lines += [f"  {count:>4} {cause} (the last: {attempts.details[cause]})" for cause, count in ranked]
    raise CheckFailed("\n".join(lines) + hint_line(CAUSES[ranked[0][0]]))


def try_candidate(recipe: Recipe, index: int, attempts: Attempts) -> Made:
    """Raises Rejected."""
    spec, (constructor, tier) = recipe.spec, recipe.slot(index)
    seed = derive(spec.seed, "item", index, attempts.causes.total())
    reach = max(questions.reach(spec, index) for questions in recipe.families.values())
    candidate = draw_candidate(recipe, constructor, spec.tiers[tier - 1], seed, reach)
    program, data = candidate.proof.program, candidate.input
    asked = {name: questions.ask(candidate, spec, index) for name, questions in recipe.families.items()}
    codecs = [codec_for(encoding, seed) for encoding in recipe.encodings]
    texts = check_encodings(candidate.proof, codecs, domain(len(data)), spec.gates.step_cap)
    item = Item(
        item_id=f"i{index:04}-{sha256(program)[:8]}",
        constructor=constructor.spec.name,
        tier=tier,
        input=data,
        programs=dict(texts),
        brainfuck=program,
        output=candidate.output,
        edits=[question.edit for questions in asked.values() for question in questions if question.edit],
    )
    listings = [Listing(codec, texts[codec.spec.name], program) for codec in codecs]
    tasks = [pair for listing in listings for pair in word_tasks(recipe, item, asked, listing)]
    if tier <= spec.twins.tiers:
        tasks += twin_tasks(recipe, item, candidate, asked, listings)
    fits = [task.prompt_tokens <= (spec.max_prompt_tokens or task.prompt_tokens) for task, _ in tasks]
    item.details = ProgramDetails(
        seed=seed,
        parameters=candidate.function.parameters,
        ir=print_program(candidate.function.program),
        reference=candidate.reference,
        table=candidate.function.table.tobytes().hex(),
        measures=candidate.measures,
        rejections=dict(sorted(attempts.causes.items())),
        tokens={name: count_program_tokens(text) for name, text in texts.items()},
        carrier_tokens=_carrier_tokens(recipe, program, seed) if index < CARRIER_SAMPLE else {},
        left_out=Counter(task.encoding for (task, _), fit in zip(tasks, fits, strict=True) if not fit),
    )
    tasks = [pair for pair, fit in zip(tasks, fits, strict=True) if fit]
    entry = entry_of(item, tasks)
    if guessed := next((family for family, hits in entry.counts.blind_hits.items() if hits), None):
        raise Rejected("blind_guess", f"a blind baseline answers a {guessed} question")
    return Made(item, tasks, attempts, entry)


def _carrier_tokens(recipe: Recipe, program: str, seed: str) -> dict[str, dict[str, int]]:
    counts: dict[str, dict[str, int]] = {}
    for encoding in (encoding for encoding in recipe.encodings if encoding.level == "explicit"):
        for carrier in get_args(Carrier):
            try:
                changed = EncodingSpec.model_validate(encoding.model_dump() | {"carrier": carrier})
            except ValidationError:  # the encoding lacks a form that this carrier needs
                continue
            text = codec_for(changed, seed).print(program)
            counts.setdefault(encoding.name, {})[carrier] = count_program_tokens(text)
    return counts
