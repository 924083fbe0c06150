package config

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	// layout matches the part of a line in which blanks give YAML its structure.
	layout = regexp.MustCompile(`^[ \t]*(?:- *)?(?:\w+: *)?$`)
	// bareVariable matches a line that has a variable outside quotes.
	bareVariable = regexp.MustCompile(`^(?:[^"']|"[^"]*"|'[^']*')*\$\{`)
	// YAML reads all three line endings alike.
	lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// checkLayout refuses invisible characters that stand where YAML needs spaces. YAML takes them for
// letters, so the mistake would otherwise show as another one, often on another line.
func (r *reader) checkLayout(text string) bool {
	ok, number := true, 0
	for line := range strings.Lines(text) {
		number++
		if _, at := firstInvisible(line); at >= 0 && layout.MatchString(line[:at]) {
			r.fail(number, "the line %v", checkVisible(line))
			ok = false
		}
	}
	return ok
}

// yamlFault is the library's account of a syntax error. Its line is where the enclosing construct began.
type yamlFault struct {
	line    int
	problem string
}

const (
	unclosedQuote = "found unexpected end of stream"
	unknownAnchor = "unknown anchor"
)

// faultIn returns the first syntax error in lines, or the zero value.
func faultIn(lines []string) yamlFault {
	// The library takes a construct on the first line to have no place, so a blank line goes first.
	decoder := yaml.NewDecoder(strings.NewReader("\n" + strings.Join(lines, "")))
	for {
		switch err := decoder.Decode(new(yaml.Node)); {
		case errors.Is(err, io.EOF):
			return yamlFault{}
		case err != nil:
			match := yamlError.FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(match[1])
			return yamlFault{line - 1, match[2]}
		}
	}
}

// syntaxError reports why text is not YAML. The library does not say where it stopped, so the
// place is found as the fewest lines that fail in the same way as the whole.
func (r *reader) syntaxError(text string) {
	lines := slices.Collect(strings.Lines(text))
	fault := faultIn(lines)
	last := sort.Search(len(lines)-1, func(i int) bool { return faultIn(lines[:i+1]) == fault })
	number, line := last+1, lines[last]
	// A quote that is left open runs on to the next one, and only then causes an error.
	if before := faultIn(lines[:last]); before.problem == unclosedQuote {
		fault, number = before, max(1, before.line)
	}
	switch invisible := checkVisible(line); {
	case fault.problem == unclosedQuote:
		r.fail(number, "not valid YAML: a quote opens here and is not closed where its value ends; close it")
	case strings.HasPrefix(strings.TrimLeft(line, " -"), "\t") && !strings.Contains(fault.problem, "expected ','"):
		r.fail(number, "the line is indented with a tab, which YAML forbids; indent with spaces")
	case strings.HasPrefix(line, "```"):
		r.fail(number, "the line is a Markdown code fence, which is not YAML; remove it")
	case invisible != nil:
		r.fail(number, "not valid YAML: %s; the line %v", fault.problem, invisible)
	case strings.HasPrefix(fault.problem, unknownAnchor):
		r.fail(number, `not valid YAML: %s; define it with "&" further up, or quote a value that starts with "*"`, fault.problem)
	case strings.Contains(fault.problem, "expected alphabetic") && strings.Contains(line, "*"):
		r.fail(number, `not valid YAML: a value that starts with "*" is read as an alias; quote it, as in "*.yaml"`)
	case strings.Contains(fault.problem, "expected ','") && bareVariable.MatchString(line):
		r.fail(number, `not valid YAML: %s; inside [ ] or { }, quote a value that holds a variable, as in "${NAME}"`, fault.problem)
	default:
		r.fail(number, `not valid YAML: %s; check the indentation, colons and brackets here and on the line above, and quote the whole of a value that starts with a quote or holds ": ", " #" or braces`, fault.problem)
	}
}
