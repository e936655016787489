"""Verifying a frozen suite of programs: its prompts, its keys, its report and its secrecy."""

from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import lru_cache
from itertools import zip_longest

from benchfck.addons.audit import leaks
from benchfck.addons.audit.audit import check_report, items_with_tasks
from benchfck.base.errors import CheckFailed, InputError, Mismatch, require
from benchfck.registries import ASKERS
from benchfck.tasks.answers.family import PROGRAM_VARIABLES
from benchfck.tasks.answers.scoring import score_reply
from benchfck.tasks.generate.dial_measures import dials_of
from benchfck.tasks.generate.listing import Listing, function_of, read_listing
from benchfck.tasks.generate.rerunning import printed_by
from benchfck.tasks.generate.suite_plan import SuitePlan, frozen_plan
from benchfck.tasks.generate.traces.solutions import worked_solution
from benchfck.tasks.suite import suite_records as records
from benchfck.tasks.suite.dials import DIALS
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import FrozenTask, Item, Key, TaskInfo
from benchfck.tasks.suite.templates import RENDERER_VERSION, Template
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec
from benchfck.toolchain.ir.comparing import Disagreement, check_by_walking
from benchfck.toolchain.ir.trace import trace
from benchfck.toolchain.ir.walker import Walked

_INFO_FIELDS = [field.name for field in fields(TaskInfo)]


def verify_programs(suite: FrozenSuite, progress: Callable[[int, int], None]) -> str:
    """One line on what was checked. Raises CheckFailed at the first fault."""
    if not suite.has_private:
        count = sum(1 for _ in _checked_tasks(suite))
        return f"{count:,} prompts match their templates; checking keys needs private/"
    plan = frozen_plan(suite)
    encodings = {encoding.name: encoding for encoding in plan.encodings}
    for done, (item, tasks) in enumerate(items_with_tasks(suite, _checked_tasks(suite)), 1):
        read_back: dict[tuple[str, ...], Listing] = {}
        for task, key in tasks:
            try:
                template, encoding = suite.templates[task.template_id], encodings[task.encoding]
                leaks.check_task(task, key, item, template, plan.label(item.constructor))
                shown = (task.encoding, task.twin, *(str(task.variables.get(n)) for n in PROGRAM_VARIABLES))
                if shown not in read_back:
                    read_back[shown] = _read_back(task, item, encoding)
                _check_key(plan, task, key, item, read_back[shown])
                _check_wording(task, key, template, encoding)
            except (Mismatch, Disagreement, InputError, LookupError) as problem:
                missing = "it lacks " if isinstance(problem, KeyError) else ""
                raise CheckFailed(f"{suite.folder}: {task.task_id}: {missing}{problem}") from None
        progress(done, suite.manifest.items)
    if leak := next(leaks.leaks_in_files(suite, plan), None):
        raise CheckFailed(f"{suite.folder}: leak: {leak}")
    check_report(suite, plan)
    return (
        f"{suite.manifest.tasks:,} keys derived again from the printed programs; "
        "the validation report matches the items; no leak in public/"
    )


def _check_key(plan: SuitePlan, task: FrozenTask, key: Key, item: Item, listing: Listing) -> None:
    asker = ASKERS[task.family]
    data = asker.input_of(task, key, item)
    is_own = data in item.all_inputs and task.variables.get("input", data) == data
    require(is_own, "the prompt's input is not the item's")
    asker.check(task, key, item, listing)
    if not item.brainfuck:
        _walk(item.drawn.ir, bytes(data))
    if not plan.spec.tiers:
        recorded = {dial.name: getattr(task, dial.name) for dial in DIALS}
        measured = _dials(item.drawn.ir, bytes(data), frozenset(plan.tiers[item.tier - 1].dials))
        require(recorded == dict.fromkeys(recorded) | measured, "its dials are not those of its run")
    require(score_reply(key, key.answer).strict_exact.correct, "the key's own answer does not score")


def _check_wording(task: FrozenTask, key: Key, template: Template, encoding: EncodingSpec) -> None:
    scoring = {name: getattr(key, name) for name in template.scoring}
    require(scoring == template.scoring, "its key is not scored as its template says")
    for example in task.variables.get("examples", ()):
        require(example["program"] != task.variables["program"], "it is its own worked example")
        answer = example["solution"].rpartition("\n")[2]
        worked_solution(task.family, encoding, task.variables | example, answer)  # raises if that is wrong


def _read_back(task: FrozenTask, item: Item, encoding: EncodingSpec) -> Listing:
    """The program, from nothing but what the prompt shows."""
    own = item.twins[task.twin] if task.twin else item.programs[task.encoding]
    require(task.variables["program"] == own, "the prompt's program is not the item's")
    listing = read_listing(encoding, task.variables)
    if task.renderer_version == RENDERER_VERSION:
        is_its_legend = task.variables["legend"] == listing.variables["legend"]
        require(is_its_legend, "the legend is not that of the symbols in use")
    if isinstance(listing.program, str):
        same = bool(task.twin) or listing.program == item.brainfuck
    else:
        source = function_of(item.drawn.ir)
        same = (
            listing.program == source.program
            or not source.run.printed.differs_from(printed_by(listing.program, len(item.input))).any()
        )
    require(same, "the encodings are not the same program")
    return listing


@lru_cache(maxsize=128)  # every encoding and wording of a question is about the same run
def _walk(ir: str, data: bytes) -> None:
    function = function_of(ir)
    run = trace(function.flat, [*data])
    check_by_walking(function.program, [*data], Walked(run.output, run.work, run.work_at))


@lru_cache(maxsize=128)
def _dials(ir: str, data: bytes, wanted: frozenset[str]) -> dict[str, int]:
    return dials_of(trace(function_of(ir).flat, [*data]), wanted)


def _checked_tasks(suite: FrozenSuite) -> Iterator[FrozenTask]:
    count = 0
    for count, (task, entry) in enumerate(zip_longest(suite.tasks(), suite.index()), 1):
        try:
            require(task and entry, "the tasks and the index differ in length")
            require(all(getattr(task, n) == getattr(entry, n) for n in _INFO_FIELDS), "the index differs")
            require(task.template_id in suite.templates, "its template is not in the suite")
            template = suite.templates[task.template_id]
            require(template.sha256 == task.template_sha256, "its template has another checksum")
            require(template.gave_task(task), "the prompt is not what its template renders")
        except (Mismatch, InputError) as problem:
            raise CheckFailed(f"{suite.path(records.TASKS)}:{count}: {problem}") from None
        yield task
    if count != suite.manifest.tasks:
        stated = suite.manifest.tasks
        raise CheckFailed(f"{suite.folder}: it has {count:,} tasks, and its manifest says {stated:,}")
