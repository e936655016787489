"""What the families share to sort a wrong answer into a kind: flawed runs that give that very answer."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from benchfck.base.errors import InputError, Source
from benchfck.tasks.answers.json_answers import NUMBER
from benchfck.tasks.answers.task_records import FrozenTask, Item, Key
from benchfck.toolchain.encodings.codec import usual_codec
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.machine.flawed import Flaw, FlawedMachine

NO_WRAP, EXTRA_TRIP, MISSED_TRIP, WRONG_BRANCH = "no_wrap", "extra_trip", "missed_trip", "wrong_branch"
USUAL_MEANINGS, POINTER, STOPPED_EARLY = "usual_meanings", "pointer_off_by_one", "stopped_early"
UNEXPLAINED = "unexplained"

# A pointer that slips is tried after every step, so only in a short run.
MAX_STEPS_FOR_SLIPS = 2048
# With one wrong number and hundreds of flawed runs, one of them would match by luck.
_LUCK = 0.05

Suspects = Iterable[tuple[str, Callable[[], Iterable[str]]]]


@dataclass(frozen=True)
class WrongAnswer:
    task: FrozenTask
    key: Key
    item: Item
    encoding: EncodingSpec
    # In the spelling of a perfect reply.
    answer: str

    @property
    def only_unwrapped(self) -> bool:
        """Whether it would be right if its numbers were taken modulo 256, such as 260 for 4."""
        given, right = NUMBER.findall(self.answer), NUMBER.findall(self.key.answer)
        return [str(int(number[:40]) % 256) for number in given] == right

    @property
    def is_cut_short(self) -> bool:
        given, right = NUMBER.findall(self.answer), NUMBER.findall(self.key.answer)
        return 0 < len(given) < len(right) and given == right[: len(given)]

    def first_match(self, suspects: Suspects) -> str:
        """A suspect is a kind and the answers that it can give. One that luck could match is passed over."""
        pairs = zip_longest(NUMBER.findall(self.answer), NUMBER.findall(self.key.answer))
        room = _LUCK * 256 ** min(4, max(1, sum(given != right for given, right in pairs)))
        for kind, answers in suspects:
            possible = {*answers()} - {self.key.answer}
            if len(possible) <= room:
                room -= len(possible)
                if self.answer in possible:
                    return kind
        return UNEXPLAINED

    def misread(self, brainfuck: str) -> Iterator[str | Program]:
        """The program for a reader who gives a shuffled encoding's symbols their usual meanings."""
        if not self.encoding.shuffle:
            return
        usual, shown = usual_codec(self.encoding), self.task.variables["symbols"]
        if self.encoding.level == "tape":
            meanings = {symbol: op for op, symbol in usual.symbols.items()}
            yield brainfuck.translate({ord(op): meanings[symbol] for op, symbol in shown.items()})
            return
        try:
            yield usual.parse(Source(self.task.variables["program"]))
        except InputError:  # read that way, it is no program
            return


def slipping_machines(brainfuck: str, steps: int) -> Iterator[FlawedMachine]:
    for step in range(steps if steps <= MAX_STEPS_FOR_SLIPS else 0):
        yield FlawedMachine(Flaw(slips_after=step), brainfuck)
