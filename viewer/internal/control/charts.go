package control

import (
	"fmt"
	"math"
	"strconv"
)

// AppendLatest writes the newest value with its units, in the digits that suit the last Chart.
func (s *Series) AppendLatest(text []byte) []byte {
	if len(s.bins) == 0 {
		return text
	}
	if text = AppendNumber(text, s.latest[1], s.shown[1]-s.shown[0]); s.Units != "" {
		text = append(append(text, ' '), s.Units...)
	}
	return text
}

// AppendNumber writes four digits, or more if it takes them to place a value on a scale that is so wide.
func AppendNumber(text []byte, value, width float64) []byte {
	digits := 4.0
	if more := math.Ceil(math.Log10(math.Abs(value)/width)) + 2; width > 0 && more > digits {
		digits = min(more, 15)
	}
	if size := math.Abs(value); size >= 1e4 && size < 1e7 { // which would get an exponent
		digits = max(digits, math.Floor(math.Log10(size))+1)
	}
	return strconv.AppendFloat(text, value, 'g', int(digits), 64)
}

// PanelChart is a plot as the page shows it.
type PanelChart struct {
	Path   string    `json:"path"` // for SVG, in a square of 1000
	Latest string    `json:"latest"`
	X      [2]string `json:"x"` // the values at the ends
	Y      [2]string `json:"y"`
}

// Charts are those of the plots that have points, by name.
func (c *Controller) Charts() map[string]PanelChart {
	charts := map[string]PanelChart{}
	for _, d := range c.declared {
		if d.Series == nil || len(d.Series.bins) == 0 {
			continue
		}
		chart := d.Series.Chart()
		charts[d.Name] = PanelChart{svgPath(chart.Line), string(d.Series.AppendLatest(nil)), endsOf(chart.X), endsOf(chart.Y)}
	}
	return charts
}

func endsOf(bounds [2]float64) (ends [2]string) {
	for i, value := range bounds {
		ends[i] = string(AppendNumber(nil, value, bounds[1]-bounds[0]))
	}
	return ends
}

func svgPath(line [][2]float64) string {
	var path []byte
	format := "M%d %dh0" // so that a point on its own shows
	for _, p := range line {
		if math.IsNaN(p[1]) {
			format = "M%d %dh0"
			continue
		}
		path, format = fmt.Appendf(path, format, int(1000*p[0]+0.5), int(1000*(1-p[1])+0.5)), "L%d %d"
	}
	return string(path)
}
