"""The words around a label that tell what a reply means by it.

A pattern that ends in \\Z is searched for in the text before the label. The others match the text after it.
"""

import re

from benchfck.addons.questions.choice.labels import WRAPPING


def _pattern(*choices: str) -> re.Pattern[str]:
    return re.compile("|".join(choices), re.IGNORECASE)


_INLINE = rf"(?:(?!\n){WRAPPING})"
_OPTION = r"(?:\b(?:options?|choices?|letter|الخيار|الاختيار|الحرف)\b|选项|選項)"
# What may stand between a word and the label that it governs, as in `not **(B`.
_LEAD = rf"(?:{_INLINE}|{_OPTION})*+\Z"
_VERB = (
    r"(?:\b(?:is|it['’]?s|are|was|be|remains|est|es|é|è|ist|lautet|adalah|هي|هو)\b|[:=>–—\n-]|是|为|為|は)"
)
_FILLER = (
    rf"(?:(?!\n){WRAPPING}|[,#]|{_OPTION}|\b(?:it|the|would|should|must|will|has to|seems to|appears to|here"
    r"|therefore|thus|then|indeed|actually|clearly|definitely|still|most|likely|probably|either|both"
    r"|correcta|correcte|correta|corretta|finale?|la|الصحيحة?|النهائية?)\b|应该?|應該?)"
)
_ANSWER = (
    r"(?:\banswers?|\b(?:correct|right|best|final|closest|my|good|appropriate|accurate) "
    r"(?:option|choice|guess|one|statement|letter)|\b(?:réponse|respuesta|resposta|risposta|antwort|ответ|jawaban)"
    r"|[اإأ]جاب[ةت]ي?|جوابي?|الصحيحة?|答案|答え|正解|正确的?(?:选项)?"
    r"|\bmost (?:likely|appropriate|accurate|suitable) [\w ]{1,30}?(?= is\b))"
    r"(?: (?:to|for|among|from) [\w ]{1,40}?(?= is\b|:))?"
)

# "The answer is", "\boxed{", "I choose". "Many students choose" is not among them.
ANNOUNCEMENT = _pattern(
    rf"{_ANSWER}{_FILLER}*+{_VERB}(?:{_FILLER}|{_VERB})*+\Z",
    rf"(?:\\boxed|<\|begin_of_box\|>|أختار|(?:[故应應该我以此,。]|\A)[选選][择擇]?){_LEAD}",
    r"(?:\b(?:I|we)(?:['’](?:d|ll|m)| would| will| must| should| am)?|\b(?:so|let['’]s),?|\A)"
    rf" ?(?:choose|pick|select|go(?:ing)? with){_LEAD}",
)
# These announce an answer only if the clause ends at the label: "Actually, B." but not "Actually, B fails".
SHORT_ANNOUNCEMENT = _pattern(rf"(?:{_ANSWER}|\b(?:actually|wait|I mean))(?:{_FILLER}|{_VERB}|\bno\b)*+\Z")
IS_THE_ANSWER = _pattern(
    rf"{_INLINE}*+(?:is|must be|would be) (?:the|my) (?:(?:correct|right|best|final) (?:option|choice)"
    r"|(?:correct |right |best |final )?answer)\b",
    rf"{_INLINE}*+(?:(?:هو|هي) (?:الجواب|ال[اإ]جابة)|是正确答案)",
)
# "Without friction, the answer would be", "A common answer is".
SUPPOSITION = _pattern(
    r"\b(?:if|otherwise|had|without|unless|ignoring)\b[^.\n]*\b(?:would|could|might)\b[^.\n]*\Z",
    r"\b(?:common|popular|tempting|naive|intuitive) (?:answer|choice)\b[^.,\n]*\Z",
)
PRAISE = _pattern(
    rf"{_INLINE}*+(?:(?:is|seems|looks) (?:the )?(?:correct|right|best|most|closest)|fits|matches)\b",
    rf"{_INLINE}*+(?:(?:هو |هي )?(?:ال)?صحيح|[项項]?是?正[确確])",
)
# "So B.", "It's B.", "Not A but B."
CONCLUSION = _pattern(
    r"(?:\b(?:so|therefore|thus|hence|but|leaves|leaving|think|believe|say|guess|probably|it['’]s"
    rf"|it (?:is|must be|should be)|هي|هو|إذن|بل)\b,?|:|[,而]是){_LEAD}"
)
# These conclude only before what is plainly a label: "The energy is (B)", but not "The energy is E".
LINK = _pattern(rf"(?:\b(?:is|be|matches|matching|(?:corresponds?|corresponding|closest) to)\b|是|为){_LEAD}")
CALLED_AN_OPTION = _pattern(rf"{_OPTION}{_INLINE}*+\Z")
CLAUSE_END = _pattern(rf"{_INLINE}*+(?:[.,;!\n،。<]|\Z|(?:because|since|لأن\w*)\b)")
AFTER_AN_OPENING = _pattern(
    rf"{_INLINE}*+(?:[.,;:!\n،。–—-]|\Z|(?:because|since|لأن\w*)\b)", r"\**\)", r" \("
)

# As in `**B** (Paris) rather than`.
AFTER_A_LABEL = r"[*_)\]]{0,4}+(?: \([^()\n]{1,60}\))?"
CONTRAST = r" (?:rather than|instead of|as opposed to|and not|but not|not|وليس|بدلا?ً? من) "
REJECTION = _pattern(
    r"(?:\b(?:not|cannot|never|neither|nor|rather than|instead of|unlike|except|و?ليست?|و?لا)|n['’]t"
    r"|\b(?:eliminat|exclud|reject|discard)\w+|\brul\w+ out|不是|不[选選]|并非|而非|排除)"
    rf"(?: (?:be|choose|pick|select|go with|think it['’]s|think (?:it|the answer) is))?{_LEAD}",
    rf"\b(?:wrong|incorrect) (?:answer|option|choice)s?(?:{_FILLER}|{_VERB})*+\Z",
)
IS_WRONG = _pattern(
    rf"{_INLINE}*+(?:(?:is|are|was) (?:not|wrong|incorrect|false)|isn['’]t|cannot|can['’]t|خاطئ\w*|خطأ)\b",
    rf"{_INLINE}*+[项項]?(?:错误|錯誤|不正确|不对)",
)

# "12 J", "x + C", "E = hf", "F(x)", "J/kg".
FORMULA_BEFORE = _pattern(r"(?:\d(?:[ ~{$]|\\[,; ])*+|[\w)] ?[+×·^] ?)\Z")
FORMULA_AFTER = _pattern(
    r" ?[=≈∝+×·^]|[_(/]\w|_\{| \* | ?\\(?:cdot|times|approx|propto|sin|cos)|(?-i:\. (?:coli|elegans)\b)"
)
# After the pronoun I or the article A: "I DON'T KNOW", "I, for one".
MORE_PROSE = re.compile(r" (?!(?:IS|OR|AND|BECAUSE)\b)[A-Z]{2}|, (?:for one|too|myself)\b")
# Arabic writes "and" as one word with what follows it.
JOINED_AND = re.compile(r"\bو(?=[أبجد]\b)")

# Between the labels of a list of guesses. Each is matched against the whole gap.
COMMA = _pattern(rf"(?:{_INLINE}|{_OPTION}|[,;&+،、和与及]|\b(?:and|و)\b)*+")
OR = _pattern(
    rf"(?:[^.\n]|\.\d)*?(?:\. )?(?:\b(?:or|أو|او)\b|或者?)(?:{_INLINE}|{_OPTION}|maybe|perhaps|possibly)*+",
    rf"{_INLINE}*+[/|]{_INLINE}*+",
)
NEW_LINE = _pattern(rf"(?:{WRAPPING}|[.,-])*+")
# In "C, and B is wrong", B begins a new clause and is no second guess.
OWN_VERB = _pattern(rf"{_INLINE}*+(?:would|[a-z]+s)\b", r"[项項]")
