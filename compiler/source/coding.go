package source

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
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

// lookupEncoding returns the encoding that Python means by name, or nil. It leaves out those
// that x/text decodes otherwise than CPython does, such as Shift JIS and Big5.
func lookupEncoding(name string) encoding.Encoding {
	name = foldName(name)
	if isFamily(name, "latin-1") || isFamily(name, "iso-8859-1") || isFamily(name, "iso-latin-1") {
		return charmap.ISO8859_1
	}
	name = strings.NewReplacer("windows-", "cp", "iso-", "iso").Replace(name)
	return encodings()[name]
}

func encodings() map[string]encoding.Encoding {
	return map[string]encoding.Encoding{
		"latin1": charmap.ISO8859_1, "latin9": charmap.ISO8859_15,
		"iso8859-1": charmap.ISO8859_1, "iso8859-2": charmap.ISO8859_2, "iso8859-3": charmap.ISO8859_3,
		"iso8859-4": charmap.ISO8859_4, "iso8859-5": charmap.ISO8859_5, "iso8859-6": charmap.ISO8859_6,
		"iso8859-7": charmap.ISO8859_7, "iso8859-8": charmap.ISO8859_8, "iso8859-9": charmap.ISO8859_9,
		"iso8859-10": charmap.ISO8859_10, "iso8859-13": charmap.ISO8859_13, "iso8859-14": charmap.ISO8859_14,
		"iso8859-15": charmap.ISO8859_15, "iso8859-16": charmap.ISO8859_16,
		"cp1250": charmap.Windows1250, "cp1251": charmap.Windows1251, "cp1252": charmap.Windows1252,
		"cp1253": charmap.Windows1253, "cp1254": charmap.Windows1254, "cp1255": charmap.Windows1255,
		"cp1256": charmap.Windows1256, "cp1257": charmap.Windows1257, "cp1258": charmap.Windows1258,
		"cp437": charmap.CodePage437, "cp850": charmap.CodePage850, "cp852": charmap.CodePage852,
		"cp866": charmap.CodePage866, "cp874": charmap.Windows874, "koi8-r": charmap.KOI8R,
		"mac-roman": charmap.Macintosh, "macroman": charmap.Macintosh,
		"cp932": japanese.ShiftJIS, "cp949": korean.EUCKR, "euc-kr": korean.EUCKR,
		"cp936": simplifiedchinese.GBK, "gbk": simplifiedchinese.GBK,
	}
}

// transcode turns the text from the named encoding, which is declared at offset, into UTF-8.
func (f *File) transcode(name string, offset int) error {
	isInvalid := func(r rune) bool { return r == utf8.RuneError }
	switch from := lookupEncoding(name); {
	case foldName(name) == "ascii" || foldName(name) == "us-ascii":
		isInvalid = func(r rune) bool { return r >= utf8.RuneSelf }
	case from == nil:
		return f.errorAt(offset, len(name), saveAsUTF8, "unknown or unsupported encoding '%s'", name)
	default:
		text, err := from.NewDecoder().String(f.Text)
		if err != nil {
			return f.errorAt(offset, len(name), saveAsUTF8, "cannot decode the file as '%s': %v", name, err)
		}
		f.Text = text
	}
	if bad := strings.IndexFunc(f.Text, isInvalid); bad >= 0 {
		return f.errorAt(bad, 0, saveAsUTF8, "these bytes are not valid in the encoding '%s'", name)
	}
	return nil
}
