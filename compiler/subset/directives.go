package subset

import "rules_ppy/compiler/syntax"

func (j *judge) directives(*syntax.FunctionDef) {}
