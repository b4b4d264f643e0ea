package frontend

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_ppy/compiler/check"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/types"
)

// Inference is what has been worked out for one file's functions that lack annotations.
type Inference struct {
	*check.Module
	Diagnostics []diag.Diagnostic
}

// Infer checks a file as CheckProgram does, and describes its functions even if it has mistakes.
func Infer(path string, options Options) (*Inference, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, and a file is needed", path)
	}
	options.wantInferred = true
	s, err := checkFile(path, nil, options)
	if err != nil {
		return nil, err
	}
	modules := s.ownModules()
	at := slices.IndexFunc(modules, func(m *check.Module) bool { return m.File.Path == path })
	return &Inference{modules[at], sorted(s.diagnostics)}, nil
}

// CheckEdited checks, in strict mode, a file whose text is not the one on disk.
func CheckEdited(file *source.File) ([]diag.Diagnostic, error) {
	s, err := checkFile(file.Path, file, Options{})
	if err != nil {
		return nil, err
	}
	return sorted(s.diagnostics), nil
}

func checkFile(path string, edited *source.File, options Options) (*session, error) {
	options.DiagnosticsOnly = true
	env, err := newEnvironment(options)
	if err != nil {
		return nil, err
	}
	entries, err := entriesOf(path, env.extensions, true)
	if err != nil {
		return nil, err
	}
	entries[0].edited, entries[0].project = edited, projectAround(entries[0].roots[0])
	return env.check(entries, options), nil
}

// projectAround returns a folder, or the nearest above it, that has a MODULE.bazel or a pyproject.toml, or else "".
func projectAround(folder string) string {
	for ; ; folder = filepath.Join(folder, "..") {
		for _, mark := range []string{"MODULE.bazel", "pyproject.toml"} {
			if _, err := os.Stat(filepath.Join(folder, mark)); err == nil {
				return folder
			}
		}
		if absolute, err := filepath.Abs(folder); err != nil || filepath.Dir(absolute) == absolute {
			return ""
		}
	}
}

// String lists each function with what it needs of its arguments, its uses, and alternatives.
func (i *Inference) String() string {
	var text strings.Builder
	for _, function := range i.Inferred {
		fmt.Fprintf(&text, "def %s%s\n", function.Name, types.FormatSignature(function.General))
		for _, constraint := range function.Constraints {
			fmt.Fprintf(&text, "    needs    %s\n", types.Format(constraint))
		}
		for _, use := range function.Uses {
			if !types.Equal(use, function.General) {
				fmt.Fprintf(&text, "    used as  %s\n", types.FormatSignature(use))
			}
		}
		for _, alternative := range function.Alternatives {
			fmt.Fprintf(&text, "    or as    %s\n", types.FormatSignature(alternative))
		}
	}
	return text.String()
}
