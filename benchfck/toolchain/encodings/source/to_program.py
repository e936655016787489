"""From terms back to the IR."""

from collections import ChainMap
from collections.abc import Mapping, Sequence

from benchfck.toolchain.encodings.source.ops import DECLARATIONS, OPERATORS, PROCEDURES, Term, Unreadable
from benchfck.toolchain.encodings.source.signatures import with_types
from benchfck.toolchain.encodings.source.syntax import Syntax
from benchfck.toolchain.ir import nodes

# Each name that has been made, with its length if it is an array that was made here.
Scope = ChainMap[str, int | None]


class ToProgram:
    """The program is not yet type-checked."""

    def __init__(self, terms: Sequence[Term], syntax: Syntax, meanings: Mapping[str, str]) -> None:
        """`meanings` gives, for a shuffled form, the op that it stands for."""
        self._syntax, self._meanings = syntax, meanings
        # The node that each expression's term stands for, by the term's id.
        self.origins: dict[int, nodes.Expression] = {}
        procedures = tuple(self._procedure(term) for term in terms if term.op in PROCEDURES)
        rest = [term for term in terms if term.op not in (*PROCEDURES, *DECLARATIONS, "pass")]
        first = next((index for index, term in enumerate(rest) if term.op != "input"), len(rest))
        inputs = tuple(nodes.Binding(term.parts[0], offset=term.offset) for term in rest[:first])
        body = self._block(rest[first:], ChainMap({binding.name: None for binding in inputs}))
        self.program = with_types(nodes.Program((), inputs, procedures, body))

    def _procedure(self, term: Term) -> nodes.Procedure:
        name, arguments, body = term.parts
        bindings = tuple(
            nodes.Binding(each.parts[0], "array" if each.op == "array_argument" else "u8", offset=each.offset)
            for each in arguments
        )
        block = self._block(body, ChainMap({binding.name: None for binding in bindings}))
        if "void_procedure" in self._syntax.forms:
            has_result = term.op == "procedure"
        else:
            statements = nodes.statements_in(block)
            has_result = any(isinstance(each, nodes.Return) and each.value for each in statements)
        return nodes.new_procedure(name, bindings, "u8" if has_result else None, block, offset=term.offset)

    def _block(self, block: Sequence[Term], scope: Scope) -> nodes.Block:
        return tuple([self._statement(term, scope) for term in block if term.op != "pass"])

    def _statement(self, term: Term, scope: Scope) -> nodes.Statement:
        op, parts, at = term.op, term.parts, term.offset
        match op:
            case "let" | "assign":
                name, value = parts[0], self._value(parts[1], scope)
                if op == "assign" and (name in scope or not self._syntax.let_is_assign):
                    return nodes.Assign(name, value, offset=at)
                scope[name] = None
                return nodes.Let(name, None, value, offset=at)
            case "output":
                return nodes.Output(self._value(parts[0], scope), offset=at)
            case "while":
                body = self._block(parts[1], scope.new_child())
                return nodes.While(self._value(parts[0], scope), body, offset=at)
            case "if" | "if_else":
                otherwise = self._block(parts[2], scope.new_child()) if op == "if_else" else ()
                for branch in reversed(parts[-1]):
                    otherwise = (self._if(branch, otherwise, scope),)
                return self._if(term, otherwise, scope)
            case "store":
                index = self._index(parts[0], parts[1], scope)
                return nodes.Store(parts[0], index, self._value(parts[2], scope), offset=at)
            case "array" | "filled_array":
                return self._array(term, scope)
            case "for" | "for_from_zero":
                start = self._value(parts[3], scope) if op == "for" else nodes.Constant(0, offset=at)
                body = self._block(parts[2], scope.new_child({parts[0]: None}))
                return nodes.For(parts[0], start, self._value(parts[1], scope), body, offset=at)
            case "break":
                return nodes.Break(offset=at)
            case "continue":
                return nodes.Continue(offset=at)
            case "return":
                return nodes.Return(self._value(parts[0], scope), offset=at)
            case "leave":
                return nodes.Return(None, offset=at)
            case "perform":
                return nodes.Perform(self._call(term, scope), offset=at)
            case "input":
                raise Unreadable("input is read only at the start of the program", at)
            case _ if op in PROCEDURES + DECLARATIONS:
                raise Unreadable(f"a '{op}' belongs outside every block", at)
            case _:
                raise AssertionError(f"the statement '{op}' is not read")

    def _if(self, term: Term, otherwise: nodes.Block, scope: Scope) -> nodes.If:
        then = self._block(term.parts[1], scope.new_child())
        return nodes.If(self._value(term.parts[0], scope), then, otherwise, offset=term.offset)

    def _array(self, term: Term, scope: Scope) -> nodes.Statement:
        name, given, length = term.parts
        values = [self._value(value, scope) for value in given]
        if term.op == "filled_array":
            if any(value.op != "number" for value in given):
                raise Unreadable("only a number can fill an array", term.offset)
            values *= length
        if length not in (None, len(values)) or not 1 <= len(values) <= 256:
            raise Unreadable("an array holds 1 to 256 values, as many as its length says", term.offset)
        scope[name] = len(values)
        return nodes.new_array(name, values, offset=term.offset)

    def _index(self, array: str, index: Term, scope: Scope) -> nodes.Expression:
        """The IR takes an index modulo the length by itself, so `m[i % 8]` is its `m[i]`."""
        is_remainder = self._meanings.get(index.op, index.op) == "remainder"
        lengths = [("number", scope.get(array)), ("length", array)]
        wraps = is_remainder and any(index.parts[1].same_as(*length) for length in lengths)
        return self._value(index.parts[0] if wraps else index, scope)

    def _call(self, term: Term, scope: Scope) -> nodes.Call:
        name, arguments = term.parts
        return nodes.Call(name, tuple(self._value(each, scope) for each in arguments), offset=term.offset)

    def _value(self, term: Term, scope: Scope) -> nodes.Expression:
        self.origins[id(term)] = node = self._node(term, scope)
        return node

    def _node(self, term: Term, scope: Scope) -> nodes.Expression:
        op, parts, at = term.op, term.parts, term.offset
        match op:
            case "variable":
                return nodes.Name(parts[0], offset=at)
            case "number":
                return nodes.Constant(parts[0], offset=at)
            case "wrap":
                return self._value(parts[0], scope)
            case "element":
                return nodes.Element(parts[0], self._index(parts[0], parts[1], scope), offset=at)
            case "true" | "false":
                return nodes.Constant(int(op == "true"), "bool", offset=at)
            case "not" | "negate":
                return nodes.Unary("not" if op == "not" else "-", self._value(parts[0], scope), offset=at)
            case "u8":
                return nodes.Call("u8", (self._value(parts[0], scope),), offset=at)
            case "length":
                return nodes.Length(parts[0], offset=at)
            case "call":
                return self._call(term, scope)
            case _:
                operator = OPERATORS[self._meanings.get(op, op).removeprefix("safe_")]
                left, right = self._value(parts[0], scope), self._value(parts[1], scope)
                return nodes.Binary(operator, left, right, offset=at)
