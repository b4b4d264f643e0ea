"""Reads a JSON list of programs, and writes whether each compiles and what symtable finds in it."""

import ast
import json
import symtable
import sys

INLINE = "inline_marker"
STAND_IN = "stand_in_marker"
MADE_UP = ("__classdict__", "__conditional_annotations__", "__type_params__", INLINE)


def stand_in(expr):
    """Returns an expression that reads nothing, but binds what a walrus in expr does."""
    parts = [f"(({walrus.target.id} := 0) for {STAND_IN} in 0)" for walrus in walruses(expr)]
    return ast.parse(f"[{', '.join(parts)}]", mode="eval").body


def walruses(node):
    if isinstance(node, ast.NamedExpr):
        yield node
    if not isinstance(node, ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from walruses(child)


class Runtime(ast.NodeTransformer):
    """Drops what we never evaluate, and gives each comprehension a table by making it a generator."""

    def generic_visit(self, node):
        if isinstance(node, ast.TypeAlias):
            node.value = stand_in(node.value)
        for field in ("annotation", "returns", "bound", "default_value"):
            if getattr(node, field, None):
                setattr(node, field, stand_in(getattr(node, field)))
        super().generic_visit(node)
        if not isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp):
            return node
        element = ast.Tuple([node.key, node.value]) if isinstance(node, ast.DictComp) else node.elt
        marker = ast.comprehension(ast.Name(INLINE), ast.Constant(0), [], False)
        return ast.GeneratorExp(element, [*node.generators, marker])


def describe(table, path):
    kind = table.get_type()
    if kind not in ("module", "function", "class", "type parameters") or STAND_IN in table.get_identifiers():
        return
    symbols = [s for s in table.get_symbols() if s.get_name().isidentifier() and s.get_name() not in MADE_UP]
    name = "generic" if kind == "type parameters" else table.get_name().strip("<>")
    if INLINE in table.get_identifiers():
        name = "comprehension"
    if kind != "module":
        path += "/" + name
        line = [path, *sorted(s.get_name() for s in symbols if s.is_local() and not s.is_declared_global())]
        if kind == "function" and name != "comprehension":
            line += ["|", *sorted(s.get_name() for s in symbols if s.is_free())]
        yield " ".join(line)
    for child in table.get_children():
        yield from describe(child, path)


def verdict(text):
    try:
        compile(text, "test.py", "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        return {"Error": repr(error)}
    table = symtable.symtable(ast.unparse(Runtime().visit(ast.parse(text))), "test.py", "exec")
    return {"Dump": "\n".join(sorted(describe(table, "")))}


sys.setrecursionlimit(20000)
json.dump([verdict(text) for text in json.load(sys.stdin.buffer)], sys.stdout)
