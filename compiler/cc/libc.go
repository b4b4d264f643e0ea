package cc

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The recipe is the linker's command line, an argument a line, with these marks for what varies.
const (
	recipeFile = "link.txt"
	libcMark   = "{libc}"
	inputsMark = "{inputs}"
	outputMark = "{output}"
)

// BuildLibc implements Toolchain. It has zig link an empty program, then keeps the libraries that
// zig built for it and the linker's command line, which Link replays without zig's cache.
func (z *Zig) BuildLibc(ctx context.Context, folder string) error {
	if z.Platform.OS == "macos" {
		return nil
	}
	return inScratch(func(scratch string) error {
		link, err := z.linkProbe(ctx, scratch)
		if err != nil {
			return err
		}
		var recipe []string
		libraries := map[string][]byte{}
		for _, arg := range link {
			switch {
			case arg == "-s" || strings.HasPrefix(arg, "-IMPLIB:"):
				// -s made the libraries small, but programs keep their symbols for profilers.
			case arg == "probe.o":
				recipe = append(recipe, inputsMark)
			case strings.HasSuffix(arg, "probe.exe"):
				recipe = append(recipe, strings.TrimSuffix(arg, "probe.exe")+outputMark)
			case strings.HasPrefix(filepath.ToSlash(arg), "cache/"):
				name := filepath.Base(arg)
				if libraries[name], err = os.ReadFile(filepath.Join(scratch, arg)); err != nil {
					return err
				}
				recipe = append(recipe, libcMark+"/"+name)
			default:
				recipe = append(recipe, arg)
			}
		}
		if err := preferSharedLibc(libraries); err != nil {
			return err
		}
		libraries[recipeFile] = []byte(strings.Join(recipe, "\n"))
		for name, content := range libraries {
			if err := os.WriteFile(filepath.Join(folder, name), content, 0o644); err != nil {
				return err
			}
		}
		return nil
	})
}

// linkProbe links probe.o into probe.exe in scratch, and returns the linker's command line.
func (z *Zig) linkProbe(ctx context.Context, scratch string) ([]string, error) {
	probe := Unit{Name: "probe.c", Text: []byte("int main(void) { return 0; }\n"), Headers: os.DirFS(scratch)}
	if err := z.Compile(ctx, probe, filepath.Join(scratch, "probe.o")); err != nil {
		return nil, err
	}
	// Archives record the paths of their members, so the cache's path is relative.
	command := z.command(ctx, ".", slices.Concat(
		[]string{"cc", "-target", z.Platform.zigTarget, "-O2", "-s", "-fno-sanitize=undefined", "probe.o", "-o", "probe.exe"},
		z.Platform.linkFlags())...)
	command.Dir = scratch
	command.Env = append(command.Env, "ZIG_VERBOSE_LINK=1")
	output, err := run(command)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(output) {
		if args := strings.Fields(line); slices.Contains(args, "probe.o") {
			return args, nil
		}
	}
	return nil, errors.New("zig did not show its link command")
}

func readRecipe(libc string, inputs []string, output string) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(libc, recipeFile))
	if err != nil {
		return nil, err
	}
	fill := strings.NewReplacer(libcMark, libc, outputMark, output)
	var args []string
	for arg := range strings.SplitSeq(string(text), "\n") {
		if arg == inputsMark {
			args = append(args, inputs...)
		} else {
			args = append(args, fill.Replace(arg))
		}
	}
	// The first library that has a function supplies it. On Windows exp or sin must be the system's, as in CPython.
	// On Linux a program without threads should not load libpthread for read and write.
	for _, last := range []string{libc + "/compiler_rt.lib", libc + "/libpthread.so.0"} {
		if i := slices.Index(args, last); i >= 0 {
			args = append(slices.Delete(args, i, i+1), last)
		}
	}
	return args, nil
}

// sharedRecipe turns the command that links an executable for glibc into one for a shared library.
func sharedRecipe(recipe []string) (args []string) {
	for i := 0; i < len(recipe); i++ {
		switch arg := recipe[i]; {
		case arg == "--entry" || arg == "-dynamic-linker":
			i++
		case filepath.Base(arg) != "crt1.o" && !strings.HasPrefix(arg, "--image-base="):
			args = append(args, arg)
		}
	}
	return append(args, "-shared", "--no-undefined")
}

// preferSharedLibc removes from compiler_rt the functions that glibc has too.
//
// zig's compiler_rt is one object that also defines sin, exp, memcpy and the like. A single
// 128-bit division would pull it in and replace glibc's, changing the last bit of results.
func preferSharedLibc(libraries map[string][]byte) error {
	shared := map[string]bool{}
	for _, name := range []string{"libc.so.6", "libm.so.6"} {
		if libraries[name] == nil {
			return nil
		}
		library, err := elf.NewFile(bytes.NewReader(libraries[name]))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		symbols, err := library.DynamicSymbols()
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for _, symbol := range symbols {
			shared[symbol.Name] = true
		}
	}
	archive := libraries["libcompiler_rt.a"]
	start := bytes.Index(archive, []byte(elf.ELFMAG))
	if start < 0 {
		return errors.New("zig's compiler_rt holds no ELF object")
	}
	return undefine(archive[start:], shared)
}

// undefine turns the named global symbols of a 64-bit ELF object into weak references, in place.
func undefine(object []byte, names map[string]bool) error {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return err
	}
	symbols, err := file.Symbols()
	if err != nil {
		return err
	}
	// Symbols leaves out the table's null entry.
	table := object[file.SectionByType(elf.SHT_SYMTAB).Offset+elf.Sym64Size:]
	for i, symbol := range symbols {
		if names[symbol.Name] && elf.ST_BIND(symbol.Info) != elf.STB_LOCAL {
			const nameSize = 4
			entry := table[i*elf.Sym64Size:][nameSize:elf.Sym64Size]
			clear(entry)
			entry[0] = elf.ST_INFO(elf.STB_WEAK, elf.STT_NOTYPE)
		}
	}
	return nil
}
