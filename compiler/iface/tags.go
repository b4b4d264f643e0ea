package iface

// tag says what a node is. The comments give its text, its number and its children.
type tag uint8

const (
	tagAbsent tag = iota
	tagList       // children: anything
	tagText       // text

	// The root is a list of two lists: modules, and the declarations that they reach.
	tagModuleDecl // text: name; children: members
	tagClassDecl  // text: key; number: flags; children: parameters, bases, MRO, metaclass, tuple, transform, members, record
	tagAliasDecl  // text: key; number: 1 if lazy, plus 2 if Annotated; children: parameters, target
	tagMember     // text: name; number: flags; children: type
	tagRecord     // number: options; children: fields, extra items
	tagField      // text: name; number: flags; children: type, input, alias
	tagTransform  // number: defaults; children: specifiers
	tagVarDecl    // text: name; number: kind, variance and scoped, a byte each; children: bound, default, constraints
	tagParam      // text: name; number: kind, ownership and flags, a byte each; children: type
	tagFunction   // text: key; number: flags; children: known name, transform, constraints

	// Types.
	tagAtom         // number: index in atoms
	tagInstance     // text: key of the class; number: width in bits, negative if signed; children: arguments
	tagLiteral      // text and number: value; children: instance, kind and implicit
	tagTuple        // children: elements
	tagRepeat       // children: element
	tagUnion        // number: 1 if loose; children: members
	tagClassObject  // number: 1 if exact, plus 2 if bare; children: instance
	tagVar          // number: index among the type variables in scope
	tagSelf         // children: instance
	tagSpecPart     // number: 1 for kwargs; children: variable
	tagGuard        // number: 1 for TypeIs; children: type
	tagAliasRef     // text: key; children: arguments
	tagAliasForm    // text: key
	tagForm         // text: special form; children: type
	tagTypeForm     // children: type
	tagProperty     // children: getter, setter, deleter
	tagCallable     // children: type parameters, parameters, rest, result, function, receiver
	tagOverloaded   // children: signatures
	tagModule       // text: name
	tagLibraryValue // text: key of a function of the standard library
	tagArgument     // text: parameter
	tagOperation    // text: name; number: kind and operator, a byte each; children: operands
)

// libraryMark starts the key of what the standard library declares, which is never copied.
const libraryMark = "@"

func pack(bytes ...uint8) (number int64) {
	for i, b := range bytes {
		number |= int64(b) << (8 * i)
	}
	return number
}

func unpack(number int64, index int) uint8 { return uint8(number >> (8 * index)) }

func bits(flags ...bool) (set uint8) {
	for i, flag := range flags {
		if flag {
			set |= 1 << i
		}
	}
	return set
}
