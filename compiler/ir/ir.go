// Package ir is the program between the syntax tree and C: functions in SSA form whose values
// have explicit representations.
//
// The lowering writes generic operations, which follow Python's data model whatever their
// operands are. The optimiser turns them into tests and raw operations. An operation that can
// raise ends its block, which then has a second successor for the exception, so every pass sees
// exceptions as ordinary control flow. Reference counts appear only in the last pass.
package ir

import (
	"strings"

	"rules_ppy/compiler/facts"
)

// Module is the code of one Python module.
type Module struct {
	Name, Path         string
	IsPackage, Library bool
	Imports            []string // what it needs at link time, beside builtins
	Hosted             []Need   // why it needs an embedded interpreter
	Globals            []Global
	Funcs              []*Func // the first runs the module's body
	Classes            []*Class
}

// The modules of the library that embed CPython, and that CPython imports.
const (
	BridgeModule    = "_hosted"
	ExtensionModule = "_hosted.extension"
)

// ComputedImport is the Need of a call of import_module.
const ComputedImport = "importlib.import_module"

// Need is a place in the source that imports a module of the interpreter, or names a function that runs there.
type Need struct {
	What       string
	Start, End int
}

// Global is a module's variable.
type Global struct {
	Name string
	// Fixed marks a name that only one def or class statement binds. Nothing may rebind it.
	Fixed bool
}

// Qualify joins a module and a name in it into a symbol, which is unique in a program.
func Qualify(module, name string) string { return module + ":" + name }

// PackageOf returns the package that holds a module, or "" for one at the top.
func PackageOf(module string) string { return module[:max(strings.LastIndexByte(module, '.'), 0)] }

// Split undoes Qualify.
func Split(symbol string) (module, name string) {
	module, name, _ = strings.Cut(symbol, ":")
	return module, name
}

// Class describes a class statement that runs at most once, and so has a static object.
type Class struct {
	Symbol string
	Native string // the name by which the runtime knows it, if it does
	// Bases and Metaclass are dotted paths from the module's globals, or "?" for what has none.
	Bases     []string
	Metaclass string
	Fields    []string // what its own body gives to instances
	Members   []Member
}

// MemberKind says what a class body binds a name to.
type MemberKind uint8

// The kinds of member.
const (
	OtherMember MemberKind = iota // anything, a descriptor perhaps
	DataMember                    // a constant
	MethodMember
	StaticMember
	ClassMethodMember
	PropertyMember
)

// Member is a name that a class body binds.
type Member struct {
	Name         string
	Kind         MemberKind
	Func, Setter string    // symbols
	Value        *Constant // of a DataMember
}

// FuncKind says how a function is entered.
type FuncKind uint8

// The kinds of function. The last three are the bodies that a MakeGenerator resumes; they own
// their parameters.
const (
	PlainFunc FuncKind = iota
	ModuleBody
	GeneratorBody
	CoroutineBody
	AsyncGeneratorBody
)

// Class returns the native class of the objects that resume a body of this kind.
func (k FuncKind) Class() string {
	return [...]string{"generator", "coroutine", "async_generator"}[k-GeneratorBody]
}

// Inlining overrides the optimiser's choice.
type Inlining uint8

// The choices.
const (
	InlineIfSmall Inlining = iota
	InlineAlways
	InlineNever
	// InlineIfSmallButHot marks a function of the library that gets fast forms whatever its size.
	InlineIfSmallButHot
)

// Signature says how arguments bind. Parameters are in this order: positional, keyword-only,
// *args, **kwargs.
type Signature struct {
	Params                                  []Parameter
	PositionalOnly, Positional, KeywordOnly int
	VarPositional, VarKeyword               bool
}

// Parameter is one parameter of a Signature.
type Parameter struct {
	Name       string
	HasDefault bool
	Default    *Constant // if it is known
}

// Func is a function.
type Func struct {
	Symbol, Name, QualifiedName string
	Doc                         *Constant // or nil
	CopyOf                      string    // the symbol of the function that the optimiser made this from
	Kind                        FuncKind
	Signature
	Inlining Inlining
	Static   bool // its def runs at most once and captures nothing, so it has a static object
	Builtin  bool // does not bind as a method
	Async    bool // an async def without yields
	FastMath bool // its float operations may be reordered
	// Yields and YieldsAsync mark a def that makes a generator, and an asynchronous one.
	Yields, YieldsAsync bool
	Handles             bool // a generator body that can catch an exception thrown in at a yield
	Closes              bool // a generator body that delegates to an iterator which others may hold, and closes that when it is dropped

	Blocks []*Block // the first is the entry

	valueCount, blockCount, slotCount int32
}

// Resumable reports whether f is the body of a generator or coroutine.
func (f *Func) Resumable() bool { return f.Kind >= GeneratorBody }

// ValueCount bounds the IDs of f's values.
func (f *Func) ValueCount() int { return int(f.valueCount) }

// BlockCount bounds the IDs of f's blocks.
func (f *Func) BlockCount() int { return int(f.blockCount) }

// BlockKind says how control leaves a block.
type BlockKind uint8

// The kinds of block.
const (
	Unreachable BlockKind = iota
	Jump                  // to its one successor
	If                    // to the first successor if Control, else to the second
	Check                 // Control is its last value: to the second successor if that raised
	Return                // Control
	Unwind                // returns with an exception pending
)

// Expectation says which successor of an If is cold.
type Expectation int8

// The expectations.
const (
	Either Expectation = iota
	ExpectTrue
	ExpectFalse
)

// Block is a run of values, phis first. No two edges join the same pair of blocks.
type Block struct {
	ID     int32
	Kind   BlockKind
	Expect Expectation
	// Warm marks a block that is worth inline code although a cold edge leads to it.
	Warm         bool
	Values       []*Value
	Control      *Value
	Succs, Preds []*Block
}

// Value is an operation and its result. A constant belongs to no block.
type Value struct {
	ID    int32
	Rep   Rep
	Op    *Op
	Args  []*Value
	Block *Block

	// What the operation needs beside its arguments; see its Op.
	Int   int64
	Name  string
	Names []string
	Const *Constant
	Site  *Site

	Hint     *facts.Hint   // of the result
	ArgHints []*facts.Hint // of the arguments here; may be shorter than Args
	// Plain marks a generic operation that runs too seldom to deserve a fast form.
	Plain bool
	// Fallbacks counts the fast forms that have failed before this generic operation runs.
	Fallbacks uint8
}

// IteratorHint is the class in the hint of an iterator over a value with the hint's one argument.
const IteratorHint = ":iterator"

// ArgHint returns the static type of an argument, or nil.
func (v *Value) ArgHint(i int) *facts.Hint {
	if i < len(v.ArgHints) {
		return v.ArgHints[i]
	}
	return nil
}

// Site is a line of the users' source.
type Site struct {
	Path, Function string
	Line           int
	// Caller is the call that the optimiser replaced by this code, and Callee the symbol that it named.
	Caller *Site
	Callee string
}
