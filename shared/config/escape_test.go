package config

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEscapedTextIsReadBackAsItIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"$", "${", "${ A", "{", "}", "A", "1", " ", ":-"})).Draw(t, "pieces"), "")
		got, err := newReader("", func(string) (string, bool) { return "filled", true }, false).expand(1, Escape(text))
		if err != nil || got != text {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
