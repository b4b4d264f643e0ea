// Package buildcache keeps the command line's build products in a folder, by the hash of what
// they were made from. Any number of processes may share it: each entry is made once, appears
// whole, and never changes.
package buildcache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Key identifies an entry by everything that its content depends on.
type Key string

// NewKey hashes a sequence of parts.
func NewKey[Part ~string | ~[]byte](parts ...Part) Key {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(binary.AppendUvarint(nil, uint64(len(part))))
		hash.Write([]byte(part))
	}
	return keyOf(hash)
}

// HashStream hashes all that a reader gives.
func HashStream(r io.Reader) (Key, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, r)
	return keyOf(hash), err
}

func keyOf(h hash.Hash) Key { return Key(hex.EncodeToString(h.Sum(nil)[:20])) }

// Cache is a folder of entries.
type Cache struct{ folder string }

// Open creates the folder if it is missing.
func Open(folder string) (*Cache, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	return &Cache{folder}, os.MkdirAll(folder, 0o755)
}

// OpenDefault opens $PPY_CACHE, or a folder under the user's cache.
func OpenDefault() (*Cache, error) {
	folder := os.Getenv("PPY_CACHE")
	if folder == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("%w: set PPY_CACHE to a folder for build products", err)
		}
		folder = filepath.Join(base, "rules_ppy")
	}
	// Trimming removes files, so the cache keeps to a folder that it made itself.
	return Open(filepath.Join(folder, "ppy-build-cache"))
}

// Path returns the file or folder of an entry. If there is none, create makes it at the path that
// it is given, while others that want it wait. The name's extension is kept for the sake of tools.
func (c *Cache) Path(key Key, name string, create func(path string) error) (string, error) {
	path := filepath.Join(c.folder, string(key)+"-"+name)
	if markUsed(path) {
		return path, nil
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	// A process that misses the lock because it is removed can only repeat the work.
	defer func() { _, _ = os.Remove(lock.Path()), lock.Close() }()
	if markUsed(path) {
		return path, nil
	}
	scratch, err := os.MkdirTemp(c.folder, "partial-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	made := filepath.Join(scratch, name)
	if err := create(made); err != nil {
		return "", err
	}
	if err := os.Rename(made, path); err != nil && !markUsed(path) {
		return "", err
	}
	return path, nil
}

// Bytes is Path for an entry that is made and used in memory.
func (c *Cache) Bytes(key Key, name string, create func() ([]byte, error)) ([]byte, error) {
	path, err := c.Path(key, name, func(path string) error {
		content, err := create()
		if err != nil {
			return err
		}
		return os.WriteFile(path, content, 0o644)
	})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// markUsed reports whether an entry exists, and keeps its time of last use roughly current.
func markUsed(path string) bool {
	info, err := os.Stat(path)
	if err == nil && time.Since(info.ModTime()) > useResolution {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // a read-only cache still serves
	}
	return err == nil
}
