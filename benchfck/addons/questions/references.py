"""Words by which an option or a question refers to the options, such as "all of the above"."""

import re
import unicodedata
from typing import NamedTuple

from benchfck.addons.questions.question_spec import LABELS

# The patterns see lower-case text without vowel marks, hamzas or tatweel. In doubt they match:
# a false match only leaves a question unrotated, while a miss can make its key wrong.
_ARABIC = "<the Arabic letters of labels>"
_LETTER = rf"[(\[]?[a-j{_ARABIC}][)\]]?"
_MARK = rf"(?:{_LETTER}|[(\[]?\d[)\]]?)"
_JOINER = r"(?:\s*[,،&+/]\s*(?:and |or |و ?)?|\s+(?:and|or|nor|but not|او)\s+|\s*و\s*)"
_ORDINAL = r"(?:(?:the )?(?:first|second|third|fourth)|ال(?:اول|ثاني|ثالث|رابع)\w?)"
_OPTION_NOUN = r"(?:options?|choices?|answers?|alternatives?|ال(?:خيار|اختيار|اجاب|جواب|بديل)\w*)"
_PADDING = rf"(?:both|either|neither|only|just|all|of|the|are|is|correct|true|right|{_OPTION_NOUN}" + (
    r"|كل|من|كلا|كلتا|فقط|معا|صحيح\w*)"
)
_ABOUT_OTHERS = "|".join(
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
_LETTERS = rf"{_LETTER}(?:(?:{_JOINER}| ?(?:[、和与及或]|以及) ?| ){_LETTER})+"
_CHINESE_VERDICT = r"[都均皆全]+(?:不|没有|无)?(?:是|对|對|正确|正確|错|錯|可|有|包括)?"
_MORE_ABOUT_OTHERS = "|".join(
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
_COUNTED_OTHERS = "|".join(
    [
        rf"\b(?:first|last|other|previous) (?:two|three|four|[234]) {_OPTION_NOUN}",
        rf"\b(?:first|second|third|fourth|last|previous) {_OPTION_NOUN}\b",
        r"\b(?:اول|اخر|ثاني|ثالث) (?:ثلاث\w? )?(?:اجاب|جواب|اجوب|خيار|اختيار|بديل|بدايل|اثنين|اثنتين)",
        r"\bال(?:اجاب|جواب|اجوب|خيار|اختيار)\w* (?:الثلاث\w? )?(?:الاول|الاخير|السابق)",
    ]
)
_NAMING_AN_OPTION = (
    rf"\b(?:options?|choices?|ال(?:خيار|اختيار)) {_LETTER}(?!\w)",
    r"[选選][项項] ?[a-j](?![a-z])|(?<![a-z])[a-j] ?[选選][项項]",
)
_OWN_LABELS = (re.compile(r"\(?(\w) ?[).:-] "), re.compile(r"[(\[]?(\w) ?[)\].:、]"))
_LONGEST_REFERENCE = 300


def simplified(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).casefold().replace("ـ", "")
    return " ".join("".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf")).split())


def simplified_option(option: str) -> str:
    return simplified(option[:_LONGEST_REFERENCE]).rstrip(" .!")


class Phrases(NamedTuple):
    """What is looked for, in simplified text."""

    about_others: tuple[re.Pattern[str], ...]
    naming_an_option: tuple[re.Pattern[str], ...]
    own_labels: tuple[re.Pattern[str], ...]
    # The labels of each alphabet, in order.
    label_runs: tuple[str, ...]

    def refers_to_others(self, option: str) -> bool:
        return any(pattern.search(option) for pattern in self.about_others)

    def names_an_option(self, question: str) -> bool:
        return any(pattern.search(question) for pattern in self.naming_an_option)

    def spell_their_labels(self, options: list[str]) -> bool:
        for pattern in self.own_labels:
            matches = map(pattern.match, options)
            labels = "".join(match[1] if match else "?" for match in matches)
            if any(run.startswith(labels) for run in self.label_runs):
                return True
        return False


def phrases(arabic_letters: str, other_runs: tuple[str, ...] = ()) -> Phrases:
    """For labels that may be these Arabic letters."""
    about_others, naming = (
        tuple(re.compile(pattern.replace(_ARABIC, arabic_letters)) for pattern in patterns)
        for patterns in ((_ABOUT_OTHERS, _MORE_ABOUT_OTHERS, _COUNTED_OTHERS), _NAMING_AN_OPTION)
    )
    runs = ("".join(map(simplified, labels)) for labels in LABELS.values())
    return Phrases(about_others, naming, _OWN_LABELS, (*runs, *other_runs))


# Arabic labels run أ ب ج د, or in the order of the alphabet: أ ب ت ث.
PHRASES = phrases("ابجدهتث", ("ابتث",))
