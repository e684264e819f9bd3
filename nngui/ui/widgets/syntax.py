"""Light syntax colours for Python and Octave. Green and red are left for the verdict."""

import keyword
import re
from collections.abc import Iterator

from PySide6.QtGui import QSyntaxHighlighter, QTextDocument

from nngui.ui.theme import theme

_NUMBER = r"\b\d+\.?\d*(?:e[-+]?\d+)?"
_OCTAVE_WORDS = "function end(?:function|for|while|if)? for while if else elseif return break"
_LONG_QUOTES = ('"""', "'''")

# Each group is named after its colour in the theme.
PYTHON = re.compile(
    r"(?P<muted>#.*)"
    r"""|(?P<long>\"{3}|'{3})|(?P<warn>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|"""
    rf"{_NUMBER})|(?P<accent>\b(?:{'|'.join(keyword.kwlist)})\b)"
)
# In Octave, a quote straight after a value is a transpose.
OCTAVE = re.compile(
    r"(?P<muted>[%#].*)"
    r"""|(?P<warn>"[^"]*"|(?<![\w)\]}.'])'[^']*'|"""
    rf"{_NUMBER})|(?P<accent>\b(?:{_OCTAVE_WORDS.replace(' ', '|')})\b)"
)


class SyntaxColours(QSyntaxHighlighter):
    """A line's state is the index of the triple quote that is open at its end, or -1."""

    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self.language: re.Pattern[str] | None = None

    def highlightBlock(self, text: str) -> None:
        self.setCurrentBlockState(-1)
        for start, end, colour in self._spans(text):
            before, length = _qt_length(text[:start]), _qt_length(text[start:end])
            self.setFormat(before, length, theme.colour(colour))

    def _spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        start, at, quote = 0, 0, self.previousBlockState()
        while self.language:
            if quote >= 0:
                if (end := text.find(_LONG_QUOTES[quote], at)) < 0:
                    self.setCurrentBlockState(quote)
                    yield start, len(text), "muted"
                    return
                at, quote = end + 3, -1
                yield start, at, "muted"
            if not (found := self.language.search(text, at)):
                return
            start, at = found.span()
            if found.lastgroup == "long":
                quote = _LONG_QUOTES.index(found[0])
            else:
                yield start, at, str(found.lastgroup)


def _qt_length(text: str) -> int:
    """Qt counts an emoji as two characters."""
    return len(text.encode("utf-16-le", "replace")) // 2
