"""How earlier releases read a file of questions. Each is the one after it, less what that one added."""

from dataclasses import replace

from benchfck.addons.questions.bank import ChoiceQuestion
from benchfck.addons.questions.question_reader import NEWEST
from benchfck.addons.questions.references import Phrases, phrases
from benchfck.addons.questions.rotation import Rotation

_ABJAD_ONLY = phrases("ابجده")


def _first_patterns(count: int) -> Phrases:
    about_others, naming_an_option, own_labels, label_runs = _ABJAD_ONLY
    return Phrases(about_others[:count], naming_an_option[:count], own_labels[:count], label_runs)


class _Rotation3(Rotation):
    phrases = _ABJAD_ONLY


class _Rotation2(Rotation):
    """It starts from the file's order, and does not look at the file's structure."""

    phrases = _first_patterns(2)
    reasons = {"order": 'their meaning depends on the order, as with "all of the above"'}
    hides_file_order = False

    def orders(self, question: ChoiceQuestion) -> list[list[int]]:
        places = list(range(len(question.options)))
        if not self._settings.rotate or self.reason(question):
            return [places]
        return [places[turn:] + places[:turn] for turn in places]

    def reason(self, question: ChoiceQuestion) -> str:
        return "" if super().reason(question) in ("", "listed", "recurs") else "order"


class _Rotation1(_Rotation2):
    phrases = _first_patterns(1)


READER_3 = replace(NEWEST, version=3, rotation=_Rotation3)
READER_2 = replace(
    READER_3,
    version=2,
    parquet_records=lambda table: table.to_pylist(),
    cell_looks=lambda workbook, sheet, columns: {},
    rotation=_Rotation2,
    unreported=("unrotated_because",),
)
READER_1 = replace(
    READER_2,
    version=1,
    clean_row=lambda unread, row, settings, labelled: (unread, ""),
    rotation=_Rotation1,
    unreported=("unrotated_because", "reader_version"),
)
READERS = {reader.version: reader for reader in (READER_1, READER_2, READER_3)}
