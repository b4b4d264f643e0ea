// Package docs gives the command line the parts of the manual that it prints.
package docs

import (
	_ "embed"
	"strings"
)

//go:embed errors.md
var catalogue string

// Errors returns each section of errors.md under the code that heads it.
func Errors() map[string]string {
	sections := map[string]string{}
	for _, section := range strings.Split(strings.ReplaceAll(catalogue, "\r\n", "\n"), "\n## ")[1:] {
		code, _, _ := strings.Cut(section, ":")
		sections[code] = strings.TrimRight(section, "\n") + "\n"
	}
	return sections
}
