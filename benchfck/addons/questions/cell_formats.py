"""What the author of an .xlsx file saw in a cell. python-calamine gives no formats and no errors."""

import io
import re
import zipfile
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

# The formats that a workbook names by number alone (ECMA-376, part 1, 18.8.30), as far as they are read here.
_BUILT_IN = {
    "0": "General",
    "1": "0",
    "2": "0.00",
    "3": "#,##0",
    "4": "#,##0.00",
    "9": "0%",
    "10": "0.00%",
    "12": "# ?/?",
    "13": "# ??/??",
    "49": "@",
}
_LITERALS = r"""(?:"[^"]*"|\\.|_.|[$€£¥ ])*"""
_DECIMAL = re.compile(
    rf"(?P<before>{_LITERALS})(?P<grouped>#,##)?(?P<whole>0+)(?:\.(?P<places>0{{1,15}}))?"
    rf"(?P<percent>%)?(?P<after>{_LITERALS})"
)
_FRACTION = re.compile(r"(?P<mixed>#\\? )?\?+/(?P<digits>\?{1,4})")
# With no format, a spreadsheet shows as many digits as the column has room for, and at most about these.
_MOST_DIGITS_SHOWN = 11
_LONGEST_FORMAT = 255


class Look(NamedTuple):
    """`doubt` says what the cell holds, if its text cannot be told."""

    cell: str
    text: str = ""
    doubt: str = ""


def column_number(letters: str) -> int:
    """From 1, for A."""
    return sum((ord(letter) - ord("A") + 1) * int(26**power) for power, letter in enumerate(letters[::-1]))


def cell_looks(workbook: bytes, sheet: str, columns: set[int]) -> dict[tuple[int, int], Look]:
    """The numbers, errors and formulas of these columns, by row from 1 and column from 0."""
    archive = zipfile.ZipFile(io.BytesIO(workbook))
    formats = _formats(archive)
    looks = {}
    for row, column, cell in _cells(archive, sheet):
        if column not in columns:
            continue
        name = cell.get("r") or f"{column + 1} of row {row}"
        value, kind = cell.findtext("{*}v"), cell.get("t", "n")
        has_formula = cell.find("{*}f") is not None
        if kind == "e" and has_formula:
            looks[row, column] = Look(name, doubt=f"a formula that gives {value!s:.20}")
        elif kind == "e":
            looks[row, column] = Look(name, value or "")
        elif kind == "n" and value:
            looks[row, column] = _number(name, float(value), formats.get(cell.get("s", "0"), "General"))
        elif kind == "n" and has_formula:
            looks[row, column] = Look(name, doubt="a formula whose value was not saved")
    return looks


def _formats(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each style's number, to its format."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    ids = [style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/*")]
    return {str(place): own.get(id_) or _BUILT_IN.get(id_, f"number {id_}") for place, id_ in enumerate(ids)}


def _cells(archive: zipfile.ZipFile, sheet: str) -> Iterator[tuple[int, int, Element]]:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    entry = next(each for each in book.iterfind("{*}sheets/*") if each.get("name") == sheet)
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    row = 0
    with archive.open("xl/" + target.lstrip("/").removeprefix("xl/")) as part:
        for _, element in ElementTree.iterparse(part):
            if element.tag.rpartition("}")[2] != "row":
                continue
            # A row or a cell that does not give its place follows the one before.
            row, column = int(element.get("r", row + 1)), 0
            for cell in element.iterfind("{*}c"):
                place = re.fullmatch(r"([A-Z]+)(\d+)", cell.get("r", "").upper())
                row, column = (int(place[2]), column_number(place[1])) if place else (row, column + 1)
                yield row, column - 1, cell
            element.clear()


def _number(cell: str, value: float, code: str) -> Look:
    plain = f"{value:.15g}"
    if code.lower() in ("general", "@"):
        if value.is_integer() or len(Decimal(plain).as_tuple().digits) <= _MOST_DIGITS_SHOWN:
            return Look(cell, plain)
        return Look(cell, doubt=f"{plain}, which a spreadsheet shows with fewer digits")
    # Further sections of a format are for negative numbers and zero.
    first_section = code[:_LONGEST_FORMAT].partition(";")[0] if value > 0 else code[:_LONGEST_FORMAT]
    decimal, fraction = _DECIMAL.fullmatch(first_section), _FRACTION.fullmatch(first_section)
    sign = "-" if value < 0 else ""
    if decimal and abs(value) < 1e10:
        return Look(cell, sign + _as_decimal(abs(Decimal(plain)), decimal))
    if fraction:
        return Look(cell, sign + _as_fraction(abs(Fraction(plain)), fraction))
    return Look(cell, doubt=f"{plain} in the format {code!r:.40}, which is not read")


def _as_decimal(value: Decimal, code: re.Match[str]) -> str:
    places = len(code["places"] or "")
    scaled = value * 100 if code["percent"] else value
    rounded = scaled.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    whole, point, rest = format(rounded, ",f" if code["grouped"] else "f").partition(".")
    digits = whole.zfill(len(code["whole"])) + point + rest + (code["percent"] or "")
    return (_literal(code["before"]) + digits + _literal(code["after"])).strip()


def _literal(code: str) -> str:
    """Quotes and a backslash mark plain text, and _x is a gap as wide as x."""
    return re.sub(r'"([^"]*)"|\\(.)|_.', lambda part: part[1] or part[2] or "", code)


def _as_fraction(value: Fraction, code: re.Match[str]) -> str:
    nearest = value.limit_denominator(10 ** len(code["digits"]) - 1)
    whole, rest = divmod(nearest, 1)
    if not code["mixed"]:
        return f"{nearest.numerator}/{nearest.denominator}"
    return f"{whole} {rest}" if whole and rest else str(nearest)
