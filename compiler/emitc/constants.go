package emitc

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"rules_ppy/compiler/ir"
)

var singletons = [...]string{
	"PPY_NULL", "PPY_NONE", "PPY_FALSE", "PPY_TRUE", "PPY_ELLIPSIS", "PPY_NOT_IMPLEMENTED", "PPY_DONE", "PPY_MISSING",
}

// constant returns a C expression, which for a word is a constant one.
func (u *unit) constant(c *ir.Constant) string {
	switch c.Kind {
	case ir.SmallConst:
		return fmt.Sprintf("%dull", uint64(c.Int)<<1|1)
	case ir.RawIntConst, ir.RawBoolConst:
		return fmt.Sprintf("(int64_t)%dull", uint64(c.Int))
	case ir.RawFloatConst:
		return fmt.Sprintf("ppy_float_from_bits(%#xull)", uint64(c.Int))
	case ir.FunctionConst:
		return "(ppy_value)&" + u.functionObject(c.Text)
	case ir.ClassConst:
		return "(ppy_value)&" + u.classStorage(c.Text)
	case ir.ModuleConst:
		return "(ppy_value)&" + u.moduleSymbol(c.Text)
	}
	if c.Kind <= ir.MissingConst {
		return singletons[c.Kind]
	}
	text, known := u.constants[c]
	if !known {
		text = u.object(c)
		u.constants[c] = text
	}
	return text
}

func (u *unit) object(c *ir.Constant) string {
	switch c.Kind {
	case ir.FloatConst:
		const bias = 1<<59 + 2<<60 // PPY_FLOAT_BIAS
		if word := bits.RotateLeft64(uint64(c.Int)+bias, 4); word&3 == 2 {
			return fmt.Sprintf("%#xull", word)
		}
		return u.shared("struct { ppy_object head; uint64_t bits; } @ = {PPY_STATIC_HEAD(PPY_CLASS_float), %#xull};", uint64(c.Int))
	case ir.BigConst:
		return u.bigInt(c)
	case ir.BytesConst:
		return u.shared("PPY_DEFINE_BYTES(@, %d, %s);", len(c.Text), quote(c.Text))
	case ir.TupleConst:
		if len(c.Items) == 0 {
			return "(ppy_value)&ppy_empty_tuple"
		}
		items := make([]string, len(c.Items))
		for i, item := range c.Items {
			items[i] = u.constant(item)
		}
		return u.shared("PPY_DEFINE_TUPLE(@, %d, %s);", len(items), strings.Join(items, ", "))
	}
	return u.str(c.Text)
}

// shared defines an object under a name made from its content, so that a program has one of it.
func (u *unit) shared(format string, args ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, format, args...))
	return "(ppy_value)&" + u.declare(fmt.Sprintf("ppy_k%x", sum[:12]), "PPY_SHARED "+format, args...)
}

func (u *unit) bigInt(c *ir.Constant) string {
	n := c.Big()
	count := (n.BitLen() + 63) / 64
	magnitude, limbs := n.FillBytes(make([]byte, 8*count)), make([]string, count)
	for i := range limbs {
		limbs[i] = fmt.Sprintf("%#xull", binary.BigEndian.Uint64(magnitude[8*(count-1-i):]))
	}
	return u.shared("struct { ppy_object head; int32_t size; uint32_t capacity; uint64_t limbs[%[1]d]; } @ = "+
		"{PPY_STATIC_HEAD(PPY_CLASS_int), %[2]d, %[1]d, {%[3]s}};", count, count*n.Sign(), strings.Join(limbs, ", "))
}

// codePoints decodes UTF-8 in which lone surrogates are allowed.
func codePoints(text string) []rune {
	var points []rune
	for len(text) > 0 {
		point, size := utf8.DecodeRuneInString(text)
		if size == 1 && text[0] == 0xed && len(text) >= 3 {
			point, size = 0xd000|rune(text[1]&0x3f)<<6|rune(text[2]&0x3f), 3
		}
		points, text = append(points, point), text[size:]
	}
	return points
}

func (u *unit) str(text string) string {
	points := codePoints(text)
	if len(points) == 0 {
		return "PPY_EMPTY_STR"
	}
	widest := slices.Max(points)
	if widest <= 0xff {
		if len(points) == 1 {
			return fmt.Sprintf("PPY_CHAR(%d)", widest)
		}
		units := make([]byte, len(points))
		for i, point := range points {
			units[i] = byte(point)
		}
		return u.shared("PPY_DEFINE_STR(@, %d, %t, uint8_t, %s);", len(points), widest < 0x80, quote(string(units)))
	}
	units, unitType := make([]string, len(points)), "uint16_t"
	for i, point := range points {
		units[i] = strconv.Itoa(int(point))
	}
	if widest > 0xffff {
		unitType = "uint32_t"
	}
	return u.shared("PPY_DEFINE_STR(@, %d, false, %s, {%s});", len(points), unitType, strings.Join(units, ", "))
}
