package lsp

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rules_ppy/compiler/buildcache"
	"rules_ppy/compiler/source"
	"rules_ppy/editor/query"
	"rules_ppy/editor/workspace"
)

// maxWorkspaceSymbols bounds the answer to a short query.
const maxWorkspaceSymbols = 500

func (s *server) hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	v, err := s.lastView(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	found, ok := query.Describe(v.Analysis, v.offset(params.Position))
	if !ok {
		return nil, nil
	}
	text := strings.TrimSpace("```python\n" + found.Declaration + "\n```\n\n" + found.Docstring)
	return &protocol.Hover{Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}, Range: new(v.rangeIn(v.File, found.Span))}, nil
}

func (s *server) definition(ctx context.Context, params *protocol.DefinitionParams) ([]protocol.Location, error) {
	v, err := s.lastView(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	var locations []protocol.Location
	for _, found := range query.Definitions(v.Analysis, v.offset(params.Position)) {
		path := found.Unit.File.Path
		if !filepath.IsAbs(path) {
			if path, err = copyOnDisk(found.Unit.File); err != nil {
				return nil, err
			}
		}
		locations = append(locations, protocol.Location{URI: uri.File(path), Range: v.rangeIn(found.Unit.File, found.Span)})
	}
	return slices.Compact(locations), nil
}

// copyOnDisk gives a file of the library, which is inside this executable, a path that an editor can open.
func copyOnDisk(file *source.File) (string, error) {
	cache, err := buildcache.OpenDefault()
	if err != nil {
		return "", err
	}
	return cache.Path(buildcache.NewKey(file.Text), filepath.Base(file.Path), func(path string) error {
		return os.WriteFile(path, []byte(file.Text), 0o444)
	})
}

func (s *server) references(ctx context.Context, params *protocol.ReferenceParams) ([]protocol.Location, error) {
	v, err := s.currentView(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	references, err := query.References(ctx, v.Analysis, v.offset(params.Position))
	var locations []protocol.Location
	for _, found := range references {
		if !found.IsDefinition || params.Context.IncludeDeclaration {
			locations = append(locations, protocol.Location{URI: uri.File(found.File.Path), Range: v.rangeIn(found.File, found.Span)})
		}
	}
	return locations, err
}

func (s *server) highlights(ctx context.Context, params *protocol.DocumentHighlightParams) (all []protocol.DocumentHighlight, err error) {
	v, err := s.lastView(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	for _, found := range query.Highlights(v.Analysis, v.offset(params.Position)) {
		all = append(all, protocol.DocumentHighlight{Range: v.rangeIn(found.File, found.Span)})
	}
	return all, nil
}

var symbolKinds = map[workspace.Kind]protocol.SymbolKind{
	workspace.Variable: protocol.SymbolKindVariable, workspace.Field: protocol.SymbolKindField, workspace.Class: protocol.SymbolKindClass,
	workspace.Function: protocol.SymbolKindFunction, workspace.Method: protocol.SymbolKindMethod,
}

func (s *server) documentSymbols(ctx context.Context, params *protocol.DocumentSymbolParams) ([]protocol.DocumentSymbol, error) {
	v, err := s.lastView(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	return v.outline(workspace.SymbolsOf(v.Tree)), nil
}

func (v *view) outline(symbols []workspace.Symbol) (all []protocol.DocumentSymbol) {
	for _, symbol := range symbols {
		all = append(all, protocol.DocumentSymbol{
			Name: symbol.Name, Kind: symbolKinds[symbol.Kind], Children: v.outline(symbol.Children),
			Range: v.rangeIn(v.File, symbol.Whole), SelectionRange: v.rangeIn(v.File, symbol.Span),
		})
	}
	return all
}

func (s *server) workspaceSymbols(ctx context.Context, params *protocol.WorkspaceSymbolParams) (all []protocol.SymbolInformation, err error) {
	s.mutex.Lock()
	for _, folder := range s.folders {
		if _, err := s.workspaceAt(folder); err != nil {
			s.log(err)
		}
	}
	workspaces := slices.SortedFunc(maps.Values(s.workspaces), func(a, b *workspace.Workspace) int { return strings.Compare(a.Root, b.Root) })
	s.mutex.Unlock()
	wanted, seen := strings.ToLower(params.Query), map[string]bool{}
	var gather func(file *source.File, symbols []workspace.Symbol, container string)
	gather = func(file *source.File, symbols []workspace.Symbol, container string) {
		for _, symbol := range symbols {
			if strings.Contains(strings.ToLower(symbol.Name), wanted) {
				all = append(all, protocol.SymbolInformation{
					BaseSymbolInformation: protocol.BaseSymbolInformation{Name: symbol.Name, Kind: symbolKinds[symbol.Kind], ContainerName: &container},
					Location:              protocol.Location{URI: uri.File(file.Path), Range: rangeOf(file, symbol.Span)},
				})
			}
			gather(file, symbol.Children, symbol.Name)
		}
	}
	for _, w := range workspaces {
		for _, file := range w.Files() {
			if !seen[file.Path] && ctx.Err() == nil {
				file, symbols := w.Symbols(file.Path)
				seen[file.Path] = true
				gather(file, symbols, "")
			}
		}
	}
	slices.SortStableFunc(all, func(a, b protocol.SymbolInformation) int { return len(a.Name) - len(b.Name) })
	return all[:min(len(all), maxWorkspaceSymbols)], nil
}
