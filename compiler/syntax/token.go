package syntax

type tokenKind uint8

const (
	tokEOF tokenKind = iota
	tokNewline
	tokIndent
	tokDedent
	tokError // text that the lexer has reported
	tokName
	tokInt
	tokFloat
	tokImaginary
	tokString
	tokFStringStart
	tokFStringText
	tokFStringEnd

	tokLParen
	tokLBracket
	tokLBrace
	tokRParen
	tokRBracket
	tokRBrace
	tokComma
	tokColon
	tokSemicolon
	tokDot
	tokEllipsis
	tokArrow
	tokAssign
	tokAugAssign // its flags hold the Operator
	tokWalrus
	tokBang
	tokTilde

	// These are in the order of the Operators from Add to GtE.
	tokPlus
	tokMinus
	tokStar
	tokAt
	tokSlash
	tokDoubleSlash
	tokPercent
	tokDoubleStar
	tokLShift
	tokRShift
	tokAmpersand
	tokPipe
	tokCaret
	tokLess
	tokLessEqual
	tokEqual
	tokNotEqual
	tokGreater
	tokGreaterEqual

	// Keywords come last.
	tokFalse
	tokNone
	tokTrue
	tokAnd
	tokAs
	tokAssert
	tokAsync
	tokAwait
	tokBreak
	tokClass
	tokContinue
	tokDef
	tokDel
	tokElif
	tokElse
	tokExcept
	tokFinally
	tokFor
	tokFrom
	tokGlobal
	tokIf
	tokImport
	tokIn
	tokIs
	tokLambda
	tokNonlocal
	tokNot
	tokOr
	tokPass
	tokRaise
	tokReturn
	tokTry
	tokWhile
	tokWith
	tokYield
)

func (k tokenKind) isKeyword() bool    { return k >= tokFalse }
func (k tokenKind) isOpener() bool     { return tokLParen <= k && k <= tokLBrace }
func (k tokenKind) isCloser() bool     { return tokRParen <= k && k <= tokRBrace }
func (k tokenKind) closer() tokenKind  { return k + tokRParen - tokLParen }
func (k tokenKind) operator() Operator { return Operator(k - tokPlus) }

func (k tokenKind) continuesStatement() bool { return tokElif <= k && k <= tokFinally }

func (k tokenKind) startsAtom() bool {
	switch k {
	case tokName, tokInt, tokFloat, tokImaginary, tokString, tokFStringStart,
		tokLParen, tokLBracket, tokLBrace, tokEllipsis, tokFalse, tokNone, tokTrue:
		return true
	}
	return false
}

func (k tokenKind) startsExpr() bool {
	switch k {
	case tokPlus, tokMinus, tokTilde, tokStar, tokNot, tokLambda, tokAwait:
		return true
	}
	return k.startsAtom()
}

type tokenFlags uint8

const (
	flagRaw      tokenFlags = 1 << iota // a string with the prefix r
	flagBytes                           // a string with the prefix b
	flagFormat                          // a string with the prefix f
	flagTemplate                        // a string with the prefix t
	flagTriple                          // a string in triple quotes
	flagEscapes                         // a string that holds a backslash
	flagNonASCII                        // a name that may need normalising
	flagReported                        // the end of a line on which the lexer has reported a mistake
)

// token holds no pointer, so the collector never scans a file's tokens.
type token struct {
	kind       tokenKind
	flags      tokenFlags
	start, end int32
}

var keywordTexts = [...]string{
	"False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue",
	"def", "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in",
	"is", "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
}

// keywordSlot is a hash under which no two keywords collide.
func keywordSlot(word string) uint8 {
	return word[0]*2 + word[1]*2 + word[len(word)-1]*13 + uint8(len(word))
}

var keywordBySlot = func() (table [256]tokenKind) {
	for i, word := range keywordTexts {
		table[keywordSlot(word)] = tokFalse + tokenKind(i)
	}
	return table
}()

// wordKind returns the keyword that word spells, or tokName.
func wordKind(word string) tokenKind {
	if len(word) < 2 {
		return tokName
	}
	if kind := keywordBySlot[keywordSlot(word)]; kind != 0 && keywordTexts[kind-tokFalse] == word {
		return kind
	}
	return tokName
}

var operatorTexts = [...]string{
	Add: "+", Sub: "-", Mult: "*", MatMult: "@", Div: "/", FloorDiv: "//", Mod: "%", Pow: "**",
	LShift: "<<", RShift: ">>", BitAnd: "&", BitOr: "|", BitXor: "^",
	Lt: "<", LtE: "<=", Eq: "==", NotEq: "!=", Gt: ">", GtE: ">=",
	Is: "is", IsNot: "is not", In: "in", NotIn: "not in",
	And: "and", Or: "or", Not: "not", Invert: "~", UAdd: "+", USub: "-",
}

// String returns the operator as it is written.
func (op Operator) String() string { return operatorTexts[op] }

// precedence says how tightly an expression binds.
type precedence uint8

const (
	precNone precedence = iota // not an operator
	precOr
	precAnd
	precNot
	precCompare
	precBitOr
	precBitXor
	precBitAnd
	precShift
	precSum
	precProduct
	precUnary
	precPower
)

// infixPrecedence is indexed by the token that follows an operand.
var infixPrecedence = [256]precedence{
	tokOr: precOr, tokAnd: precAnd,
	tokLess: precCompare, tokLessEqual: precCompare, tokEqual: precCompare, tokNotEqual: precCompare,
	tokGreater: precCompare, tokGreaterEqual: precCompare, tokIs: precCompare, tokIn: precCompare,
	tokNot:  precCompare,
	tokPipe: precBitOr, tokCaret: precBitXor, tokAmpersand: precBitAnd,
	tokLShift: precShift, tokRShift: precShift, tokPlus: precSum, tokMinus: precSum,
	tokStar: precProduct, tokAt: precProduct, tokSlash: precProduct, tokDoubleSlash: precProduct,
	tokPercent: precProduct, tokDoubleStar: precPower,
}
