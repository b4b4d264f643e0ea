package buildcache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	useResolution = 5 * time.Minute
	trimInterval  = 10 * time.Minute
	// An entry this young may be part of a running build.
	gracePeriod = 30 * time.Minute
	trimMarker  = "trimmed"
)

// Trim removes the entries that have gone unused the longest until the rest fit in limit bytes.
// It does nothing if the cache was trimmed in the last minutes.
func (c *Cache) Trim(limit int64) error {
	marker := filepath.Join(c.folder, trimMarker)
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()) < trimInterval {
		return nil
	}
	if err := os.WriteFile(marker, []byte(time.Now().Format(time.RFC3339)), 0o644); err != nil {
		return err
	}
	listing, err := os.ReadDir(c.folder)
	if err != nil {
		return err
	}
	var entries []fs.FileInfo
	for _, entry := range listing {
		if info, err := entry.Info(); err == nil {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, entry := range entries {
		path := filepath.Join(c.folder, entry.Name())
		total += sizeOnDisk(path)
		if total > limit && time.Since(entry.ModTime()) > gracePeriod {
			if err := c.remove(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// remove moves an entry away first, so that an interruption never leaves half a folder in its place.
func (c *Cache) remove(path string) error {
	doomed := path + ".removed"
	if err := os.Rename(path, doomed); err != nil && !os.IsNotExist(err) {
		return err
	}
	return os.RemoveAll(doomed)
}

func sizeOnDisk(path string) (size int64) {
	const block = 4096
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += max(info.Size(), block)
		}
		return nil
	})
	return size
}
