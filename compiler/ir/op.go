package ir

// Rep is how a value is held.
type Rep uint8

// The representations.
const (
	Void Rep = iota
	Word
	RawInt
	RawFloat
	RawBool
)

// Effect says what an operation can do. Each level includes those before it.
type Effect uint8

// The effects.
const (
	Computes  Effect = iota // depends on its arguments alone
	Reads                   // depends on memory that can change
	Allocates               // gives a new object, and can be dropped if unused
	Adds                    // changes memory, but releases nothing
	Stores                  // overwrites and releases references
	Calls                   // runs any code
)

// Ownership says who holds the word that an operation gives.
type Ownership uint8

// The kinds of ownership.
const (
	Owned    Ownership = iota
	Lasting            // outlives the function's activation
	Held               // by the first argument, or by a global, until that is overwritten
	HeldFast           // by the first argument, for as long as that lives
)

// Op is a kind of operation. Most are the runtime function of the same name.
type Op struct {
	Name      string
	Result    Rep
	Effect    Effect
	Fails     bool
	Ownership Ownership
	Nullable  bool   // the result can be the null word without an exception
	Class     string // the result's exact class in builtins, if it has one
	Takes     uint64 // a bit for each argument whose reference it takes over
	Spread    int    // if positive, the arguments from Spread-1 on are passed as a count and an array

	// Native marks a C function that the library declared, with this name and these parameters.
	Native bool
	Params []Rep

	// Method is the special method of a binary operator, without underscores.
	Method  string
	InPlace bool
}

const takesAll = ^uint64(0)

// TakesArg reports whether the operation takes over its ith argument's reference.
func (op *Op) TakesArg(i int) bool { return op.Takes>>min(i, 63)&1 != 0 }

var opsByName = map[string]*Op{}

// OpNamed returns the operation of that name, or nil.
func OpNamed(name string) *Op { return opsByName[name] }

func define(op Op) *Op {
	opsByName[op.Name] = &op
	return &op
}

func generic(name string, result Rep) *Op {
	return define(Op{Name: name, Result: result, Effect: Calls, Fails: true})
}

func computes(name string, result Rep) *Op { return define(Op{Name: name, Result: result}) }

func (op *Op) giving(class string) *Op {
	op.Class = class
	return op
}

func (op *Op) spreadFrom(index int) *Op {
	op.Spread = index + 1
	return op
}

// Structure.
var (
	Const     = define(Op{Name: "const", Ownership: Lasting})               // Const
	Param     = define(Op{Name: "param", Result: Word, Ownership: Lasting}) // Int is its index
	Self      = define(Op{Name: "self", Result: Word, Ownership: Lasting, Class: "function"})
	Phi       = define(Op{Name: "phi"}) // an argument per predecessor
	Copy      = define(Op{Name: "copy"})
	SlotLoad  = define(Op{Name: "slot_load", Effect: Reads}) // Int is the slot; see PromoteSlots
	SlotStore = define(Op{Name: "slot_store", Effect: Adds})
	// KeepAlive is a use that only delays a release, as a named local does. Int is 1 for a
	// temporary, which a traceback does not hold, and LeavingFrame after a Rethrow.
	KeepAlive = define(Op{Name: "keep_alive", Effect: Adds})
	Retain    = define(Op{Name: "retain", Effect: Adds})    // Int is a Counting
	Release   = define(Op{Name: "release", Effect: Stores}) // Int is a Counting
)

// LeavingFrame marks the KeepAlive of a local that the pending exception's traceback takes over.
const LeavingFrame = 2

// Counting says what is known of a value that is retained or released.
type Counting int64

// The kinds of counting.
const (
	CountAny Counting = iota
	CountObject
	CountNullable
	CountUnwinding // a named local whose frame an exception leaves
)

// Variables and modules.
var (
	// GetGlobal reads the global with the symbol Name, or else the builtin. Int is 1 if the
	// global is certainly bound.
	GetGlobal   = define(Op{Name: "get_global", Result: Word, Effect: Adds, Fails: true})
	LoadGlobal  = define(Op{Name: "load_global", Result: Word, Effect: Reads, Ownership: Held, Nullable: true})
	StoreGlobal = define(Op{Name: "store_global", Effect: Stores, Takes: 1})
	// LoadStable is LoadGlobal for a global that is assigned once. Int is 1 if it has been.
	LoadStable = define(Op{Name: "load_stable", Result: Word, Effect: Reads, Ownership: Lasting, Nullable: true})
	GetBuiltin = define(Op{Name: "get_builtin", Result: Word, Effect: Adds, Fails: true}) // name
	// CheckBound(value, kind, name) raises if value is null.
	CheckBound = define(Op{Name: "check_bound", Effect: Adds, Fails: true})
	Import     = generic("import", Void)      // module
	ImportName = generic("import_name", Word) // module, name, the submodule of that name or null
)

// Functions and classes.
var (
	// MakeFunction(defaults, captures...) makes a closure of the function with the symbol Name.
	MakeFunction = define(Op{Name: "make_function", Result: Word, Effect: Allocates, Class: "function", Takes: takesAll})
	SetDefaults  = define(Op{Name: "set_defaults", Effect: Stores, Takes: 2})
	Default      = define(Op{Name: "default", Result: Word, Ownership: HeldFast}) // function, raw index
	Capture      = define(Op{Name: "capture", Result: Word, Ownership: HeldFast}) // function, raw index
	// Call(callee, names, arguments...), where names is null or a tuple that names the last arguments.
	Call  = generic("call", Word).spreadFrom(2)
	Apply = generic("apply", Word) // callee, tuple, dict or None
	// LoadMethod(receiver, name) gives the attribute, or MISSING if it is a method of the class.
	LoadMethod = generic("load_method", Word)
	// CallMethod(loaded, name, names, receiver, arguments...) looks the name up if loaded is MISSING.
	CallMethod = generic("call_method", Word).spreadFrom(3)
	// CallDirect(function, parameters...) enters the code with the symbol Name.
	CallDirect = generic("call_direct", Word)
	// MakeSuper(class, self) is super() in a method.
	MakeSuper = define(Op{Name: "make_super", Result: Word, Effect: Allocates, Class: "super"})
	// PrepareClass(qualified name, fields, raw flags) gives the unfinished class with the symbol
	// Name, or a new one if Name is empty.
	PrepareClass = define(Op{Name: "prepare_class", Result: Word, Effect: Adds, Ownership: Lasting})
	// Namespace(names, values...) gives a dict of the values that are not null.
	Namespace  = define(Op{Name: "namespace", Result: Word, Effect: Adds, Fails: true, Class: "dict"}).spreadFrom(1)
	BuildClass = generic("build_class", Word) // name, bases, namespace, keywords or None
	// ExpectSame(built, prepared) raises unless an inherited metaclass returned the class that it was given.
	ExpectSame = define(Op{Name: "expect_same", Effect: Adds, Fails: true})
)

// Flags of PrepareClass.
const (
	LibraryClass = 1 << iota
	ClosedClass  // has no attributes but its fields
	GenericClass // can be subscripted
	BuiltinClass
	OpenClass // may gain special methods, so the optimiser assumes nothing of it
)

// Above those flags stand how many fields the constructor sets before it calls a base's, and how many in all.
const (
	EarlyFieldsShift   = 16
	InitialFieldsShift = 32
)

// Generators.
var (
	// MakeGenerator(arguments...) makes a suspended run of the body with the symbol Name.
	MakeGenerator = define(Op{Name: "make_generator", Result: Word, Effect: Allocates, Takes: takesAll})
	// Yield gives what is sent in, or raises what is thrown in. Once references are counted, its
	// further arguments are the values to save, of which the first Int are owned.
	Yield           = define(Op{Name: "yield", Result: Word, Effect: Calls, Fails: true, Takes: 1})
	GeneratorFailed = define(Op{Name: "generator_failed", Effect: Calls})
	// Send(iterator, value) and Forward(iterator, exception) give the next item, or DONE with the
	// result left for TakeReturned.
	Send         = generic("send", Word)
	Forward      = generic("forward", Word)
	TakeReturned = define(Op{Name: "take_returned", Result: Word, Effect: Adds})
	Awaitable    = generic("awaitable", Word)
	Delegate     = generic("delegate", Word)
	AsyncItem    = define(Op{Name: "async_item", Result: Word, Effect: Allocates}) // marks an async generator's yield
)

// Exceptions.
var (
	Throw            = generic("throw", Void) // exception, cause or MISSING; always fails
	Rethrow          = define(Op{Name: "rethrow", Effect: Adds, Takes: 1})
	ChainPending     = define(Op{Name: "chain_pending", Effect: Stores}) // to the exception being handled
	Catch            = define(Op{Name: "catch", Result: Word, Effect: Adds})
	BeginHandling    = define(Op{Name: "begin_handling", Result: Word, Effect: Adds})
	EndHandling      = define(Op{Name: "end_handling", Effect: Stores, Takes: 1})
	ExceptionMatches = generic("exception_matches", RawBool)
	Trace            = define(Op{Name: "trace", Effect: Adds}) // Site
	// Poll can run finalisers and signal handlers. Programs with either borrow nothing across it.
	Poll = define(Op{Name: "poll", Result: RawBool, Effect: Adds, Fails: true})
)

// The data model.
var (
	Truth        = generic("truth", RawBool)
	Len          = generic("len", RawInt)
	Compare      = generic("compare", Word) // left, right, raw Comparison
	CompareTruth = generic("compare_truth", RawBool)
	Same         = generic("same", RawBool)
	Negate       = generic("neg", Word)
	Positive     = generic("pos", Word)
	Invert       = generic("invert", Word)
	GetItem      = generic("get_item", Word)
	SetItem      = generic("set_item", Void)
	DeleteItem   = generic("delete_item", Void)
	Contains     = generic("contains", RawBool) // container, item
	Iter         = generic("iter", Word)
	Step         = generic("step", Word)
	Unpack       = generic("unpack", Word).giving("tuple") // iterable, raw before, raw after or -1
	IsInstance   = generic("isinstance", RawBool)
	TypeOf       = define(Op{Name: "type", Result: Word, Ownership: Lasting})
	GetAttribute = generic("get_attribute", Word)
	// FindAttribute gives MISSING for an attribute that is not there.
	FindAttribute = generic("find_attribute", Word)
	// MatchName(class, raw index, raw count) gives the attribute that a positional pattern
	// matches, or None for the subject itself.
	MatchName    = generic("match_name", Word)
	SetAttribute = generic("set_attribute", Void)
	// InitAttribute is object.__setattr__.
	InitAttribute   = generic("generic_set_attribute", Void)
	DeleteAttribute = generic("delete_attribute", Void)
	FindSpecial     = generic("find_special", Word)
	Repr            = generic("repr", Word)
	ToStr           = generic("to_str", Word)
	Format          = generic("format", Word) // Int is 1 for a part of BuildString
	Index           = generic("index", Word).giving("int")
	ToI64           = generic("to_i64", RawInt)
	ToF64           = generic("to_f64", RawFloat)
	// ExpectLayout raises unless its argument is stored as the native class Name is.
	// ExpectSubclass says the same of the instances of its argument.
	ExpectSubclass = define(Op{Name: "expect_subclass", Effect: Adds, Fails: true})
	ExpectLayout   = define(Op{Name: "expect_layout", Effect: Adds, Fails: true})
)

// What is left of a generic operation once its special method has been called directly.
var (
	// Declined goes on after __Name__ has returned NotImplemented. Int is 1 for an in-place operator,
	// and 2 if it was the in-place method that declined.
	Declined        = generic("declined", Word)
	RefuseAttribute = generic("refuse_attribute", Word) // object, name; always fails
	CompareDeclined = generic("compare_declined", Word)
	BoolResult      = generic("bool_result", RawBool)
	LenResult       = generic("len_result", RawInt)
	CheckIterator   = define(Op{Name: "check_iterator", Effect: Adds, Fails: true})
	GeneratorStep   = generic("generator_step", Word)
)

// Comparison is the third argument of Compare.
type Comparison int64

// The comparisons.
const (
	Less Comparison = iota
	LessOrEqual
	Equal
	NotEqual
	Greater
	GreaterOrEqual
)

// Method returns the name of the comparison's special method, without underscores.
func (c Comparison) Method() string { return [...]string{"lt", "le", "eq", "ne", "gt", "ge"}[c] }

// Binary returns the generic operator whose special method is __method__, or __imethod__.
func Binary(method string, inPlace bool) *Op {
	if inPlace {
		method = "i" + method
	}
	return opsByName[method]
}

// AddTaking is "+" in "x = x + y". Like "+=", it can grow a string in place.
var AddTaking = define(Op{Name: "add_taking", Result: Word, Effect: Calls, Fails: true, Takes: 1, Method: "add"})

func init() {
	for _, method := range []string{
		"add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift", "and", "or", "xor", "divmod",
	} {
		generic(method, Word).Method = method
		inPlace := generic("i"+method, Word)
		inPlace.Method, inPlace.InPlace = method, true
	}
	Binary("add", true).Takes = 1
}

// Storage.
var (
	// MakeTuple(class, items...) has at least one item, and few enough never to fail.
	MakeTuple     = define(Op{Name: "make_tuple", Result: Word, Effect: Allocates, Takes: takesAll &^ 1})
	MakeLongTuple = define(Op{Name: "tuple_from", Result: Word, Effect: Adds, Fails: true, Class: "tuple"}).spreadFrom(0)
	ZipDict       = generic("zip_dict", Word).giving("dict") // a tuple of keys, a tuple of values
	TupleLength   = computes("tuple_length", RawInt)
	TupleItem     = define(Op{Name: "tuple_item", Result: Word, Ownership: HeldFast})
	MakeList      = define(Op{Name: "list_from", Result: Word, Effect: Adds, Fails: true, Class: "list"}).spreadFrom(0)
	ListAppend    = define(Op{Name: "list_append", Effect: Adds, Fails: true, Takes: 2})
	ListLength    = define(Op{Name: "list_length", Result: RawInt, Effect: Reads})
	ListItem      = define(Op{Name: "list_item", Result: Word, Effect: Reads, Ownership: Held}) // Int is 1 if a loop takes them in turn
	MakeDict      = define(Op{Name: "dict_new", Result: Word, Effect: Allocates, Class: "dict"})
	DictSet       = generic("dict_set", Void)
	BuildString   = define(Op{Name: "str_build", Result: Word, Effect: Adds, Fails: true, Class: "str"}).spreadFrom(0)
	StrAppend     = define(Op{Name: "str_append", Result: Word, Effect: Stores, Fails: true, Class: "str", Takes: 1})
	StrOrder      = computes("str_order_quickly", RawInt) // negative, zero or positive
	StrEqual      = computes("str_equal", RawBool)

	// NewObject(class, fields...) makes an instance with these fields, which may be null, after
	// the storage of the native class Name.
	NewObject = define(Op{Name: "new_object", Result: Word, Effect: Allocates, Takes: takesAll &^ 1})
	// LoadField and StoreField reach the field Name, the Int-th after the storage of the native
	// class Names[0].
	LoadField  = define(Op{Name: "load_field", Result: Word, Effect: Reads, Ownership: Held, Nullable: true})
	StoreField = define(Op{Name: "store_field", Effect: Stores, Takes: 2})
	// ClassConstant(class, name) gives a member that is no descriptor, or null. Int is 1 if it is
	// read through an instance.
	ClassConstant = define(Op{Name: "class_constant", Result: Word, Effect: Reads, Ownership: Held, Nullable: true})
	// EnumMember(class, name) gives a member of an enumeration, or null. If that is an int, it holds
	// a small one, which EnumValue gives.
	EnumMember = define(Op{Name: "enum_member", Result: Word, Effect: Reads, Ownership: Lasting, Nullable: true})
	EnumValue  = computes("enum_value", Word).giving("small")
	// InstanceNew is object.__new__.
	InstanceNew   = generic("instance_new", Word)
	CheckConcrete = define(Op{Name: "check_concrete", Effect: Adds, Fails: true}) // class
	CheckInit     = define(Op{Name: "check_init", Effect: Adds, Fails: true})     // what __init__ returned
)

func lookUp(name string, result Rep) []*Op {
	var forms []*Op
	for _, items := range []string{"", "2", "3"} {
		forms = append(forms, define(Op{Name: name + items, Result: result, Effect: Reads, Fails: true}))
	}
	return forms
}

// Dicts and sets, in a program whose __hash__ and __eq__ only read.
var (
	// DictPosition[0](dict, key) gives -1 for a key that is not there. The next two take the items of a tuple.
	DictPosition = lookUp("dict_position", RawInt)
	SetHas       = lookUp("set_has", RawBool)
	IsPosition   = computes("is_position", RawBool)
	DictValueAt  = define(Op{Name: "dict_value_at", Result: Word, Effect: Reads, Ownership: Held})
	DictStoreAt  = define(Op{Name: "dict_store_at", Effect: Stores, Takes: 1 << 2})
	DictAppend   = define(Op{Name: "dict_append", Effect: Adds, Fails: true})
)

// MaxTupleItems is the most that MakeTuple takes.
const MaxTupleItems = 32

// Tests and conversions.
var (
	Identical = computes("identical", RawBool)
	Not       = computes("not", RawBool)
	IsSmall   = computes("is_small", RawBool)
	IsClass   = computes("is_class", RawBool)   // exactly one of the classes with the symbols Names
	HasLayout = computes("has_layout", RawBool) // stored as the native class Name is
	RunsCode  = computes("runs_code", RawBool)  // is a closure of the function with the symbol Name
	// IsDerived(value, class) is isinstance for a class without __instancecheck__. Int is 1 if
	// the classes that the optimiser numbered are known to fail.
	IsDerived = computes("is_derived", RawBool)

	// IsReal tests for a float, or a small integer that one holds exactly. A float variable often has one.
	IsReal      = computes("is_real", RawBool)
	RealToFloat = computes("real_value", RawFloat)
	// HoldsSmall and HeldSmall take an instance of int or of a subclass.
	HoldsSmall = computes("holds_small", RawBool)
	HeldSmall  = computes("held_small", Word).giving("small")
	BothSmall  = computes("both_small", RawBool)
	BoxBool    = computes("bool", Word).giving("bool")
	BoxInt     = computes("small", Word).giving("small") // an Int above zero bounds a number that is not negative
	BoxFloat   = define(Op{Name: "float", Result: Word, Effect: Allocates, Class: "float"})
	UnboxInt   = computes("small_value", RawInt)
	UnboxFloat = computes("float_value", RawFloat)
	BoolToInt  = computes("bool_to_small", Word).giving("small")
	IntToFloat = computes("small_to_float", RawFloat)
)

// Raw arithmetic. An operation on small integers is valid once its "fits" test has passed.
var (
	SmallCompare = computes("small_compare", RawBool) // left, right, raw Comparison
	RawCompare   = computes("raw_compare", RawBool)
	// FloatHolds tests that a small integer converts to a float exactly.
	FloatHolds  = computes("float_holds", RawBool)
	FloatNegate = computes("raw_neg", RawFloat)
	FloatSquare = computes("raw_square", RawFloat)
)

// SmallOperator returns an operator on small integers and its test. Either may be nil.
func SmallOperator(method string) (operator, fits *Op) {
	return opsByName["small_"+method], opsByName["small_"+method+"_fits"]
}

// FloatOperator returns an operator on raw floats, or nil. Division needs a divisor that is not zero.
func FloatOperator(method string) *Op { return opsByName["raw_"+method] }

func init() {
	for _, method := range []string{"add", "sub", "mul", "floordiv", "mod", "lshift", "rshift", "pow"} {
		computes("small_"+method, Word).giving("small").Method = method
		computes("small_"+method+"_fits", RawBool).Method = method
	}
	for _, method := range []string{"and", "or", "xor"} {
		computes("small_"+method, Word).giving("small").Method = method
	}
	for _, method := range []string{"add", "sub", "mul", "truediv", "floordiv", "mod"} {
		computes("raw_"+method, RawFloat)
	}
}

// Arithmetic beyond 63 bits. A machine word here is unsigned.
var (
	LowBits  = computes("int_low_bits", RawInt) // of any exact int
	FitsWord = computes("fits_word", RawBool)   // is an exact int from 0 to 2**64-1
	BoxWord  = define(Op{Name: "box_word", Result: Word, Effect: Allocates, Class: "int"})
	// MultiplyModulo(a, b, c, m) is (a*b + c) % m, for exact ints and a small m above zero.
	MultiplyModulo = computes("multiply_modulo", Word).giving("small")
)

// ExactOperator returns an operator on exact ints of any size that cannot fail, or nil.
func ExactOperator(method string) *Op { return opsByName["exact_"+method] }

// WordOperator returns an operator on machine words, which wraps.
func WordOperator(method string) *Op { return opsByName["word_"+method] }

func init() {
	for _, method := range []string{"add", "sub", "mul", "lshift", "xor", "or"} {
		define(Op{Name: "exact_" + method, Result: Word, Effect: Allocates, Class: "int", Method: method})
	}
	for _, method := range []string{"add", "sub", "mul", "lshift", "rshift", "xor", "or", "and", "mod"} {
		computes("word_"+method, RawInt)
	}
}
