// Package lsp serves the Language Server Protocol.
//
// Notifications are handled in the order of their arrival, and only note what has changed. One
// goroutine checks, and starts over at each change. Requests run beside both, on the last finished check.
package lsp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/editor/watch"
	"rules_ppy/editor/workspace"
)

type server struct {
	options frontend.Options
	version string
	conn    jsonrpc2.Conn
	watcher *watch.Watcher
	wake    chan struct{}
	exited  chan struct{}
	warn    sync.Once

	mutex          sync.Mutex
	folders        []string
	workspaces     map[string]*workspace.Workspace
	documents      []*document // the one that was changed last comes first
	cancelCheck    context.CancelFunc
	isShutDown     bool
	refreshesHints bool // the client can be told to ask for them again
}

// codec writes and reads the protocol's union types.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error)      { return protocol.Marshal(value) }
func (codec) Unmarshal(data []byte, value any) error { return protocol.Unmarshal(data, value) }

// Serve answers one client until it exits or hangs up.
func Serve(ctx context.Context, stream io.ReadWriteCloser, options frontend.Options, version string) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{
		options: options, version: version, wake: make(chan struct{}, 1), exited: make(chan struct{}),
		workspaces: map[string]*workspace.Workspace{}, cancelCheck: func() {},
	}
	if s.watcher, err = watch.New(s.diskChanged); err != nil {
		return fmt.Errorf("watching files: %w", err)
	}
	defer func() { _ = s.watcher.Close() }()
	// protocol.NewServer would handle the changes to a document concurrently, and so out of order.
	s.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(stream), jsonrpc2.WithCodec(codec{}))
	s.conn.Go(ctx, protocol.CancelHandler(s.handler()))
	go s.keepChecking(ctx)
	select {
	case <-s.exited:
	case <-s.conn.Done():
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.isShutDown {
		return errors.Join(errors.New("the editor left without shutting the server down"), s.conn.Err())
	}
	return nil
}

type method func(context.Context, jsonrpc2.RawMessage) (any, error)

// request makes a method of a function that answers, beside whatever else runs.
func request[Params, Result any](answer func(context.Context, *Params) (Result, error)) method {
	return func(ctx context.Context, raw jsonrpc2.RawMessage) (any, error) {
		var params Params
		if err := protocol.Unmarshal(raw, &params); err != nil {
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
		}
		jsonrpc2.Async(ctx)
		return answer(ctx, &params)
	}
}

// notification makes a method of a function that must end before the next message is read.
func notification[Params any](note func(*Params) error) method {
	return func(_ context.Context, raw jsonrpc2.RawMessage) (any, error) {
		var params Params
		// The decoded strings may share the bytes, which the connection uses again.
		if err := protocol.Unmarshal(bytes.Clone(raw), &params); err != nil {
			return nil, err
		}
		return nil, note(&params)
	}
}

func (s *server) handler() jsonrpc2.Handler {
	exit := sync.OnceFunc(func() { close(s.exited) })
	methods := map[string]method{
		protocol.MethodInitialize: request(s.initialize),
		protocol.MethodShutdown:   s.shutdown,
		protocol.MethodExit:       func(context.Context, jsonrpc2.RawMessage) (any, error) { exit(); return nil, nil },

		protocol.MethodTextDocumentDidOpen:   notification(s.didOpen),
		protocol.MethodTextDocumentDidChange: notification(s.didChange),
		protocol.MethodTextDocumentDidClose:  notification(s.didClose),

		protocol.MethodTextDocumentHover:             request(s.hover),
		protocol.MethodTextDocumentDefinition:        request(s.definition),
		protocol.MethodTextDocumentReferences:        request(s.references),
		protocol.MethodTextDocumentDocumentHighlight: request(s.highlights),
		protocol.MethodTextDocumentRename:            request(s.rename),
		protocol.MethodTextDocumentCompletion:        request(s.completion),
		protocol.MethodTextDocumentSignatureHelp:     request(s.signatureHelp),
		protocol.MethodTextDocumentDocumentSymbol:    request(s.documentSymbols),
		protocol.MethodWorkspaceSymbol:               request(s.workspaceSymbols),
		protocol.MethodTextDocumentInlayHint:         request(s.inlayHints),
		protocol.MethodTextDocumentCodeAction:        request(s.codeActions),
	}
	return func(ctx context.Context, message *jsonrpc2.Request) (result any, err error) {
		handle := methods[message.Method()]
		if handle == nil {
			return jsonrpc2.MethodNotFoundHandler(ctx, message)
		}
		err = driver.Guard(func() (err error) { result, err = handle(ctx, message.Params()); return err })
		switch {
		case err != nil && !message.IsCall():
			s.log(err) // as a result, it would end the connection
			return nil, nil
		case ctx.Err() != nil:
			return nil, protocol.ErrRequestCancelled
		}
		return result, err
	}
}

func (s *server) initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	folders, _ := params.WorkspaceFolders.Get()
	for _, folder := range folders {
		s.folders = append(s.folders, filepath.Clean(folder.URI.FsPath()))
	}
	if can := params.Capabilities.Workspace; can != nil && can.InlayHint != nil && can.InlayHint.RefreshSupport != nil {
		s.refreshesHints = *can.InlayHint.RefreshSupport
	}
	yes := protocol.Boolean(true)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "ppy", Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:      &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental)},
			CompletionProvider:    &protocol.CompletionOptions{TriggerCharacters: []string{"."}},
			SignatureHelpProvider: &protocol.SignatureHelpOptions{TriggerCharacters: []string{"(", ","}},

			HoverProvider: yes, DefinitionProvider: yes, ReferencesProvider: yes, DocumentHighlightProvider: yes, RenameProvider: yes,
			DocumentSymbolProvider: yes, WorkspaceSymbolProvider: yes, InlayHintProvider: yes, CodeActionProvider: yes,
		},
	}, nil
}

func (s *server) shutdown(context.Context, jsonrpc2.RawMessage) (any, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.isShutDown = true
	s.cancelCheck()
	return nil, nil
}

// notify sends a notification. If that fails, the connection ends, and with it Serve.
func (s *server) notify(name string, params any) {
	_ = s.conn.Notify(context.Background(), name, params)
}

func (s *server) log(err error) {
	s.notify(protocol.MethodWindowLogMessage, &protocol.LogMessageParams{Type: protocol.MessageTypeError, Message: err.Error()})
}

func (s *server) watch(folder string) {
	if err := s.watcher.Add(folder); err != nil {
		s.warn.Do(func() {
			s.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{
				Type: protocol.MessageTypeWarning, Message: fmt.Sprintf("ppy will miss changes to the files in %s: %v", folder, err),
			})
		})
	}
}

// workspaceAt returns the workspace of a root. The caller holds the mutex.
func (s *server) workspaceAt(root string) (*workspace.Workspace, error) {
	if s.workspaces[root] == nil {
		made, err := workspace.New(root, s.options, s.watch)
		if err != nil {
			return nil, err
		}
		s.workspaces[root] = made
	}
	return s.workspaces[root], nil
}

func (s *server) diskChanged(paths []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, w := range s.workspaces {
		if w.DiskChanged(paths) {
			s.restartCheck()
		}
	}
}
