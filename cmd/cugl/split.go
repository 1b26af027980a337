package main

import "github.com/go-cugl/cugl/cmd/cugl/internal/cluster"

// ranks is nil unless this is the first of several processes of cugl-mpi.
var ranks *cluster.Job

// loadSplit is loadVolume for a job, each of whose ranks reads a share.
func (s *stage) loadSplit(from *source, in input) (*actor, error) {
	a := &actor{source: from, in: in}
	err := in.read(func() (err error) {
		a.volume, err = ranks.Load(s.viewer.Scene(), s.viewer.Stream(), in.File, in.origin, from.isLabelMap(in))
		return err
	})
	a.Layer = a.volume
	return a, a.explain(err)
}
