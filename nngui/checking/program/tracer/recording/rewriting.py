"""Rewriting a user's code so that it reports to the hooks, and otherwise does what it did.

`z = W @ x + b` becomes, in effect:

    if hooks.on:
        z = hooks.named(3, hooks.operate(2, hooks.operate(1, W, x), b))
    else:
        z = W @ x + b

The second branch keeps the program at its usual speed while it loads its data.
"""

from __future__ import annotations

import ast
import re
from copy import deepcopy
from typing import Any

from ..findings import Place
from .hooks import NAME, Hooks
from .sites import Loop, Site, Statement

_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.USub: "neg",
    ast.UAdd: "pos",
    ast.Invert: "invert",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
}
_SHORT_RANGE = re.compile(r"range\(1, [^+]*$|range\([^,]* - 1\)|, 0, -1\)|\[1:\]|\[:-1\]")
_REPORTS = ("print", "append", "info", "debug", "write", "set_description", "set_postfix")


def rewritten(tree: ast.Module, hooks: Hooks, file: str, cell: int | None) -> ast.Module:
    return ast.fix_missing_locations(_Rewriter(hooks, file, cell).visit(tree))


def _hook(name: str) -> ast.expr:
    return ast.Attribute(ast.Name(NAME, ast.Load()), name, ast.Load())


def _call(name: str, number: int | None, *arguments: ast.expr) -> ast.Call:
    numbered: list[ast.expr] = [] if number is None else [ast.Constant(number)]
    return ast.Call(_hook(name), [*numbered, *arguments], [])


def _is_literal(node: ast.expr) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


def _contains(node: ast.AST, *kinds: type) -> bool:
    return any(isinstance(each, kinds) for each in ast.walk(node))


def _only_reports(node: ast.If) -> bool:
    """Whether it is like `if epoch % 100 == 0: print(loss)`, which may as well run every time."""
    inside = [each for statement in node.body for each in ast.walk(statement)]
    called = {
        ast.unparse(each.func).split(".")[-1] for each in inside if isinstance(each, ast.Call)
    }
    changes = any(isinstance(each, (ast.AugAssign, ast.Break, ast.Return)) for each in inside)
    periodic = _contains(node.test, ast.Mod) and not node.orelse
    return periodic and not changes and not called.isdisjoint(_REPORTS)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, hooks: Hooks, file: str, cell: int | None) -> None:
        self._hooks, self._file, self._cell = hooks, file, cell
        self._function: Place | None = None
        self._short_loop: Place | None = None
        self._statement = Statement(Place(file, 1, cell))

    def _place(self, node: ast.stmt | ast.expr) -> Place:
        return Place(self._file, node.lineno, self._cell)

    def _site(self, node: ast.stmt | ast.expr, operator: str, *operands: ast.expr) -> int:
        texts = tuple(map(ast.unparse, operands))
        stores_back = operator in ("add", "sub") and self._statement.target in texts
        literal = tuple(map(_is_literal, operands))
        site = Site(self._statement, self._place(node), operator, texts, literal, stores_back)
        return self._hooks.register(site)

    # Statements

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, (ast.arg, ast.JoinedStr)) or type(node).__name__.startswith("MatchV"):
            return self.generic_visit(node) if isinstance(node, ast.JoinedStr) else node
        if not isinstance(node, ast.stmt):
            return super().visit(node)
        outer, self._statement = self._statement, self._describe(node)
        try:
            return super().visit(node)
        finally:
            self._statement = outer

    def _describe(self, node: ast.stmt) -> Statement:
        target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
        value = getattr(node, "value", None)
        computes = value is None or isinstance(node, (ast.AugAssign, ast.Expr))
        if isinstance(value, ast.Call) and ast.unparse(value.func).endswith((".append", ".insert")):
            target, value = value.func.value, value.args[-1] if value.args else value  # type: ignore[attr-defined]
        return Statement(
            self._place(node),
            self._function,
            ast.unparse(target) if target and not isinstance(node, ast.For) else "",
            returns=isinstance(node, ast.Return),
            only_renames=not computes and not _contains(value or node, ast.Call, ast.BinOp),
            short_loop=self._short_loop,
        )

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        outer, self._function = self._function, self._place(node)
        returns, node.returns = node.returns, None
        self.generic_visit(node)
        self._function, node.returns = outer, returns
        return node

    def _either(self, original: ast.stmt, watching: list[ast.stmt]) -> Any:
        """A lambda may be made while the hooks are off, and be called once they are on."""
        for each in watching:
            ast.copy_location(each, original)
        if _contains(original, ast.Lambda, ast.GeneratorExp):
            return watching
        return ast.copy_location(ast.If(_hook("on"), watching, [original]), original)

    def _named(self, value: ast.expr) -> ast.expr:
        return ast.copy_location(
            _call("named", self._hooks.register(self._statement), value), value
        )

    def visit_Assign(self, node: ast.Assign) -> Any:
        watching = deepcopy(node)
        self.generic_visit(watching)
        watching.value = self._named(watching.value)
        if isinstance(node.targets[0], (ast.Tuple, ast.List)) and len(node.targets) == 1:
            watching.value = _call("items", None, watching.value)
        return self._either(node, [watching])

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        if node.value:
            node.value = self._named(self.visit(node.value))
        return node

    def visit_Return(self, node: ast.Return) -> Any:
        if node.value is None:
            return node
        return self._either(node, [ast.Return(self._named(self.visit(deepcopy(node.value))))])

    def visit_Expr(self, node: ast.Expr) -> Any:
        if isinstance(node.value, ast.Constant):  # A docstring has to stay one.
            return node
        value = self.visit(deepcopy(node.value))
        if self._statement.target and value.args:
            value.args[-1] = self._named(value.args[-1])
        return self._either(node, [ast.Expr(value)])

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        """The parts of the target are worked out once, as Python would."""
        if type(node.op) not in _OPERATORS:
            return node
        number = self._site(node, _OPERATORS[type(node.op)], node.target, node.value)
        target, steps = deepcopy(node.target), list[ast.stmt]()

        def held(name: str, value: ast.expr) -> ast.expr:
            steps.append(ast.Assign([ast.Name(name, ast.Store())], value))
            return ast.Name(name, ast.Load())

        if not isinstance(target, ast.Name):
            target.value = held(f"{NAME}_object", self.visit(target.value))
        if isinstance(target, ast.Subscript):
            key = ast.Subscript(_hook("key"), self.visit(target.slice), ast.Load())
            target.slice = held(f"{NAME}_key", key)
            target.value = _call("indexed", number, target.value)
        old = deepcopy(target)
        old.ctx = ast.Load()
        new = _call("operate", number, old, self._operand(deepcopy(node.value)))
        new.keywords = [ast.keyword("in_place", ast.Constant(True))]
        steps.append(ast.Assign([target], self._named(ast.copy_location(new, node))))
        return self._either(node, steps)

    def visit_If(self, node: ast.If) -> Any:
        forced = _only_reports(node)
        self.generic_visit(node)
        if forced:  # So that the cost is on the tape, whichever rounds are recorded.
            attempt: Any = ast.parse(f"if {NAME}.on:\n try: pass\n except Exception: pass").body[0]
            attempt.body[0].body, attempt.orelse = deepcopy(node.body), [node]
            return _located(attempt, node)
        return node

    def visit_For(self, node: ast.For | ast.While) -> Any:
        takes_turns = _contains(node, ast.Yield, ast.YieldFrom)  # Its rounds would not nest.
        outer = self._short_loop
        if isinstance(node, ast.For) and _SHORT_RANGE.search(ast.unparse(node.iter)):
            self._short_loop = self._place(node)
        self.generic_visit(node)
        self._short_loop = outer
        if isinstance(node, ast.For):
            node.iter = _call("items", None, node.iter)
        if not takes_turns:
            number = self._hooks.register(Loop(self._place(node)))
            text = f"if {NAME}.enter({number}): break\ntry: pass\nfinally: {NAME}.leave({number})"
            frame: list[Any] = [_located(each, node) for each in ast.parse(text).body]
            frame[1].body, node.body = node.body, frame
        return node

    visit_While = visit_For

    # Expressions

    def _operand(self, node: ast.expr) -> ast.expr:
        return node if _is_literal(node) else self.visit(node)

    def _operation(self, node: ast.expr, operator: ast.AST, *operands: ast.expr) -> Any:
        if type(operator) not in _OPERATORS:
            return self.generic_visit(node)
        number = self._site(node, _OPERATORS[type(operator)], *operands)
        return ast.copy_location(_call("operate", number, *map(self._operand, operands)), node)

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        return self._operation(node, node.op, node.left, node.right)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        return self._operation(node, node.op, node.operand)

    def visit_Compare(self, node: ast.Compare) -> Any:
        if len(node.ops) > 1:
            return self.generic_visit(node)
        return self._operation(node, node.ops[0], node.left, node.comparators[0])

    def visit_Constant(self, node: ast.Constant) -> Any:
        if type(node.value) is float:
            return ast.copy_location(_call("literal", None, node), node)
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        is_method = isinstance(node.func, ast.Attribute) and len(node.args) < 2
        operands = [node.func.value, *node.args] if is_method else node.args  # type: ignore[attr-defined]
        number = self._site(node, "", *operands)
        self.generic_visit(node)
        node.func = ast.copy_location(_call("call", number, node.func), node)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        number = self._site(node, "")
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Del):
            node.value = ast.copy_location(_call("indexed", number, node.value), node)
        return node

    def visit_comprehension(self, node: ast.comprehension) -> Any:
        self.generic_visit(node)
        node.iter = _call("items", None, node.iter)
        return node


def _located(made: Any, at: ast.stmt) -> Any:
    """Code that was parsed here takes the line of the user's own, for the sake of tracebacks."""
    for each in ast.walk(made):
        if getattr(each, "lineno", at.lineno) < min(4, at.lineno):
            ast.copy_location(each, at)
    return made
