"""Small question suites for tests."""

import io
import zipfile
from datetime import date
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from benchfck.addons.questions.freezing import compile_questions
from benchfck.base.specs import load_document
from benchfck.tasks.suite.frozen_suite import FrozenSuite

COLUMNS = (
    'question = "Question"\noptions = ["Option 1", "Option 2", "Option 3", "Option 4"]\nanswer = "Answer Key"'
)
HEADER = "Question,Option 1,Option 2,Option 3,Option 4,Answer Key\n"
EXAM = (
    HEADER
    + "Which code is Bond's?,7,007,7.0,None,B\n"
    + '"What does print return, in Python?",NA,null,None,,C\n'
    + '"Two\nlines?",yes,"no, ""one""",,,A\n'
)
RIGHT_OPTIONS = ["007", "None", "yes"]
# The formats of `workbook`: built-in numbers, and codes.
FORMATS = [0, 14, 2, 4, 9, 10, 11, 12, 13, "0.0%", "000", '"$"#,##0.00_);("$"#,##0.00)', '0.0\\ "kg"', "?/?"]


def build(folder: Path, content: str | bytes = EXAM, more="", top="", file="exam.csv", columns=COLUMNS):
    folder.mkdir(exist_ok=True)
    (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
    spec = folder / "exam.toml"
    spec.write_text(f'{top}\n[questions]\nfile = "{file}"\n{columns}\n{more}\n', encoding="utf-8")
    return build_from(spec, folder / "suite")


def build_from(spec: Path, destination: Path) -> FrozenSuite:
    compile_questions(load_document(spec, "suite"), destination, lambda done, total: None)
    return FrozenSuite(destination)


def keyed_options(suite: FrozenSuite) -> list[str]:
    """The text that each prompt prints after its key's label."""
    return [
        next(line for line in task.prompt.split("\n") if line.startswith(f"{key.answer}. ")).split(". ", 1)[1]
        for task, key in zip(suite.tasks(), suite.keys(), strict=True)
    ]


def parquet(records) -> bytes:
    import pyarrow.parquet

    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), file)
    return file.getvalue()


def workbook(**sheets) -> bytes:
    """An .xlsx file. Each sheet is a list of rows, or a mapping from a place such as "B2" to its value."""
    spaces = "http://schemas.openxmlformats.org"
    main = f'xmlns="{spaces}/spreadsheetml/2006/main" xmlns:r="{spaces}/officeDocument/2006/relationships"'

    def links(kind, targets):
        kind = f"{spaces}/officeDocument/2006/relationships/{kind}"
        listed = "".join(f'<Relationship Id="{id_}" Type="{kind}" Target="{id_}.xml"/>' for id_ in targets)
        return f'<Relationships xmlns="{spaces}/package/2006/relationships">{listed}</Relationships>'

    listed = "".join(f'<sheet name="{name}" r:id="worksheets/{name}"/>' for name in sheets)
    own = {164 + n: code for n, code in enumerate(FORMATS) if isinstance(code, str)}
    codes = "".join(f'<numFmt numFmtId="{n}" formatCode={quoteattr(code)}/>' for n, code in own.items())
    styles = "".join(
        f'<xf numFmtId="{164 + n if 164 + n in own else code}"/>' for n, code in enumerate(FORMATS)
    )
    styles = f"<numFmts>{codes}</numFmts><cellXfs>{styles}</cellXfs>"
    parts = {
        "_rels/.rels": links("officeDocument", ["xl/workbook"]),
        "xl/workbook.xml": f"<workbook {main}><sheets>{listed}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": links("worksheet", [f"worksheets/{name}" for name in sheets]),
        "xl/styles.xml": f"<styleSheet {main}>{styles}</styleSheet>",
    }
    for name, cells in sheets.items():
        if isinstance(cells, list):
            cells = {
                f"{chr(65 + x)}{y}": value for y, row in enumerate(cells, 1) for x, value in enumerate(row)
            }
        rows = "".join(f"<row>{_cell(place, value)}</row>" for place, value in cells.items() if value != "")
        parts[f"xl/worksheets/{name}.xml"] = f"<worksheet {main}><sheetData>{rows}</sheetData></worksheet>"
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in parts.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return file.getvalue()


def _cell(place, value):
    """A pair is a number and its format. Bytes are the cell's own XML, from after its place."""
    if isinstance(value, bytes):
        return f'<c r="{place}" {value.decode()}</c>'
    if isinstance(value, tuple):
        return f'<c r="{place}" s="{FORMATS.index(value[1])}"><v>{value[0]}</v></c>'
    if isinstance(value, str):
        return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    if isinstance(value, date):
        return f'<c r="{place}" s="1"><v>{(value - date(1899, 12, 30)).days}</v></c>'
    return f'<c r="{place}" t="{"b" if isinstance(value, bool) else "n"}"><v>{+value}</v></c>'
