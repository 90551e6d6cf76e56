// Package tempfile provides scratch files that leave nothing behind.
package tempfile

import (
	"errors"
	"os"
)

// File is a scratch file that is gone once it is closed.
type File struct {
	*os.File
	linked bool
}

// New creates a scratch file in dir, or in the system's temporary directory if
// dir is empty. Where an open file can be unlinked, it is unlinked at once, so
// that not even a killed process leaves it behind.
func New(dir string) (*File, error) {
	f, err := os.CreateTemp(dir, ".lpc-*")
	if err != nil {
		return nil, err
	}
	return &File{File: f, linked: os.Remove(f.Name()) != nil}, nil
}

// Close closes and removes the file.
func (f *File) Close() error {
	err := f.File.Close()
	if f.linked {
		f.linked = false
		err = errors.Join(err, os.Remove(f.Name()))
	}
	return err
}
