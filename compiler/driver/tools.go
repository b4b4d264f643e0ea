package driver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"rules_ppy/compiler/buildcache"
	"rules_ppy/compiler/cc"
	"rules_ppy/toolchain"
)

// findTools returns the zig on PATH, or else $CC or cc, and a key that changes with it.
func findTools(ctx context.Context, cache *buildcache.Cache, platform cc.Platform) (cc.Toolchain, buildcache.Key, error) {
	options := cc.Options{Platform: platform}
	if path, key, err := identify("zig", platform.Name); err == nil {
		lib, err := cache.Bytes(key, "zig-lib-dir", func() ([]byte, error) {
			lib, err := cc.ZigLibDir(ctx, path)
			return []byte(lib), err
		})
		return &cc.Zig{Options: options, Path: path, LibDir: string(lib)}, key, err
	}
	if platform.Name != cc.HostPlatform {
		return nil, "", fmt.Errorf("building for %s needs zig on PATH", platform.Name)
	}
	command := cmp.Or(strings.TrimSpace(os.Getenv("CC")), "cc")
	words := strings.Fields(command)
	path, key, err := identify(words[0], command)
	if err != nil {
		return nil, "", errors.Join(errors.New("no C compiler: put zig or cc on PATH, or set CC"), err)
	}
	options.CompileFlags, options.LinkFlags = words[1:], words[1:]
	return &cc.System{Options: options, Compiler: path}, key, nil
}

// identify finds a program on PATH. Its key rests on size and time, as compilers are too large to hash.
func identify(program, use string) (string, buildcache.Key, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", "", err
	}
	file, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", "", err
	}
	info, err := os.Stat(file)
	if err != nil {
		return "", "", err
	}
	return path, buildcache.NewKey(toolsVersion, file, fmt.Sprint(info.Size(), info.ModTime().UnixNano()), use), nil
}

// toolsVersion changes with the way that package cc calls the tools, apart from a Unit's Flags.
const toolsVersion = "3"

// selfKey hashes this executable, which decides what IR and C come of a source.
func selfKey() (buildcache.Key, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	return buildcache.HashStream(file)
}

// headersKey hashes the runtime's headers that a C file includes, directly or not.
func headersKey(text []byte) buildcache.Key {
	texts, seen := [][]byte{text}, map[string]bool{}
	for i := 0; i < len(texts); i++ {
		for _, rest := range bytes.Split(texts[i], []byte(`#include "`))[1:] {
			if name, _, _ := bytes.Cut(rest, []byte(`"`)); !seen[string(name)] {
				seen[string(name)] = true
				header, _ := fs.ReadFile(toolchain.Runtime, string(name)) // the compiler reports one that is missing
				texts = append(texts, header)
			}
		}
	}
	return buildcache.NewKey(texts[1:]...)
}
