package lsp

import (
	"context"
	"fmt"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rules_ppy/compiler/source"
	"rules_ppy/editor/query"
	"rules_ppy/editor/workspace"
)

var completionKinds = map[workspace.Kind]protocol.CompletionItemKind{
	workspace.Variable: protocol.CompletionItemKindVariable, workspace.Field: protocol.CompletionItemKindField,
	workspace.Function: protocol.CompletionItemKindFunction, workspace.Method: protocol.CompletionItemKindMethod,
	workspace.Class: protocol.CompletionItemKindClass, workspace.Module: protocol.CompletionItemKindModule,
	workspace.Keyword: protocol.CompletionItemKindKeyword,
}

func (s *server) completion(ctx context.Context, params *protocol.CompletionParams) (*protocol.CompletionList, error) {
	// What was just typed decides what may follow, so an earlier check cannot answer.
	v, err := s.awaitView(ctx, params.TextDocument.URI, nil)
	if err != nil {
		return nil, err
	}
	found := query.Complete(v.Analysis, v.offset(params.Position))
	list := &protocol.CompletionList{IsIncomplete: found.Partial, Items: []protocol.CompletionItem{}}
	for i, one := range found.Items {
		item := protocol.CompletionItem{
			Label: one.Text, Kind: completionKinds[one.Kind], Detail: protocol.NewOptional(one.Detail), SortText: protocol.NewOptional(fmt.Sprintf("%05d", i)),
		}
		if one.Import != nil {
			item.AdditionalTextEdits = v.textEdits(v.File, query.EditsOf(*one.Import))
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

func (s *server) signatureHelp(ctx context.Context, params *protocol.SignatureHelpParams) (*protocol.SignatureHelp, error) {
	v, err := s.lastView(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	found := query.HelpWithCall(v.Analysis, v.offset(params.Position))
	if found.Signatures == nil {
		return nil, nil
	}
	fitting := max(0, slices.IndexFunc(found.Signatures, func(s query.Signature) bool { return s.Active >= 0 }))
	help := &protocol.SignatureHelp{ActiveSignature: new(uint32(fitting))}
	for _, one := range found.Signatures {
		signature := protocol.SignatureInformation{Label: one.Label}
		if found.Docstring != "" {
			signature.Documentation = protocol.String(found.Docstring)
		}
		for _, at := range one.Params {
			signature.Parameters = append(signature.Parameters, protocol.ParameterInformation{
				Label: protocol.ParameterInformationLabelTuple{utf16Length(one.Label[:at[0]]), utf16Length(one.Label[:at[1]])},
			})
		}
		if one.Active >= 0 {
			signature.ActiveParameter = protocol.NewNullable(uint32(one.Active))
		}
		help.Signatures = append(help.Signatures, signature)
	}
	help.ActiveParameter = help.Signatures[fitting].ActiveParameter
	return help, nil
}

func (s *server) inlayHints(ctx context.Context, params *protocol.InlayHintParams) (all []protocol.InlayHint, err error) {
	v, err := s.lastView(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	if d := s.document(v.File.Path); d != nil && d.analysis != nil {
		if d.gaveHints = true; d.analysis != v.Analysis {
			v = newView(d.analysis, v.current, v.lineEnd)
		}
	}
	s.mutex.Unlock()
	first, last := v.offset(params.Range.Start), v.offset(params.Range.End)
	for _, hint := range query.Hints(v.Analysis) {
		if first <= hint.At && hint.At <= last {
			all = append(all, protocol.InlayHint{
				Position: v.rangeIn(v.File, source.Span{Start: hint.At, End: hint.At}).Start, Label: protocol.String(hint.Text),
				Kind: protocol.InlayHintKindType, TextEdits: v.textEdits(v.File, query.EditsOf(hint.Edits...)),
			})
		}
	}
	return all, nil
}

func (s *server) codeActions(ctx context.Context, params *protocol.CodeActionParams) (all []protocol.CodeAction, err error) {
	v, err := s.awaitView(ctx, params.TextDocument.URI, nil)
	if err != nil {
		return nil, err
	}
	for _, fix := range query.Fixes(v.Analysis, source.Span{Start: v.offset(params.Range.Start), End: v.offset(params.Range.End)}) {
		action := protocol.CodeAction{Title: fix.Title, Kind: new(protocol.CodeActionKindRefactorRewrite), Edit: &protocol.WorkspaceEdit{
			Changes: map[uri.URI][]protocol.TextEdit{uri.File(fix.File.Path): v.textEdits(fix.File, fix.Edits)},
		}}
		if fix.Problem != nil {
			action.Kind, action.Diagnostics = new(protocol.CodeActionKindQuickFix), []protocol.Diagnostic{diagnosticOf(*fix.Problem)}
		}
		all = append(all, action)
	}
	return all, nil
}

func (s *server) rename(ctx context.Context, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	v, err := s.currentView(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	references, err := query.Rename(ctx, v.Analysis, v.offset(params.Position), params.NewName)
	if err != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), err.Error())
	}
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, found := range references {
		address := uri.File(found.File.Path)
		changes[address] = append(changes[address], protocol.TextEdit{Range: v.rangeIn(found.File, found.Span), NewText: params.NewName})
	}
	return &protocol.WorkspaceEdit{Changes: changes}, nil
}
