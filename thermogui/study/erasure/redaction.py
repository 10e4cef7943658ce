"""Finding people's names in free text, whatever their case, accents or script."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

from anyascii import anyascii

ERASED = "[erased]"
_GERMAN = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_MIN_LONE_LETTERS = 6  # a name of one shorter word, such as May or White, is as likely an ordinary word


@dataclass(frozen=True)
class Span:
    """A stretch of a text, and its words in their plainest spelling."""

    start: int
    end: int
    spelling: str


def words_in(text: str) -> list[Span]:
    """Split a text. In a script without capitals each sign is a word, since spaces may not mark them."""
    kinds = "".join(map(_kind_of, text))
    words = []
    for match in re.finditer("a[a^]*|x\\^*", kinds):
        word = unicodedata.normalize("NFKC", text[match.start() : match.end()]).casefold()
        plain = anyascii(word).lower() if match[0].startswith("a") else word[0]
        words.append(Span(match.start(), match.end(), plain))
    return words


def spellings_of(*names: str) -> set[str]:
    """Return the ways in which these full names may be written, with the family name first or last."""
    return {spelling for name in names for spelling in _spellings_of(name)}


def _spellings_of(name: str) -> set[str]:
    name = unicodedata.normalize("NFC", name).casefold()
    width = sum(3 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in name.strip())
    if len(name.split()) < 2 and width < _MIN_LONE_LETTERS:
        return set()
    variants = (name.split(), name.translate(_GERMAN).split())
    orders = (parts[turn:] + parts[:turn] for parts in variants for turn in range(len(parts)))
    return {_spelling(words_in(" ".join(order))) for order in orders} - {""}


def parts_of(*names: str) -> set[str]:
    """Return each word of these names that is more than an initial. One such as van or della names nobody."""
    parts = ((name, part) for name in names for part in re.split(r"[\s,.\-]+", name))
    proper = (part for name, part in parts if name.islower() or not part.islower())
    return {_spelling(words_in(part)) for part in proper if len(anyascii(part)) > 2 and not part.isdigit()}


def lengths_of(spellings: Iterable[str]) -> set[int]:
    return {len(spelling.split()) for spelling in spellings}


def find(text: str, lengths: Collection[int], is_wanted: Callable[[str], bool]) -> list[Span]:
    """Return the runs of so many words whose spelling is wanted. Of two that start together, the longer."""
    words, spans, index = words_in(text), [], 0
    while index < len(words):
        runs = (words[index : index + length] for length in sorted(lengths, reverse=True))
        if run := next((run for run in runs if run and is_wanted(_spelling(run))), None):
            spans.append(Span(run[0].start, run[-1].end, _spelling(run)))
        index += len(run) if run else 1
    return spans


def find_any(text: str, spellings: Collection[str]) -> list[Span]:
    return find(text, lengths_of(spellings), spellings.__contains__)


def replaced(text: str, spans: list[Span], replacement: Callable[[Span], str]) -> str:
    for span in reversed(spans):
        text = text[: span.start] + replacement(span) + text[span.end :]
    return text


def code_spellings(codes: Iterable[str]) -> set[str]:
    """Return those of the codes that can be told from a number in a text."""
    return {_spelling(words_in(code)) for code in codes if any(map(str.isalpha, code))}


def marked(code: str) -> str:
    """Return a code as thermogui writes it into a text, so that it is never taken for a word or a number."""
    return f"[{code}]"


def without_names(text: str, names: Mapping[str, list[str]]) -> str:
    """Turn each full name into its code. Part of one could be several people's, and becomes [name]."""
    replacements = {part: "[name]" for own in names.values() for part in parts_of(*own)}
    replacements |= {one: marked(code) for code, own in names.items() for one in spellings_of(*own)}
    return replaced(text, find_any(text, replacements), lambda span: replacements[span.spelling])


def _kind_of(letter: str) -> str:
    """Return `a` for part of a word, `x` for a word by itself, `^` for an accent, or else a space."""
    if unicodedata.combining(letter):
        return "^"
    if letter.isdigit() or letter.lower() != letter.upper():
        return "a"
    return "x" if unicodedata.category(letter)[0] in "LM" else " "


def _spelling(words: list[Span]) -> str:
    return " ".join(word.spelling for word in words)
