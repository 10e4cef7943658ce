"""What the cells of a table say about consent. Whatever is in doubt is not consent."""

import re

from thermogui.files.tables.table import is_blank

_NO = r"no|n|false|f|0|0[.,]0+|none|nein|non|nee|nej|nei|não|nie|falsch|faux"
_YES = r"y|j|t|x|1|1[.,]0+|✓|✔|☑"
_AGAINST = re.compile(
    r"\b(no|n|not|false|none|never|without|nein|nicht|kein\w*|non|pas|sans|sin|nee|niet|geen|nej|nei|não|nie"
    r"|withdr\w+|withh\w+|declin\w+|refus\w+|den(y|ied)|revo[kc]\w+|reject\w*|retract\w*|rescind\w*|cancel\w*"
    r"|object(s|ed)|disagree\w*|expired|lapsed|void|invalid|un(signed|known|clear|sure|confirmed|decided)"
    r"|pending|await\w*|waiting|outstanding|missing|lost|incomplete|maybe|later|will|to (be|follow|sign|do)"
    r"|need\w*|required|requested|asked|sent|due|tb[acd]|na|opt\w*.?out|drop\w*.?out|erase\w*|delete\w*"
    r"|widerr\w+|abgelehnt|verweigert|zurückgezogen|ausstehend|fehlt|retir\w+|attente)\b|n['\u2019]t\b|\?"
)
_FOR = re.compile(
    r"\b(yes|true|ok|okay|ja|oui|s[iíì]|sim|tak|wahr|vrai|signed|signature|given|gave|granted|agreed?"
    r"|consent(ed|s)?|obtained|received|confirmed|approved|accepted|completed?|done|renewed|informed|written"
    r"|writing|verbal(ly)?|oral(ly)?|forms?|file|paper|online|electronic|e-?mail|letter|opt\w*.?in"
    r"|unterschrieben|erteilt|liegt vor|schriftlich|mündlich|signé|firmado)\b"
)
_HARMLESS_NO = re.compile(
    r"\bno?[.°] ?[a-z]{0,3}-?(?=\d)|\bno #?(?=\d+\b(?![-./]\d))"
    r"|\b(no|without) (restrict|object|limit|expir)\w*"
)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE_OR_REFERENCE = re.compile(
    rf"\d+([-./] ?\d+){{2}}[-+:.\dtz ]*|(19|20)\d{{6}}|[\d. -]*{_MONTH}[\d,. -]+|[a-z]{{1,3}}[ -]?\d[\d/-]+"
)


def is_consent(cell: str) -> bool:
    """Say whether a cell is a yes, a note of how consent was given, its date or a form's reference."""
    text = " ".join(cell.casefold().replace("_", " ").split())
    if re.fullmatch(_YES, text) or (_DATE_OR_REFERENCE.fullmatch(text) and not _AGAINST.search(text)):
        return True
    text = _HARMLESS_NO.sub("", text)  # "form no. 12", "no restrictions"
    return bool(_FOR.search(text)) and not _AGAINST.search(text)


def is_withdrawal(cell: str) -> bool:
    """Say whether a cell of a column such as "Withdrawn" holds anything but a plain no."""
    return not is_blank(cell) and not re.fullmatch(_NO, cell.casefold())
