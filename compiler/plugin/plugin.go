// Package plugin runs Starlark files that tell the checker what it cannot work out.
//
// A plugin sees only its arguments and runs for a bounded number of steps, so its answers are
// repeatable. They are static types, on which no memory safety rests.
package plugin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"rules_ppy/compiler/types"
)

// maxSteps bounds the loading of a plugin, and each question to it.
const maxSteps = 1_000_000

// maxDepth is how deep a plugin can look into type arguments.
const maxDepth = 6

var hookNames = []string{"resolve", "refine", "vouch", "accepts", "option"}

// Plugin is a loaded plugin. It never changes, so concurrent checks may share it.
type Plugin struct {
	path  string
	hooks starlark.StringDict
}

func newThread(path string) *starlark.Thread {
	thread := &starlark.Thread{Name: path, Print: func(*starlark.Thread, string) {}}
	thread.SetMaxExecutionSteps(maxSteps)
	return thread
}

func withStack(err error) error {
	if failure, ok := errors.AsType[*starlark.EvalError](err); ok {
		return errors.New(failure.Backtrace())
	}
	return err
}

// Load runs a plugin's file.
func Load(path string, source []byte) (*Plugin, error) {
	hooks, err := starlark.ExecFileOptions(&syntax.FileOptions{Set: true, Recursion: true}, newThread(path), path, source, nil)
	if err != nil {
		return nil, withStack(err)
	}
	if !slices.ContainsFunc(hookNames, hooks.Has) {
		return nil, fmt.Errorf("%s defines none of %s", path, strings.Join(hookNames, ", "))
	}
	return &Plugin{path, hooks}, nil
}

// Set is plugins that are asked in turn, until one has an answer.
type Set []*Plugin

// Resolve returns, as an annotation, the type of an attribute (if args is nil) or the result of
// a method or operator that the checker cannot find. It returns "" if no plugin knows.
func (s Set) Resolve(receiver types.Type, name string, args []types.Type) (string, error) {
	var passed starlark.Value = starlark.None
	if args != nil {
		passed = describeAll(args, 0)
	}
	return s.askForType("resolve", describe(receiver, 0), starlark.String(name), passed)
}

// Refine returns, as an annotation, a better result for a call of "module.name"; or "".
func (s Set) Refine(callee string, args []types.Type, result types.Type) (string, error) {
	if !slices.ContainsFunc(s, func(p *Plugin) bool { return p.hooks.Has("refine") }) {
		return "", nil
	}
	return s.askForType("refine", starlark.String(callee), describeAll(args, 0), describe(result, 0))
}

// Vouches reports whether a plugin vouches for "module.name" in a role, such as "decorator".
func (s Set) Vouches(role, name string) (bool, error) {
	_, answer, err := s.ask("vouch", starlark.String(role), starlark.String(name))
	return answer != nil, err
}

// Accepts reports whether a plugin lets a type stand in for another: as any "value", where one
// is "declared", or for a model's "field".
func (s Set) Accepts(role string, wanted, given types.Type) (bool, error) {
	_, answer, err := s.ask("accepts", starlark.String(role), describe(wanted, 0), describe(given, 0))
	return answer != nil, err
}

// Option returns the effect that an option has on a model, or "". Its value is a string, a bool or nil.
func (s Set) Option(name string, value any) (string, error) {
	var passed starlark.Value = starlark.None
	if text, ok := value.(string); ok {
		passed = starlark.String(text)
	} else if flag, ok := value.(bool); ok {
		passed = starlark.Bool(flag)
	}
	return s.askForType("option", starlark.String(name), passed)
}

func (s Set) askForType(hook string, args ...starlark.Value) (string, error) {
	from, answer, err := s.ask(hook, args...)
	text, ok := starlark.AsString(answer)
	if answer != nil && !ok {
		return "", fmt.Errorf("%s: %s returned a %s, and must return a string or None", from.path, hook, answer.Type())
	}
	return text, err
}

// ask returns the first answer that is true, or nil.
func (s Set) ask(hook string, args ...starlark.Value) (*Plugin, starlark.Value, error) {
	for _, p := range s {
		if p.hooks.Has(hook) {
			answer, err := starlark.Call(newThread(p.path), p.hooks[hook], args, nil)
			if err != nil {
				return p, nil, withStack(err)
			} else if answer.Truth() {
				return p, answer, nil
			}
		}
	}
	return nil, nil, nil
}

func describeAll(all []types.Type, depth int) starlark.Tuple {
	described := starlark.Tuple{}
	for i := 0; i < len(all) && depth < maxDepth; i++ {
		described = append(described, describe(all[i], depth))
	}
	return described
}

func describe(t types.Type, depth int) starlark.Value {
	var class string
	var args []types.Type
	var bases starlark.Tuple
	var value starlark.Value = starlark.None
	t = types.Settle(t)
	switch t := t.(type) {
	case *types.Instance:
		class, args = t.Class.FullName(), t.Args
		for _, ancestor := range t.Class.Header().MRO {
			bases = append(bases, starlark.String(ancestor.Class.FullName()))
		}
	case *types.Tuple:
		class, args = "builtins.tuple", t.Elems
	case *types.Callable:
		class = "collections.abc.Callable"
	case *types.Module:
		class, value = "types.ModuleType", starlark.String(t.Name)
	case *types.Repeat:
		return describe(t.Elem, depth)
	case *types.Union:
		args = t.Members
	case *types.Literal:
		if class = t.Class.FullName(); t.Kind == types.StrLiteral {
			value = starlark.String(t.Text)
		} else if t.Kind == types.IntLiteral && t.Text == "" {
			value = starlark.MakeInt64(t.Int)
		}
	}
	return starlarkstruct.FromStringDict(starlark.String("type"), starlark.StringDict{
		"text": starlark.String(types.Format(types.Widen(t))), "cls": starlark.String(class), "bases": bases,
		"args": describeAll(args, depth+1), "value": value,
	})
}
