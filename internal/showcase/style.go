package showcase

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/scene"
)

const lowest, highest = -1, 1

// layers gives each value a colour and an opacity.
var layers = []struct {
	value   float32
	color   uint32
	opacity float32
}{
	{-1, 0xf0fff8, 0.9},
	{-0.75, 0x90fff0, 0.65},
	{-0.58, 0x20d8ff, 0.3},
	{-0.42, 0x2060ff, 0.06},
	{-0.25, 0x4020c0, 0},
	{0.01, 0x180840, 0},
	{0.03, 0x180840, 0.002},
	{0.07, 0x501080, 0.0015},
	{0.1, 0xff3080, 0.002},
	{0.125, 0xffb040, 0.006},
	{0.145, 0xffffb0, 0.02},
	{0.16, 0xffffff, 0.07},
	{0.168, 0xff4060, 0},
	{0.25, 0xe02060, 0},
	{0.42, 0xff3060, 0.05},
	{0.55, 0xffa030, 0.3},
	{0.72, 0xffe860, 0.7},
	{1, 0xfff8d0, 0.9},
}

func style() scene.Style {
	s := scene.Style{Range: [2]float64{lowest, highest}, Unit: 0.004}
	for _, l := range layers {
		at := (l.value - lowest) / (highest - lowest)
		color := mgl32.Vec3{float32(l.color >> 16), float32(l.color >> 8 & 255), float32(l.color & 255)}
		s.Colors = append(s.Colors, scene.ColorStop{At: at, Color: color.Mul(1.0 / 255)})
		s.Opacity = append(s.Opacity, scene.CurvePoint{At: at, Opacity: l.opacity})
	}
	return s
}
