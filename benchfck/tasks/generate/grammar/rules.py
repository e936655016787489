"""A grammar's choices, parsed once into syntax trees whose names are placeholders."""

from dataclasses import dataclass
from functools import cache

from benchfck.base.errors import InputError, Source, suggest
from benchfck.base.toml import Document
from benchfck.tasks.generate.byte_ranges import values_of
from benchfck.tasks.generate.grammar.grammar_spec import (
    GIVEN,
    LAST,
    OTHER,
    PLACEHOLDERS,
    TABLE,
    THIS,
    GrammarSpec,
)
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.checker import check_program
from benchfck.toolchain.ir.nodes import Block, Expression
from benchfck.toolchain.ir.parser import parse

START_PLACEHOLDERS = frozenset((LAST, OTHER, GIVEN))
# The tables of statements and of first values. No name in a grammar can clash with these.
STATEMENTS, START = "[statements]", "[start]"
_MAX_NAMES = 100

Key = tuple[str, ...]


@dataclass(frozen=True)
class Choice:
    """One line of a table. An expression's tree is a block too: one `output`."""

    tree: Block
    weight: int
    key: Key
    names: tuple[str, ...]
    size: int
    # On average, if each branch goes either way as often.
    work: float
    branches: int

    @property
    def expression(self) -> Expression:
        assert isinstance(self.tree[0], nodes.Output)
        return self.tree[0].value


Tables = dict[str, list[Choice]]


class GrammarRules:
    def __init__(self, spec: GrammarSpec, document: Document) -> None:
        self.spec, self._error = spec, document.error
        self.numbers = {name: values_of(given) for name, given in spec.numbers.items()}
        self.variable_counts, self.body_sizes = values_of(spec.variables), values_of(spec.body)
        for table, names in (("numbers", spec.numbers), ("expressions", spec.expressions)):
            for name in names:
                if name in PLACEHOLDERS or (name in spec.numbers and name in spec.expressions):
                    raise self._error(("grammar", table, name), f"'{name}' already has a meaning")
        texts = {STATEMENTS: (("statements",), spec.statements), START: (("start",), spec.start)}
        named = {name: (("expressions", name), own) for name, own in spec.expressions.items()}
        self._tables: Tables = {
            name: [
                self._choice(("grammar", *key, text), own[text], is_statement=name == STATEMENTS)
                for text in sorted(own)
                if own[text]
            ]
            for name, (key, own) in (texts | named).items()
        }
        self._widths: dict[str, int] = {}
        for name in self._tables:
            self._width(name, ())
        self._check_types()
        self.given = cache(self._given)

    def require_usable(self) -> None:
        """For a grammar that has grown nothing: raise the fault, if it is the grammar's own."""
        if self.spec.chain:
            return
        if not self.given(START_PLACEHOLDERS)[START] and max(self.variable_counts) > self.spec.inputs:
            message = "a first value may read only `last`, `other` and `given`"
            raise self._error(self._tables[START][0].key, message)
        changing = max(self.variable_counts) - (self.spec.inputs if self.spec.keep_inputs else 0)
        if changing == 1 and any({LAST, OTHER} & {*choice.names} for choice in self._tables[STATEMENTS]):
            message = "only one variable changes, so no statement with `last` or `other` can be drawn"
            raise self._error(("grammar", "variables"), message, "raise it")

    def _choice(self, key: Key, weight: int, *, is_statement: bool) -> Choice:
        try:
            program = parse(Source(key[-1] if is_statement else f"output {key[-1]}", ""))
        except InputError as error:
            raise self._error(key, f"this is not IR: {_cause(error)}") from None
        inside = list(nodes.statements_in(program.body))
        kinds = (nodes.Assign, nodes.Store, nodes.If) if is_statement else (nodes.Output,)
        declares = program.inputs or program.parameters or program.procedures
        if declares or not inside or not all(isinstance(statement, kinds) for statement in inside):
            hint = "the variables, the loops and the outputs are added to meet the dials"
            raise self._error(key, "a choice is an expression, or assignments and `if`s", hint)
        names = tuple(nodes.names_in(program.body))
        known = [*PLACEHOLDERS, *self.numbers, *self.spec.expressions]
        if unknown := next((name for name in names if name not in known), None):
            raise self._error(key, f"unknown name '{unknown}'", suggest(unknown, known))
        if any(isinstance(each, nodes.Assign) and each.name not in (THIS, LAST, OTHER) for each in inside):
            raise self._error(key, "only `this`, `last`, `other` and an element of `table` can change")
        branches = sum(isinstance(statement, nodes.If) for statement in inside)
        return Choice(program.body, weight, key, names, len(inside), _work(program.body), branches)

    def _width(self, name: str, trail: tuple[str, ...]) -> int:
        """The most placeholders and numbers that a name can grow into."""
        if name not in self._tables:
            return 1
        for choice in self._tables[name] if name not in self._widths else ():
            if again := next((inner for inner in choice.names if inner in (*trail, name)), None):
                raise self._error(
                    choice.key, f"'{again}' would hold itself", "write out each depth as a name"
                )
            width = sum(self._width(inner, (*trail, name)) for inner in choice.names)
            if width > _MAX_NAMES:
                raise self._error(choice.key, f"this can grow past the limit of {_MAX_NAMES} operands")
            self._widths[name] = max(self._widths.get(name, 1), width)
        return self._widths.setdefault(name, 1)

    def _check_types(self) -> None:
        """Each choice is checked as a little program in which every name is a variable of its type."""
        flags: set[str] = set()
        for name in self._widths:  # a name comes after those that it holds
            choices = self._tables[name]
            if name in self.spec.expressions and self._fault(choices[0], flags, "bool") is None:
                flags.add(name)
            for choice in choices:
                if fault := self._fault(choice, flags, "bool" if name in flags else "u8"):
                    raise self._error(choice.key, fault)

    def _fault(self, choice: Choice, flags: set[str], wanted: nodes.Type) -> str | None:
        declared = [
            nodes.Array(name, (0,))
            if name == TABLE
            else nodes.Let(name, None, nodes.Constant(0, "bool" if name in flags else "u8"))
            for name in dict.fromkeys(choice.names)
        ]
        is_expression = isinstance(choice.tree[0], nodes.Output)
        body = (nodes.Let("", wanted, choice.expression),) if is_expression else choice.tree
        try:
            check_program(nodes.Program((), (), (), (*declared, *body)), Source("", ""))
        except InputError as error:
            return _cause(error)
        return None

    def _given(self, present: frozenset[str]) -> Tables:
        """The choices that can be made where only these placeholders stand for something."""
        tables: Tables = {}
        usable = {*present, *self.numbers}
        for name in self._widths:
            tables[name] = [choice for choice in self._tables[name] if usable.issuperset(choice.names)]
            if tables[name]:
                usable.add(name)
        return tables


def _cause(error: InputError) -> str:
    return str(error).splitlines()[0].split(": ", 1)[-1]


def _work(block: Block) -> float:
    branches = (each for each in block if isinstance(each, nodes.If))
    return len(block) + sum(_work(each.then) + _work(each.otherwise) for each in branches) / 2
