package emitc

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	entryPrefix = "ppy_run_"
	// escaped holds the characters that are written as "_" and their position here.
	escaped = "_.:<>#"
)

// mangle makes distinct identifiers of distinct names.
func mangle(name string) string {
	var text strings.Builder
	for _, c := range []byte(name) {
		switch i := strings.IndexByte(escaped, c); {
		case i >= 0:
			text.Write([]byte{'_', '0' + byte(i)})
		case 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9':
			text.WriteByte(c)
		default:
			fmt.Fprintf(&text, "_x%02x", c)
		}
	}
	return text.String()
}

var escape = regexp.MustCompile(`_[0-5]|_x[0-9a-f]{2}`)

// SourceName returns "module::Class.method" for the symbol of a function, and any other symbol as it is.
// GDB would take a name with dots alone for one of Ada's.
func SourceName(symbol string) string {
	mangled, isEntry := strings.CutPrefix(symbol, entryPrefix)
	if !isEntry || !strings.Contains(mangled, mangle(":")) {
		return symbol
	}
	return strings.Replace(escape.ReplaceAllStringFunc(mangled, func(code string) string {
		if code[1] != 'x' {
			return escaped[code[1]-'0':][:1]
		}
		c, _ := strconv.ParseUint(code[2:], 16, 8)
		return string([]byte{byte(c)})
	}), ":", "::", 1)
}
