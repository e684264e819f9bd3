"""Reading Python 2, in which much coursework was written, so that it means what it meant then."""

import ast
import io
import re
import tokenize
from itertools import pairwise
from typing import Any

import numpy as np

_EXCEPT = re.compile(r"^([ \t]*except\s+(?:[\w.]+|\(.*\)))\s*,\s*(\w+)\s*:", re.MULTILINE)
_ENDS = (tokenize.NEWLINE, tokenize.COMMENT, tokenize.ENDMARKER)


def python_2_divide(a: Any, b: Any) -> Any:
    """Between whole numbers, / rounded down. So 1 / m was 0, which is a classic mistake."""
    whole = all(np.asarray(each).dtype.kind in "biu" for each in (a, b))
    return a // b if whole else a / b


BUILTINS = {"xrange": range, "python_2_divide": python_2_divide}


def parse(text: str, name: str) -> ast.Module | None:
    """The code as Python 3, on the same lines. None if Python 2 is not what is wrong with it."""
    try:
        printing = _bracketed_prints(_EXCEPT.sub(r"\1 as \2:", text).replace("<>", "!="))
        if printing == text:
            return None
        tree = ast.parse(printing.expandtabs(8), name)
    except (SyntaxError, ValueError, tokenize.TokenError):
        return None
    if re.search(r"^from __future__ import .*\bdivision\b", text, re.MULTILINE):
        return tree
    return ast.fix_missing_locations(_OldDivision().visit(tree))


def _bracketed_prints(text: str) -> str:
    """print "a", b  becomes  print( "a", b)."""
    lines = text.split("\n")
    tokens = list(tokenize.generate_tokens(io.StringIO(text.expandtabs(8)).readline))
    brackets, depth, printing = [], 0, False
    for token, following in pairwise(tokens):
        if token.type == tokenize.OP:
            depth += (token.string in "([{") - (token.string in ")]}")
        if printing and not depth and (token.type in _ENDS or token.string == ";"):
            brackets.append((token.start, ")"))
            printing = False
        is_statement = following.type not in _ENDS and following.string not in ("(", ">>")
        if token.string == "print" and not depth and is_statement:
            brackets.append((token.end, "("))
            printing = True
    for (row, column), bracket in reversed(brackets):
        line = lines[row - 1].expandtabs(8)
        lines[row - 1] = line[:column] + bracket + line[column:]
    return "\n".join(lines)


class _OldDivision(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Div):
            return node
        divide = ast.Name(python_2_divide.__name__, ast.Load())
        return ast.copy_location(ast.Call(divide, [node.left, node.right], []), node)
