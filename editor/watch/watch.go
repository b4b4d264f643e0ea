// Package watch reports the changes to the entries of some folders, in batches.
package watch

import (
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settleTime joins the steps of one save, or of one checkout, into one batch.
const settleTime = 30 * time.Millisecond

// Watcher watches folders, each without those below it. It is safe for concurrent use.
type Watcher struct {
	events  *fsnotify.Watcher
	watched sync.Map
}

// New returns a watcher that calls changed with the paths of each batch, or with nil if some
// were lost, so that anything may have changed.
func New(changed func(paths []string)) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{events: events}
	go w.run(changed)
	return w, nil
}

// Add watches a folder, if it exists.
func (w *Watcher) Add(folder string) error {
	if _, known := w.watched.Load(folder); known {
		return nil
	}
	err := w.events.Add(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	w.watched.Store(folder, true)
	return err
}

// Close ends the watching.
func (w *Watcher) Close() error { return w.events.Close() }

func (w *Watcher) run(changed func([]string)) {
	var batch []string
	var settled <-chan time.Time
	for {
		select {
		case event, open := <-w.events.Events:
			if !open {
				return
			}
			if event.Has(fsnotify.Remove | fsnotify.Rename) {
				w.watched.Delete(event.Name)
			}
			if event.Op == fsnotify.Chmod {
				continue
			}
			if batch = append(batch, event.Name); settled == nil {
				settled = time.After(settleTime)
			}
		case _, open := <-w.events.Errors:
			if !open {
				return
			}
			changed(nil)
		case <-settled:
			changed(batch)
			batch, settled = nil, nil
		}
	}
}
