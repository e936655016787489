"""The table of a flat program while it is being written, and the slots that its rows name."""

from benchfck.toolchain.ir.nodes import MAX_CALL_DEPTH
from benchfck.toolchain.ir.opcodes import COLUMNS, JUMP, NO_UNIT, TARGET


class Rows:
    def __init__(self) -> None:
        self.cells: list[int] = []

    def __len__(self) -> int:
        return len(self.cells) // COLUMNS

    def add(
        self, operation: int, target: int, left: int, right: int, length: int = 0, unit: int = NO_UNIT
    ) -> int:
        self.cells += operation, target, left, right, length, unit
        return len(self.cells) // COLUMNS - 1

    def jump(self, row: int = 0) -> int:
        return self.add(JUMP, row, 0, 0)

    def set(self, row: int, column: int, value: int) -> None:
        self.cells[COLUMNS * row + column] = value

    def land(self, *jumps: int) -> None:
        """These jumps go to the next row that is written."""
        for jump in jumps:
            self.set(jump, TARGET, len(self))


class Slots:
    """The main program's slots come first. Then comes a frame, which is repeated for each depth of call."""

    def __init__(self) -> None:
        self.initial: list[int] = []
        self.named: dict[str, int] = {}
        self._constants: dict[int, int] = {}
        # The main program's, once the frame has begun.
        self._main_names: dict[str, int] = {}
        self._main_size = 0

    def new(self, value: int = 0) -> int:
        self.initial.append(value)
        return len(self.initial) - 1

    def variable(self, name: str) -> int:
        """No name hides another, so variables of the same name never live at once, and can share a slot."""
        if name not in self.named:
            self.named[name] = self.new()
        return self.named[name]

    def constant(self, value: int) -> int:
        if value not in self._constants:
            self._constants[value] = self.new(value)
        return self._constants[value]

    def array(self, name: str, length: int) -> int:
        first = len(self.initial)
        for index in range(length):
            self.named[f"{name}[{index}]"] = self.new()
        return first

    def begin_frame(self) -> None:
        self._main_names, self._main_size = self.named, len(self.initial)
        self.named, self._constants = {}, {}

    def repeat_frame(self) -> int:
        """Returns the frame's size. "f.a" gives way to "f#1.a", "f#2.a" and so on."""
        frame, frame_names = self.initial[self._main_size :], self.named
        # The last frame only takes the arguments of a call that goes too deep.
        self.initial += frame * (MAX_CALL_DEPTH + 1)
        self.named = self._main_names
        for depth in range(1, MAX_CALL_DEPTH + 1):
            for name, slot in frame_names.items():
                self.named[name.replace(".", f"#{depth}.")] = slot + depth * len(frame)
        return len(frame)
