"""The orders in which a question's options are shown. "All of the above" allows only one order."""

import re
import unicodedata

from benchfck.build.question_files.bank import Question
from benchfck.build.question_files.spec import LABELS, READER_VERSION

# The patterns see lower-case text without vowel marks, hamzas or tatweel. In doubt they match:
# a false match only leaves a question unrotated, while a miss can make its key wrong.
_LETTER = r"[(\[]?(?:[a-j]|[ابجده])[)\]]?"
_MARK = rf"(?:{_LETTER}|[(\[]?\d[)\]]?)"
_JOINER = r"(?:\s*[,،&+/]\s*(?:and |or |و ?)?|\s+(?:and|or|nor|but not|او)\s+|\s*و\s*)"
_ORDINAL = r"(?:(?:the )?(?:first|second|third|fourth)|ال(?:اول|ثاني|ثالث|رابع)\w?)"
_OPTION_NOUN = r"(?:options?|choices?|answers?|alternatives?|ال(?:خيار|اختيار|اجاب|جواب|بديل)\w*)"
_PADDING = rf"(?:both|either|neither|only|just|all|of|the|are|is|correct|true|right|{_OPTION_NOUN}" + (
    r"|كل|من|كلا|كلتا|فقط|معا|صحيح\w*)"
)
_ABOUT_OTHERS = re.compile(
    "|".join(
        [
            r"\b(?:all|none|both|neither|any|either|one|two|each|some)\b.{0,30}"
            r"\b(?:above|below|preceding|previous|foregoing|following|mentioned|listed|these|those"
            r"|options|choices|answers)\b",
            r"\b(?:the above|above[- ]mentioned|aforementioned|aota|nota)\b",
            r"^(?:all|none|both|neither)(?: of them| of the others?"
            r"|(?: is| are)? (?:correct|true|right|false|wrong))$",
            r"^(?:both|neither)$",
            r"\b(?:م?ما|كلما|جميعما) ?(?:سبق|ذكر|تقدم|ورد|يلي)",
            r"\b(?:اعلاه|ادناه|انفا|كلاهما|كليهما|كلتاهما|جميعها|كلها|غير ذلك)\b",
            r"\b(?:جميع|كل|كلا|كلتا|لا ?ش\w+|ليس\w*|لا ?[تي]وجد)\b.{0,20}"
            r"(?:السابق|المذكور|اجاب[اةه]|اجوب|خيارات|اختيارات|بدايل)",
            r"\b(?:الاجاب|الخيار|الاختيار)\w* (?:الاول|الثاني|الثالث|الرابع|السابق)",
            rf"\b{_OPTION_NOUN} (?:\( )?{_MARK}(?!\w)",
            rf"^(?:{_PADDING} )*{_LETTER}(?:{_JOINER}{_LETTER})+(?:,? {_PADDING})*$",
            rf"\b(?:both|neither) {_MARK}{_JOINER}{_MARK}(?!\w)",
            rf"^(?:(?:only|just|فقط) {_LETTER}|{_LETTER} (?:only|فقط))$",
            rf"^(?:all (?:except|but)|same as|not|{_LETTER} as well as) {_LETTER}$",
            rf"^{_LETTER}(?:{_JOINER}{_LETTER})+ (?:are|is)\b",
            r"^\(?[ابجد] ?- ?[بجده]\)?$",
            r"^\(?[1-5١-٥](?: and | ?و ?)[1-5١-٥]\)?(?: only| معا| فقط)?$",
            rf"^(?:both )?{_ORDINAL}(?: and | و ?){_ORDINAL}$|^the (?:first|last) (?:two|three)$",
            rf"^\(\s*{_LETTER}(?:{_JOINER}{_LETTER})+\s*\)",
        ]
    )
)
_NAMES_AN_OPTION = re.compile(rf"\b(?:options?|choices?|ال(?:خيار|اختيار)) {_LETTER}(?!\w)")
_OWN_LABEL = re.compile(r"\(?(\w) ?[).:-] ")
# Added in version 2 of the reader.
_LETTERS = rf"{_LETTER}(?:(?:{_JOINER}| ?(?:[、和与及或]|以及) ?| ){_LETTER})+"
_CHINESE_VERDICT = r"[都均皆全]+(?:不|没有|无)?(?:是|对|對|正确|正確|错|錯|可|有|包括)?"
_MORE_ABOUT_OTHERS = re.compile(
    "|".join(
        [
            rf"^(?:{_PADDING} )*{_LETTERS}(?:,? {_PADDING})*(?:$| (?:are|is|but)\b|[项項]?[都均皆])",
            r"\b(?:as|see|than|all|none) (?:above|below)$|\bthe (?:former|latter)\b",
            r"\b(?:all|none|both|neither|any) of (?:them|the (?:rest|others?|alternatives|statements))\b",
            r"\b(?:لا ?ش\w+|ليس\w*|لا ?[تي]وجد|اي|ايا|كل|جميع|غير) (?:\w+ )?(?:من |مما )?"
            r"(?:ذلك|هذا|هذه|منها|منهما|منهم)\b",
            r"\b(?:الجميع|الكل|الاثنان|الاثنين) (?:صحيح|خطا|خاطي|معا)|\b(?:مما|ما) (?:فوق|ورد|سلف)\b",
            r"^(?:以上|上述|前述|上列|以下|下列|前[两兩二三四几][项項者个])|(?:以上|上述)\w{0,4}[都均皆全]",
            rf"^(?:[两兩二三四]者|[a-j]{{2,}}[项項]?|全部)?{_CHINESE_VERDICT}[的误确]?。?$",
            r"^[无無没沒]有?正[确確]|[选選][项項] ?[a-j](?![a-z])|(?<![a-z])[a-j] ?[选選]?[项項]",
            rf"^(?:只有|[仅僅]) ?{_LETTER}",
        ]
    )
)
_NAMES_AN_OPTION_IN_CHINESE = re.compile(r"[选選][项項] ?[a-j](?![a-z])|(?<![a-z])[a-j] ?[选選][项項]")
_OWN_LABEL_WITHOUT_SPACE = re.compile(r"[(\[]?(\w) ?[)\].:、]")
_LONGEST_REFERENCE = 300


def _simplified(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).casefold().replace("ـ", "")
    return " ".join("".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf")).split())


_LABEL_RUNS = ["".join(map(_simplified, labels)) for labels in LABELS.values()]


def depends_on_order(question: Question, version: int = READER_VERSION) -> bool:
    """Whether it has an option such as "all of the above" or "A and C", or spells out its own labels."""
    options = [_simplified(option[:_LONGEST_REFERENCE]).rstrip(" .!") for option in question.options]
    text = _simplified(question.text)
    patterns = [
        (_ABOUT_OTHERS, _OWN_LABEL, _NAMES_AN_OPTION),
        (_MORE_ABOUT_OTHERS, _OWN_LABEL_WITHOUT_SPACE, _NAMES_AN_OPTION_IN_CHINESE),
    ]
    for about_others, own_label, names_an_option in patterns[:version]:
        labels = "".join(found[1] if (found := own_label.match(option)) else "?" for option in options)
        spells_labels = any(run.startswith(labels) for run in _LABEL_RUNS)
        if spells_labels or any(map(about_others.search, options)) or names_an_option.search(text):
            return True
    return False


def orders(question: Question, rotate: bool, version: int) -> list[list[int]]:
    """For each task, the source position of the option under each label. The key plays no part."""
    size = len(question.options)
    turns = size if rotate and not depends_on_order(question, version) else 1
    return [[(place + turn) % size for place in range(size)] for turn in range(turns)]
