"""The instructions of a flat program, and what each one reads and writes."""

import numpy as np
from numpy.typing import NDArray

Code = NDArray[np.uint32]

# The columns. The last holds a statement's number if the row completes a unit of work, and else NO_UNIT.
OPERATION, TARGET, LEFT, RIGHT, LENGTH, UNIT = range(6)
COLUMNS = 6
NO_UNIT = 2**32 - 1

# These give `target = left OP right`.
ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, EQUAL, UNEQUAL, LESS, AT_MOST, AND, OR = range(11)
XOR, SHIFT_LEFT, SHIFT_RIGHT = range(11, 14)
COPY = 14  # target = left
LOAD = 15  # target = the element `right % length` of the array whose first slot is `left`
STORE = 16  # the element `right % length` of the array whose first slot is `target` = left
PRINT = 17  # prints left
TEST = 18  # goes to the row `target` unless left holds
JUMP = 19  # goes to the row `target`
REACH = 20  # notes that the statement `target`, which costs no work, has run
CALL = 21  # moves up a frame of `length` slots, keeps the next row's number in its `left`, goes to `target`
RETURN = 22  # goes to the row that `left` keeps, and moves down a frame of `length` slots
# A recursive procedure cannot know which array it has. It gets a reference: first slot * SPREAD + length.
REFER = 23  # target = a reference to the array of `length` slots that starts at `left`
PASS_ON = 24  # target = the reference `left`
LOAD_VIA = 25  # as LOAD, where `left` is a reference
STORE_VIA = 26  # as STORE, where `target` is a reference
LENGTH_VIA = 27  # target = the length in the reference `left`
SPREAD = 512

# Where a byte is: in the slot that a column names, in the element that the row picks, or nowhere.
ELEMENT, NOWHERE = COLUMNS, COLUMNS + 1
READS, ALSO_READS, WRITES = range(3)
_ACCESS = {
    **dict.fromkeys([ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER], (LEFT, RIGHT, TARGET)),
    **dict.fromkeys([EQUAL, UNEQUAL, LESS, AT_MOST], (LEFT, RIGHT, TARGET)),
    **dict.fromkeys([AND, OR, XOR, SHIFT_LEFT, SHIFT_RIGHT], (LEFT, RIGHT, TARGET)),
    COPY: (LEFT, NOWHERE, TARGET),
    LOAD: (ELEMENT, RIGHT, TARGET),
    LOAD_VIA: (ELEMENT, RIGHT, TARGET),
    STORE: (LEFT, RIGHT, ELEMENT),
    STORE_VIA: (LEFT, RIGHT, ELEMENT),
    LENGTH_VIA: (NOWHERE, NOWHERE, TARGET),
    PRINT: (LEFT, NOWHERE, NOWHERE),
    TEST: (LEFT, NOWHERE, NOWHERE),
    **dict.fromkeys([JUMP, REACH, CALL, RETURN, REFER, PASS_ON], (NOWHERE, NOWHERE, NOWHERE)),
}
# ACCESS[operation, WRITES] is where that operation puts its byte.
ACCESS = np.array([_ACCESS[operation] for operation in range(LENGTH_VIA + 1)], np.int64)

OF_OPERATOR = {
    **{"+": ADD, "-": SUBTRACT, "*": MULTIPLY, "//": DIVIDE, "%": REMAINDER},
    **{"and": AND, "or": OR, "&": AND, "|": OR, "^": XOR, "<<": SHIFT_LEFT, ">>": SHIFT_RIGHT},
    # The operands of > and >= change places.
    **{"==": EQUAL, "!=": UNEQUAL, "<": LESS, "<=": AT_MOST, ">": LESS, ">=": AT_MOST},
}
