"""Making the item of one slot: all that a worker does."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import field
from typing import TYPE_CHECKING, get_args

from pydantic import ValidationError

from benchfck.base.domain import MAX_LISTED_INPUTS
from benchfck.base.errors import CheckFailed, hint_line
from benchfck.base.hashing import sha256
from benchfck.base.plain import lazy, record
from benchfck.base.seeds import derive
from benchfck.base.tokens import count_program_tokens
from benchfck.tasks.generate.asker import Asker, Question
from benchfck.tasks.generate.candidate import Candidate, InputRun, NotAsked, Rejected
from benchfck.tasks.generate.constructor import Constructor
from benchfck.tasks.generate.drawing_candidates import draw_candidate
from benchfck.tasks.generate.gates import CAUSES
from benchfck.tasks.generate.guesses import Asked, questions_of, require_unguessed
from benchfck.tasks.generate.item_summary import ItemSummary, summary_of
from benchfck.tasks.generate.listing import checked_listing
from benchfck.tasks.generate.suite_plan import SuitePlan, Tier
from benchfck.tasks.generate.suite_spec import SuiteSpec
from benchfck.tasks.generate.task_wording import ItemQuestions, word_tasks
from benchfck.tasks.suite.suite_records import FrozenTask, Item, Key, ProgramDetails
from benchfck.toolchain.encodings.codec import codec_for, print_in
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec
from benchfck.toolchain.ir.comparing import Disagreement
from benchfck.toolchain.machine.program import Carrier

if TYPE_CHECKING:
    from benchfck.toolchain.compiler.equivalence import Proof

# Printing under every carrier is costly, so only the first items are measured that way.
CARRIER_SAMPLE = 3
_TOKENS_TO_GIVE_UP, _WORK_TO_GIVE_UP, _TRIES_OF_A_FIXED_PROGRAM = 1_200_000, 200_000, 3


@record()
class Attempts:
    """The candidates rejected so far for one slot. Their number is also the next candidate's."""

    causes: dict[str, int] = field(default_factory=dict)
    details: dict[str, str] = field(default_factory=dict)

    @property
    def count(self) -> int:
        return sum(self.causes.values())

    def after(self, rejection: Rejected) -> "Attempts":
        causes = self.causes | {rejection.cause: self.causes.get(rejection.cause, 0) + 1}
        return Attempts(causes, self.details | {rejection.cause: rejection.detail})


@record()
class Made:
    item: Item
    tasks: list[tuple[FrozenTask, Key]]
    attempts: Attempts
    questions: list[Asked]

    @lazy
    def summary(self) -> ItemSummary:
        return summary_of(self.item, (task for task, _ in self.tasks), self.questions)


def make_item(plan: SuitePlan, index: int, attempts: Attempts) -> Made:
    """The first candidate after `attempts` that passes every gate that needs no other item."""
    constructor, tier = plan.slot(index)
    place = f"item {index} (constructor '{constructor.spec.name}', tier {tier.number})"
    while attempts.count < plan.spec.gates.max_attempts and not _is_hopeless(constructor, tier, attempts):
        try:
            return try_candidate(plan, index, attempts)
        except Rejected as rejection:
            attempts = attempts.after(rejection)
        except Disagreement as error:
            raise Disagreement(f"{place}: {error}") from None
    ranked = Counter(attempts.causes).most_common()
    lines = [f"{place}: the gate '{ranked[0][0]}' blocks it; all {attempts.count} candidates failed"]
    lines += [f"  {count:>4} {cause} (the last: {attempts.details[cause]})" for cause, count in ranked]
    raise CheckFailed("\n".join(lines) + hint_line(CAUSES[ranked[0][0]]))


def _is_hopeless(constructor: Constructor, tier: Tier, attempts: Attempts) -> bool:
    """Whether the candidates so far, which were costly, show that the rest would fail as well."""
    count, causes = attempts.count, attempts.causes.keys()
    if constructor.is_fixed and len(causes) == 1 and count >= _TRIES_OF_A_FIXED_PROGRAM:
        # Only its inputs and its lowering are drawn again, and neither cuts its steps by much.
        is_long = count * tier.dials.get("work", 0) >= _WORK_TO_GIVE_UP
        if "step_cap" in causes or (is_long and causes.isdisjoint(("duplicate", "blind_guess"))):
            return True
    # Long padding takes about as many steps in every draw.
    return count * tier.tokens >= _TOKENS_TO_GIVE_UP and causes <= {"step_cap", "step_range"}


def try_candidate(plan: SuitePlan, index: int, attempts: Attempts) -> Made:
    """Raises Rejected."""
    spec, (constructor, tier) = plan.spec, plan.slot(index)
    seed = derive(spec.seed, "item", index, attempts.count)
    families = plan.families_of(constructor)
    reach = max(asker.reach(spec, index) for asker in families.values())
    candidate = draw_candidate(plan, constructor, tier, seed, reach)
    function, tape = candidate.function, candidate.tape
    asked, not_asked = _ask(families, candidate, spec, index)
    questions = [question for own in asked.values() for question in own]
    cases = {case.lane: case for case in (*candidate.cases, *(q.case for q in questions if q.case))}.values()
    codecs = [codec_for(encoding, seed) for encoding in plan.encodings]
    listings = [checked_listing(candidate, codec, spec.gates.most_steps) for codec in codecs]
    texts = {listing.codec.spec.name: listing.text for listing in listings}
    item = Item(
        item_id=f"i{index:04}-{sha256(tape.program if tape else function.text)[:8]}",
        constructor=constructor.spec.name,
        tier=tier.number,
        input=candidate.input,
        more_inputs=[case.input for case in cases][1:] or None,
        programs=texts,
        brainfuck=tape.program if tape else "",
        output=candidate.output,
        edits=[question.edit for question in questions if question.edit],
    )
    to_word = ItemQuestions(plan, item, candidate, asked)
    tasks = [pair for listing in listings for pair in word_tasks(to_word, listing)]
    for hook in plan.hooks:
        tasks += hook.more_tasks(to_word, listings)
    limit = spec.max_prompt_tokens or math.inf
    details = item.details = _details(candidate, cases, attempts)
    details.not_asked = not_asked or None
    details.left_out = Counter(task.encoding for task, _ in tasks if task.prompt_tokens > limit)
    tasks = [(task, key) for task, key in tasks if task.prompt_tokens <= limit]
    judged = questions_of(plan, item, tasks, function)
    require_unguessed(plan, item, judged)
    if not plan.is_stream:
        details.tokens = {name: count_program_tokens(text) for name, text in texts.items()}
        if tape and index < CARRIER_SAMPLE:
            details.carrier_tokens = _carrier_tokens(plan, tape, seed)
    return Made(item, tasks, attempts, judged)


def _details(candidate: Candidate, cases: Collection[InputRun], attempts: Attempts) -> ProgramDetails:
    """Without the counts of tokens."""
    function, reference = candidate.function, candidate.reference.text
    is_listed = len(candidate.input) <= MAX_LISTED_INPUTS
    has_table = bool(reference) or (candidate.padded and is_listed and function.prints_one_byte)
    return ProgramDetails(
        seed=candidate.seed,
        parameters=function.parameters,
        ir=function.text,
        reference=reference,
        table=function.table.tobytes().hex() if has_table else "",
        fingerprint=None if has_table else function.fingerprint,
        measures=candidate.measures | _worst(cases),
        rejections=dict(sorted(attempts.causes.items())),
        tokens={},
        carrier_tokens={},
        left_out={},
    )


def _ask(
    families: dict[str, Asker], candidate: Candidate, spec: SuiteSpec, index: int
) -> tuple[dict[str, list[Question]], dict[str, str]]:
    """By family: its questions, or else why it has none."""
    asked, not_asked = {}, {}
    for name, asker in families.items():
        try:
            asked[name] = asker.ask(candidate, spec, index)
        except NotAsked as reason:
            not_asked[name] = str(reason)
    return asked, not_asked


def _worst(cases: Collection[InputRun]) -> dict[str, float]:
    """Of each measure, the value that comes nearest to failing its gate."""
    worst: dict[str, float] = {}
    for name, value in (pair for case in cases for pair in case.measures.items()):
        worst[name] = (max if name.endswith("error") else min)(value, worst.get(name, value))
    return worst


def _carrier_tokens(plan: SuitePlan, proof: "Proof", seed: str) -> dict[str, dict[str, int]]:
    counts: dict[str, dict[str, int]] = {}
    for encoding in (encoding for encoding in plan.encodings if encoding.level == "explicit"):
        for carrier in get_args(Carrier):
            try:
                changed = EncodingSpec.model_validate(encoding.model_dump() | {"carrier": carrier})
            except ValidationError:  # the encoding lacks a form that this carrier needs
                continue
            text = print_in(codec_for(changed, seed), proof.source, proof.program)
            counts.setdefault(encoding.name, {})[carrier] = count_program_tokens(text)
    return counts
