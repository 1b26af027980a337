package compile

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// A watched file is often saved half written.
func TestBrokenSourceKeepsItsLines(t *testing.T) {
	pieces := strings.Split("{|}|(|)|<|>|;|:|::|=|,|*|\n|\n|x|M|template|struct|namespace|operator|typedef|using|__global__|__device__|"+
		"int main(|std::vector|rand(|/*|*/|\"|\n#define M {}\n|\n#if 1\n|\n#else\n|\n#endif\n|\n#include <vector>|\n#include <odd>", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := ""
		for range random.IntN(16) {
			text += pieces[random.IntN(len(pieces))] + " "
		}
		source := Source{Name: "k.cu", Files: map[string]string{"k.cu": text}}
		prepared := source.forCPU(nil)
		if _, err := prepared.Flatten(); err != nil || strings.Count(prepared.Files["k.cu"], "\n") != strings.Count(text, "\n") {
			t.Fatalf("%q became %q, with error %v", text, prepared.Files["k.cu"], err)
		}
		if len(source.Templates()) > strings.Count(text, "template") {
			t.Fatalf("%q has the templates %q", text, source.Templates())
		}
	}
}
