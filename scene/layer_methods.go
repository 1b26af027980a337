package scene

import "github.com/go-cugl/cugl/internal/zero"

// [Layer] describes these. They are not member's, because a promoted method panics on a nil layer.

func (v *Volume) Name() string            { return zero.IfNil(v).label() }
func (v *Volume) SetName(name string)     { zero.IfNil(v).name = name }
func (v *Volume) Visible() bool           { return !zero.IfNil(v).hidden }
func (v *Volume) SetVisible(visible bool) { zero.IfNil(v).hidden = !visible }

func (s *Slice) Name() string            { return zero.IfNil(s).label() }
func (s *Slice) SetName(name string)     { zero.IfNil(s).name = name }
func (s *Slice) Visible() bool           { return !zero.IfNil(s).hidden }
func (s *Slice) SetVisible(visible bool) { zero.IfNil(s).hidden = !visible }

func (i *Isosurface) Name() string            { return zero.IfNil(i).label() }
func (i *Isosurface) SetName(name string)     { zero.IfNil(i).name = name }
func (i *Isosurface) Visible() bool           { return !zero.IfNil(i).hidden }
func (i *Isosurface) SetVisible(visible bool) { zero.IfNil(i).hidden = !visible }

func (p *Points) Name() string            { return zero.IfNil(p).label() }
func (p *Points) SetName(name string)     { zero.IfNil(p).name = name }
func (p *Points) Visible() bool           { return !zero.IfNil(p).hidden }
func (p *Points) SetVisible(visible bool) { zero.IfNil(p).hidden = !visible }

func (m *Mesh) Name() string            { return zero.IfNil(m).label() }
func (m *Mesh) SetName(name string)     { zero.IfNil(m).name = name }
func (m *Mesh) Visible() bool           { return !zero.IfNil(m).hidden }
func (m *Mesh) SetVisible(visible bool) { zero.IfNil(m).hidden = !visible }

func (l *Lines) Name() string            { return zero.IfNil(l).label() }
func (l *Lines) SetName(name string)     { zero.IfNil(l).name = name }
func (l *Lines) Visible() bool           { return !zero.IfNil(l).hidden }
func (l *Lines) SetVisible(visible bool) { zero.IfNil(l).hidden = !visible }

func (im *Image) Name() string            { return zero.IfNil(im).label() }
func (im *Image) SetName(name string)     { zero.IfNil(im).name = name }
func (im *Image) Visible() bool           { return !zero.IfNil(im).hidden }
func (im *Image) SetVisible(visible bool) { zero.IfNil(im).hidden = !visible }
