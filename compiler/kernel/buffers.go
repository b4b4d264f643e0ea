package kernel

import (
	"fmt"
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

// place is an index as a polynomial in the loop's variable and the inputs. It is only a guess.
type place struct {
	terms []term
	loose bool // something else is added, such as the variable of an inner loop
}

type term struct {
	coefficient int64
	factors     []*ir.Value
}

var anywhere = place{loose: true}

func placeOf(factor *ir.Value) place { return place{terms: []term{{1, []*ir.Value{factor}}}} }
func constantPlace(n int64) place    { return place{terms: []term{{n, nil}}} }

func (p place) plus(q place) place {
	return place{slices.Concat(p.terms, q.terms), p.loose || q.loose}.bounded()
}

func (p place) times(q place) place {
	product := place{loose: p.loose || q.loose}
	for _, a := range p.terms {
		for _, b := range q.terms {
			product.terms = append(product.terms, term{a.coefficient * b.coefficient, slices.Concat(a.factors, b.factors)})
		}
	}
	return product.bounded()
}

func (p place) bounded() place {
	const maxTerms = 16
	if len(p.terms) > maxTerms || slices.ContainsFunc(p.terms, func(t term) bool { return len(t.factors) > maxTerms }) {
		return anywhere
	}
	return p
}

// window returns the terms that say where an iteration's stretch starts. Beside a loose part, a constant moves within it.
func (p place) window() []term {
	return slices.DeleteFunc(slices.Clone(p.terms), func(t term) bool { return p.loose && len(t.factors) == 0 })
}

func (p place) key() string {
	sums := map[string]int64{}
	for _, t := range p.window() {
		var names []string
		for _, factor := range t.factors {
			names = append(names, factor.String())
		}
		slices.Sort(names)
		sums[strings.Join(names, "*")] += t.coefficient
	}
	for product, coefficient := range sums {
		if coefficient == 0 {
			delete(sums, product)
		}
	}
	return fmt.Sprint(sums)
}

// buffer is an input with items.
type buffer struct {
	name                            string
	item                            kind
	number                          *ir.Value
	data, format, length, low, high *ir.Value
	accesses                        []access
	written                         *access
}

type access struct {
	at    syntax.Node
	place place
}

func (c *compiler) newBuffer(name string, number *ir.Value, item kind) *buffer {
	part := func(name string) *ir.Value { return c.native("input_"+name, ir.RawInt, c.chunk, number) }
	b := &buffer{
		name: name, item: item, number: number,
		data: part("int"), format: part("format"), length: part("length"), low: part("low"), high: part("high"),
	}
	c.buffers = append(c.buffers, b)
	return b
}

// describeWindow tells the runtime that iteration i owns the items from scale*i + offset on, |scale| of them.
func (c *compiler) describeWindow(b *buffer) {
	if b.written == nil {
		return
	}
	for _, other := range b.accesses {
		if other.place.key() != b.written.place.key() {
			refuse(other.at, "this may be an item of `%s` that another iteration stores", b.name)
		}
	}
	sums, moves := [2]*ir.Value{c.Raw(0), c.Raw(0)}, false
	for _, t := range b.written.place.window() {
		product, degree := c.Raw(t.coefficient), 0
		for _, factor := range t.factors {
			if factor == c.index {
				degree++
			} else {
				product = c.native("mul", ir.RawInt, product, factor)
			}
		}
		if moves = moves || degree == 1; degree > 1 {
			refuse(b.written.at, "the index grows faster than the loop's variable")
		}
		sums[degree] = c.native("add", ir.RawInt, sums[degree], product)
	}
	if !moves {
		refuse(b.written.at, "two iterations may store the same item of `%s`", b.name)
	}
	c.native("describe_window", ir.Void, c.chunk, b.number, sums[1], sums[0])
	// The runtime's letters for a buffer that is stored into.
	code := &c.inputCodes[b.number.Const.Int]
	*code = map[kind]byte{flatKind: 'w', gridKind: 'W'}[kind(*code)]
}

// item is a position in a buffer or row that has passed its tests.
type item struct {
	of                     value
	data, format, position *ir.Value
	place                  place // in the buffer, which for a row's item is that of the row
	at                     syntax.Node
}

func (c *compiler) lengthOf(at syntax.Node, of value) *ir.Value {
	switch {
	case of.kind == rowKind:
		return of.length
	case of.buffer == nil:
		refuse(at, "this is no list or array")
	}
	return of.buffer.length
}

func (c *compiler) locate(at syntax.Node, of, index value) item {
	length := c.lengthOf(at, of)
	position := c.native("position", ir.RawInt, c.asInt(at, index).raw, length)
	if of.kind == rowKind {
		c.guard("within", position, c.Raw(0), length)
		return item{of, of.data, c.Raw(0), position, of.place, at}
	}
	b := of.buffer
	c.guard("within", position, b.low, b.high)
	b.accesses = append(b.accesses, access{at, index.place})
	return item{of, b.data, b.format, position, index.place, at}
}

func (c *compiler) loadItem(it item) value {
	b := it.of.buffer
	if it.of.kind == gridKind { // the runtime has looked at every row
		row := c.native("load_row", ir.RawInt, it.data, it.position)
		return value{rowKind, row, b, c.native("row_data", ir.RawInt, row), c.native("row_length", ir.RawInt, row), it.place}
	}
	c.guard("holds_"+b.item.String(), it.data, it.format, it.position)
	return value{kind: b.item, raw: c.native("load_"+b.item.String(), b.item.rep(), it.data, it.format, it.position), place: anywhere}
}

func (c *compiler) storeItem(it item, v value) {
	if it.of.kind == gridKind || !v.kind.isNumber() {
		refuse(it.at, "only numbers can be stored")
	}
	c.guard("store_"+v.kind.String(), it.data, it.format, it.position, v.raw)
	it.of.buffer.written = &access{it.at, it.place}
	it.of.buffer.accesses = append(it.of.buffer.accesses, access{it.at, it.place})
}
