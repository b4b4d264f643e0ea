"""Reads a JSON list of programs, and writes ast.parse's tree of each in the shape of dump_test.go."""

import ast
import json
import struct
import sys

OPERATORS = (
    "Add Sub Mult MatMult Div FloorDiv Mod Pow LShift RShift BitAnd BitOr BitXor "
    "Lt LtE Eq NotEq Gt GtE Is IsNot In NotIn And Or Not Invert UAdd USub"
).split()
ENUMS = {name: i for names in (OPERATORS, ["Load", "Store", "Del"]) for i, name in enumerate(names)}

# Nodes that differ from ours at most in name and in the order of their fields.
PLAIN = {
    "Attribute": "Attribute value attr ctx",
    "AnnAssign": "AnnAssign target annotation value simple",
    "Assign": "Assign targets value",
    "ClassDef": "ClassDef decorator_list name type_params bases keywords body",
    "ExceptHandler": "ExceptHandler type name body",
    "Expr": "ExprStmt value",
    "TypeAlias": "TypeAlias name type_params value",
    "comprehension": "ForClause target iter ifs is_async",
    "match_case": "MatchCase pattern guard body",
    "withitem": "WithItem context_expr optional_vars",
    "keyword": "Keyword arg value",
}


def reshape(n):
    """Returns our name for the node, and then our fields."""
    kind = type(n).__name__
    is_async = kind.startswith("Async")
    match kind.removeprefix("Async"):
        case "Constant":
            return constant(n)
        case "FunctionDef":
            return "FunctionDef", n.decorator_list, n.name, n.type_params, params(n.args), n.returns, n.body, is_async
        case "Lambda":
            return kind, params(n.args), n.body
        case "For":
            return "For", n.target, n.iter, n.body, n.orelse, is_async
        case "With":
            return "With", n.items, n.body, is_async
        case "Try" | "TryStar":
            return "Try", n.body, n.handlers, n.orelse, n.finalbody, kind == "TryStar"
        case "Global" | "Nonlocal":
            return "Global", n.names, kind == "Nonlocal"
        case "ImportFrom":
            return kind, n.module, n.level, n.names
        case "alias":
            binds = None if n.name == "*" else n.asname or n.name.partition(".")[0]
            return "Alias", n.name, binds, n.asname is not None
        case "TypeAlias":
            return kind, n.name.id, n.type_params, n.value
        case "NamedExpr":
            return kind, n.target.id, n.value
        case "BinOp":
            return kind, n.op, n.left, n.right
        case "Yield" | "YieldFrom":
            return "Yield", n.value, kind == "YieldFrom"
        case "ListComp" | "SetComp" | "GeneratorExp":
            return "Comprehension", {"L": 0, "S": 1, "G": 3}[kind[0]], n.elt, None, n.generators
        case "DictComp":
            return "Comprehension", 2, n.key, n.value, n.generators
        case "JoinedStr" | "TemplateStr":
            return "FString", n.values, kind == "TemplateStr"
        case "FormattedValue" | "Interpolation":
            return "Interpolation", n.value, max(n.conversion, 0), n.format_spec, getattr(n, "str", "")
        case "TypeVar" | "TypeVarTuple" | "ParamSpec":
            index = ["TypeVar", "TypeVarTuple", "ParamSpec"].index(kind)
            return "TypeParam", index, n.name, getattr(n, "bound", None), n.default_value
        case "MatchSingleton":
            return kind, str(n.value)
        case "arg":
            return "Param", n.arg, n.kind, n.annotation, n.default
    name, *fields = PLAIN[kind].split() if kind in PLAIN else (kind, *n._fields)
    return name, *(getattr(n, field) for field in fields)


def constant(n):
    match n.value:
        case None:
            return ("NoneLit",)
        case bool():
            return "BoolLit", n.value
        case int():
            return "IntLit", hex(n.value)
        case float():
            return "FloatLit", struct.pack(">d", n.value).hex(), False
        case complex():
            return "FloatLit", struct.pack(">d", n.value.imag).hex(), True
        case str():
            return "StrLit", n.value, n.kind == "u"
        case bytes():
            return "BytesLit", n.value
    return ("EllipsisLit",)


def params(args):
    groups = [args.posonlyargs, args.args, [args.vararg], args.kwonlyargs, [args.kwarg]]
    positional = args.posonlyargs + args.args
    defaults = dict(zip(positional[::-1], args.defaults[::-1])) | dict(zip(args.kwonlyargs, args.kw_defaults))
    for kind, group in enumerate(groups):
        for param in filter(None, group):
            param.kind, param.default = kind, defaults.get(param)
    return [param for group in groups for param in group if param]


def dump(value):
    match value:
        case None | "" | b"":
            return "-"
        case int():
            return str(int(value))
        case str():
            return dump(value.encode("utf-8", "surrogatepass"))
        case bytes():
            return "".join(chr(c) if 32 <= c < 127 else f"%{c:02x}" for c in value)
        case list():
            return "[" + " ".join(map(dump, value)) + "]"
    if type(value).__name__ in ENUMS:
        return str(ENUMS[type(value).__name__])
    name, *fields = reshape(value)
    if hasattr(value, "lineno"):
        name += f"@{value.lineno}:{value.col_offset}-{value.end_lineno}:{value.end_col_offset}"
    return "(" + " ".join([name, *map(dump, fields)]) + ")"


def verdict(text):
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError) as error:
        return {"Error": repr(error)}
    return {"Dump": dump(tree.body)}


sys.setrecursionlimit(20000)
json.dump([verdict(text) for text in json.load(sys.stdin.buffer)], sys.stdout)
