package driver

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/BurntSushi/toml"

	"rules_ppy/compiler/frontend"
)

// Settings is the [tool.ppy] table of a pyproject.toml. The zero value is the default.
type Settings struct {
	NoStrict       bool
	DenyBoundaries bool
}

// Apply returns options with the settings added.
func (s Settings) Apply(options frontend.Options) frontend.Options {
	options.NoStrict = options.NoStrict || s.NoStrict
	options.DenyBoundaries = options.DenyBoundaries || s.DenyBoundaries
	return options
}

// FindSettings reads the pyproject.toml that is nearest above a file, or in or above a folder.
func FindSettings(path string) (Settings, error) {
	folder, err := filepath.Abs(path)
	if err != nil {
		return Settings{}, err
	}
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		folder = filepath.Dir(folder)
	}
	for {
		file := filepath.Join(folder, "pyproject.toml")
		settings, err := readSettings(file)
		switch {
		case err == nil:
			return settings, nil
		case !errors.Is(err, fs.ErrNotExist):
			return settings, fmt.Errorf("%s: %w", file, err)
		case folder == filepath.Dir(folder):
			return Settings{}, nil
		}
		folder = filepath.Dir(folder)
	}
}

func readSettings(file string) (Settings, error) {
	var project struct {
		Tool struct {
			Ppy struct {
				Strict     bool
				Boundaries string `toml:"dynamic-boundaries"`
			}
		}
	}
	table := &project.Tool.Ppy
	table.Strict, table.Boundaries = true, "allow"
	if _, err := toml.DecodeFile(file, &project); err != nil {
		return Settings{}, err
	}
	if table.Boundaries != "allow" && table.Boundaries != "explicit" && table.Boundaries != "deny" {
		return Settings{}, fmt.Errorf(`dynamic-boundaries must be "allow", "explicit" or "deny", not %q`, table.Boundaries)
	}
	return Settings{NoStrict: !table.Strict, DenyBoundaries: table.Boundaries == "deny"}, nil
}
