package syntax

import (
	"math/big"
	"strconv"
	"strings"
)

// safeDecimalDigits is how many decimal digits always fit an int64.
const safeDecimalDigits = 18

func (p *parser) integer() Expr {
	start, digits := p.tok.start, strings.ReplaceAll(p.tokenText(p.tok), "_", "")
	p.next()
	literal := p.ints.add(IntLit{Base: p.base(start)})
	base, _ := integerBase(digits)
	switch {
	case base != 10:
		digits = digits[2:]
	case len(digits) <= safeDecimalDigits || digits[0] == '0':
		for i := range len(digits) {
			literal.Value = literal.Value*10 + int64(digits[i]-'0')
		}
		return literal
	case len(digits) > MaxIntDigits:
		p.failWithHelp(literal.Span, "write it in hexadecimal",
			"integer literal has %d digits (the limit is %d)", len(digits), MaxIntDigits)
		return literal
	}
	if value, err := strconv.ParseInt(digits, base, 64); err == nil {
		literal.Value = value
	} else {
		literal.Big = bigInteger(digits, base)
	}
	return literal
}

func bigInteger(digits string, base int) *big.Int {
	if base == 8 { // math/big reads octal in quadratic time, and binary in linear time
		bits := make([]byte, 0, 3*len(digits))
		for _, digit := range []byte(digits) {
			bits = append(bits, '0'+digit>>2&1, '0'+digit>>1&1, '0'+digit&1)
		}
		digits, base = string(bits), 2
	}
	value, _ := new(big.Int).SetString(digits, base)
	return value
}

func (p *parser) float() Expr {
	tok := p.tok
	p.next()
	// The only possible error is overflow, for which the value is infinity, as in Python.
	value, _ := strconv.ParseFloat(strings.ReplaceAll(strings.TrimRight(p.tokenText(tok), "jJ"), "_", ""), 64)
	return &FloatLit{p.base(tok.start), value, tok.kind == tokImaginary}
}
