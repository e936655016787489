"""Programs that use loops with exits, procedures, recursion and bits, each with what it must print."""

EXAMPLE = """
input x
array m = [x, 7, x ^ 9, 200]

proc swap(a: array, i, j) {
    let t = a[i]; a[i] = a[j]; a[j] = t
}

proc fold(n, v) -> u8 {
    if n == 0 { return v }
    return fold(n - 1, v >> 1) + fold(n - 1, v & 15 | 64)
}

for i in range(len(m)) {
    if m[i] == 7 { continue }
    if m[i] > 250 { break }
    swap(m, 0, i)
    output fold(3, m[0] << 1)
}"""


def example(x):
    def fold(n, v):
        return v if n == 0 else (fold(n - 1, v >> 1) + fold(n - 1, v & 15 | 64)) % 256

    m, printed = [x, 7, x ^ 9, 200], []
    for i in range(len(m)):
        if m[i] == 7:
            continue
        if m[i] > 250:
            break
        m[0], m[i] = m[i], m[0]
        printed.append(fold(3, (m[0] << 1) % 256))
    return printed


QUICKSORT = """
input x
array m = [x % 16, 9, 4, 15, x // 16, 1, 12, 7]

proc swap(a: array, i, j) {
    let t = a[i]; a[i] = a[j]; a[j] = t
}

proc sort(a: array, low, high) {
    if low + 1 >= high { return }
    let split = low
    for i in range(low + 1, high) {
        if a[i] >= a[low] { continue }
        split += 1
        swap(a, split, i)
    }
    swap(a, low, split)
    sort(a, low, split)
    sort(a, split + 1, high)
}

sort(m, 0, len(m))
for i in range(len(m)) { output m[i] }
"""

POP = "proc pop(s: array) -> u8 { s[0] += 1; output 99; return s[0] }\narray m[2]\n"
PARITY = """
proc even(n) -> bool { if n == 0 { return true }; return odd(n - 1) }
proc odd(n) -> bool { if n == 0 { return false } else { return even(n - 1) } }
"""
HANOI = """
proc move(n, a: array, b: array, c: array) {
    if n == 0 { return }
    move(n - 1, a, c, b)
    a[0] -= 1; c[0] += 1; output len(c)
    move(n - 1, b, a, c)
}
array p = [2]; array q[2]; array r[3]
move(2, p, q, r); output r[0]"""

# The text, what it prints on the input 5, and the work.
CASES = {
    "for": ("for i in range(3) { output i }", [0, 1, 2], 7),
    "for_bounds_once": ("for i in range(x - 2, x) { x += 1; output i }", [3, 4], 7),
    "for_empty": ("for i in range(x, 2) { output i }; for i in range(254, 255) { output i }", [254], 4),
    "break": ("for i in range(9) { for j in range(9) { if j == 1 { break }; output i }; break }", [0], 6),
    "continue": ("while x > 0 { x -= 1; if x % 2 == 0 { continue }; output x }", [3, 1], 18),
    "bits": ("output 1 | x ^ 3 & 6 << 1 + 1; output u8(x & 1 == 1); x <<= 6; output x", [5, 1, 64], 4),
    "long_shifts": (
        "output 255 << 8; output 255 >> x + 3; output 1 << x; output 255 << 200",
        [0, 0, 32, 0],
        4,
    ),
    "array_of": ("param p = 2; array m = [1, p, x, x + 1]; output m[1] + m[3] + len(m)", [12], 3),
    "return_from_loops": (
        "proc f(n) -> u8 { while true { for i in range(9) { if i > n % 8 { return i } } } }; output f(x)",
        [6],
        16,
    ),
    "aliases": ("proc f(a: array, b: array) { a[0] = 3; output b[2] }; array m[2]; f(m, m)", [3], 2),
    "two_lengths": (
        "proc last(a: array) -> u8 { return a[len(a) - 1] + a[7] }\n"
        "array m = [1, 2]; array n = [3, 4, 5]; output last(m); output last(n)",
        [4, 9],
        2,
    ),
    "left_to_right": (
        POP + "output m[0] + pop(m) * 10 + m[0] * 100; m[pop(m)] = pop(m)",
        [99, 110, 99, 99],
        8,
    ),
    "both_sides": (POP + "if x == 0 and pop(m) == 0 { output 1 }; pop(m); output m[0]", [99, 99, 2], 6),
    "test_acts": (POP + "while pop(m) < 9 { if m[0] == 1 { continue }; break }; output m[0]", [99, 99, 2], 9),
    "forward": (
        "proc f(a) -> u8 { return g(a) + 1 }; proc g(a) -> u8 { return a * 2 }; output f(x)",
        [11],
        1,
    ),
    "mutual": (PARITY + "output u8(even(x)); output u8(odd(x))", [0, 1], 14),
    "own_array": (
        "proc f(n) -> u8 { array t = [n, 1]; if n != 0 { t[1] = f(n - 1) }; return t[0] + t[1] }\n"
        "output f(3)",
        [7],
        12,
    ),
    "arrays_change_places": (HANOI, [2, 3, 3, 2], 17),
    "recursion_in_loop": (
        "proc f(n) { for i in range(n) { if i == 1 { continue }; f(i); output n * 10 + i } }; f(3)",
        [30, 20, 32],
        17,
    ),
    "recursion_in_recursion": (
        "proc g(n, a: array) { if n > 0 { a[n] += n; g(n - 1, a) } }\n"
        "proc f(n) -> u8 { if n == 0 { return 0 }; array t[3]; g(n, t); return f(n - 1) + t[1] + t[2] }\n"
        "output f(2)",
        [4],
        12,
    ),
    "deepest": ("proc f(n) -> u8 { if n == 1 { return 1 }; return f(n - 1) + 1 }; output f(64)", [64], 65),
    "old_names": (
        "proc len(range) -> u8 { return range }; let for = 1; let in = for\n"
        "let break = in; let continue = break\nbreak = len(continue) + for output break",
        [2],
        6,
    ),
}
