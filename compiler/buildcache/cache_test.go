package buildcache

import (
	"errors"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func open(t *testing.T, folder string) *Cache {
	cache, err := Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	return cache
}

func TestKeysSeparateTheirParts(t *testing.T) {
	if NewKey("ab", "c") == NewKey("a", "bc") {
		t.Error("moving a byte between parts keeps the key")
	}
}

func TestConcurrentUsersShareTheWork(t *testing.T) {
	folder := t.TempDir()
	var made atomic.Int32
	var users sync.WaitGroup
	for range 16 {
		cache := open(t, folder)
		users.Go(func() {
			got, err := cache.Bytes(NewKey("k"), "entry", func() ([]byte, error) {
				made.Add(1)
				time.Sleep(10 * time.Millisecond)
				return []byte("value"), nil
			})
			if string(got) != "value" || err != nil {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	users.Wait()
	if made.Load() != 1 {
		t.Errorf("made %d times", made.Load())
	}
}

func TestFailureLeavesNothing(t *testing.T) {
	folder, failure := t.TempDir(), errors.New("disk full")
	_, err := open(t, folder).Path(NewKey("k"), "entry", func(path string) error {
		return errors.Join(os.WriteFile(path, []byte("half"), 0o644), failure)
	})
	if left, _ := os.ReadDir(folder); !errors.Is(err, failure) || len(left) != 0 {
		t.Errorf("got %v, and %v is left", err, left)
	}
}

func TestTrimDropsTheLeastRecentlyUsed(t *testing.T) {
	const size = 100_000
	cache := open(t, t.TempDir())
	use := func(i int) string {
		path, err := cache.Path(NewKey(strconv.Itoa(i)), "entry", func(path string) error {
			return os.WriteFile(path, make([]byte, size), 0o644)
		})
		if err != nil {
			t.Fatal(err)
		}
		return path
	}
	var paths []string
	for age := range 5 {
		paths = append(paths, use(age))
		if err := os.Chtimes(paths[age], time.Time{}, time.Now().Add(-time.Duration(age+1)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	use(4)
	if err := cache.Trim(3.5 * size); err != nil {
		t.Fatal(err)
	}
	for age, kept := range []bool{true, true, false, false, true} {
		if _, err := os.Stat(paths[age]); (err == nil) != kept {
			t.Errorf("entry %d: want kept = %v, got %v", age, kept, err)
		}
	}
}
