// Package worker serves Bazel's persistent worker protocol. It knows nothing of what the requests
// ask for: its job is to answer each exactly once, whatever its handler does.
package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protodelim"

	"rules_ppy/worker/protocol"
)

// Request is one action.
type Request struct {
	Arguments []string
	Dir       string // where the arguments' paths start; empty for the current folder
}

// Handler carries out a request and returns its exit status. It is called concurrently, writes
// messages for the user to output, and should return soon after ctx ends.
type Handler func(ctx context.Context, request Request, output io.Writer) int

// Main is a tool's entry point, for both ways that Bazel starts it: with --persistent_worker, or
// with an @file that holds the arguments of one action, one a line.
func Main(args []string, handler Handler) int {
	if len(args) == 1 && args[0] == "--persistent_worker" {
		// A stray print would corrupt the protocol.
		responses := os.Stdout
		os.Stdout = os.Stderr
		if err := Serve(os.Stdin, responses, handler); err != nil {
			fmt.Fprintln(os.Stderr, "worker:", err)
			return faultStatus
		}
		return 0
	}
	if len(args) == 1 && strings.HasPrefix(args[0], "@") {
		text, err := os.ReadFile(args[0][1:])
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			return faultStatus
		}
		args = strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	}
	return call(context.Background(), handler, Request{Arguments: args}, os.Stderr)
}

const faultStatus = 2

func call(ctx context.Context, handler Handler, request Request, output io.Writer) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			_, _ = fmt.Fprintf(output, "panic: %v\n\n%s", cause, debug.Stack())
			status = faultStatus
		}
	}()
	return handler(ctx, request, output)
}

type server struct {
	handler Handler

	runningMutex sync.Mutex
	running      map[int32]context.CancelFunc

	responseMutex sync.Mutex
	responses     io.Writer
	writeError    error
}

// Serve answers requests, all at once, until they end. Then it cancels those still running.
func Serve(requests io.Reader, responses io.Writer, handler Handler) error {
	s := &server{handler: handler, responses: responses, running: map[int32]context.CancelFunc{}}
	ctx, cancelAll := context.WithCancel(context.Background())
	var handlers sync.WaitGroup
	reader := bufio.NewReader(requests)
	// A request lists every input of its action, which can be far more than the default limit.
	framing := protodelim.UnmarshalOptions{MaxSize: 1 << 30}
	framing.DiscardUnknown = true
	for {
		request := new(protocol.WorkRequest)
		if err := framing.UnmarshalFrom(reader, request); err != nil {
			cancelAll()
			handlers.Wait()
			if errors.Is(err, io.EOF) {
				return s.writeError
			}
			return fmt.Errorf("cannot read a request: %w", err)
		}
		s.runningMutex.Lock()
		if !request.Cancel {
			ctx, cancel := context.WithCancel(ctx)
			s.running[request.RequestId] = cancel
			handlers.Go(func() {
				defer cancel()
				s.answer(ctx, request)
			})
		} else if cancel, ok := s.running[request.RequestId]; ok {
			cancel()
		}
		s.runningMutex.Unlock()
	}
}

// answer waits for the handler even after a cancellation, because Bazel reuses the action's files
// as soon as it has the response.
func (s *server) answer(ctx context.Context, request *protocol.WorkRequest) {
	var output strings.Builder
	status := call(ctx, s.handler, Request{Arguments: request.Arguments, Dir: request.SandboxDir}, &output)
	response := &protocol.WorkResponse{
		RequestId:    request.RequestId,
		ExitCode:     int32(status),
		Output:       strings.ToValidUTF8(output.String(), "\uFFFD"),
		WasCancelled: ctx.Err() != nil,
	}
	s.runningMutex.Lock()
	delete(s.running, request.RequestId)
	s.runningMutex.Unlock()

	s.responseMutex.Lock()
	defer s.responseMutex.Unlock()
	if s.writeError == nil {
		_, s.writeError = protodelim.MarshalTo(s.responses, response)
	}
}
