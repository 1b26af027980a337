package control

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// viewerKeys are those that the window and the page act on without a command.
	viewerKeys = "h?iqsw"
	helpKeys   = "hH?"
)

// namedKeys print nothing, and reach the viewer from both the window and the page.
var namedKeys = []string{"Enter", "Backspace", "Delete", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End"}

// Binding is a key of the program's, by its name in a browser.
type Binding struct {
	Key, Help string
	Press     func() error
}

// IsBuiltIn is whether the viewer has a use of its own for a key.
func IsBuiltIn(key string) bool {
	_, known := ForKey(key)
	return known || len(key) == 1 && strings.Contains(viewerKeys, strings.ToLower(key))
}

// Bind replaces the program's earlier use of a key, or ends it if there is no Press.
// It takes one of the viewer's own only if it may override.
func (c *Controller) Bind(b Binding, override bool) error {
	r, size := utf8.DecodeRuneInString(b.Key)
	switch isCharacter := size == len(b.Key) && r != utf8.RuneError && unicode.IsPrint(r); {
	case !isCharacter && !slices.Contains(namedKeys, b.Key):
		return fmt.Errorf("want one character, or one of %s", strings.Join(namedKeys, ", "))
	case b.Press == nil:
	case b.Help == "":
		return errors.New("it needs a line for the help")
	case strings.Contains(helpKeys, b.Key):
		return errors.New("it shows the help, which must stay; these are free: " + c.freeKeys())
	case IsBuiltIn(b.Key) && !override:
		return errors.New("the viewer uses it; take it with OverrideKey, or choose a free one such as " + c.freeKeys())
	}
	if c.bindings = slices.DeleteFunc(c.bindings, func(old Binding) bool { return old.Key == b.Key }); b.Press != nil {
		c.bindings = append(c.bindings, b)
	}
	c.revisions.Keys++
	c.PanelChanged()
	return nil
}

func (c *Controller) freeKeys() string {
	all := strings.Split("abcdefghijklmnopqrstuvwxyz1234567890,;/", "")
	return strings.Join(slices.DeleteFunc(all, func(key string) bool { return IsBuiltIn(key) || c.binding(key) >= 0 }), " ")
}

func (c *Controller) binding(key string) int {
	return slices.IndexFunc(c.bindings, func(b Binding) bool { return b.Key == key })
}

// Bindings are in the order in which they were made.
func (c *Controller) Bindings() []Binding { return c.bindings }

// PressBound calls the program if the key is one of its own.
func (c *Controller) PressBound(key string) (bound bool, err error) {
	i := c.binding(key)
	if i < 0 {
		return false, nil
	}
	return true, c.callProgram(c.bindings[i].Help, c.bindings[i].Press)
}
