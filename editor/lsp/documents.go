package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
	"rules_ppy/editor/workspace"
)

// patience is how long a request waits for the check of the latest text, before it takes the one before.
const patience = 100 * time.Millisecond

// document is an open file. The server's mutex guards it.
type document struct {
	uri       uri.URI
	path      string
	workspace *workspace.Workspace
	version   int32
	written   *source.File // as the editor has it, but with "\n" for every line end
	text      *source.File // as the checks see it
	lineEnd   string

	analysis  *workspace.Analysis // the last finished one, or nil
	published int32               // the version that its diagnostics were sent for
	gaveHints bool                // since the last change
	failure   error               // of the check of text
	changed   chan struct{}       // closed when analysis or failure is set
}

var plainLineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func pathOf(address uri.URI) string { return filepath.Clean(address.FsPath()) }

// document returns an open file, or nil. The caller holds the mutex.
func (s *server) document(path string) *document {
	if at := slices.IndexFunc(s.documents, func(d *document) bool { return d.path == path }); at >= 0 {
		return s.documents[at]
	}
	return nil
}

func (s *server) didOpen(params *protocol.DidOpenTextDocumentParams) error {
	item := params.TextDocument
	if !item.URI.IsFile() {
		return fmt.Errorf("%s is checked once it is saved as a file", item.URI)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	d := &document{uri: item.URI, path: pathOf(item.URI), lineEnd: "\n", changed: make(chan struct{})}
	if strings.Contains(item.Text, "\r\n") {
		d.lineEnd = "\r\n"
	}
	var err error
	if d.workspace, err = s.workspaceAt(workspace.RootOf(d.path, s.folders)); err == nil {
		s.update(d, item.Version, plainLineEnds.Replace(item.Text))
	}
	return err
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	d := s.document(pathOf(params.TextDocument.URI))
	if d == nil {
		return nil
	}
	file := d.written
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangePartial:
			span := spanOf(file, change.Range)
			file = &source.File{Text: file.Text[:span.Start] + plainLineEnds.Replace(change.Text) + file.Text[span.End:]}
		case *protocol.TextDocumentContentChangeWholeDocument:
			file = &source.File{Text: plainLineEnds.Replace(change.Text)}
		}
	}
	s.update(d, params.TextDocument.Version, file.Text)
	return nil
}

// update gives a document a new text, and the first place in the next check.
func (s *server) update(d *document, version int32, text string) {
	d.version, d.failure, d.gaveHints = version, nil, false
	d.text = d.workspace.Edit(d.path, strings.TrimPrefix(text, "\uFEFF"))
	if d.written = d.text; len(text) != len(d.text.Text) {
		d.written = &source.File{Text: text}
	}
	s.documents = slices.Insert(slices.DeleteFunc(s.documents, func(other *document) bool { return other.path == d.path }), 0, d)
	s.restartCheck()
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if d := s.document(pathOf(params.TextDocument.URI)); d != nil {
		s.documents = slices.DeleteFunc(s.documents, func(other *document) bool { return other == d })
		d.workspace.Close(d.path)
		d.fail(fmt.Errorf("%s was closed", d.path))
		s.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{URI: d.uri, Diagnostics: []protocol.Diagnostic{}})
		s.restartCheck()
	}
	return nil
}

func (d *document) announce() {
	close(d.changed)
	d.changed = make(chan struct{})
}

func (d *document) fail(err error) {
	d.failure = err
	d.announce()
}

// restartCheck ends the check that runs, which is stale, and asks for another. The caller holds the mutex.
func (s *server) restartCheck() {
	s.cancelCheck()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *server) keepChecking(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
			s.checkDocuments(ctx)
		}
	}
}

func (s *server) checkDocuments(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.mutex.Lock()
	s.cancelCheck = cancel
	documents := slices.Clone(s.documents)
	s.mutex.Unlock()
	for _, d := range documents {
		analysis, err := d.workspace.Analyze(ctx, d.path, s.publish)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			s.log(fmt.Errorf("%s: %w", d.path, err))
			s.mutex.Lock()
			d.fail(err)
			s.mutex.Unlock()
		default:
			s.publish(analysis)
		}
	}
}

// publish makes an analysis the one that answers for its file, and sends its diagnostics unless the file has changed since.
func (s *server) publish(a *workspace.Analysis) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	d := s.document(a.File.Path)
	if d == nil || d.workspace != a.Workspace() || d.analysis == a && d.published == d.version {
		return
	}
	d.analysis = a
	if d.announce(); a.File != d.text {
		return
	}
	// Hints may have been given for this version already: from an earlier text, or before an import changed.
	if d.gaveHints && s.refreshesHints {
		go func() { _, _ = s.conn.Call(context.Background(), protocol.MethodWorkspaceInlayHintRefresh, nil, nil) }()
	}
	d.published, d.gaveHints = d.version, false
	diagnostics := []protocol.Diagnostic{}
	for _, found := range a.Diagnostics {
		diagnostics = append(diagnostics, diagnosticOf(found))
	}
	s.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{
		URI: d.uri, Version: protocol.NewOptional(d.version), Diagnostics: diagnostics,
	})
}

func diagnosticOf(found diag.Diagnostic) protocol.Diagnostic {
	severity := protocol.DiagnosticSeverityWarning
	if found.Code.IsError() {
		severity = protocol.DiagnosticSeverityError
	}
	return protocol.Diagnostic{
		Range: rangeOf(found.File, found.Span), Severity: severity, Code: protocol.String(found.Code),
		Source: protocol.NewOptional("ppy"), Message: protocol.String(strings.ToValidUTF8(found.FullMessage(), "\uFFFD")),
	}
}

// lastView returns the check of a document's text, or the one before if that takes long.
func (s *server) lastView(ctx context.Context, address uri.URI) (*view, error) {
	return s.awaitView(ctx, address, time.After(patience))
}

// awaitView returns the check of a document's text. Once impatient fires, any check will do.
func (s *server) awaitView(ctx context.Context, address uri.URI, impatient <-chan time.Time) (*view, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	d := s.document(pathOf(address))
	if d == nil {
		return nil, fmt.Errorf("%s is not open", address)
	}
	for asked, anyWillDo := d.text, false; ; {
		switch {
		case d.analysis != nil && (anyWillDo || d.analysis.File == asked || d.analysis.File == d.text || d.failure != nil):
			return newView(d.analysis, asked, d.lineEnd), nil
		case d.failure != nil:
			return nil, d.failure
		case ctx.Err() != nil:
			return nil, ctx.Err()
		}
		changed := d.changed
		s.mutex.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		case <-impatient:
			anyWillDo = true
		}
		s.mutex.Lock()
	}
}

// currentView checks a document and all that it imports, for a request whose answer must not be stale.
func (s *server) currentView(ctx context.Context, address uri.URI) (*view, error) {
	v, err := s.awaitView(ctx, address, nil)
	if err != nil {
		return nil, err
	}
	analysis, err := v.Workspace().Analyze(ctx, v.File.Path, s.publish)
	if err != nil {
		return nil, err
	}
	return newView(analysis, v.current, v.lineEnd), nil
}
