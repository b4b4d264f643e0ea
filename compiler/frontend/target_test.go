package frontend

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"rules_ppy/compiler/iface"
	"rules_ppy/compiler/source"
)

func sourceOf(module, text string) Source {
	return Source{Module: module, File: &source.File{Path: module + ".ppy", Text: text}}
}

func checkOne(t testing.TB, module, text string, deps ...[]byte) *Result {
	t.Helper()
	var interfaces []*iface.Interface
	for _, dep := range deps {
		decoded, err := iface.Decode(dep)
		if err != nil {
			t.Fatal(err)
		}
		interfaces = append(interfaces, decoded)
	}
	result, err := CheckTarget([]Source{sourceOf(module, text)}, interfaces, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func interfaceOf(t testing.TB, module, text string, deps ...[]byte) []byte {
	t.Helper()
	result := checkOne(t, module, text, deps...)
	if len(result.Diagnostics) > 0 {
		t.Fatalf("%s: %v", module, result.Diagnostics)
	}
	return result.Interface
}

const shapes = `
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Final, NamedTuple, Protocol, Self, TypedDict, TypeVar, overload

T = TypeVar("T", bound="Shape")
LIMIT: Final = 3
SIDES = 4
type Tree[L] = L | list[Tree[L]]

class Colour(Enum):
    RED = "r"
    BLUE = "b"

class Sized(Protocol):
    def size(self) -> float: ...

@dataclass(frozen=True)
class Shape:
    name: str
    tags: list[str] = field(default_factory=list)

    def size(self) -> float:
        return 1.5

    def again(self) -> Self:
        return self

    @property
    def label(self) -> str:
        return self.name

class Stack[V]:
    def __init__(self) -> None:
        self._items: list[V] = []
        self.count = 0

    def __iter__(self) -> Iterator[V]:
        return iter(self._items)

class Point(NamedTuple):
    x: int
    y: int

class Row(TypedDict):
    id: int

@overload
def twice(x: int) -> int: ...
@overload
def twice(x: str) -> str: ...
def twice(x: int | str) -> int | str:
    return x * 2

def same(shape: T) -> T:
    return shape

def logged[**P, R](f: Callable[P, R]) -> Callable[P, R]:
    return f

def _hidden() -> int:
    return 1
`

func TestInterfaceCarriesTypes(t *testing.T) {
	expectMarked(t, `
from dataclasses import dataclass
from typing import Literal, assert_never, assert_type
import shapes
from shapes import Colour, Point, Row, Shape, Sized, Stack, T, Tree, logged, same, twice

@dataclass(frozen=True)
class Square(Shape):
    side: int = 1

def name(colour: Colour) -> str:
    match colour:
        case Colour.RED | Colour.BLUE:
            return colour.value
    assert_never(colour)

def first(items: list[T]) -> T:
    return items[0]

square = Square("a", [], 2)
sized: Sized = square
tree: Tree[int] = [1, [2]]
wrong: Tree[int] = ["a"]  # E: E1301
row: Row = {"id": "a"}  # E: E1301
x, y = Point(1, 2)
assert_type(x, int)
assert_type(same(square).again(), Square)
assert_type(first([square]).label, str)
assert_type(twice("a"), str)
assert_type(list(Stack[str]()), list[str])
assert_type(Stack[str]().count, int)
assert_type(shapes.LIMIT, Literal[3])
logged(name)(1)  # E: E1301
square.name = "b"  # E: E1313
shapes._hidden()  # E: E1202
`, interfaceOf(t, "shapes", shapes))
}

func expectMarked(t *testing.T, text string, deps ...[]byte) {
	t.Helper()
	result := checkOne(t, "user", text, deps...)
	compareMarks(t, text, result.Diagnostics)
}

func TestPrivateInterfaceHasUnderscoreNames(t *testing.T) {
	expectMarked(t, "from shapes import _hidden\nx: str = _hidden()  # E: E1301\n", checkOne(t, "shapes", shapes).Private)
}

func TestDirectDependenciesSuffice(t *testing.T) {
	base := interfaceOf(t, "shapes", shapes)
	maker := interfaceOf(t, "maker", "from shapes import Shape\ndef make() -> Shape:\n    return Shape('a')\n", base)
	taker := interfaceOf(t, "taker", "import shapes\ndef take(s: shapes.Shape) -> float:\n    return s.size()\n", base)
	expectMarked(t, `
import shapes  # E: E1102
from maker import make
from taker import take
take(make().again())
make().nam  # E: E1202
`, maker, taker)
}

func TestCutoff(t *testing.T) {
	before := interfaceOf(t, "shapes", shapes)
	for _, edit := range []struct {
		name, old, new string
		changes        bool
	}{
		{"comment", "def same", "# Same.\ndef same", false},
		{"body", "return 1.5", "half = 0.75\n        return half * 2", false},
		{"constant", "SIDES = 4", "SIDES = 5", false},
		{"private function", "def _hidden() -> int", "def _other(n: int) -> int", false},
		{"final constant", "Final = 3", "Final = 4", true},
		{"signature", "def size(self) -> float:\n", "def size(self) -> complex:\n", true},
	} {
		after := interfaceOf(t, "shapes", strings.Replace(shapes, edit.old, edit.new, 1))
		if changed := !bytes.Equal(before, after); changed != edit.changes {
			t.Errorf("%s: the interface changed: %v", edit.name, changed)
		}
	}

	const user = "import shapes\ndef area() -> float:\n    return shapes.Shape('a').size()\n"
	wider := interfaceOf(t, "shapes", shapes+"def more() -> None: ...\n")
	if !bytes.Equal(interfaceOf(t, "user", user, before), interfaceOf(t, "user", user, wider)) {
		t.Error("a new function changed the interface of a dependent")
	}
}

const tables = `
def first_plus(items, extra):
    return items[0] + extra

def widest(items):
    width = 0
    for item in items:
        width = max(width, len(item))
    return width

def names(entries):
    return [entry.name for entry in entries]

def widest_name(entries):
    return widest(names(entries))
`

func TestConstraintsCrossTargets(t *testing.T) {
	library := interfaceOf(t, "tables", tables)
	expectMarked(t, `
from typing import assert_type
from tables import first_plus, names, widest, widest_name

class Blob:
    name = "a"

assert_type(first_plus([1], 2), int)
assert_type(first_plus([1], 0.5), float)
assert_type(first_plus({0: "a"}, "b"), str)
assert_type(names([Blob()]), list[str])
assert_type(widest(["ab"]), int)
widest_name([Blob()])
first_plus([1], "a")  # E: E1301
widest([1])  # E: E1301
widest_name([1])  # E: E1301
`, library)
	edited := strings.Replace(tables, "return items[0] + extra", "head = items[0]\n    return head + extra", 1)
	if !bytes.Equal(library, interfaceOf(t, "tables", edited)) {
		t.Error("an edit that keeps the constraints changed the interface")
	}
}

func TestOrderOfSourcesDoesNotMatter(t *testing.T) {
	sources := []Source{
		sourceOf("p.a", "from p import b\nclass A:\n    def peer(self):\n        return b.B()\n"),
		sourceOf("p.b", "from . import a\nclass B:\n    def peer(self):\n        return a.A()\n"),
	}
	var files [][]byte
	for range 2 {
		result, err := CheckTarget(sources, nil, Options{})
		if err != nil || len(result.Diagnostics) > 0 {
			t.Fatal(err, result.Diagnostics)
		}
		files = append(files, result.Interface)
		slices.Reverse(sources)
	}
	if !bytes.Equal(files[0], files[1]) {
		t.Error("the interfaces differ")
	}
}

func TestConcurrentChecksShareInterfaces(t *testing.T) {
	dep, err := iface.Decode(interfaceOf(t, "shapes", shapes))
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			text := fmt.Sprintf("import shapes\nprint(sorted(shapes.Shape('a').tags), %d)\n", i)
			if result, err := CheckTarget([]Source{sourceOf("m", text)}, []*iface.Interface{dep}, Options{}); err != nil || result.HasErrors() {
				t.Error(err, result.Diagnostics)
			}
		})
	}
	group.Wait()
}

func TestStub(t *testing.T) {
	decoded, err := iface.Decode(interfaceOf(t, "m", shapes+tables))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"class Stack[V]:", "    count: int", "LIMIT: Final[Literal[3]]", "def same[T: Shape](shape: T) -> T: ...",
		"def first_plus(items, extra) -> items[0] + extra: ...",
	} {
		if !slices.Contains(strings.Split(decoded.Stub(), "\n"), want) {
			t.Errorf("no line %q in:\n%s", want, decoded.Stub())
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(interfaceOf(f, "m", shapes+tables))
	f.Fuzz(func(_ *testing.T, data []byte) {
		if decoded, err := iface.Decode(data); err == nil {
			decoded.Stub()
		}
	})
}

func BenchmarkCheckTarget(b *testing.B) {
	for b.Loop() {
		interfaceOf(b, "shapes", shapes)
	}
}
