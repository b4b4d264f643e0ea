// Command release writes the release archive: the checkout's files, and a ppy executable for each
// execution platform, so that its users need no Go. Run it at the top of the checkout.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var platforms = []string{"linux_amd64", "linux_arm64", "macos_amd64", "macos_arm64"}

func main() {
	folder := flag.String("o", ".", "the folder that gets rules_ppy.tar.gz")
	flag.Parse()
	content, err := archive()
	if err != nil {
		log.Fatal(err)
	}
	path := filepath.Join(*folder, "rules_ppy.tar.gz")
	if err := os.WriteFile(path, content, 0o644); err != nil {
		log.Fatal(err)
	}
	sum := sha256.Sum256(content)
	fmt.Printf("%s\nintegrity = \"sha256-%s\"\n", path, base64.StdEncoding.EncodeToString(sum[:]))
}

func archive() ([]byte, error) {
	var content bytes.Buffer
	zipper := gzip.NewWriter(&content)
	files := tar.NewWriter(zipper)
	listing, err := output(exec.Command("git", "ls-files", "-z", "--", ":!e2e", ":!*/testdata/*", ":!*_test.go"))
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(string(listing), "\x00"), "\x00") {
		if err := add(files, name, name); err != nil {
			return nil, err
		}
	}
	scratch, err := os.MkdirTemp("", "ppy-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	for _, platform := range platforms {
		system, processor, _ := strings.Cut(strings.Replace(platform, "macos", "darwin", 1), "_")
		executable := filepath.Join(scratch, platform)
		build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s", "-o", executable, "./cmd/ppy")
		build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
		if _, err := output(build); err != nil {
			return nil, err
		}
		if err := add(files, "toolchain/released/"+platform+"/ppy", executable); err != nil {
			return nil, err
		}
	}
	err = errors.Join(files.Close(), zipper.Close())
	return content.Bytes(), err
}

func output(command *exec.Cmd) ([]byte, error) {
	command.Stderr = os.Stderr
	return command.Output()
}

// add records no time or owner, so that one commit always gives the same archive.
func add(files *tar.Writer, name, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	header := &tar.Header{Name: name, Size: int64(len(content)), Mode: 0o644}
	if info.Mode()&0o100 != 0 {
		header.Mode = 0o755
	}
	if err := files.WriteHeader(header); err != nil {
		return err
	}
	_, err = files.Write(content)
	return err
}
