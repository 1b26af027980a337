package control

import (
	"strings"
	"unicode"
)

const (
	rangeFactor = 1.25
	rangeShift  = 0.04 // of its width
)

// keys go by their names in a browser, in lower case. With Ctrl they start with ^.
var keys = map[string]Command{
	"x": {Action: "look", Name: "x"}, "y": {Action: "look", Name: "y"}, "z": {Action: "look", Name: "z"},
	"o": {Action: "toggle", Name: "ortho"}, "r": {Action: "reset"},
	"b": {Action: "toggle", Name: "colorbar"}, "g": {Action: "toggle", Name: "axes"}, "t": {Action: "toggle", Name: "timing"},
	"l": {Action: "toggle", Name: "scalebar"}, "d": {Action: "toggle", Name: "box"}, "n": {Action: "toggle", Name: "step"},

	" ": {Action: "toggle-play"}, ".": {Action: "step"},
	"arrowleft": {Action: "seek", Steps: -1}, "arrowright": {Action: "seek", Steps: 1},
	"home": {Action: "seek", Name: "first"}, "end": {Action: "seek", Name: "last"},

	"tab": {Action: "next", Name: "layer"}, "v": {Action: "toggle", Name: "visible"},
	"m": {Action: "next", Name: "mode"}, "c": {Action: "next", Name: "colors"}, "p": {Action: "next", Name: "preset"},
	"e": {Action: "next-light"}, "f": {Action: "add-keyframe"},
	"+": {Action: "range", By: [2]float64{1 / rangeFactor, 0}}, "=": {Action: "range", By: [2]float64{1 / rangeFactor, 0}},
	"-": {Action: "range", By: [2]float64{rangeFactor, 0}}, "a": {Action: "refit"},
	"[": {Action: "range", By: [2]float64{1, -rangeShift}}, "]": {Action: "range", By: [2]float64{1, rangeShift}},

	"1": {Action: "toggle-slice", Name: "x"}, "2": {Action: "toggle-slice", Name: "y"}, "3": {Action: "toggle-slice", Name: "z"},
	"4": {Action: "toggle-panes"}, "k": {Action: "toggle-crosshair"},
	"arrowup": {Action: "move-slice", Steps: 1}, "arrowdown": {Action: "move-slice", Steps: -1},
	"pageup": {Action: "move-slice", Steps: 10}, "pagedown": {Action: "move-slice", Steps: -10},

	"^z": {Action: "undo"}, "^y": {Action: "redo"},
}

// ForKey is the command that a key stands for. A capital goes the other way.
func ForKey(key string) (command Command, known bool) {
	command, known = keys[strings.ToLower(key)]
	if letter := strings.TrimPrefix(key, "^"); len(letter) == 1 && unicode.IsUpper(rune(letter[0])) {
		switch command.Action {
		case "look":
			command.Name = "-" + command.Name
		case "next", "next-light":
			command.Steps = -1
		case "add-keyframe":
			command.Action = "toggle-flight"
		case "undo":
			command.Action = "redo"
		}
	}
	return command, known
}
