package editor

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
)

type object = map[string]any

// writeProject writes 50 modules of 2,000 lines, each of which imports the one before, and returns the last.
func writeProject(b *testing.B) (folder, path string) {
	folder = b.TempDir()
	section := read(b, "testdata/section.py.txt")
	write(b, folder, "pyproject.toml", "[tool.pyrefly]\n[tool.ty]\n")
	write(b, folder, "part0.py", "def report0(names: list[str], rate: float) -> list[tuple[str, float]]:\n    return []\n")
	for module := 1; module <= 50; module++ {
		text := fmt.Sprintf("import math\nfrom collections.abc import Iterable\nfrom dataclasses import dataclass, field\n\nimport part%d as below\n", module-1)
		for i := 0; strings.Count(text, "\n") < 2000; i++ {
			text += strings.ReplaceAll(section, "$", strconv.Itoa(i))
		}
		path = fmt.Sprintf("part%d.py", module)
		write(b, folder, path, text)
	}
	return folder, filepath.Join(folder, path)
}

// typist edits one line of a file in a language server.
type typist struct {
	*testing.B
	server    *exec.Cmd
	conn      jsonrpc2.Conn
	address   uri.URI
	pulls     bool // it asks for diagnostics, instead of waiting for them
	published chan string
	line      int
	version   int
}

func startTyping(b *testing.B, folder, path string, pulls bool, command ...string) *typist {
	t := &typist{B: b, server: exec.Command(command[0], command[1:]...), address: uri.File(path), pulls: pulls, published: make(chan string, 1000)}
	t.server.Dir = folder
	input, err := t.server.StdinPipe()
	must(b, err)
	output, err := t.server.StdoutPipe()
	must(b, err)
	must(b, t.server.Start())
	b.Cleanup(func() { _ = t.server.Process.Kill(); _ = t.server.Wait() })
	t.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{output, input}))
	t.conn.Go(context.Background(), func(_ context.Context, message *jsonrpc2.Request) (any, error) {
		if message.Method() == "textDocument/publishDiagnostics" && !pulls {
			t.published <- string(message.Params())
		}
		return nil, nil
	})
	capabilities := object{"publishDiagnostics": object{}}
	if pulls {
		capabilities["diagnostic"] = object{}
	}
	t.call("initialize", object{
		"capabilities": object{"textDocument": capabilities}, "workspaceFolders": []object{{"uri": uri.File(folder), "name": "project"}},
	})
	t.notify("initialized", object{})
	text := read(b, path)
	t.notify("textDocument/didOpen", object{"textDocument": object{"uri": t.address, "languageId": "python", "version": 0, "text": text}})
	middle := len(text) / 2
	t.line = strings.Count(text[:middle+strings.Index(text[middle:], "    best = 0.0")], "\n")
	return t
}

func (t *typist) call(method string, params object) string {
	var result json.RawMessage
	_, err := t.conn.Call(t.Context(), method, params, &result)
	must(t, err)
	return string(result)
}

func (t *typist) notify(method string, params object) {
	must(t, t.conn.Notify(t.Context(), method, params))
}

// press makes the line read an undefined name, and returns how long it takes until that is reported.
func (t *typist) press() time.Duration {
	t.version++
	name, start := fmt.Sprintf("missing%dx", t.version), time.Now()
	t.notify("textDocument/didChange", object{
		"textDocument": object{"uri": t.address, "version": t.version},
		"contentChanges": []object{{
			"range": object{"start": object{"line": t.line, "character": 0}, "end": object{"line": t.line + 1, "character": 0}},
			"text":  "    best = " + name + "\n",
		}},
	})
	for diagnostics := ""; !strings.Contains(diagnostics, name); {
		if time.Since(start) > time.Minute {
			t.Fatal("the mistake was never reported")
		} else if t.pulls {
			if diagnostics != "" {
				time.Sleep(time.Millisecond) // the answer was stale, and asking at once would slow the server
			}
			diagnostics = t.call("textDocument/diagnostic", object{"textDocument": object{"uri": t.address}})
			continue
		}
		select {
		case diagnostics = <-t.published:
		case <-time.After(time.Minute):
		}
	}
	return time.Since(start)
}

// BenchmarkKeystroke reports the median time from an edit to its diagnostics. The peers can push
// them or be asked, so they are timed both ways. Last, the whole project is made one import cycle.
func BenchmarkKeystroke(b *testing.B) {
	folder, path := writeProject(b)
	for _, way := range []string{"ppy lsp push", "pyrefly lsp push", "pyrefly lsp pull", "ty server push", "ty server pull", "ppy lsp push cycle"} {
		b.Run(way, func(b *testing.B) {
			words := strings.Fields(way)
			if strings.HasSuffix(way, "cycle") {
				write(b, folder, "part0.py", "import part50\n"+read(b, folder, "part0.py"))
			}
			t := startTyping(b, folder, path, words[2] == "pull", words[:2]...)
			first := t.press()
			var times []time.Duration
			for range 100 {
				time.Sleep(50 * time.Millisecond) // as a fast typist pauses
				times = append(times, t.press())
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "ms/keystroke")
			b.ReportMetric(first.Seconds()*1000, "ms/first")
		})
	}
}

// BenchmarkMemoryOverEdits wants the server's resident memory no higher in the second half of 5,000 edits than in the
// first, give or take a tenth. It takes the highest of many samples, as memory swings between collections.
func BenchmarkMemoryOverEdits(b *testing.B) {
	folder, path := writeProject(b)
	t := startTyping(b, folder, path, false, "ppy", "lsp")
	var peaks [2]float64
	for edits := 0; edits < 5000; edits += 50 {
		for t.version < edits+50 {
			t.press()
		}
		resident, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(t.server.Process.Pid)).Output()
		must(b, err)
		kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(resident)), 64)
		must(b, err)
		peaks[edits/2500] = max(peaks[edits/2500], kilobytes/1024)
	}
	b.ReportMetric(peaks[0], "MB/first-half")
	b.ReportMetric(peaks[1], "MB/second-half")
	b.ReportMetric(0, "ns/op")
	if peaks[1] > 1.1*peaks[0] {
		b.Errorf("memory grew from %.0f MB to %.0f MB", peaks[0], peaks[1])
	}
}
