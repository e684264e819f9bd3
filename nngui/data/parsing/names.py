"""Recognising names: those that mark an identifier, and known ones in another code page."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from contextlib import suppress

from nngui.data.cells import name_words
from nngui.data.settings import ENCODINGS

_ID_NAME = re.compile(
    r"(.* )?(id|uuid|key)|id .*|index|idx|#|no|nr|row( ?(no|num|number|names?))?|unnamed:? 0"
    r"|.* (no|nr)|(serial|case|sample code|order|invoice|account|customer|phone) number"
    r"|((first|last|full) )?name|surname"
)


def named_like_identifier(name: str) -> bool:
    return _ID_NAME.fullmatch(name_words(name)) is not None


def respeller(known: Iterable[str]) -> Callable[[str], str] | None:
    """Gives the known text that has the same bytes in some code page. ASCII needs no such help.

    Nothing in a file tells Polish from Western text. So £ódŸ in one file is Łódź in another.
    """
    by_bytes = {code: text for text in known for code in _bytes_of(text)}
    exact = set(by_bytes.values())

    def respell(text: str) -> str:
        codes = () if text in exact else _bytes_of(text)
        return next((by_bytes[code] for code in codes if code in by_bytes), text)

    return respell if by_bytes else None


def _bytes_of(text: str) -> list[bytes]:
    codes = []
    for name in ENCODINGS if not text.isascii() else ():
        with suppress(UnicodeError):
            codes.append(text.strip().encode(name).removeprefix(BOM_UTF8))
    return codes
