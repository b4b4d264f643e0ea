package worker

import (
	"crypto/sha256"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache shares among requests what was decoded from a file's content. Values must never change,
// nor depend on anything but that content.
//
// It hashes the content itself, as the digests in a request cannot be matched to its arguments
// once Bazel maps paths.
type Cache[Value any] struct {
	decode func(content []byte) (Value, error)

	mutex   sync.Mutex
	entries *simplelru.LRU[[sha256.Size]byte, cached[Value]]
	room    int
}

type cached[Value any] struct {
	value Value
	size  int
}

// NewCache returns a cache that keeps the most recently used values, up to limit bytes of content.
func NewCache[Value any](limit int, decode func(content []byte) (Value, error)) *Cache[Value] {
	entries, err := simplelru.NewLRU[[sha256.Size]byte, cached[Value]](math.MaxInt, nil)
	if err != nil {
		panic(err)
	}
	return &Cache[Value]{decode: decode, entries: entries, room: limit}
}

// Get returns the value of content.
func (c *Cache[Value]) Get(content []byte) (Value, error) {
	digest := sha256.Sum256(content)
	c.mutex.Lock()
	entry, found := c.entries.Get(digest)
	c.mutex.Unlock()
	if found {
		return entry.value, nil
	}
	value, err := c.decode(content)
	if err != nil {
		return value, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.entries.Contains(digest) {
		const overhead = 16 << 10 // also bounds the number of small entries
		entry = cached[Value]{value, len(content) + overhead}
		c.entries.Add(digest, entry)
		for c.room -= entry.size; c.room < 0; {
			_, oldest, _ := c.entries.RemoveOldest()
			c.room += oldest.size
		}
	}
	return value, nil
}
