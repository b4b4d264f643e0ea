package emitc

import (
	"fmt"
	"strings"

	"rules_ppy/compiler/ir"
)

// ExtensionPrefix, before the name of a main module, has Entry start it when CPython imports it.
const ExtensionPrefix = "extension:"

func extensionEntry(module string, numberedClasses int) []byte {
	return fmt.Appendf(nil, `#include "ppy.h"
extern ppy_module ppy_module_%[1]s, ppy_module_%[2]s;
void *ppy_extension(ppy_module *module, ppy_module *bridge, uint32_t numbered_classes);
__attribute__((visibility("default"))) void *PyInit_%[3]s(void) { return ppy_extension(&ppy_module_%[1]s, &ppy_module_%[2]s, %[4]d); }
`, mangle(module), mangle(ir.ExtensionModule), module[strings.LastIndexByte(module, '.')+1:], numberedClasses)
}

// InterpreterSettings returns the C that has a program load the bridge, which reads the settings.
func InterpreterSettings(settings []string) []byte {
	return fmt.Appendf(nil, `#include "ppy.h"
extern ppy_module ppy_module_%[1]s;
void ppy_use_interpreter(ppy_module *bridge, const char *settings, size_t size);
static const char settings[] = %[2]s;
__attribute__((constructor)) static void use(void) { ppy_use_interpreter(&ppy_module_%[1]s, settings, sizeof settings - 1); }
`, mangle(ir.BridgeModule), quote(strings.Join(settings, "\x00")))
}
