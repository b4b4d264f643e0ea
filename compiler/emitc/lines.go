package emitc

import (
	"bytes"
	"fmt"

	"rules_ppy/compiler/ir"
)

// A debugger or profiler learns the line of the source from #line. All the C that follows one must
// stand on one line, since the compiler counts on from it.

// firstSite returns where a function of the users' starts, or nil for one of the library.
func firstSite(f *ir.Func) *ir.Site {
	for v := range f.Values {
		if v.Site != nil {
			return v.Site
		}
	}
	return nil
}

// at says that the C from here on stands for a line.
func (b *body) at(site *ir.Site) {
	if site == nil || b.site != nil && site.Line == b.site.Line && site.Path == b.site.Path {
		return
	}
	b.joinLines()
	if b.site != nil && b.site.Path == site.Path {
		fmt.Fprintf(&b.code, "#line %d\n", site.Line)
	} else {
		fmt.Fprintf(&b.code, "#line %d %s\n", site.Line, quote(site.Path))
	}
	b.site, b.siteStart = site, b.code.Len()
}

// joinLines makes one line of the C since the last #line.
func (b *body) joinLines() {
	if b.site == nil {
		return
	}
	text := bytes.TrimSuffix(b.code.Bytes()[b.siteStart:], []byte("\n"))
	for i, c := range text {
		if c == '\n' {
			text[i] = ' '
		}
	}
}
