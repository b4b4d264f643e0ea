"""Logging and warnings for compiled callers, which have no frames to be found by."""

import warnings

from . import modules, native


def warn(
    message: object, category: type | None = None, stacklevel: int = 1, source: object = None, **_: object
) -> None:
    file, line, _, module = native.call_site(max(stacklevel, 1))
    registry = modules.globals_of(module).setdefault("__warningregistry__", {})
    warnings.warn_explicit(message, category or UserWarning, file, line, module, registry, source=source)


def adapt_logging() -> None:
    import logging

    make_record = logging.getLogRecordFactory()

    def with_caller(
        name: str,
        level: int,
        file: str,
        line: int,
        message: object,
        args: object,
        error: object,
        *rest: object,
        **named: object,
    ) -> logging.LogRecord:
        # A compiled caller has left a note, which may also be one from an earlier call that logged nothing.
        site = native.noted_site((str(logging.getLevelName(level)).lower(), "exception", "fatal", "log", "warn"))
        if rest and site:
            file, line, rest = site[0], site[1], (site[2], *rest[1:])
        error = native.handled() if error == (None, None, None) else error
        return make_record(name, level, file, line, message, args, error, *rest, **named)

    logging.setLogRecordFactory(with_caller)
