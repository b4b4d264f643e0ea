package actions

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protodelim"

	"rules_ppy/worker"
	"rules_ppy/worker/protocol"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// session is a worker, and a sandbox folder that its requests run in.
type session struct {
	testing.TB
	dir       string
	requests  io.Writer
	responses *bufio.Reader
}

func newSession(t testing.TB) *session {
	requestReader, requests := io.Pipe()
	responseReader, responses := io.Pipe()
	go func() { responses.CloseWithError(worker.Serve(requestReader, responses, Handle)) }()
	t.Cleanup(func() { _ = requests.Close() })
	return &session{t, t.TempDir(), requests, bufio.NewReader(responseReader)}
}

func (s *session) send(request *protocol.WorkRequest) {
	request.SandboxDir = s.dir
	_, err := protodelim.MarshalTo(s.requests, request)
	must(s, err)
}

func (s *session) receive() *protocol.WorkResponse {
	response := new(protocol.WorkResponse)
	must(s, protodelim.UnmarshalFrom(s.responses, response))
	return response
}

func (s *session) succeed(arguments []string) {
	s.Helper()
	s.send(&protocol.WorkRequest{Arguments: arguments})
	if response := s.receive(); response.ExitCode != 0 {
		s.Fatal(response.Output)
	}
}

// target writes a module, and returns the arguments of its check.
func (s *session) target(module, text string, deps ...string) []string {
	must(s, os.WriteFile(filepath.Join(s.dir, module+".ppy"), []byte(text), 0o644))
	arguments := []string{
		"check", "--label", "//:" + module, "--module", module, "--source", module + ".ppy",
		"--interface", module + ".ppyi", "--private-interface", module + ".private", "--ir", module + ".ppyir",
	}
	for _, dep := range deps {
		arguments = append(arguments, "--dep", dep+".ppyi")
	}
	return arguments
}

const base = "def value(n: int) -> int:\n    return n\n"

// typicalLibrary is a small module that calls the `value` of the one below.
func typicalLibrary(below string, salt int) string {
	return fmt.Sprintf(`from dataclasses import dataclass

import %[1]s


@dataclass
class Record%[2]d:
    label: str
    amount: int


def value(n: int) -> int:
    records = [Record%[2]d(f"r{i}", i * n + %[2]d) for i in range(4)]
    totals = {r.label: r.amount for r in records}
    return (%[1]s.value(n + 1) + sum(totals.values())) %% 1_000_003
`, below, salt)
}

func TestOutputsDoNotDependOnFolderOrLineEnds(t *testing.T) {
	outputs := func(text string) (all [][]byte) {
		s := newSession(t)
		s.succeed(s.target("base", base))
		s.succeed(s.target("top", text, "base"))
		for _, name := range []string{"top.ppyi", "top.private", "top.ppyir"} {
			content, err := os.ReadFile(filepath.Join(s.dir, name))
			must(t, err)
			all = append(all, content)
		}
		return all
	}
	text := typicalLibrary("base", 1)
	clean, windows := outputs(text), outputs("\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n"))
	for i := range clean {
		if len(clean[i]) == 0 || !bytes.Equal(clean[i], windows[i]) {
			t.Errorf("output %d is empty or differs", i)
		}
	}
}

// soak sends good, faulty, senseless and cancelled requests, eight at a time. It returns the
// live heap after each tenth of them.
func soak(t *testing.T, count int) (heaps []uint64) {
	const lanes = 8
	s := newSession(t)
	random := rand.New(rand.NewPCG(3, 4))
	want := map[int32]int32{}
	var top [lanes]bool // whether the lane's lower target has been checked
	start := func(lane int32, serial int) {
		lower, upper := fmt.Sprint("lower", lane), fmt.Sprint("upper", lane)
		request := &protocol.WorkRequest{RequestId: lane + 1}
		kind := random.IntN(7)
		switch {
		case !top[lane] || kind < 2:
			kind, top[lane] = 0, true
			request.Arguments, want[lane] = s.target(lower, fmt.Sprintf("%sC%d = 1\n", base, serial)), 0
		case kind == 2:
			request.Arguments, want[lane] = s.target(upper, "def broken(:\n"), 1
		case kind == 3:
			request.Arguments, want[lane] = s.target(upper, typicalLibrary(lower, serial)), 1
		case kind == 4:
			request.Arguments, want[lane] = s.target(upper, base, "absent"), 2
		default:
			request.Arguments, want[lane] = s.target(upper, typicalLibrary(lower, serial), lower), 0
		}
		s.send(request)
		if kind == 6 {
			s.send(&protocol.WorkRequest{RequestId: lane + 1, Cancel: true})
		}
	}
	for lane := range int32(lanes) {
		start(lane, int(lane))
	}
	for done := 1; done <= count; done++ {
		response := s.receive()
		lane := response.RequestId - 1
		status, pending := want[lane]
		if !pending || !response.WasCancelled && response.ExitCode != status || strings.Contains(response.Output, "internal error") {
			t.Fatalf("want status %d, got %v", status, response)
		}
		delete(want, lane)
		if done%(count/10) == 0 {
			var memory goruntime.MemStats
			goruntime.GC()
			goruntime.ReadMemStats(&memory)
			heaps = append(heaps, memory.HeapAlloc)
		}
		if done+lanes <= count {
			start(lane, done+lanes)
		}
	}
	return heaps
}

func TestMixedRequests(t *testing.T) { soak(t, 400) }

// BenchmarkWarmCheck times PpyCheck over a chain of 500 one-file targets. The bar is 5 ms each.
func BenchmarkWarmCheck(b *testing.B) {
	const targets = 500
	s := newSession(b)
	s.succeed(s.target("m0", base))
	var chain [][]string
	for i := range targets {
		below := fmt.Sprint("m", i)
		chain = append(chain, s.target(fmt.Sprint("m", i+1), typicalLibrary(below, i), below))
	}
	for b.Loop() {
		for _, arguments := range chain {
			s.succeed(arguments)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*targets), "ms/check")
}
