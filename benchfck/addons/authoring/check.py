"""Validating one spec of any kind, and showing a sample of what it gives."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from benchfck.addons.authoring.cases import CASE_SUFFIX, load_case
from benchfck.addons.authoring.catalogue import MODELS
from benchfck.addons.authoring.real_language import run_encoding, trial_programs
from benchfck.addons.authoring.samples import sample_prompts
from benchfck.addons.authoring.selfcheck_shards import check_member
from benchfck.addons.authoring.snapshots import snapshots
from benchfck.addons.questions.question_suite import make_plan
from benchfck.base.columns import columns
from benchfck.base.domain import domain
from benchfck.base.errors import CheckFailed, InputError, Source, hint_line, suggest
from benchfck.base.specs import KINDS, Kind, load_document, shipped_specs, validate
from benchfck.base.toml import MAX_NESTING, Document, read_toml
from benchfck.registries import ASKERS
from benchfck.tasks.generate.constructor import load_constructor
from benchfck.tasks.generate.constructor_spec import ConstructorSpec
from benchfck.tasks.generate.items import Attempts, make_item
from benchfck.tasks.generate.suite_plan import SuitePlan, Tier, load_plan
from benchfck.tasks.suite.distinct import require_distinct_in_any_suite
from benchfck.tasks.suite.suite_records import Item
from benchfck.tasks.suite.templates import load_template
from benchfck.toolchain.compiler.equivalence import Proof, prove
from benchfck.toolchain.compiler.lowerings import LOWERINGS
from benchfck.toolchain.compiler.pipeline import Stage, lower
from benchfck.toolchain.compiler.pipeline_spec import PipelineSpec
from benchfck.toolchain.encodings.codec import codec_for, print_in
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec, load_encoding
from benchfck.toolchain.encodings.legend import legend
from benchfck.toolchain.encodings.source.source_codec import SourceCodec
from benchfck.toolchain.ir.checker import load_program
from benchfck.toolchain.ir.constructs import CONSTRUCTS
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.machine.program import STEP_CAP

_SAMPLE_IR = "input x\noutput 3 * x\n"
_SAMPLE_PROGRAM, _SAMPLE_INPUT = ",[->>+++<<]>>.", [2]
_SAMPLE_QUESTION = {
    "question": "Which number is even?",
    "context": "",
    "options": ["1", "2"],
    "labels": ["A", "B"],
}
DEFAULT_SUITE, UNPADDED_SUITE = "quick", "grown"
ALGORITHM_SUITE, CHAIN_SUITE = "workloads", "ladder-depth"
_PROGRAMS_CHECKED = 10
_ITEMS_TRIED = 8
_TIERS_TRIED = 4


def check_spec(reference: str, kind: str | None, base_suite: str, run: bool = False) -> Iterator[str]:
    """The lines of the sample. What the spec does not set comes from `base_suite`.

    With `run`, an encoding's text is also run by the command that the spec names.
    """
    is_case = reference.lower().endswith((CASE_SUFFIX, ".ir"))
    if run and (is_case or (kind or _kind_of(reference)) != "encoding"):
        hint = "for a suite, compile it and use `benchfck verify DIR --run`"
        raise InputError(f"--run is for an encoding, and {reference} is not one{hint_line(hint)}")
    if is_case:
        yield snapshots(load_case(Path(reference)))["outputs.txt"]
        yield f"ok: {reference} compiles, and every pass and encoding agrees with it"
        return
    if kind and kind not in KINDS:
        raise InputError(f"there is no kind of spec called '{kind}'{hint_line(suggest(kind, KINDS))}")
    found = next((known for known in KINDS if known == kind), None) or _kind_of(reference)
    document = load_document(reference, found)
    yield from _SAMPLERS[found](document, load_plan(load_document(base_suite, "suite")))
    if found == "encoding":
        yield from _against_the_language(load_encoding(document), run)
    yield f"ok: {reference} is a valid {found}"


def _against_the_language(spec: EncodingSpec, run: bool) -> Iterator[str]:
    if run:
        yield f"ok: {run_encoding(spec, trial_programs())}"
    elif spec.runner:
        yield f"note: it has not been run. With --run, this command runs {spec.runner.shown} on its text"
    elif spec.level == "source":
        advice = "If it stands for a real language, add a [runner] and pass --run"
        yield f"note: it has not been run, only read back by its own forms. {advice}"


def _kind_of(reference: str) -> Kind:
    """By its keys or, where it has only those that every kind has, by what it extends."""
    folder = Path()
    for _ in range(MAX_NESTING):
        for kind in KINDS:
            if reference.casefold() in map(str.casefold, shipped_specs(kind)):
                return kind
        path = folder / reference
        keys = read_toml(path).data
        fits = Counter({kind: len(keys.keys() & MODELS[kind].model_fields.keys()) for kind in KINDS})
        if "questions" in keys:
            return "suite"
        (best, most), (_, second) = fits.most_common(2)
        if most > second:
            return best
        if not isinstance(keys.get("extends"), str):
            raise InputError(f"{path}: its keys do not say what kind of spec it is\n  hint: pass --kind")
        folder, reference = path.parent, keys["extends"]
    return "suite"  # a cycle, which loading names


def _sample() -> Proof:
    source = load_program(Source(_SAMPLE_IR))
    stages = [Stage("source", "ir", source), Stage("sample", "tape", _SAMPLE_PROGRAM)]
    return prove(stages, interpret(source, domain(1)).printed, domain(1), STEP_CAP)


def _encoding(document: Document, base: SuitePlan) -> Iterator[str]:
    spec = load_encoding(document)
    for index in range(_PROGRAMS_CHECKED):
        check_member("check", index, base.pipeline, [spec])
    codec = codec_for(spec, 0)
    yield f"Legend:\n{legend(codec)}\n"
    proof = _sample()
    shown = f"The IR\n{_SAMPLE_IR}" if spec.level == "source" else f"The Brainfuck {proof.program} "
    yield f"{shown}reads:\n{print_in(codec, proof.source, proof.program)}\n"
    if isinstance(codec, SourceCodec):
        lacking = [name for name in CONSTRUCTS if name not in codec.syntax.constructs and name != "order"]
        if lacking:
            yield f"note: a program is first rewritten to do without: {', '.join(lacking)}"


def _pipeline(document: Document, base: SuitePlan) -> Iterator[str]:
    spec = validate(PipelineSpec, document)
    for index in range(_PROGRAMS_CHECKED):
        check_member("check", index, spec, [])
    yield from map(Stage.dump, lower(load_program(Source(_SAMPLE_IR)), spec, 0))
    yield "Lowerings; this pipeline uses those marked with *"
    marks = {
        kind: [f"{way}*" if way in spec.lowerings.get(kind, ways) else way for way in ways]
        for kind, ways in LOWERINGS.items()
    }
    yield from columns([(f"  {kind}", " ".join(ways)) for kind, ways in marks.items()])


def _template(document: Document, base: SuitePlan) -> Iterator[str]:
    template = load_template(document)
    if template.family not in ASKERS:
        require_distinct_in_any_suite(template, _SAMPLE_QUESTION)
        yield template.render(_SAMPLE_QUESTION)
        return
    base = replace(base, templates=[template])
    base.require_buildable()
    for encoding in base.encodings:
        for _, prompt, key in sample_prompts(_sample(), _SAMPLE_INPUT, codec_for(encoding, 0), base):
            yield f"== in {encoding.name} ==\n{prompt}\n" + (f"\nKey: {key}\n" if key else "")


def _constructor(document: Document, base: SuitePlan) -> Iterator[str]:
    constructor = load_constructor(document)
    if base.spec.name == DEFAULT_SUITE and not constructor.spec.reference:
        # The default suite pads, and asks for an expression. This constructor is not meant for that.
        base = _unpadded_suite(constructor.spec)
    base = replace(base, constructors=[constructor]).fitted()
    item, fitting = _first_item(base)
    yield f"{item.drawn.ir.strip()}\n"
    if item.drawn.reference:
        yield f"Reference: {item.drawn.reference}"
    if item.brainfuck:
        yield f"On input {item.input} it prints {item.output} after {item.drawn.measures['steps']:,} steps:"
        yield item.brainfuck
    else:
        yield f"On input {item.input} it prints {item.output}."
    for dial in fitting[0].dials:
        values = ", ".join(dict.fromkeys(str(tier.dials[dial]) for tier in fitting))
        yield f"In the suite '{base.spec.name}' it is offered {dial} {values}."
    yield "\n`benchfck census` shows how often its draws pass the gates."


def _first_item(suite: SuitePlan) -> tuple[Item, list[Tier]]:
    """An item of the lowest tier that gives one, and the constructor's tiers from there up."""
    fitting = [tier for tier in suite.tiers if suite.constructors_of(tier)]
    replace(suite, tiers=fitting or suite.tiers).require_buildable()
    failures = []
    for place, tier in enumerate(fitting[:_TIERS_TRIED]):
        try:
            made = make_item(replace(suite, tiers=[tier._replace(number=1)]), 0, Attempts())
            return made.item, fitting[place:]
        except CheckFailed as error:
            failures.append(error)
    raise CheckFailed(
        f"the spec is well formed, but gives no item in the suite '{suite.spec.name}': {failures[0]}"
    )


def _unpadded_suite(spec: ConstructorSpec) -> SuitePlan:
    """The shipped suite whose constructors are most like this one."""
    if spec.grammar and spec.grammar.chain:
        return load_plan(load_document(CHAIN_SUITE, "suite"))
    if spec.ir and (spec.kind or spec.solve or spec.grammar):
        return load_plan(load_document(ALGORITHM_SUITE, "suite"))
    data = load_document(UNPADDED_SUITE, "suite").data
    suite = load_plan(Document(data if spec.grammar else data | {"dials": {}}))
    if spec.families:
        return suite
    asked = [each for each in suite.templates if not suite.askers[each.family].needs_reference]
    return replace(suite, templates=asked)


def _suite(document: Document, base: SuitePlan) -> Iterator[str]:
    if "questions" in document.data:
        questions = make_plan(document)
        task, key = next(iter(questions.tasks(*questions.chosen[0])))
        yield f"{task.prompt}\n\nKey: {key.answer}\n\n{len(questions.chosen):,} questions"
        return
    plan = load_plan(document).fitted()
    plan.require_buildable()
    made = [make_item(plan, index, Attempts()) for index in range(min(plan.spec.count, _ITEMS_TRIED))]
    for task, key in made[0].tasks[:1]:
        yield f"{task.prompt}\n\nKey: {key.answer}\n"
    rows = [
        ("items", f"{plan.spec.count:,}, of which the first {len(made)} were tried"),
        ("constructors", ", ".join(constructor.spec.name for constructor in plan.constructors)),
        ("encodings", ", ".join(encoding.name for encoding in plan.encodings)),
        ("templates", ", ".join(template.id for template in plan.templates)),
        ("tiers", ", ".join(map(str, plan.spec.tiers)) or str(len(plan.tiers))),
        *((dial, ", ".join(map(str, values))) for dial, values in plan.spec.dials if values),
    ]
    yield from columns(rows)


_SAMPLERS: dict[Kind, Callable[[Document, SuitePlan], Iterator[str]]] = {
    "suite": _suite,
    "encoding": _encoding,
    "constructor": _constructor,
    "pipeline": _pipeline,
    "template": _template,
}
