// Package compare runs a program natively and on CPython, and finds where the two first differ.
package compare

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"sync"
)

// Outcome is what one run did.
type Outcome struct {
	Stdout, Stderr []byte
	Status         string
}

// Input gives several runs the same bytes. It reads its source only as fast as they do, so a
// program that reads nothing does not wait for the source to end.
type Input struct {
	Source io.Reader

	mutex sync.Mutex // guards read
	fetch sync.Mutex // held while the source is read
	read  []byte
	ended bool
}

// from returns some bytes from an offset on, or none at the end.
func (in *Input) from(offset int) []byte {
	known := func() []byte {
		in.mutex.Lock()
		defer in.mutex.Unlock()
		return in.read[offset:]
	}
	if rest := known(); len(rest) > 0 {
		return rest
	}
	in.fetch.Lock()
	defer in.fetch.Unlock()
	for buffer := make([]byte, 1<<16); len(known()) == 0 && !in.ended; {
		count, err := in.Source.Read(buffer)
		in.mutex.Lock()
		in.read, in.ended = append(in.read, buffer[:count]...), err != nil
		in.mutex.Unlock()
	}
	return known()
}

// Run runs a command on the input. A failure of the program is an outcome, and no error.
func (in *Input) Run(command *exec.Cmd) (Outcome, error) {
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	pipe, err := command.StdinPipe()
	if err != nil {
		return Outcome{}, err
	}
	go func() {
		for offset := 0; ; {
			count, err := pipe.Write(in.from(offset))
			if offset += count; count == 0 || err != nil {
				_ = pipe.Close() // it is closed already if the program has ended
				return
			}
		}
	}()
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return Outcome{}, err
	}
	return Outcome{stdout.Bytes(), stderr.Bytes(), command.ProcessState.String()}, nil
}

// Difference describes the first difference in standard output, else in the exit status, else in
// the last line of standard error, which names an uncaught exception. It is empty if there is none.
func Difference(native, python Outcome) string {
	if !bytes.Equal(native.Stdout, python.Stdout) {
		text := differingLine("standard output", native.Stdout, python.Stdout)
		if native.Status != python.Status {
			text += differingStatus(native, python)
		}
		return text
	}
	if native.Status != python.Status {
		return differingStatus(native, python)
	}
	if ours, theirs := lastLine(native.Stderr), lastLine(python.Stderr); !bytes.Equal(ours, theirs) {
		return fmt.Sprintf("the last line of standard error differs\n  native:  %s\n  CPython: %s\n", excerpt(ours, 0), excerpt(theirs, 0))
	}
	return ""
}

func differingStatus(native, python Outcome) string {
	describe := func(o Outcome) string {
		if last := lastLine(o.Stderr); len(last) > 0 {
			return o.Status + ", after " + excerpt(last, 0)
		}
		return o.Status
	}
	return fmt.Sprintf("the exit status differs\n  native:  %s\n  CPython: %s\n", describe(native), describe(python))
}

func differingLine(stream string, ours, theirs []byte) string {
	same := 0
	for same < min(len(ours), len(theirs)) && ours[same] == theirs[same] {
		same++
	}
	start := bytes.LastIndexByte(ours[:same], '\n') + 1
	show := func(output []byte) string {
		for line := range bytes.Lines(output[start:]) {
			return excerpt(line, same-start)
		}
		return "the output has ended"
	}
	return fmt.Sprintf("line %d of %s differs\n  native:  %s\n  CPython: %s\n", bytes.Count(ours[:start], []byte("\n"))+1, stream, show(ours), show(theirs))
}

func lastLine(output []byte) []byte {
	output = bytes.TrimRight(output, "\r\n")
	return output[bytes.LastIndexByte(output, '\n')+1:]
}

// excerpt quotes the part of a line around an offset.
func excerpt(line []byte, at int) string {
	const reach = 100
	start, end := max(0, at-reach), min(len(line), at+reach)
	text := strconv.Quote(string(line[start:end]))
	if start > 0 {
		text = "..." + text
	}
	if end < len(line) {
		text += "..."
	}
	return text
}
