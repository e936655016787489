"""Small question suites for tests."""

from pathlib import Path

from benchfck.base.specs import load_document
from benchfck.build.question_files.build import compile_questions
from benchfck.suite.reader import FrozenSuite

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
