"""Parsing tokens with the LALR(1) table that Lark builds from a grammar.

Every text that is printed is parsed back, and Lark's own loop takes four times as long over it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

from lark import Lark
from lark.lexer import Lexer
from lark.parsers.lalr_analysis import Shift

END = "$END"

# Makes a rule's value from those of its symbols.
Builder = Callable[[list[Any]], Any]


@dataclass(slots=True)
class Token:
    type: str
    value: str
    offset: int


class UnexpectedToken(Exception):
    def __init__(self, token: Token, expected: list[str]) -> None:
        super().__init__(token, expected)
        self.token, self.expected = token, expected


class ParseTable:
    """`builders` are by alias or by rule. A rule with none has one symbol, and passes its value on.

    Raises Lark's GrammarError if one token of lookahead cannot always choose between the rules.
    """

    def __init__(self, grammar: str, start: str, builders: Mapping[str, Builder]) -> None:
        lark = Lark(grammar, parser="lalr", lexer=_NoLexer, start=start, strict=True)
        table = lark.parse_interactive("").parser_state.parse_conf.parse_table
        self._first, self._last = table.start_states[start], table.end_states[start]
        # By state and symbol: the state to go to, or else a rule to reduce by, its size and its builder.
        self._steps: dict[int, dict[str, Any]] = {state: {} for state in table.states}
        for state, actions in table.states.items():
            for symbol, (action, target) in actions.items():
                if action is not Shift:
                    rule = str(target.origin.name)
                    target = rule, len(target.expansion), builders.get(target.alias or rule)
                self._steps[state][str(symbol)] = target
        self._state_after = cache(self._find_state_after)

    def _find_state_after(self, state: int, rule: str, ahead: str) -> int:
        """Where `rule` leads from `state`. Rules that only pass a value on are skipped."""
        while True:
            after: int = self._steps[state][rule]
            step = self._steps[after].get(ahead)
            if not isinstance(step, tuple) or step[-1]:
                return after
            rule = step[0]

    def parse(self, tokens: Iterable[Token], end: int) -> Any:
        """The start rule's value. `end` is the offset at which the text ends. Raises UnexpectedToken."""
        steps, state_after, states = self._steps, self._state_after, [self._first]
        values: list[Any] = []
        for token in chain(tokens, [Token(END, "", end)]):
            ahead = token.type
            step = steps[states[-1]].get(ahead)
            while type(step) is tuple:
                rule, size, build = step
                if size == 1:  # most are, and need no slices
                    values[-1] = build([values[-1]]) if build else values[-1]
                    state = states[-1] = state_after(states[-2], rule, ahead)
                else:
                    first = len(values) - size
                    values[first:] = [build(values[first:])]
                    state = state_after(states[first], rule, ahead)
                    states[first + 1 :] = [state]
                step = steps[state].get(ahead)
            if step is None:
                break
            states.append(step)
            values.append(token)
        if token.type == END and states[-1] == self._last:
            return values[-1]
        raise UnexpectedToken(token, [symbol for symbol in steps[states[-1]] if symbol.isupper()])


class _NoLexer(Lexer):
    """Lark is never given a text."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, text: str) -> Iterator[Any]:  # type: ignore[override]
        return iter(())
