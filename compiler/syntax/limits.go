package syntax

// The limits of the parser. All but the last four are CPython's.
const (
	MaxBrackets  = 200   // brackets inside each other
	MaxIndents   = 99    // indented blocks inside each other
	MaxFStrings  = 149   // f-strings inside each other
	MaxIntDigits = 4300  // digits of a decimal integer
	MaxLambdas   = 200   // lambdas inside each other
	MaxDepth     = 10000 // operators, calls or attributes that are chained to each other
	MaxElifs     = 5000  // elif clauses that lead to one statement
	MaxErrors    = 100   // mistakes that are reported for one file

	maxSpecNesting = 2 // format specifications inside each other
)

const tooDeep = "too deeply nested (the limit is %d levels)"

// descend counts one level of recursion, which the caller takes back. Past the limit it fails,
// and that ends the recursion.
func (p *parser) descend() {
	p.depth++
	if p.depth > MaxDepth {
		p.hitDepthLimit = true
		p.fail(p.span(), tooDeep, MaxDepth)
	}
}

// exceedsDepth reports whether the tree under node is more than levels deep. The parser builds
// chains such as "a + b + c" in a loop, but later stages recurse over them.
func exceedsDepth(node Node, levels int) bool {
	exceeds := levels < 0
	Inspect(node, func(child Node) bool {
		if child == node {
			return !exceeds
		}
		exceeds = exceeds || exceedsDepth(child, levels-1)
		return false
	})
	return exceeds
}

// standInIfTooDeep returns a BadExpr to replace node with, or nil if node is within the limit.
func (p *parser) standInIfTooDeep(node Node) *BadExpr {
	if p.longestLine <= MaxDepth || !exceedsDepth(node, MaxDepth) {
		return nil
	}
	if !p.hitDepthLimit {
		p.report(node.Range(), tooDeep, MaxDepth)
	}
	return &BadExpr{p.baseAt(node.Range())}
}
