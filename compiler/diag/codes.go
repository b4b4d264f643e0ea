package diag

// Files, names and imports.
const (
	Syntax          Code = "E1001" // the file does not parse, or CPython would refuse to compile it
	Unreadable      Code = "E1002" // the file cannot be read
	DuplicateModule Code = "E1003" // one module name has two files
	UnboundName     Code = "E1101" // no binding reaches a read on some path
	UnknownModule   Code = "E1102" // an imported module is not found
	StarImport      Code = "E1103" // from m import *
	NoInterpreter   Code = "E1104" // a hosted import has no interpreter to run on
)

// Missing types.
const (
	ImplicitAny        Code = "E1201" // a parameter is neither annotated nor inferred
	UnknownAttribute   Code = "E1202" // a known type lacks the attribute
	BareGeneric        Code = "E1203" // an annotation names a generic without its arguments
	UnvouchedDecorator Code = "E1204" // a decorator is not vouched for
	UnknownDirective   Code = "E1205" // @ppy.name is no directive
	OptionalAccess     Code = "E1206" // an attribute is read from what may be None
)

// Mismatched types.
const (
	TypeMismatch     Code = "E1301" // a value or an argument does not fit its declared type
	BadOperands      Code = "E1302" // the operands do not support the operator or the loop
	BadReturn        Code = "E1303" // a returned value does not fit the annotation
	UnstableType     Code = "E1304" // inference finds no stable type
	BadArguments     Code = "E1305" // the arguments do not bind to the parameters
	UnknownSignature Code = "E1306" // the callee's signature is unknown
	OutOfWidth       Code = "E1401" // a value is certain to fall outside its fixed width
)

// Misuse of the typing specification.
const (
	InvalidType        Code = "E1310" // an annotation is no type, or misuses a special form
	InvalidDeclaration Code = "E1311" // a class, function, alias or type variable is declared wrongly
	BadOverride        Code = "E1312" // a member does not fit the one that it overrides
	ReadOnly           Code = "E1313" // what is final, frozen or read-only is assigned or deleted
	WrongAssertedType  Code = "E1314" // assert_type fails
	AbstractUse        Code = "E1315" // an abstract class is instantiated, or an abstract method called
	DeprecatedUse      Code = "E1316" // with --types-only: something deprecated is used
)

// Dynamic features.
const (
	DynamicCode      Code = "E1501" // eval, exec, compile
	DynamicNamespace Code = "E1502" // globals(), locals(), vars()
	DynamicImport    Code = "E1503" // an import of a computed name
	DynamicFeature   Code = "E1504" // any other dynamic feature outside a boundary
	BoundaryDenied   Code = "E1505" // a boundary is used although the settings deny them
	MonkeyPatch      Code = "E1506" // a module or class is changed from outside
	DynamicClass     Code = "E1507" // a computed base, a metaclass, or work in a class body
	DynamicEscape    Code = "E1508" // a Dynamic value reaches typed code unconverted
)

// Directives and ownership.
const (
	ImpureFunction Code = "E1601" // a pure function has an effect
	UnknownEffect  Code = "E1602" // a pure function calls something of unknown effects
	BorrowReturned Code = "E1611" // a borrowed parameter is returned
	BorrowStored   Code = "E1612" // a borrowed parameter outlives the call
	BorrowWritten  Code = "E1613" // a read-only borrow is written to
	ParallelMisuse Code = "E1650" // ppy.parallel.range is used where iterations cannot be apart
	NotParallel    Code = "E1701" // a loop that must run in parallel cannot
	NotNative      Code = "E1702" // a function that is required to be native needs an interpreter
)

// Unsupported is valid Python that the back end or the library does not have yet.
const Unsupported Code = "E1801"

// PluginFailed is an error in a plugin, or an answer that cannot be used.
const PluginFailed Code = "E1901"

// Warnings.
const (
	RevealedType  Code = "W2001" // the answer to reveal_type
	LeftToRunTime Code = "W2010" // without strict mode: an error that is left to run time
	PossibleNone  Code = "W2011" // without strict mode: a value that may be None
)
