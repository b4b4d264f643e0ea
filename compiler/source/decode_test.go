package source_test

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax/syntaxtest"
)

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"":                                     "",
		"a\r\nb\rc\n\r\nd":                     "a\nb\nc\n\nd",
		"\uFEFFé = '\uFFFD'":                   "é = '\uFFFD'",
		"\uFEFF# coding: UTF_8\r\n":            "# coding: UTF_8\n",
		"# -*- coding: latin-1 -*-\n\xE9":      "# -*- coding: latin-1 -*-\né",
		"#!x\r# fileencoding=cp1251\r\xE9":     "#!x\n# fileencoding=cp1251\nй",
		"# coding coding:\tWindows-1252\n\x80": "# coding coding:\tWindows-1252\n€",
		"# coding: ascii\na":                   "# coding: ascii\na",
		"a\n# coding: latin-1\né":              "a\n# coding: latin-1\né",
		"\n\n# coding: latin-1\né":             "\n\n# coding: latin-1\né",
	} {
		if file, err := source.Decode("a.py", []byte(data)); err != nil || file.Text != want {
			t.Errorf("%q: got %+v and %v, want %q", data, file, err, want)
		}
	}
}

func TestDecodeErrors(t *testing.T) {
	for data, want := range map[string]string{
		"a = 1\r\né\x00":                       "a.py:2:2: source code cannot contain NUL",
		"a\n# \uFFFD caf\xE9\n":                "a.py:2:8: byte 0xE9 is not valid UTF-8",
		"'\xED\xA0\x80'":                       "a.py:1:2: byte 0xED is not valid UTF-8",
		"\xFF\xFEa\x00":                        "a.py:1:1: the file is encoded as UTF-16",
		"\x00a\x00=":                           "a.py:1:1: the file is encoded as UTF-16",
		"a\x00=\x00":                           "a.py:1:1: the file is encoded as UTF-16",
		"\xFF\xFE\x00\x00a\x00\x00\x00":        "a.py:1:1: the file is encoded as UTF-32",
		"\n# coding: klingon":                  "a.py:2:11: unknown or unsupported encoding 'klingon'",
		"\uFEFF# coding: latin-1":              "a.py:1:11: the file starts with a UTF-8 byte order mark",
		"# coding: ascii\n'é'":                 "a.py:2:2: these bytes are not valid in the encoding 'ascii'",
		"# coding: cp1252\n\xE9\x81":           "a.py:2:2: these bytes are not valid in the encoding 'cp1252'",
		strings.Repeat("\n", source.MaxSize+1): "a.py:1:1: the file is too large (the limit is 32 MiB)",
	} {
		_, err := source.Decode("a.py", []byte(data))
		if _, ok := errors.AsType[*source.DecodeError](err); !ok || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", data, err, want)
		}
	}
}

// The script maps each character of an encoding to its bytes, written as Latin-1.
const characterScript = `
import json, sys
def characters(name):
    for data in [bytes([a]) for a in range(128, 256)] + [bytes([a, b]) for a in range(128, 256) for b in range(64, 256)]:
        text = data.decode(name, "replace")
        if len(text) == 1 and text != "\ufffd":
            yield data.decode("latin-1"), text
json.dump({name: dict(characters(name)) for name in sys.argv[1:]}, sys.stdout)`

func TestEncodingsNeverDisagreeWithCPython(t *testing.T) {
	names := slices.Sorted(maps.Keys(source.Encodings()))
	var characters map[string]map[string]string
	if err := json.Unmarshal(syntaxtest.Python(t, nil, append([]string{"-c", characterScript}, names...)...), &characters); err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		decoded, header := 0, "# coding: "+name+"\n"
		for latin1, want := range characters[name] {
			data := []byte(header)
			for _, r := range latin1 {
				data = append(data, byte(r))
			}
			if file, err := source.Decode("a.py", data); err == nil {
				decoded++
				if file.Text != header+want {
					t.Errorf("%q: got %q, want %q", data, file.Text, want)
				}
			}
		}
		if decoded <= len(characters[name])/2 {
			t.Errorf("%s: decoded only %d of %d characters", name, decoded, len(characters[name]))
		}
	}
}

func TestPosition(t *testing.T) {
	file := &source.File{Text: "a\né=1\n"}
	for offset, want := range map[int32][2]int{0: {1, 1}, 1: {1, 2}, 2: {2, 1}, 4: {2, 2}, 7: {3, 1}} {
		if line, column := file.Position(offset); [2]int{line, column} != want {
			t.Errorf("offset %d is at %d:%d, want %v", offset, line, column, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("#!x\r\n# coding: gbk\r\xB0\xA1"))
	f.Add([]byte("\uFEFF# coding=utf-8\né"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := source.Decode("a.py", data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "a.py:") {
				t.Errorf("the error has no place: %v", err)
			}
		} else if !utf8.ValidString(file.Text) || strings.ContainsAny(file.Text, "\r\x00") {
			t.Errorf("got %q", file.Text)
		}
	})
}
