"""Coursework for the tests to check, as it is or with changes."""

from pathlib import Path


def coursework(form, *edits, language="py"):
    """`edits` are pairs: some text of the file, and then what takes its place."""
    text = (Path(__file__).parent / "coursework" / f"{form}.{language}.txt").read_text()
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text
