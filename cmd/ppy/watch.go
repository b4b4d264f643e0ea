package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"rules_ppy/compiler/driver"
	"rules_ppy/editor/watch"
	"rules_ppy/editor/workspace"
	"rules_ppy/project"
)

// keepChecking calls check now and whenever a source in the projects of some paths changes, until an interrupt.
func keepChecking(ctx context.Context, paths []string, check func() error) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	changed := make(chan struct{}, 1)
	watcher, err := watch.New(func(batch []string) {
		if batch == nil || slices.ContainsFunc(batch, affectsChecks) {
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	})
	if err != nil {
		return fmt.Errorf("watching files: %w", err)
	}
	defer func() { _ = watcher.Close() }()
	for first := true; ; first = false {
		if err := watchProjects(watcher, paths); err != nil {
			return fmt.Errorf("watching files: %w", err)
		}
		if isTerminal(os.Stdout) {
			fmt.Print("\x1b[H\x1b[2J")
		}
		err := check()
		if first && err != nil && !errors.Is(err, driver.ErrProgram) {
			return err
		}
		outcome := "no errors"
		if driver.ExitStatus(os.Stderr, err) != 0 {
			outcome = "errors"
		}
		fmt.Fprintf(os.Stderr, "%s: %s; waiting for changes\n", time.Now().Format(time.TimeOnly), outcome)
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		}
	}
}

// affectsChecks reports whether a path may be a source, a setting or a folder.
func affectsChecks(path string) bool {
	return slices.Contains([]string{".ppy", ".py", ".pyi", ".toml", ""}, filepath.Ext(path)) && !project.IsForeign(path)
}

// watchProjects watches every folder from which the imports of some paths can come.
func watchProjects(watcher *watch.Watcher, paths []string) (err error) {
	for _, path := range paths {
		if path, err = filepath.Abs(path); err != nil {
			return err
		}
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			path = filepath.Dir(path)
		}
		project.Walk(workspace.AboveAllPackages(path), func(folder string, isFolder bool) {
			if isFolder && err == nil {
				err = watcher.Add(folder)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
