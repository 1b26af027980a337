package cluster

import (
	"encoding/json"
	"fmt"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/volume"
)

// Origin is how the first rank opened a volume, with [volume.OpenChannels].
type Origin struct {
	Path    string
	Options volume.Options
	Channel int
}

// fileKey is what another rank needs of an Origin. Its texts are bytes, since JSON would mend those that are not UTF-8.
type fileKey struct {
	Path, Select   []byte
	Channel, Level int
	Dims           [3]int
	Type           int
	Serial         int // a file that is opened again may have changed
}

// files are those that a rank has open, by key.
type files map[string]*volume.File

// Load adds a volume of which each rank reads a share. The file stays the caller's, who must [Job.Forget] it.
func (j *Job) Load(sc *scene.Scene, stream *cudamem.Stream, file *volume.File, from *Origin, labels bool) (*scene.Volume, error) {
	if err := j.begin(stream); err != nil {
		return nil, err
	}
	j.loads++
	o := &from.Options
	key, err := json.Marshal(fileKey{[]byte(from.Path), []byte(o.Select), from.Channel, o.Level, o.Dims, int(o.Type), j.loads})
	if err != nil {
		return nil, err
	}
	j.files[string(key)] = file
	return sc.LoadSplit(stream, j.share, file, string(key), labels)
}

// Forget has the other ranks close a file, if they have it.
func (j *Job) Forget(file *volume.File) {
	for key, open := range j.files {
		if open == file {
			_ = j.team.Call("forget", []byte(key)) // a broken team fails again when it is dismissed
		}
	}
}

func (j *Job) forget(key ranks.Message) error {
	if file := j.files[string(key)]; file != nil && j.team.Rank() > 0 {
		_ = file.Close() // it was only read
	}
	delete(j.files, string(key))
	return nil
}

// File is for [scene.Finder].
func (f files) File(key string) (_ *volume.File, level int, err error) {
	var k fileKey
	if err = json.Unmarshal([]byte(key), &k); err == nil && f[key] == nil {
		f[key], err = k.open()
	}
	return f[key], k.Level, err
}

func (k *fileKey) open() (file *volume.File, err error) {
	all, err := volume.OpenChannels(string(k.Path), volume.Options{Select: string(k.Select), Level: k.Level, Dims: k.Dims, Type: volume.Type(k.Type)}, scene.MaxMixed)
	for channel, f := range all {
		if channel == k.Channel {
			file = f
		} else {
			_ = f.Close() // it was only read
		}
	}
	if err == nil && file == nil {
		err = fmt.Errorf("%s has fewer channels here than on the first rank", k.Path)
	}
	return file, err
}
