package frontend

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
)

// Package is the decoded interface of some Python modules. Concurrent checks may share it.
//
// The interface is an archive of stubs, and of sources without the bodies that tell no types. A
// check uses a small part of a package, and reads only that.
type Package struct{ folder *folder }

// Packages says what the interpreter provides to a target.
type Packages struct {
	Direct   []*Package
	Indirect []*Package // what the types of others name, and the target cannot import
	Typeshed *Package   // the contents of its stdlib folder, or nil
	Hosted   bool       // the target may import from the interpreter
}

// DecodePackage reads what EncodePackage wrote.
func DecodePackage(data []byte) (*Package, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	return &Package{foreignFolder(archive, "<package>")}, err
}

// EncodePackage returns the interface of files, which are given by their paths below the import
// root. With allTyped, the annotations of sources count even where there is no py.typed.
func EncodePackage(files map[string]string, allTyped bool) ([]byte, error) {
	files = maps.Clone(files)
	if allTyped {
		files["py.typed"] = ""
	}
	hasTypes := map[string]bool{} // by folder
	for name := range files {
		if top, _, _ := strings.Cut(name, "/"); strings.HasSuffix(top, "-stubs") {
			hasTypes[strings.TrimSuffix(top, "-stubs")] = true
		} else if path.Base(name) == "py.typed" {
			hasTypes[path.Dir(name)] = true
		}
	}
	type entry struct {
		content []byte
		err     error
	}
	names := slices.Sorted(maps.Keys(files))
	var encoded bytes.Buffer
	archive := zip.NewWriter(&encoded)
	for i, made := range inParallel(names, func(name string) (made entry) {
		if path.Ext(name) == ".pyi" {
			made.content, made.err = os.ReadFile(files[name])
		} else if path.Ext(name) == ".py" && isBelow(name, hasTypes) {
			made.content, made.err = os.ReadFile(files[name])
			made.content = withoutBodies(made.content)
		}
		return made
	}) {
		if made.err != nil {
			return nil, made.err
		}
		file, err := archive.Create(names[i])
		if err == nil {
			_, err = file.Write(made.content)
		}
		if err != nil {
			return nil, &fs.PathError{Op: "archive", Path: names[i], Err: err}
		}
	}
	err := archive.Close()
	return encoded.Bytes(), err
}

func isBelow(name string, folders map[string]bool) bool {
	return name != "." && (folders[path.Dir(name)] || isBelow(path.Dir(name), folders))
}

// withoutBodies cuts out the bodies of functions, but for those that set attributes or are mere placeholders.
func withoutBodies(content []byte) []byte {
	file, err := source.Decode("", content)
	if err != nil {
		return content
	}
	tree, mistakes := syntax.Parse(file)
	if diag.HasErrors(mistakes) {
		return content
	}
	var kept []byte
	var from int32
	binding.WalkStatements(tree.Body, func(statement syntax.Stmt) bool {
		def, isFunction := statement.(*syntax.FunctionDef)
		if !isFunction {
			return true
		}
		if body := standInFor(def); body != "" {
			kept = append(append(kept, file.Text[from:def.Body[0].Range().Start]...), body...)
			from = def.End
		}
		return false
	})
	return append(kept, file.Text[from:]...)
}

// standInFor returns a statement that tells as much of a function's type as its body does, or "".
func standInFor(def *syntax.FunctionDef) string {
	body, setsAttribute := "return", false
	syntax.Inspect(def, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Yield:
			body = "yield"
		case *syntax.Attribute:
			name, ok := node.Value.(*syntax.Name)
			setsAttribute = setsAttribute || ok && node.Ctx == syntax.Store && len(def.Params) > 0 && (name.Text == def.Params[0].Name.Text || name.Text == "self")
		case *syntax.FunctionDef:
			return node == def
		}
		return true
	})
	switch first := def.Body[0].(type) {
	case *syntax.FunctionDef, *syntax.ClassDef: // its decorators may come before its start
		return ""
	case *syntax.ExprStmt:
		if _, isEllipsis := first.Value.(*syntax.EllipsisLit); isEllipsis {
			return ""
		}
	}
	if setsAttribute {
		return ""
	}
	return body
}

func foldersOf(packages []*Package) (folders []*folder) {
	for _, one := range packages {
		folders = append(folders, one.folder)
	}
	return folders
}

// host returns a host that provides the packages, or nil if there are none.
func (p Packages) host() *host {
	if !p.Hosted && len(p.Indirect) == 0 && p.Typeshed == nil {
		return nil
	}
	view := hostView{roots: foldersOf(slices.Concat(p.Direct, p.Indirect)), standard: true}
	if p.Typeshed != nil {
		view.typeshed = p.Typeshed.folder
	}
	return &host{fixed: true, view: view}
}

// undeclaredImports reports the hosted imports that no direct dependency provides.
func (s *session) undeclaredImports(packages Packages, help func(module string) string) (found []diag.Diagnostic) {
	direct := s.hostView()
	direct.roots, direct.standard = foldersOf(packages.Direct), packages.Hosted
	for _, module := range s.ownModules() {
		s.eachOutsideImport(module.Tree.Body, true, func(name string, at syntax.Node) {
			if _, isDeclared := direct.find(name); s.isHosted(name) && !isDeclared {
				undeclared := diag.New(module.File, at.Range(), diag.UnknownModule, "no direct dependency provides `%s`", name)
				if help != nil {
					undeclared.Help = help(name)
				}
				found = append(found, undeclared)
			}
		})
	}
	return found
}
