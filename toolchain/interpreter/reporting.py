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
        if rest and (file == logging.__file__ or file.startswith("<ppy ")):
            file, line, function, _ = native.call_site(1)
            rest = function, *rest[1:]
        error = native.handled() if error == (None, None, None) else error
        return make_record(name, level, file, line, message, args, error, *rest, **named)

    logging.setLogRecordFactory(with_caller)
