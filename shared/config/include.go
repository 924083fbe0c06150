package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// sourceFile is one YAML file of a configuration. Its lines are numbered on from the previous
// file's, so that one number places a setting, even a default that is used in another file.
type sourceFile struct {
	name          string
	offset, lines int
}

// number adds an offset to the lines of a document, and returns the last of them as it was.
func number(node *yaml.Node, offset int) (last int) {
	last = node.Line
	node.Line += offset
	for _, child := range node.Content {
		last = max(last, number(child, offset))
	}
	return last
}

func (r *reader) fileAt(line int) sourceFile {
	for _, file := range slices.Backward(r.files) {
		if line > file.offset {
			return file
		}
	}
	return r.files[0]
}

// fileNamed returns a file's place in the order of reading, or -1.
func (r *reader) fileNamed(name string) int {
	name = filepath.Clean(name)
	return slices.IndexFunc(r.files, func(file sourceFile) bool { return filepath.Clean(file.name) == name })
}

// describeLine names a line in a message about another.
func (r *reader) describeLine(line, from int) string {
	file := r.fileAt(line)
	if file == r.fileAt(from) {
		return fmt.Sprintf("line %d", line-file.offset)
	}
	return fmt.Sprintf("line %d of %s", line-file.offset, file.name)
}

// pattern is one entry of include.
type pattern struct {
	text string
	line int
}

var filePattern = kind[pattern]{schema{Type: []string{"string"}}, func(r *reader, name string, node *yaml.Node) (pattern, bool) {
	text, ok := plainText(maxText).read(r, name, node)
	return pattern{text, node.Line}, ok
}}

// literalInGlob keeps a folder's own name from being read as a pattern.
var literalInGlob = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// isSidecar recognises what macOS and Emacs leave beside a file, under its name with a prefix.
func isSidecar(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".#")
}

// readIncluded adds the tables of the files that match, in the order of their names. No file is read twice.
func (r *reader) readIncluded(file *fileDraft, include pattern, shared defaults) {
	glob := include.text
	if !filepath.IsAbs(glob) {
		glob = filepath.Join(literalInGlob.Replace(filepath.Dir(r.filename)), glob)
	}
	paths, err := filepath.Glob(glob)
	paths = slices.DeleteFunc(paths, isSidecar)
	switch {
	case err != nil || strings.Contains(include.text, "**"):
		r.fail(include.line, "include: %s is not a pattern; use * and ? within a name, as in tables/*.yaml or tables/*/*.yaml", excerpt(include.text))
		return
	case len(paths) == 0 && strings.ContainsAny(include.text, `\,`):
		r.fail(include.line, "include: no file matches %s; put / between folders, and write several patterns as a list, [a/*.yaml, a/*.yml]", excerpt(include.text))
	case len(paths) == 0:
		// Otherwise a misspelt folder would drop its tables from every run.
		r.fail(include.line, "include: no file matches %s; give a path from this file's folder, or remove it", excerpt(include.text))
	}
	for _, path := range paths {
		if r.givenUp() || r.fileNamed(path) >= 0 {
			continue
		}
		text, err := r.readFile(path)
		if err != nil {
			r.fail(include.line, "include: %v; name files that can be read, as in tables/*.yaml", err)
			continue
		}
		switch root := r.includedDocument(path, text); {
		case root == nil:
		case root.Kind == yaml.SequenceNode:
			r.fail(root.Line, `an included file cannot be a bare list; put "tables:" on a line above it`)
		default:
			var section tableSection
			r.readSettings("an included file", root, section.settings())
			r.readTables(file, section, shared)
		}
	}
}

func (r *reader) includedDocument(path string, text []byte) *yaml.Node {
	// Until it has been parsed, the file is the only one, so that its syntax errors are placed by its own lines.
	earlier := r.files
	r.files = []sourceFile{{name: path}}
	root := r.document(text)
	previous := earlier[len(earlier)-1]
	added := sourceFile{name: path, offset: previous.offset + previous.lines}
	if root != nil {
		added.lines = number(root, added.offset)
	}
	r.files = append(earlier, added)
	return root
}
