"""The printer and the parser of a source-level spec, which is refused if it is incomplete or ambiguous."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from lark import GrammarError

from benchfck.base.errors import suggest
from benchfck.base.specs import Invalid
from benchfck.toolchain.encodings.source.grammar import Parser, Scanner
from benchfck.toolchain.encodings.source.ops import (
    BRANCHING,
    EXPRESSIONS,
    FOR_LOOPS,
    OPS,
    PARTS,
    STATEMENTS,
    Term,
    Unreadable,
)
from benchfck.toolchain.encodings.source.syntax import PLACEHOLDER, Syntax
from benchfck.toolchain.encodings.source.term_printer import Printer

_BUILT: dict[str, "Language"] = {}
_MAY_BE_LEFT_OUT = {("array", "length"), ("program", "definitions")}
_SEVEN = Term("number", (7,))


class Language:
    """It is built once, and shared by every item. Raises Invalid."""

    def __init__(self, syntax: Syntax) -> None:
        _check_complete(syntax)
        self.syntax = syntax
        self.printer = Printer(syntax)
        self.parser = _checked_parser(syntax, self.printer)

    def __reduce__(self) -> tuple[Any, ...]:
        """The parser cannot be pickled, so a worker builds its own, once."""
        return language_of, (self.syntax,)


def language_of(syntax: Syntax) -> Language:
    if (key := repr(syntax)) not in _BUILT:
        _BUILT[key] = Language(syntax)
    return _BUILT[key]


def _check_complete(syntax: Syntax) -> None:
    needed = [op for op in OPS if OPS[op].required]
    needed += ["group"] if syntax.tiers else []
    needed += ["pass"] if syntax.by_lines else []
    needed += ["void_declaration"] if {"declaration", "void_procedure"} <= syntax.forms.keys() else []
    if missing := [op for op in needed if op not in syntax.forms]:
        hint = f'add a line such as {missing[0]} = "{" ".join([missing[0], *_braced(missing[0])])}"'
        raise Invalid(f"there is no form for {', '.join(map(repr, missing))}", "ops", hint=hint)
    for op in syntax.forms:
        _check_form(syntax, op)
    listed = [op for tier in syntax.precedence for op in tier]
    operators = [op for op in EXPRESSIONS if op != "group"]
    for op in listed:
        if op not in operators or listed.count(op) > 1:
            problem = "is listed twice" if op in operators else "is not an operator"
            raise Invalid(f"'{op}' {problem}", "precedence", hint=suggest(op, {*operators} - {op}))
    if PLACEHOLDER.findall(syntax.variable) not in (["name"], ["number"]) or re.search(
        r"\s", syntax.variable
    ):
        raise Invalid("this holds {name} or {number} once, and no space", "variable", hint='try "v{number}"')
    for op in syntax.forms:
        if op.startswith("safe_") and "wrap" not in syntax.forms:
            raise Invalid("this applies only where there is a form for 'wrap'", "ops", op)
    for op, operator in syntax.binds_as.items():
        if not any(operator in tier for tier in syntax.tiers):
            message = f"'{operator}' is not an operator in `precedence`"
            raise Invalid(message, "binds_as", op, hint=suggest(operator, listed))
    for op in FOR_LOOPS:
        if syntax.forms.get(op, "").count("{name}") > 1 and syntax.tiers and op not in syntax.binds_as:
            hint = f'if it is compared with {{name}}, add binds_as = {{ {op} = "less" }}'
            raise Invalid("say how tightly {stop} must bind", "ops", op, hint=hint)


def _braced(op: str) -> list[str]:
    return [f"{{{operand}}}" for operand in OPS[op].operands]


def _check_form(syntax: Syntax, op: str) -> None:
    form, operands = syntax.forms[op], OPS[op].operands
    found = PLACEHOLDER.findall(form)
    for operand in found:
        if operand not in operands:
            hint = (
                f"{suggest(operand, operands) or 'it has no operand'} (as plain text, write {{ {operand} }})"
            )
            raise Invalid(f"'{op}' has no {{{operand}}}", "ops", op, hint=hint)
        if found.count(operand) > 1 and not (op in FOR_LOOPS and operand == "name"):
            raise Invalid(f"{{{operand}}} appears twice in {form!r}", "ops", op)
    blocks = [f"{{{operand}}}" for operand in found if operands[operand] == "block"]
    for operand in operands:
        if operand not in found and (op, operand) not in _MAY_BE_LEFT_OUT:
            raise Invalid(f"{form!r} loses {{{operand}}}", "ops", op, hint=f"add {{{operand}}} to it")
    if "\n" in form and not blocks:
        raise Invalid("only a form with a block may have several lines", "ops", op)
    if syntax.by_lines:
        for line in form.split("\n"):
            is_block = any(block in line for block in blocks)
            if line.strip() not in blocks if is_block else line[:1].isspace():
                message = (
                    'with layout = "lines", a block has a line of its own, and no other line is indented'
                )
                raise Invalid(message, "ops", op)


def _checked_parser(syntax: Syntax, printer: Printer) -> Parser:
    """The parser, once it has read back every op inside, and after, every other."""
    samples = [(terms, printer.program([], terms, {})) for terms in _samples(syntax)]
    try:
        parser = Parser(syntax)
    except GrammarError as conflict:
        raise _clash(syntax, printer, samples, str(conflict)) from None
    for terms, text in samples:
        try:
            outcome = f"it reads back as {_spelt(parser.parse(text))}"
        except Unreadable as error:
            outcome = f"it cannot be read back: {error}"
        if outcome != f"it reads back as {_spelt(terms)}":
            message = f"{_spelt(terms)} is printed as {_shown(printer, terms)!r}, and {outcome}"
            raise Invalid(message, "ops", _subject(terms), hint="put a space between words that run together")
    return parser


def _clash(syntax: Syntax, printer: Printer, samples: list[tuple[list[Term], str]], conflict: str) -> Invalid:
    hint = (
        'give each form a word or bracket of its own, list operators in `precedence`, or set layout = "lines"'
    )
    scanner, seen = Scanner(syntax), dict[tuple[str, ...], list[Term]]()
    for terms, text in samples:
        try:
            other = seen.setdefault(tuple(token.type + token.value for token in scanner.tokens(text)), terms)
        except Unreadable:
            continue
        if _spelt(other) != _spelt(terms):
            message = f"{_shown(printer, terms)!r} reads both as {_spelt(other)} and as {_spelt(terms)}"
            return Invalid(message, "ops", _subject(terms), hint=hint)
    # No two samples share a text, but the parser sees only one token ahead.
    ops = [op for op in dict.fromkeys(re.findall(r"op_(\w+)", conflict)) if op != "program"]
    examples = " and ".join(f"'{op}', as in {printer.sample(_simplest(syntax, op))!r}," for op in ops[:2])
    after = [
        text for text, kind in scanner.literals.items() if re.search(rf"[Tt]erminal\W+{kind}\b", conflict)
    ]
    token = f"the next token, {after[0]!r}," if after else "the next token"
    message = f"{token} does not tell whether {examples or 'a form'} has ended"
    return Invalid(message, "ops", *ops[:1], hint=hint)


def _simplest(syntax: Syntax, op: str, **given: Any) -> Term:
    name = PLACEHOLDER.sub(lambda match: "x" if match[1] == "name" else "0", syntax.variable)
    variable = Term("variable", (name,))
    arguments = [Term(kind, (name,)) for kind in ("argument", "array_argument") if kind in syntax.forms]
    values: dict[str, Any] = {"name": name, "names": 2 * arguments, "numbers": [_SEVEN] * 2, "length": 2}
    values |= {"expression": variable, "expressions": [variable] * 2, "block": [Term("output", (variable,))]}
    written = dict(syntax.operands(op))
    kinds = OPS[op].operands.items()
    parts = [given.get(operand, values[kind]) if operand in written else None for operand, kind in kinds]
    return Term(op, (*parts, given.get("branches", [])) if op in BRANCHING else tuple(parts))


def _samples(syntax: Syntax) -> Iterator[list[Term]]:
    skipped = ("group", "let") if syntax.let_is_assign else ("group",)
    ops = [op for op in syntax.forms if op not in skipped]
    expressions = [_SEVEN, *(_simplest(syntax, op) for op in ops if op in EXPRESSIONS)]
    statements = [_simplest(syntax, op) for op in ops if op in STATEMENTS]
    yield from ([_simplest(syntax, "output", value=expression)] for expression in expressions)
    yield from ([statement] for statement in statements)
    inner: dict[str, list[Any]] = {"expression": expressions, "block": [[s] for s in statements]}
    if "else_if" in ops:
        branches = [_simplest(syntax, "else_if")] * 2
        yield from ([_simplest(syntax, op, branches=branches)] for op in BRANCHING)
    for op in (op for op in ops if op not in PARTS):
        for operand, kind in OPS[op].operands.items():
            for term in (_simplest(syntax, op, **{operand: part}) for part in inner.get(kind, [])):
                yield [term if op in STATEMENTS else _simplest(syntax, "output", value=term)]
    yield from map(list, product(statements, repeat=2))


def _subject(terms: list[Term]) -> str:
    """The op that a sample is about."""
    op, parts = terms[-1].op, terms[-1].parts
    return parts[0].op if op == "output" and parts[0].op in OPS else op


def _shown(printer: Printer, terms: list[Term]) -> str:
    return "\n".join(map(printer.sample, terms))


def _spelt(part: Any) -> str:
    """A tree in a notation that cannot be misread, such as `output(add(x, 7))`."""
    if isinstance(part, Term):
        inner = ", ".join(_spelt(own) for own in part.parts if own is not None and own != [])
        return inner if part.op in ("variable", "number", "argument") else f"{part.op}({inner})"
    if isinstance(part, list):
        return "[" + ", ".join(map(_spelt, part)) + "]"
    return str(part)
