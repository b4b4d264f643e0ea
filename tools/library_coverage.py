"""Writes docs/library.md: which of the running CPython's public names each module of the library has.

Usage: python3 tools/library_coverage.py [--check | MODULE...]

--check fails if the page is out of date or a module is below the bar. With modules, it prints their rows.
"""

import ast
import functools
import importlib
import sys
import types
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
STDLIB = ROOT / "toolchain" / "stdlib"
PAGE = ROOT / "docs" / "library.md"
BAR = 90

AREAS = {
    "Data": """collections collections.abc itertools functools operator heapq bisect array copy enum dataclasses abc
        typing types contextlib graphlib queue pprint""",
    "Text and formats": """re string textwrap unicodedata difflib json csv tomllib struct base64 binascii hashlib hmac io
        codecs shlex fnmatch html urllib.parse uuid""",
    "Numbers and time": "math cmath random secrets statistics fractions decimal time timeit datetime",
    "System": """sys os os.path pathlib glob shutil tempfile subprocess signal argparse logging warnings traceback
        unittest threading concurrent.futures asyncio""",
}

# Much of these modules is about the interpreter, the kernel or the network, so the bar counts these names alone.
USED_BY_TOOLS = {
    "os": """DirEntry EX_OK EX_USAGE F_OK O_APPEND O_CREAT O_EXCL O_RDONLY O_RDWR O_TRUNC O_WRONLY PathLike R_OK SEEK_CUR
        SEEK_END SEEK_SET W_OK X_OK _exit abort access altsep chdir chmod chown close cpu_count curdir defpath devnull
        dup dup2 environ error execv execve execvp execvpe extsep fchmod fdopen fork fsdecode fsencode fspath fstat
        fsync ftruncate get_exec_path get_terminal_size getcwd getcwdb getegid getenv geteuid getgid getlogin getpid
        getppid getuid isatty kill killpg linesep link listdir lseek lstat makedirs mkdir name open pardir path pathsep
        pipe popen process_cpu_count putenv read readlink remove removedirs rename renames replace rmdir scandir sep
        setsid stat stat_result strerror symlink system terminal_size times truncate umask uname unlink unsetenv
        urandom utime waitpid waitstatus_to_exitcode walk write""",
    "sys": """__stderr__ __stdin__ __stdout__ argv byteorder exc_info excepthook exception executable exit flags
        float_info get_int_max_str_digits getdefaultencoding getfilesystemencodeerrors getfilesystemencoding
        getrecursionlimit getsizeof hash_info hexversion implementation int_info intern maxsize maxunicode modules
        orig_argv path platform set_int_max_str_digits setrecursionlimit stderr stdin stdout version version_info""",
    "signal": """Handlers SIGABRT SIGALRM SIGCHLD SIGCONT SIGHUP SIGINT SIGKILL SIGPIPE SIGQUIT SIGSTOP SIGTERM SIGTSTP
        SIGUSR1 SIGUSR2 SIGWINCH SIG_DFL SIG_IGN ITIMER_REAL alarm default_int_handler getsignal pause raise_signal
        setitimer signal strsignal valid_signals""",
    "types": """BuiltinFunctionType EllipsisType FunctionType GeneratorType GenericAlias LambdaType MappingProxyType
        MethodType ModuleType NoneType NotImplementedType SimpleNamespace TracebackType UnionType""",
    "asyncio": """ALL_COMPLETED Barrier BoundedSemaphore CancelledError Condition Event FIRST_COMPLETED FIRST_EXCEPTION
        Future InvalidStateError LifoQueue Lock PriorityQueue Queue QueueEmpty QueueFull QueueShutDown Runner Semaphore
        Task TaskGroup Timeout TimeoutError all_tasks as_completed create_task current_task ensure_future gather
        get_event_loop get_running_loop iscoroutine isfuture new_event_loop run set_event_loop shield sleep timeout
        timeout_at to_thread wait wait_for""",
}

# Public by their spelling, but not in Python's manual.
UNDOCUMENTED = {
    "argparse": """HelpFormatter.add_argument HelpFormatter.add_arguments
        HelpFormatter.add_text HelpFormatter.add_usage HelpFormatter.end_section HelpFormatter.format_help
        HelpFormatter.start_section""",
    "concurrent.futures": "ThreadPoolExecutor.BROKEN ThreadPoolExecutor.prepare_context",
    "enum": "global_enum_repr global_flag_repr global_str pickle_by_enum_name pickle_by_global_name",
    "hmac": "HMAC.blocksize digest_size trans_36 trans_5C",
    "re": "Pattern.scanner",
    "textwrap": """TextWrapper.sentence_end_re TextWrapper.unicode_whitespace_trans TextWrapper.wordsep_re
        TextWrapper.wordsep_simple_re""",
    "unicodedata": "UCD",
    "unittest": """main.buffer main.catchbreak main.createTests main.module main.parseArgs main.progName main.runTests
        main.testNamePatterns main.warnings""",
}

INTRODUCTION = f"""# The standard library

<!-- Written by `python3 tools/library_coverage.py`. Do not edit. -->

The names of a module are those in CPython 3.14's `__all__`, or else its `dir`, and the public members of its classes,
less a few that Python does not document. Using one that is missing gives a diagnostic when the program is built. Each
module in the first four tables has at least {BAR}% of its names. A module marked * is measured by the names
that command-line tools use, which the generator lists.
"""

type Definition = tuple[str, ast.stmt]  # a module, and the statement in it that binds a name


def source_of(module: str) -> Path | None:
    path = STDLIB.joinpath(*module.split("."))
    return next((file for file in (path.with_suffix(".ppy"), path / "__init__.ppy") if file.exists()), None)


def bindings(body: list[ast.stmt]) -> Iterator[tuple[str, ast.stmt]]:
    for statement in body:
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield statement.name, statement
            case ast.Import() | ast.ImportFrom():
                yield from ((alias.asname or alias.name, statement) for alias in statement.names)
            case ast.If():
                yield from bindings(statement.body + statement.orelse)
            case ast.Assign() | ast.AnnAssign() | ast.TypeAlias():
                for node in ast.walk(statement):
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                        yield node.id, statement


@functools.cache
def globals_of(module: str) -> dict[str, ast.stmt]:
    source = source_of(module)
    return dict(bindings(ast.parse(source.read_bytes()).body)) if source else {}


def resolve(module: str, name: str) -> Definition | None:
    """Follows imports and plain aliases to the statement that makes a value."""
    match statement := globals_of(module).get(name):
        case None:
            return None if module == "builtins" else resolve("builtins", name)
        case ast.ImportFrom(module=str(origin)):
            original = next(alias.name for alias in statement.names if (alias.asname or alias.name) == name)
            return resolve(origin, original)
        case ast.Assign(value=ast.Name(id=original)) if original != name:
            return resolve(module, original)
    return module, statement


def our_members(module: str, name: str) -> set[str]:
    found = resolve(module, name)
    if found is None or not isinstance(found[1], ast.ClassDef):
        return set()
    module, cls = found
    members = {member for member, _ in bindings(cls.body)}
    for node in ast.walk(cls):
        match node:
            case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store()):
                members.add(node.attr)
    for base in cls.bases:
        match base.value if isinstance(base, ast.Subscript) else base:
            case ast.Name(id=base_name) if resolve(module, base_name) != found:
                members |= our_members(module, base_name)
    return members


def their_names(module: types.ModuleType) -> list[str]:
    if hasattr(module, "__all__"):
        return sorted(set(module.__all__))

    def is_own(value: object) -> bool:
        home = getattr(value, "__module__", None) if callable(value) else None
        return not isinstance(value, types.ModuleType) and (home is None or module.__name__ in home or home[0] == "_")

    return [name for name, value in sorted(vars(module).items()) if name[0] != "_" and is_own(value)]


def their_members(cls: type, module: types.ModuleType, exported: list[object]) -> list[str]:
    """The public members of a class, without those that count for another class or another module."""
    package = module.__name__.partition(".")[0]
    owners = [
        base
        for base in cls.__mro__
        if package in base.__module__ and (base is cls or not any(base is other for other in exported))
    ]
    layout = {"n_fields", "n_sequence_fields", "n_unnamed_fields"}
    return sorted({name for owner in owners for name in vars(owner) if name[0] != "_"} - layout)


@dataclass
class Coverage:
    module: str
    total: int
    missing: list[str]
    uncounted: list[str]

    @property
    def percent(self) -> int:
        return 100 * (self.total - len(self.missing)) // self.total

    def row(self) -> str:
        missing = " ".join(f"`{name}`" for name in self.missing)
        mark = " *" if self.module in USED_BY_TOOLS else ""
        return f"| `{self.module}`{mark} | {self.total - len(self.missing)} of {self.total} | {self.percent}% | {missing} |"


def measure(name: str) -> Coverage:
    module = importlib.import_module(name)
    undocumented = UNDOCUMENTED.get(name, "").split()
    public = [item for item in their_names(module) if item not in undocumented]
    counted = sorted(USED_BY_TOOLS[name].split()) if name in USED_BY_TOOLS else public
    exported = [getattr(module, item, None) for item in counted]

    def is_ours(item: str) -> bool:
        return item in globals_of(name) or source_of(f"{name}.{item}") is not None

    total, missing = len(counted), []
    for item, value in zip(counted, exported):
        if not is_ours(item):
            missing.append(item)
        elif isinstance(value, type):
            members = [m for m in their_members(value, module, exported) if f"{item}.{m}" not in undocumented]
            ours = our_members(name, item)
            total += len(members)
            missing += [f"{item}.{member}" for member in members if member not in ours]
    return Coverage(name, total, missing, [item for item in public if item not in counted and not is_ours(item)])


def public_modules() -> set[str]:
    """The library's modules that CPython has too, and whose names are not private."""
    paths = (file.relative_to(STDLIB).with_suffix("").parts for file in STDLIB.rglob("*.ppy"))
    names = {".".join(parts).removesuffix(".__init__") for parts in paths if parts[0] in sys.stdlib_module_names}
    return {name for name in names if not any(part.startswith("_") for part in name.split("."))}


def other_modules(listed: set[str]) -> list[str]:
    names = public_modules() - listed - {"builtins", "json.decoder", "json.encoder"}
    return sorted(name for name in names if their_names(importlib.import_module(name)))


def page(areas: dict[str, list[Coverage]]) -> str:
    lines = [INTRODUCTION]
    for area, modules in areas.items():
        lines += [f"## {area}\n", "| Module | Names | Share | Missing |", "|---|---|---|---|"]
        lines += [*(coverage.row() for coverage in modules), ""]
    lines += ["## Also missing from the modules marked *\n", "| Module | Names |", "|---|---|"]
    for coverage in (coverage for modules in areas.values() for coverage in modules if coverage.uncounted):
        lines.append(f"| `{coverage.module}` | {' '.join(f'`{name}`' for name in coverage.uncounted)} |")
    return "\n".join(lines) + "\n"


def main(arguments: list[str]) -> str | None:
    warnings.simplefilter("ignore", DeprecationWarning)
    if arguments and arguments != ["--check"]:
        print(*(measure(name).row() for name in arguments), sep="\n")
        return None
    areas = {area: [measure(name) for name in names.split()] for area, names in AREAS.items()}
    listed = [coverage for modules in areas.values() for coverage in modules]
    areas["Other modules"] = [measure(name) for name in other_modules({coverage.module for coverage in listed})]
    if not arguments:
        PAGE.write_text(page(areas), encoding="utf-8")
    faults = [coverage.row() for coverage in listed if coverage.percent < BAR]
    if faults:
        faults.insert(0, f"These modules have under {BAR}% of their names:")
    if PAGE.read_text(encoding="utf-8") != page(areas):
        faults.append("docs/library.md is out of date: run `./dev exec python3 tools/library_coverage.py`")
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
