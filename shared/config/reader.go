package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// reader turns YAML nodes into settings and collects the mistakes that it meets.
type reader struct {
	filename    string
	lookupEnv   func(string) (string, bool)
	readFile    func(path string) ([]byte, error)
	needsTables bool

	files     []sourceFile
	problems  []Problem
	bytesLeft int
}

func newReader(filename string, lookupEnv func(string) (string, bool), needsTables bool) *reader {
	if lookupEnv == nil {
		lookupEnv = func(string) (string, bool) { return "", false }
	}
	return &reader{filename: filename, files: []sourceFile{{name: filename}}, lookupEnv: lookupEnv, readFile: readLimited, needsTables: needsTables, bytesLeft: maxExpandedBytes}
}

var lineBreaks = strings.NewReplacer("\n", `\n`, "\r", `\r`)

func (r *reader) fail(line int, format string, args ...any) {
	file := r.fileAt(line)
	problem := Problem{file.name, line - file.offset, lineBreaks.Replace(fmt.Sprintf(format, args...))}
	// A mistake under an anchor is met once for each alias.
	if !r.givenUp() && !slices.Contains(r.problems, problem) {
		r.problems = append(r.problems, problem)
	}
}

func (r *reader) givenUp() bool { return len(r.problems) >= maxProblems || r.bytesLeft < 0 }

// spend counts text against the limit on the configuration's written-out size.
func (r *reader) spend(line, bytes int) bool {
	if bytes > r.bytesLeft {
		r.fail(line, "the configuration is larger than %d MiB once aliases, variables and query files are written out; split it", maxExpandedBytes>>20)
	}
	r.bytesLeft -= bytes
	return r.bytesLeft >= 0
}

// setting is one name that a mapping may hold, bound to where its value goes.
type setting struct {
	name     string
	required bool
	schema   func() *schema
	read     func(r *reader, node *yaml.Node)
}

// settingLines holds the line of each setting that was given a value.
type settingLines map[string]int

var secretName = regexp.MustCompile(`(?i)passw|pwd|passphrase|secret|token|private_?key|access_?key|credential|logdata`)

// readSettings reads a mapping. A null value leaves the default, and names that start with "x-"
// are skipped, so that anchors have somewhere to live.
func (r *reader) readSettings(section string, node *yaml.Node, settings []setting) (settingLines, bool) {
	entries, ok := r.entries(section, node, strings.ToLower)
	if !ok {
		return nil, false
	}
	return r.readEntries(section, node.Line, entries, settings)
}

// readEntries is readSettings for the entries of the mapping that starts on a line.
func (r *reader) readEntries(section string, line int, entries []entry, settings []setting) (settingLines, bool) {
	names := make([]string, len(settings))
	for i, s := range settings {
		names[i] = s.name
	}
	lines := settingLines{}
	for _, e := range entries {
		name := strings.ToLower(e.key.Value)
		i := slices.Index(names, name)
		switch {
		case r.givenUp():
			return nil, false
		case strings.HasPrefix(name, "x-"):
		case i < 0 && secretName.MatchString(name):
			// Even the name is left out: without a space after the colon, it includes the value.
			r.fail(e.key.Line, "a password or other secret does not belong in the configuration; remove it, and keep it in the stack's secret in AWS Secrets Manager")
		case i < 0:
			r.fail(e.key.Line, "%s has no setting %s; %s", section, excerpt(e.key.Value), hint(name, names))
			if meant, ok := Nearest(name, names); ok && lines[meant] == 0 {
				lines[meant] = e.key.Line // so that it is not also reported as missing
			}
		case !isNull(e.value):
			lines[name] = e.key.Line
			settings[i].read(r, e.value)
		}
	}
	for _, s := range settings {
		if s.required && lines[s.name] == 0 {
			r.fail(line, "%s needs %q; add it. %s", section, s.name, s.schema().Description)
		}
	}
	return lines, true
}

// text returns a scalar as it was written, so that 22:00 and 007 stay what they look like, with
// its variables filled in.
func (r *reader) text(name string, node *yaml.Node) (string, bool) {
	scalar := resolve(node)
	if scalar.Kind != yaml.ScalarNode {
		r.fail(node.Line, "%s: expected one value, not a list or mapping; quote text that holds \": \" or starts with a bracket or brace", name)
		return "", false
	}
	text, err := r.expand(node.Line, scalar.Value)
	if err != nil {
		r.fail(node.Line, "%s: %v", name, err)
	}
	return text, err == nil
}

// A name must follow the brace, which leaves Snowflake's $${"json": 1}$$ alone. The last group is a name
// after a space, which would otherwise pass for plain text and reach a SQL string as it was typed.
var variable = regexp.MustCompile(`(\$?)\$\{(?:([A-Za-z_]\w*)(:-[^{}]*)?(\}?)| +([A-Za-z_]\w*) *(?::-[^{}]*)?\})`)

// expand fills in each ${NAME} and ${NAME:-fallback}, once: a variable's value is never expanded itself.
func (r *reader) expand(line int, text string) (string, error) {
	var out strings.Builder
	done := 0
	for _, match := range variable.FindAllStringSubmatchIndex(text, -1) {
		out.WriteString(text[done:match[0]])
		done = match[1]
		if escaped := match[3] > match[2]; escaped {
			out.WriteString(text[match[3]:match[1]])
			continue
		}
		if spaced := match[10] >= 0; spaced {
			return "", fmt.Errorf("a space comes before the variable's name; write ${%s} or ${%[1]s:-fallback}, or $${ for a literal ${", text[match[10]:match[11]])
		}
		if closed := match[9] > match[8]; !closed {
			return "", errors.New("a variable is not of the form ${NAME} or ${NAME:-fallback}, with no brace in the fallback; close it, or write $${ for a literal ${")
		}
		name := text[match[4]:match[5]]
		value, set := r.lookupEnv(name)
		switch hasFallback := match[6] >= 0; {
		case hasFallback && value == "":
			// As in the shell, an empty variable takes the fallback too.
			value = text[match[6]+len(":-") : match[7]]
		case !set:
			return "", fmt.Errorf("the environment variable %s is not set; set it, give it a fallback as ${%[1]s:-value}, or write $${%[1]s} for the literal text", name)
		case !utf8.ValidString(value):
			return "", fmt.Errorf("the environment variable %s is not UTF-8; set it again", name)
		case !r.spend(line, len(value)):
			return "", errTooLarge
		}
		out.WriteString(value)
	}
	return out.String() + text[done:], nil
}

// errTooLarge ends work after spend has reported the limit.
var errTooLarge = errors.New("the configuration is too large")
