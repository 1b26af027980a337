package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

// setting is one --set.
type setting struct{ layer, property, value string }

func (s setting) String() string { return s.layer + "." + s.property + "=" + s.value }

// A layer's name may have dots, as a file's does, and a value anything.
var settingForm = regexp.MustCompile(`(?s)^(.+?)\.\s*([\pL_][\pL\d_-]*)\s*=(.*)$`)

// settable has the properties of every kind of layer, by their names in lower case.
func settable() map[string][]scene.Property {
	preset := property.Variable("preset", "Preset", property.Choice[int](scene.PresetNames()...), new(int))
	all, kinds := map[string][]scene.Property{"preset": {preset}}, scene.Kinds()
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		for _, p := range kinds[kind] {
			name := property.Plain(p.Name)
			if same := all[name]; len(same) == 1 && same[0].Type == "choice" && p.Type == "choice" {
				// Until the layer is known, errors and completion offer every kind's choices.
				same[0] = property.Variable(p.Name, p.Label, property.Choice[int](slices.Concat(same[0].Choices, p.Choices)...), new(int))
			} else {
				all[name] = append(same, p)
			}
		}
	}
	return all
}

func settableNames() (names []string) {
	for _, same := range settable() {
		names = append(names, same[0].Name)
	}
	slices.Sort(names)
	return names
}

// parseSetting refuses what no kind of layer would take, before any file is read.
func parseSetting(text string) (s setting, refusal error) {
	parts := settingForm.FindStringSubmatch(text)
	if parts == nil {
		return s, errors.New("want LAYER.PROPERTY=VALUE, as in heat.range=300:400 or 0.unlit=on")
	}
	s = setting{strings.TrimSpace(parts[1]), property.Plain(parts[2]), strings.TrimSpace(parts[3])}
	for _, p := range settable()[s.property] {
		_, err := parseValue(p, s.value)
		if err == nil {
			return s, nil
		}
		refusal = cmp.Or(refusal, property.InField(p.Name, err))
	}
	return s, cmp.Or(refusal, fmt.Errorf("there is no property %.40q; choose from %s", parts[2], strings.Join(settableNames(), ", ")))
}

func parseValue(p scene.Property, text string) (json.RawMessage, error) {
	value, err := p.Parse(text)
	if err == nil {
		_, err = p.Check(value)
	}
	return value, err
}

// settingsOf has the values of those that name a layer.
func settingsOf(v *viewer.Viewer, layer scene.Layer, settings []setting) map[string]any {
	values := map[string]any{}
	for _, s := range settings {
		if named, _ := v.Layer(s.layer); named == layer { // checkLayers reports a name that has none
			if earlier, twice := values[s.property].(string); twice && s.property == "labels" { // each changes only the labels that it names
				s.value = earlier + "," + s.value
			}
			values[s.property] = s.value
		}
	}
	return values
}

// checkLayers finds the first setting that names no layer, or several.
func checkLayers(v *viewer.Viewer, settings []setting) error {
	for _, s := range settings {
		if _, err := v.Layer(s.layer); err != nil {
			return usagef("--set %v: %w", s, err)
		}
	}
	return nil
}

// checkEffects finds the first setting that its layer would ignore.
func checkEffects(v *viewer.Viewer, settings []setting) error {
	for _, s := range settings {
		layer, err := v.Layer(s.layer)
		if err != nil {
			continue // checkLayers reports it
		}
		if slices.ContainsFunc(layer.Properties(), func(p scene.Property) bool { return property.Plain(p.Name) == s.property && !p.Applies() }) {
			kind := "label maps"
			if volume, ok := layer.(*scene.Volume); ok && volume.IsLabelMap() {
				kind = "volumes of numbers, and not to label maps"
			}
			return usagef("--set %v: it applies only to %s", s, kind)
		}
	}
	return nil
}

// completeSetting offers the files' layers and the light, then the properties, then a property's values.
func completeSetting(_ *cobra.Command, files []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
	directive, dot := cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace, strings.LastIndex(typed, ".")
	switch parts := settingForm.FindStringSubmatch(typed); {
	case parts != nil:
		directive = cobra.ShellCompDirectiveNoFileComp
		properties := settable()[property.Plain(parts[2])]
		if p, found := lightProperty(property.Plain(parts[2])); found && property.Plain(parts[1]) == lightName {
			properties = []scene.Property{p}
		}
		for _, p := range properties {
			words := p.Words()
			if p.Name == "preset" { // which has no default
				words = p.Choices
			}
			for _, word := range words {
				offers = append(offers, strings.TrimSuffix(typed, parts[3])+word)
			}
		}
	case dot >= 0:
		names := settableNames()
		if property.Plain(typed[:dot]) == lightName {
			names = lightNames()
		}
		for _, name := range names {
			offers = append(offers, typed[:dot+1]+name+"=")
		}
	default:
		for _, file := range files {
			if stem, _, _ := strings.Cut(filepath.Base(file), "."); len(files) > 1 && strings.HasPrefix(stem, typed) {
				offers = append(offers, stem+".")
			}
		}
		isLight := strings.HasPrefix(lightName, typed)
		if offers == nil && (typed == "" || !isLight) {
			offers = []string{cmp.Or(typed, "0") + "."}
		}
		offers = append(offers, lightName+".")
	}
	slices.Sort(offers)
	return slices.DeleteFunc(slices.Compact(offers), func(offer string) bool { return !strings.HasPrefix(offer, typed) }), directive
}
