package compile

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// cached gives the path of the file that build makes from key. Build writes
// into a folder of its own, so concurrent builds and crashes do no harm.
func cached(extension string, key []any, build func(path string) error) (string, error) {
	dir := os.Getenv("CUGL_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no folder for compiled kernels; set CUGL_CACHE: %w", err)
		}
		dir = filepath.Join(base, "cugl")
	}
	encoded, err := json.Marshal(key)
	if err != nil {
		return "", err
	}
	path, err := filepath.Abs(filepath.Join(dir, fmt.Sprintf("%x%s", sha256.Sum256(encoded), extension)))
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}

	var work string
	if err = os.MkdirAll(dir, 0o700); err == nil {
		work, err = os.MkdirTemp(filepath.Dir(path), "building-")
	}
	if err != nil {
		return "", fmt.Errorf("cannot write compiled kernels; set CUGL_CACHE to a writable folder: %w", err)
	}
	built := filepath.Join(work, "out"+extension)
	if err = build(built); err == nil {
		err = os.Rename(built, path)
	}
	return path, errors.Join(err, os.RemoveAll(work))
}

// cachedValue is cached for a result that is kept as JSON.
func cachedValue[T any](key []any, build func() (T, error)) (value T, err error) {
	path, err := cached(".json", key, func(path string) error {
		built, err := build()
		if err != nil {
			return err
		}
		data, err := json.Marshal(built)
		if err != nil {
			return err
		}
		return os.WriteFile(path, data, 0o600)
	})
	if err != nil {
		return value, err
	}
	data, err := os.ReadFile(path)
	if err == nil {
		if err = json.Unmarshal(data, &value); err != nil {
			err = fmt.Errorf("the cached %s is damaged; delete it: %w", path, err)
		}
	}
	return value, err
}

var nvrtcPosition = regexp.MustCompile(`(?m)^(\S[^(\n]*)\((\d+)\):`)

// compileError writes positions as file:line for both compilers.
func compileError(log string) error {
	return fmt.Errorf("%w:\n%s", ErrCompile, nvrtcPosition.ReplaceAllString(strings.TrimSpace(log), "$1:$2:"))
}
