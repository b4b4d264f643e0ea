package check

import (
	"strings"

	"rules_ppy/compiler/types"
)

// library finds the classes of the standard library that the type rules name.
type library struct {
	common  [commonCount]*types.Class
	classes map[[2]string]*types.Class
}

// commonClass numbers the builtin classes that are needed all the time.
type commonClass uint8

const (
	objectClass commonClass = iota
	typeClass
	intClass
	floatClass
	complexClass
	boolClass
	strClass
	bytesClass
	listClass
	setClass
	dictClass
	tupleClass
	sliceClass
	commonCount
)

var commonNames = [commonCount]string{
	"object", "type", "int", "float", "complex", "bool", "str", "bytes", "list", "set", "dict", "tuple", "slice",
}

func (c *Checker) class(which commonClass) *types.Class {
	if c.common[which] == nil {
		c.common[which] = c.libraryClass("builtins", commonNames[which])
	}
	return c.common[which]
}

// builtin returns an instance of a builtin class.
func (c *Checker) builtin(which commonClass, args ...types.Type) *types.Instance {
	return c.class(which).Of(args...)
}

// abc returns an instance of a class of collections.abc.
func (c *Checker) abc(name string, args ...types.Type) *types.Instance {
	return c.libraryClass("collections.abc", name).Of(args...)
}

// libraryClass returns a class of the standard library. One that it lacks stands in as a class
// of which nothing is known.
func (c *Checker) libraryClass(module, name string) *types.Class {
	key := [2]string{module, name}
	if found := c.classes[key]; found != nil {
		return found
	}
	found := types.ClassOf(c.libraryValue(module, name))
	if found == nil {
		found = c.synthesize(name, module, &synthetic{header: types.Header{Flags: types.UnknownBase}})
		found.Known = module + "." + name
	}
	if c.classes == nil {
		c.classes = map[[2]string]*types.Class{}
	}
	c.classes[key] = found
	return found
}

// libraryValue returns the type of a name in a module of the standard library, or nil.
func (c *Checker) libraryValue(module, name string) types.Type {
	if found := c.config.Import(module); found != nil && found.Source != nil {
		if member := found.Source.Member(name); member != nil {
			return member.Type()
		}
	}
	return nil
}

// knownName returns the name by which the type rules know a definition, or "" outside the library.
func (m *Module) knownName(name string) string {
	if !m.Library {
		return ""
	}
	return publicModule(m.Name) + "." + name
}

func publicModule(module string) string {
	top, _, _ := strings.Cut(module, ".")
	switch top {
	case "_builtins":
		return "builtins"
	case "typing_extensions", "_typing":
		return "typing"
	}
	public, _, _ := strings.Cut(module, "._")
	return public
}

func isKnown(t types.Type, known string) bool {
	instance, ok := t.(*types.Instance)
	return ok && instance.Class.Known == known
}

func isObject(t types.Type) bool { return isKnown(t, "builtins.object") }

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for _, name := range strings.Fields(names) {
		set[name] = true
	}
	return set
}

// specialForms holds the names that mean what the checker says, however the library defines them.
var specialForms = setOf(`typing.Any typing.Union typing.Optional typing.Callable typing.Literal typing.Annotated
	typing.Final typing.ClassVar typing.Required typing.NotRequired typing.ReadOnly typing.Generic typing.Protocol
	typing.TypedDict typing.NamedTuple typing.TypeAlias typing.Self typing.Never typing.NoReturn typing.LiteralString
	typing.Concatenate typing.Unpack typing.TypeGuard typing.TypeIs typing.TypeForm typing.TypeVar typing.ParamSpec
	typing.TypeVarTuple typing.NewType typing.TypeAliasType typing.cast typing.reveal_type typing.assert_type
	typing.overload typing.final typing.override typing.runtime_checkable typing.no_type_check typing.type_check_only
	typing.dataclass_transform typing.disjoint_base dataclasses.InitVar dataclasses.KW_ONLY _native.Virtual
	ppy.Dynamic ppy.check ppy.assume ppy.dynamic ppy.Owned ppy.Borrowed ppy.Mut ppy.Array ppy.Vector ppy.NoAlias
	ppy.i8 ppy.i16 ppy.i32 ppy.i64 ppy.u8 ppy.u16 ppy.u32 ppy.u64 ppy.f16 ppy.f32 ppy.f64
	ppy.input ppy.scan ppy.buffer ppy.parallel`)

// classAliases holds typing's old names for classes.
var classAliases = map[string][2]string{
	"typing.List": {"builtins", "list"}, "typing.Dict": {"builtins", "dict"}, "typing.Set": {"builtins", "set"},
	"typing.FrozenSet": {"builtins", "frozenset"}, "typing.Tuple": {"builtins", "tuple"}, "typing.Type": {"builtins", "type"},
	"typing.DefaultDict": {"collections", "defaultdict"}, "typing.Deque": {"collections", "deque"},
	"typing.Counter": {"collections", "Counter"}, "typing.OrderedDict": {"collections", "OrderedDict"},
	"typing.ChainMap": {"collections", "ChainMap"}, "typing.Match": {"re", "Match"}, "typing.Pattern": {"re", "Pattern"},
}

// specialValue returns what a name of a library module means if it is special, and otherwise nil.
func (c *Checker) specialValue(m *Module, name string) types.Type {
	if m.Foreign {
		return c.modelledValue(m, name)
	}
	if !m.Library {
		return nil
	}
	known := m.knownName(name)
	if name == "Callable" || m.Name == "_builtins.generic" {
		known = "typing." + name
	}
	if specialForms[known] && (name != "TypeForm" || m.IsStub) {
		return &types.Form{Special: known}
	}
	if target, ok := classAliases[known]; ok {
		return c.classObject(c.libraryClass(target[0], target[1]))
	}
	return nil
}

// definitionOf returns a special form as the library defines it, which is how it works as a value.
func (c *Checker) definitionOf(form *types.Form) types.Type {
	module, name, _ := strings.Cut(form.Special, ".")
	if found := c.config.Import(module); found != nil {
		if names, ok := found.Source.(moduleNames); ok && names.Symbols[name] != nil {
			if defined := c.variableType(names.top, names.Symbols[name]); !isForm(defined) && form.Special != "typing.Callable" {
				return defined
			}
		}
	}
	return types.Unknown
}

func isForm(t types.Type) bool { _, ok := t.(*types.Form); return ok }

// standardModules holds the top-level modules of Python's standard library.
var standardModules = setOf(`abc annotationlib argparse array ast asyncio atexit base64 bdb binascii bisect builtins bz2
	cProfile calendar cmath cmd code codecs codeop collections colorsys compileall compression concurrent configparser
	contextlib contextvars copy copyreg csv ctypes curses dataclasses datetime dbm decimal difflib dis doctest email
	encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc getopt
	getpass gettext glob graphlib grp gzip hashlib heapq hmac html http imaplib importlib inspect io ipaddress itertools
	json keyword linecache locale logging lzma mailbox marshal math mimetypes mmap modulefinder msvcrt multiprocessing
	netrc ntpath numbers opcode operator optparse os pathlib pdb pickle pickletools pkgutil platform plistlib poplib posix
	posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc queue quopri random re readline reprlib resource
	rlcompleter runpy sched secrets select selectors shelve shlex shutil signal site smtplib socket socketserver sqlite3
	ssl stat statistics string stringprep struct subprocess symtable sys sysconfig syslog tabnanny tarfile tempfile termios
	textwrap threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle types typing
	unicodedata unittest urllib uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xml xmlrpc zipapp
	zipfile zipimport zlib zoneinfo`)

// standardBuiltins holds the builtins of Python, exceptions aside.
var standardBuiltins = setOf(`Ellipsis NotImplemented __build_class__ __import__ abs aiter all anext any ascii bin bool
	breakpoint bytearray bytes callable chr classmethod compile complex copyright credits delattr dict dir divmod enumerate
	eval exec exit filter float format frozenset getattr globals hasattr hash help hex id input int isinstance issubclass
	iter len license list locals map max memoryview min next object oct open ord pow print property quit range repr
	reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip`)

// dynamicFunctions holds the functions that need an interpreter. They are known even where the
// library lacks them, so that a use gets the error of the subset that it breaks.
var dynamicFunctions = setOf(`builtins.eval builtins.exec builtins.compile builtins.globals builtins.locals builtins.vars
	builtins.__import__`)

// synthetic is a class that has no class statement.
type synthetic struct {
	header  types.Header
	members []*types.Member
	record  *types.Record
	load    func() *types.Record            // stands in for record, if that may name the class itself
	derived func(name string) *types.Member // more members, made on demand
}

func (s *synthetic) LoadHeader(header *types.Header) { *header = s.header }

func (s *synthetic) LoadRecord() *types.Record {
	if s.load != nil {
		return s.load()
	}
	return s.record
}

func (s *synthetic) Names() []string {
	var names []string
	for _, member := range s.members {
		names = append(names, member.Name)
	}
	return appendDerivedNames(names, s.derived)
}

func (s *synthetic) Member(name string) *types.Member {
	for _, member := range s.members {
		if member.Name == name {
			return member
		}
	}
	if s.derived != nil {
		return s.derived(name)
	}
	return nil
}

// synthesize makes a class, with the MRO that its bases give.
func (c *Checker) synthesize(name, module string, source *synthetic) *types.Class {
	if len(source.header.Bases) > 0 {
		c.inherit(&source.header)
	}
	return &types.Class{Name: name, QualName: name, Module: module, Source: source}
}
