package e2e

import (
	"debug/dwarf"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
)

const traced = `class Till:
    def add_up(self, prices: list[int]) -> int:
        total = 0
        for price in prices:
            total += price
        return total


print(Till().add_up([1, 2]))
`

// Profilers and debuggers read these two tables.
func TestExecutableNamesFunctionsAndLines(t *testing.T) {
	if !strings.HasPrefix(cc.HostPlatform, "linux") {
		t.Skip("only Linux executables have the tables")
	}
	folder := t.TempDir()
	source, output := filepath.Join(folder, "my_shop.ppy"), filepath.Join(folder, "shop")
	must(t, os.WriteFile(source, []byte(traced), 0o600))
	program, err := driver.LoadProgram(os.Stderr, source, frontend.Options{})
	must(t, err)
	must(t, newBuilder(t, modes["optimised"]).Build(t.Context(), program, output))
	file, err := elf.Open(output)
	must(t, err)
	defer func() { _ = file.Close() }()

	symbols, err := file.Symbols()
	must(t, err)
	has := func(name string) int {
		return slices.IndexFunc(symbols, func(symbol elf.Symbol) bool { return symbol.Name == name })
	}
	method := has("my_shop::Till.add_up")
	if method < 0 {
		t.Fatal("no symbol has the method's name")
	}
	lines := linesOf(t, file, symbols[method], source)
	if !slices.Contains(lines, 5) || slices.Min(lines) < 2 || slices.Max(lines) > 6 {
		t.Errorf("the method's code is on lines %v, want line 5 and none outside 2 to 6", lines)
	}
	if has("_builtins.console::print") < 0 || has("_builtins.console::input") >= 0 || has("_builtins.text::str.zfill") >= 0 {
		t.Error("want print, which the program reaches, and neither input nor str.zfill")
	}
}

func linesOf(t *testing.T, file *elf.File, function elf.Symbol, source string) (lines []int) {
	data, err := file.DWARF()
	must(t, err)
	unit, err := data.Reader().SeekPC(function.Value)
	must(t, err)
	table, err := data.LineReader(unit)
	must(t, err)
	for row := (dwarf.LineEntry{}); table.Next(&row) == nil; {
		if row.Address-function.Value < function.Size && row.Line > 0 && filepath.Base(row.File.Name) == filepath.Base(source) {
			lines = append(lines, row.Line)
		}
	}
	return lines
}
