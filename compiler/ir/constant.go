package ir

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// ConstKind says what a Constant is.
type ConstKind uint8

// The kinds of constant. Those up to MissingConst are singletons.
const (
	NullConst ConstKind = iota // no value: an unset variable
	NoneConst
	FalseConst
	TrueConst
	EllipsisConst
	NotImplementedConst
	DoneConst
	MissingConst
	SmallConst    // Int
	BigConst      // Text, in hexadecimal
	FloatConst    // Int holds its bits
	StrConst      // Text
	BytesConst    // Text
	TupleConst    // Items
	FunctionConst // Text is the symbol of a static function
	ClassConst    // Text is the symbol of a static class
	ModuleConst   // Text is its name
	RawIntConst   // Int
	RawFloatConst // Int holds its bits
	RawBoolConst  // Int
)

// Constant is a value that is known when compiling. It is never changed.
type Constant struct {
	Kind  ConstKind
	Int   int64
	Text  string
	Items []*Constant
}

// The singletons.
var (
	Null           = &Constant{Kind: NullConst}
	None           = &Constant{Kind: NoneConst}
	False          = &Constant{Kind: FalseConst}
	True           = &Constant{Kind: TrueConst}
	Ellipsis       = &Constant{Kind: EllipsisConst}
	NotImplemented = &Constant{Kind: NotImplementedConst}
	Done           = &Constant{Kind: DoneConst}
	Missing        = &Constant{Kind: MissingConst}
)

// The range of small integers.
const (
	SmallMax = 1<<62 - 1
	SmallMin = -1 << 62
)

// Bool returns True or False.
func Bool(b bool) *Constant {
	if b {
		return True
	}
	return False
}

// Int returns an int.
func Int(n int64) *Constant {
	if n < SmallMin || n > SmallMax {
		return BigInt(big.NewInt(n))
	}
	return &Constant{Kind: SmallConst, Int: n}
}

// BigInt returns an int of any size.
func BigInt(n *big.Int) *Constant {
	if n.IsInt64() && n.Int64() >= SmallMin && n.Int64() <= SmallMax {
		return Int(n.Int64())
	}
	return &Constant{Kind: BigConst, Text: n.Text(16)}
}

// Float returns a float.
func Float(x float64) *Constant { return &Constant{Kind: FloatConst, Int: int64(math.Float64bits(x))} }

// Str returns a str.
func Str(text string) *Constant { return &Constant{Kind: StrConst, Text: text} }

// Tuple returns a tuple.
func Tuple(items ...*Constant) *Constant { return &Constant{Kind: TupleConst, Items: items} }

// StrTuple returns a tuple of strs.
func StrTuple(texts []string) *Constant {
	items := make([]*Constant, len(texts))
	for i, text := range texts {
		items[i] = Str(text)
	}
	return Tuple(items...)
}

// Raw returns a machine integer.
func Raw(n int64) *Constant { return &Constant{Kind: RawIntConst, Int: n} }

// RawTruth returns a machine boolean.
func RawTruth(b bool) *Constant {
	if b {
		return &Constant{Kind: RawBoolConst, Int: 1}
	}
	return &Constant{Kind: RawBoolConst}
}

// NativeSymbol returns the symbol of a class that the runtime knows by name.
func NativeSymbol(name string) string { return Qualify("builtins", name) }

// NativeClass returns a class that the runtime knows by name.
func NativeClass(name string) *Constant { return &Constant{Kind: ClassConst, Text: NativeSymbol(name)} }

// Rep returns how the constant is held.
func (c *Constant) Rep() Rep {
	switch c.Kind {
	case RawIntConst:
		return RawInt
	case RawFloatConst:
		return RawFloat
	case RawBoolConst:
		return RawBool
	}
	return Word
}

// Float returns the value of a float.
func (c *Constant) Float() float64 { return math.Float64frombits(uint64(c.Int)) }

// Big returns the value of an int, or nil for any other constant.
func (c *Constant) Big() *big.Int {
	switch c.Kind {
	case SmallConst:
		return big.NewInt(c.Int)
	case BigConst:
		n, _ := new(big.Int).SetString(c.Text, 16)
		return n
	}
	return nil
}

// Equal reports whether two constants are the same.
func (c *Constant) Equal(other *Constant) bool {
	if c.Kind != other.Kind || c.Int != other.Int || c.Text != other.Text || len(c.Items) != len(other.Items) {
		return false
	}
	for i, item := range c.Items {
		if !item.Equal(other.Items[i]) {
			return false
		}
	}
	return true
}

// String returns a text that is different for each constant.
func (c *Constant) String() string {
	switch c.Kind {
	case SmallConst:
		return strconv.FormatInt(c.Int, 10)
	case BigConst:
		return "big(" + c.Text + ")"
	case FloatConst:
		return "float(" + strconv.FormatFloat(c.Float(), 'g', -1, 64) + ")"
	case StrConst:
		return strconv.Quote(c.Text)
	case BytesConst:
		return "b" + strconv.Quote(c.Text)
	case TupleConst:
		texts := make([]string, len(c.Items))
		for i, item := range c.Items {
			texts[i] = item.String()
		}
		return "(" + strings.Join(texts, ", ") + ")"
	case FunctionConst, ClassConst, ModuleConst:
		return "<" + c.Text + ">"
	case RawIntConst, RawBoolConst:
		return "#" + strconv.FormatInt(c.Int, 10)
	case RawFloatConst:
		return "#" + strconv.FormatFloat(c.Float(), 'e', -1, 64)
	}
	return [...]string{"null", "None", "False", "True", "...", "NotImplemented", "DONE", "MISSING"}[c.Kind]
}
