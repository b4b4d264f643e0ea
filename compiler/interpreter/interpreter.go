// Package interpreter asks a CPython where it and its packages are.
//
// The answer is cached until the interpreter, its environment or a folder of its packages changes.
package interpreter

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rules_ppy/compiler/buildcache"
)

// Default is the interpreter that is asked if the user names none.
const Default = "python3"

// Version is the one version of CPython that a program can embed.
const Version = "3.14"

//go:embed describe.py
var script string

// Interpreter is what a Python says of itself. Its paths are absolute.
type Interpreter struct {
	Executable      string
	Implementation  string
	Version         string // with the flags of its ABI, as in "3.14t"
	Platform        string // as package cc names it
	Prefix          string
	BasePrefix      string
	Library         string // its shared libpython, or ""
	Standard        string // the folder of its standard library
	ExtensionSuffix string
	Path            []string // sys.path
	Packages        []string // the folders that hold installed packages
}

// Ask describes an interpreter, or the default one if exe is "". Packages includes the folders of
// those top-level modules that it can import.
func Ask(exe string, modules ...string) (*Interpreter, error) {
	exe = cmp.Or(exe, Default)
	path, err := exec.LookPath(exe)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("there is no %s on PATH", exe)
	} else if err != nil {
		return nil, fmt.Errorf("%s cannot be run: %w", exe, errors.Unwrap(err))
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	return cached(path, modules)
}

// CheckVersion reports an interpreter that no program can embed.
func (i *Interpreter) CheckVersion() error {
	if i.Implementation != "cpython" || i.Version != Version {
		return fmt.Errorf("%s is %s %s, and only cpython %s can be embedded", i.Executable, i.Implementation, i.Version, Version)
	}
	return nil
}

// CheckPlatform reports a platform on which compiled code cannot work with an interpreter.
func CheckPlatform(platform string) error {
	if strings.HasPrefix(platform, "windows") || strings.HasSuffix(platform, "musl") {
		return fmt.Errorf("there is no interpreter for %s: only macOS, and Linux with glibc, have one", platform)
	}
	return nil
}

// CheckEmbeddable reports why a program for a platform cannot embed the interpreter.
func (i *Interpreter) CheckEmbeddable(platform string) error {
	switch {
	case CheckPlatform(platform) != nil:
		return CheckPlatform(platform)
	case i.Platform != platform:
		return fmt.Errorf("there is no interpreter for %s: %s is one for %s", platform, i.Executable, i.Platform)
	case i.Library == "":
		return fmt.Errorf("%s has no shared library: install libpython%s, or choose another with --python", i.Executable, Version)
	}
	return i.CheckVersion()
}

func cached(path string, modules []string) (*Interpreter, error) {
	var fresh []byte
	run := func() (_ []byte, err error) {
		if fresh == nil {
			fresh, err = describe(path, modules)
		}
		return fresh, err
	}
	cache, err := buildcache.OpenDefault()
	if err != nil || isScript(path) {
		return decode(run())
	}
	parts := slices.DeleteFunc(os.Environ(), func(setting string) bool { return !strings.HasPrefix(setting, "PYTHON") })
	parts = slices.Concat(parts, []string{script, path, stamp(path), os.Getenv("HOME")}, modules)
	if os.Getenv("PYTHONPATH") != "" {
		parts = append(parts, stamp(".")) // its entries may be relative
	}
	first, err := decode(cache.Bytes(buildcache.NewKey(parts...), "interpreter", run))
	if err != nil {
		return nil, err
	}
	for _, folder := range first.Path {
		parts = append(parts, stamp(folder))
	}
	return decode(cache.Bytes(buildcache.NewKey(parts...), "interpreter", run))
}

// isScript reports whether a program is a launcher, which may choose another interpreter each time.
func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, 2)
	_, err = file.Read(start)
	return err != nil || string(start) == "#!"
}

// stamp changes when a file does, or a folder's list of entries.
func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	absolute, _ := filepath.Abs(path)
	return fmt.Sprint(absolute, info.Size(), info.ModTime().UnixNano())
}

func describe(path string, modules []string) ([]byte, error) {
	command := exec.Command(path, append([]string{"-c", script}, modules...)...)
	command.Env = append(os.Environ(), "PYTHONSAFEPATH=1") // nothing is imported from the working directory
	var messages bytes.Buffer
	command.Stderr = &messages
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s failed with %w: %s", path, err, lastLine(messages.Bytes()))
	}
	if output = lastLine(output); !json.Valid(output) {
		return nil, fmt.Errorf("%s does not answer as Python does", path)
	}
	return output, nil
}

func lastLine(text []byte) []byte {
	text = bytes.TrimSpace(text)
	return text[bytes.LastIndexByte(text, '\n')+1:]
}

func decode(answer []byte, err error) (*Interpreter, error) {
	if err != nil {
		return nil, err
	}
	found := &Interpreter{}
	return found, json.Unmarshal(answer, found)
}
