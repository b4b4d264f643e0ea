"""Services whose result stays a compiled value, behind a handle. A handle that is passed in stands for its value."""

from . import native

QUIET, BOXING, LENDING = 1, 2, 4


def _boxing(service: native.Handle) -> native.Handle:
    return native.flagged(QUIET | BOXING, service)


box = _boxing(native.same)
blank = _boxing(native.blank)
call = _boxing(native.call)
class_of = _boxing(native.class_of)
get = _boxing(native.get)
make_class = _boxing(native.make_class)
make_error = _boxing(native.make_error)
rebuild = _boxing(native.rebuild)


class _Absent:
    def __repr__(self) -> str:
        return "<factory>"


# The compiler's own markers: an argument that was not passed, and the end of an iteration.
MISSING, DONE = _Absent(), _Absent()
native.pin(MISSING, _boxing(native.marker)(False))
native.pin(DONE, _boxing(native.marker)(True))
