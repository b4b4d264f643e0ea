package source

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// MaxSize is the size in bytes of the largest file that Decode accepts.
const MaxSize = 32 << 20

// DecodeError says why bytes are not source text, and where.
type DecodeError struct {
	File    *File // as much of the text as shows the place
	Span    Span
	Message string
	Help    string
}

func (e *DecodeError) Error() string {
	line, column := e.File.Position(e.Span.Start)
	return fmt.Sprintf("%s:%d:%d: %s", e.File.Path, line, column, e.Message)
}

const saveAsUTF8 = "save the file as UTF-8"

// Decode turns the bytes of a file into text as Python does: they are UTF-8 unless a coding
// line says otherwise, and any kind of line end is accepted. Its errors are *DecodeError.
func Decode(path string, data []byte) (*File, error) {
	file := &File{Path: path}
	if len(data) > MaxSize {
		return nil, file.errorAt(0, 0, "split it, or load its data at run time",
			"the file is too large (the limit is %d MiB)", MaxSize>>20)
	}
	if name := wideEncoding(data); name != "" {
		return nil, file.errorAt(0, 0, saveAsUTF8, "the file is encoded as %s, which Python does not read", name)
	}
	text, hasBOM := strings.CutPrefix(string(data), "\uFEFF")
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	file.Text = text
	if offset := strings.IndexByte(text, 0); offset >= 0 {
		return nil, file.errorAt(offset, 1, "", "source code cannot contain NUL bytes")
	}
	if name, offset := codingLine(text); name != "" && !isUTF8(name) {
		if hasBOM {
			return nil, file.errorAt(offset, len(name), "remove the coding line",
				"the file starts with a UTF-8 byte order mark, but declares the encoding '%s'", name)
		}
		if err := file.transcode(name, offset); err != nil {
			return nil, err
		}
	} else if !utf8.ValidString(text) {
		offset := firstInvalid(text)
		return nil, file.errorAt(offset, 1, saveAsUTF8+", or name its encoding in a first line such as '# coding: latin-1'",
			"byte 0x%02X is not valid UTF-8", text[offset])
	}
	return file, nil
}

func (f *File) errorAt(offset, length int, help, format string, args ...any) error {
	return &DecodeError{f, Span{int32(offset), int32(offset + length)}, fmt.Sprintf(format, args...), help}
}

// wideEncoding recognises UTF-16 and UTF-32, by a byte order mark or by the zeros of ASCII text.
func wideEncoding(data []byte) string {
	head := string(data[:min(len(data), 4)])
	switch {
	case head == "\xFF\xFE\x00\x00", head == "\x00\x00\xFE\xFF":
		return "UTF-32"
	case strings.HasPrefix(head, "\xFF\xFE"), strings.HasPrefix(head, "\xFE\xFF"),
		len(head) == 4 && (head[0] == 0) == (head[2] == 0) && (head[1] == 0) == (head[3] == 0) && (head[0] == 0) != (head[1] == 0):
		return "UTF-16"
	}
	return ""
}

func firstInvalid(text string) int {
	for offset, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[offset:], "\uFFFD") {
			return offset
		}
	}
	return -1
}
