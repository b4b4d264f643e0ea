package source

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

// codingLine returns the encoding that a comment on one of the first two lines declares, and
// its offset. The second line counts only if the first holds no code.
func codingLine(text string) (name string, offset int) {
	for range 2 {
		line, _, _ := strings.Cut(text[offset:], "\n")
		if code := strings.TrimLeft(line, " \t\f"); code != "" && code[0] != '#' {
			break
		}
		for rest, found := line, true; found; {
			_, rest, found = strings.Cut(rest, "coding")
			if rest == "" || rest[0] != ':' && rest[0] != '=' {
				continue
			}
			rest = strings.TrimLeft(rest[1:], " \t")
			if length := len(rest) - len(strings.TrimLeftFunc(rest, inEncodingName)); length > 0 {
				return rest[:length], offset + len(line) - len(rest)
			}
		}
		offset = min(offset+len(line)+1, len(text))
	}
	return "", 0
}

func inEncodingName(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' || r == '_' || r == '.'
}

func foldName(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// isFamily reports whether name is base, perhaps with a suffix such as Emacs's "-unix".
func isFamily(name, base string) bool { return name == base || strings.HasPrefix(name, base+"-") }

func isUTF8(name string) bool {
	name = foldName(name)
	return isFamily(name, "utf-8") || name == "utf8"
}

// registeredName turns Python's spellings of an encoding into the one that IANA registers.
func registeredName(name string) string {
	name = foldName(name)
	if isFamily(name, "latin-1") || isFamily(name, "iso-8859-1") || isFamily(name, "iso-latin-1") {
		return "iso-8859-1"
	}
	for _, rule := range [...][2]string{
		{"cp125", "windows-125"}, {"cp874", "windows-874"}, {"iso8859-", "iso-8859-"},
		{"ascii", "us-ascii"}, {"mac-roman", "macintosh"}, {"macroman", "macintosh"},
		{"cp932", "shift_jis"}, {"cp949", "euc-kr"}, {"eucjp", "euc-jp"}, {"euckr", "euc-kr"},
		{"shift-jis", "shift_jis"}, {"sjis", "shift_jis"}, {"gb2312", "gbk"},
	} {
		if rest, ok := strings.CutPrefix(name, rule[0]); ok {
			return rule[1] + rest
		}
	}
	return name
}

func lookupEncoding(name string) encoding.Encoding {
	name = registeredName(name)
	if strings.Contains(name, "utf") {
		return nil
	}
	found, err := ianaindex.IANA.Encoding(name)
	if err != nil {
		return nil
	}
	return found
}

// transcode turns the text from the named encoding, which is declared at offset, into UTF-8.
func (f *File) transcode(name string, offset int) error {
	from := lookupEncoding(name)
	if from == nil {
		return f.errorAt(offset, len(name), saveAsUTF8, "unknown or unsupported encoding '%s'", name)
	}
	text, err := from.NewDecoder().String(f.Text)
	if err != nil {
		return f.errorAt(offset, len(name), saveAsUTF8, "cannot decode the file as '%s': %v", name, err)
	}
	f.Text = text
	if bad := strings.IndexRune(text, utf8.RuneError); bad >= 0 {
		return f.errorAt(bad, utf8.RuneLen(utf8.RuneError), saveAsUTF8, "these bytes are not valid in the encoding '%s'", name)
	}
	return nil
}
