package worker

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protodelim"

	"rules_ppy/worker/protocol"
)

func obey(ctx context.Context, request Request, output io.Writer) int {
	_, _ = io.WriteString(output, request.Dir+"\xff")
	switch request.Arguments[0] {
	case "panic":
		panic("asked to")
	case "fail":
		return 1
	case "wait":
		<-ctx.Done()
	}
	return 0
}

func TestEachRequestIsAnsweredOnce(t *testing.T) {
	const count = 2000
	requestReader, requests := io.Pipe()
	responseReader, responses := io.Pipe()
	go func() { responses.CloseWithError(Serve(requestReader, responses, obey)) }()

	random := rand.New(rand.NewPCG(1, 2))
	kinds := map[int32]string{}
	for id := range int32(count) {
		kinds[id] = []string{"pass", "fail", "panic", "wait"}[random.IntN(4)]
	}
	go func() {
		for id := range int32(count) {
			_, _ = protodelim.MarshalTo(requests, &protocol.WorkRequest{RequestId: id, Arguments: []string{kinds[id]}, SandboxDir: "box"})
			// Some cancellations come late, and some twice.
			if kinds[id] == "wait" || id%5 == 0 {
				_, _ = protodelim.MarshalTo(requests, &protocol.WorkRequest{RequestId: id, Cancel: true})
				_, _ = protodelim.MarshalTo(requests, &protocol.WorkRequest{RequestId: id, Cancel: true})
			}
		}
	}()

	reader, answered := bufio.NewReader(responseReader), map[int32]bool{}
	response := new(protocol.WorkResponse)
	for range count {
		if err := protodelim.UnmarshalFrom(reader, response); err != nil {
			t.Fatal(err)
		}
		id, kind := response.RequestId, kinds[response.RequestId]
		wantCancelled := kind == "wait" || id%5 == 0 && response.WasCancelled
		if answered[id] || response.ExitCode != map[string]int32{"fail": 1, "panic": 2}[kind] ||
			response.WasCancelled != wantCancelled || !strings.HasPrefix(response.Output, "box\uFFFD") {
			t.Fatalf("a %s request got %v", kind, response)
		}
		answered[id] = true
	}
	_ = requests.Close()
	if err := protodelim.UnmarshalFrom(reader, response); !errors.Is(err, io.EOF) {
		t.Errorf("after the last response came %v, %v", response, err)
	}
}

func TestTruncatedRequestIsAnError(t *testing.T) {
	if err := Serve(bytes.NewReader([]byte{9, 1}), io.Discard, obey); err == nil {
		t.Error("no error")
	}
}

func TestCacheIsBoundedAndKeepsWhatIsUsed(t *testing.T) {
	const size = 100_000
	decoded := map[byte]int{}
	cache := NewCache(4*size, func(content []byte) (byte, error) {
		decoded[content[0]]++
		return content[0], nil
	})
	for _, key := range []byte("abacadaeafb") {
		if got, err := cache.Get(bytes.Repeat([]byte{key}, size)); got != key || err != nil {
			t.Fatalf("%c gave %c, %v", key, got, err)
		}
	}
	if decoded['a'] != 1 || decoded['b'] != 2 {
		t.Errorf("a was decoded %d times and b %d times", decoded['a'], decoded['b'])
	}
}
