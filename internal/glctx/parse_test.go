package glctx

import (
	"errors"
	"strings"
	"testing"

	"github.com/go-gl/gl/v4.3-core/gl"
)

func TestOldVersionsAreRefused(t *testing.T) {
	for _, version := range []string{"2.1 Mesa 10.1", "3.3.0 NVIDIA 580.178", "4.2 (Core Profile)", "OpenGL ES 3.2 Mesa 22.3"} {
		if _, _, err := parseVersion(version, "card"); !errors.Is(err, ErrVersion) || !strings.Contains(err.Error(), version) {
			t.Errorf("%s: %v", version, err)
		}
	}
	if major, minor, err := parseVersion("4.3.0 NVIDIA 580.178", "card"); major != 4 || minor != 3 || err != nil {
		t.Errorf("got %d.%d, %v", major, minor, err)
	}
}

func TestLogsAreRewritten(t *testing.T) {
	both := []Stage{{Type: gl.VERTEX_SHADER, Name: "a.vert"}, {Type: gl.FRAGMENT_SHADER, Name: "a.frag"}}
	for _, tc := range []struct {
		log    string
		stages []Stage
		want   string
	}{
		{"0:2(1): warning: unused\n0:12(5): error: `x' undeclared\n", both[:1], "a.vert:12: `x' undeclared"},
		{"0:4(1): preprocessor error: Unterminated #if\n", both[:1], "a.vert:4: Unterminated #if"},
		{"0(3) : warning C7022: odd\n0(7) : error C1503: undefined variable \"x\"\n", both[1:], `a.frag:7: undefined variable "x"`},
		{"Fragment info\n-------------\n0(9) : error C5052: too big\n(0) : error C2003: no\n", both, "a.frag:9: too big; a.frag: no"},
		{"error: input `v' has no output\n", both, "a.vert, a.frag: input `v' has no output"},
		{"something\nelse\n", both[:1], "a.vert: something else"},
		{strings.Repeat("0(1) : error C1: e\n", 5), both[:1], "a.vert:1: e; a.vert:1: e; a.vert:1: e; and 2 more"},
	} {
		if got := rewriteLog(tc.log, tc.stages).Error(); got != tc.want {
			t.Errorf("%q\n got %s\nwant %s", tc.log, got, tc.want)
		}
	}
}
