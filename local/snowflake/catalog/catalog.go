// Package catalog describes the objects of the stand-in's account.
//
// A Catalog that a statement can see is never changed: a writer works on copies, and publishes them when it commits.
package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"snowferry/local/snowflake/sqlerr"
	"snowferry/local/snowflake/syntax"
)

// Key identifies an object. Tables and views share the class Table, since they share names.
type Key struct {
	Class            syntax.Class
	Database, Schema string
	Name             string
}

// Revoked returns the key of an object that exists while a privilege is not granted.
func Revoked(privilege syntax.Privilege) Key {
	return Key{Class: "REVOCATION", Name: string(privilege)}
}

// Account is the key of the object whose options are the account's parameters. It exists once one has been set.
var Account = Key{Class: syntax.Account}

// Object is anything that CREATE makes.
type Object struct {
	Key
	Created   Stamp
	Altered   Stamp             `json:",omitempty"` // by the latest ALTER; zero before the first
	Transient bool              `json:",omitempty"`
	Form      syntax.Form       `json:",omitempty"`
	Options   syntax.Options    `json:",omitempty"`
	Tags      []syntax.TagValue `json:",omitempty"`
	Columns   []Column          `json:",omitempty"`
	Table     *Table            `json:",omitempty"`
	View      *View             `json:",omitempty"`
	Policy    *syntax.Policy    `json:",omitempty"`
	RowAccess *syntax.RowAccess `json:",omitempty"`
	Sequence  *Sequence         `json:",omitempty"`
	// Members are a tag's masking policies, or what a share holds.
	Members []Key `json:",omitempty"`
	// Origin is the account and the share that a database was made from. Imported marks what is seen through one.
	Origin   syntax.Name `json:",omitempty"`
	Imported bool        `json:"-"`
}

// Sequence is a counter, and how many numbers it has given out.
type Sequence struct {
	syntax.Counter
	Issued int64
}

// View is a stored query. Text is the whole statement that made it.
type View struct {
	Query, Text string
	Secure      bool `json:",omitempty"`
}

// Catalog holds every object.
type Catalog map[Key]*Object

// Place is a session's or a view's current database and schema.
type Place struct{ Database, Schema string }

// Key completes a name.
func (p Place) Key(class syntax.Class, name syntax.Name) Key {
	var containers []string
	switch class {
	case syntax.Account:
		return Account
	case syntax.View:
		return p.Key(syntax.Table, name)
	case syntax.Table, syntax.Stage, syntax.Sequence, syntax.Tag, syntax.MaskingPolicy, syntax.RowPolicy:
		containers = []string{p.Database, p.Schema}
	case syntax.Schema:
		containers = []string{p.Database}
	}
	given := name[:len(name)-1]
	if len(given) > len(containers) {
		sqlerr.Raise(sqlerr.Syntax, "Invalid %s name '%s'.", strings.ToLower(string(class)), strings.Join(name, "."))
	}
	copy(containers[len(containers)-len(given):], given)
	if slices.Contains(containers, "") {
		sqlerr.Raise(sqlerr.NoDatabase, "Cannot perform operation on '%s'. This session does not have a current database. "+
			"Call 'USE DATABASE', or use a qualified name.", strings.Join(name, "."))
	}
	containers = append(containers, "", "")
	return Key{Class: class, Database: containers[0], Schema: containers[1], Name: name[len(name)-1]}
}

// Parent returns the key of the schema or database that holds the object, if one does.
func (k Key) Parent() (Key, bool) {
	if k.Schema != "" {
		return Key{Class: syntax.Schema, Database: k.Database, Name: k.Schema}, true
	}
	return Key{Class: syntax.Database, Name: k.Database}, k.Database != ""
}

// Place returns where the names in an object's own definition are looked for.
func (k Key) Place() Place { return Place{Database: k.Database, Schema: k.Schema} }

// Within reports whether the object is container, or lies inside it.
func (k Key) Within(container Key) bool {
	parent, contained := k.Parent()
	return k == container || contained && parent.Within(container)
}

// Path returns the parts of the full name.
func (k Key) Path() []string {
	return slices.DeleteFunc([]string{k.Database, k.Schema, k.Name}, func(part string) bool { return part == "" })
}

var plainName = regexp.MustCompile(`^[A-Z_][A-Z0-9_$]*$`)

// Spell writes a name as Snowflake's messages do: each part in quotes only if it needs them.
func Spell(parts ...string) string {
	spelled := slices.Clone(parts)
	for i, part := range parts {
		if !plainName.MatchString(part) {
			spelled[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
		}
	}
	return strings.Join(spelled, ".")
}

func (k Key) String() string { return Spell(k.Path()...) }

// Get returns an object, or raises the error that names the outermost part that is missing.
func (c Catalog) Get(key Key) *Object {
	object := c[key]
	if object == nil {
		if parent, contained := key.Parent(); contained {
			c.Get(parent)
		}
		sqlerr.Raise(sqlerr.Missing, "%s%s '%s' does not exist or not authorized.",
			key.Class[:1], strings.ToLower(string(key.Class[1:])), key)
	}
	return object
}

// Select returns the objects that keep accepts, ordered by name.
func (c Catalog) Select(keep func(*Object) bool) []*Object {
	var objects []*Object
	for _, object := range c {
		if keep(object) {
			objects = append(objects, object)
		}
	}
	slices.SortFunc(objects, func(a, b *Object) int {
		return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Name, b.Name))
	})
	return objects
}

// Kind tells views from tables, which Class does not.
func (o *Object) Kind() syntax.Class {
	if o.View != nil {
		return syntax.View
	}
	return o.Class
}

// Require raises an error unless the object is of the given kind.
func (o *Object) Require(kind syntax.Class) *Object {
	if o.Kind() != kind {
		sqlerr.Raise(sqlerr.WrongObject, "Object found is of type '%s', not specified type '%s'.", o.Kind(), kind)
	}
	return o
}

// Copy returns an object that can be changed without affecting this one.
func (o *Object) Copy() *Object {
	c := *o
	c.Columns, c.Members = slices.Clone(o.Columns), slices.Clone(o.Members)
	if o.Table != nil {
		table := *o.Table
		table.Keys, table.Commits = slices.Clone(table.Keys), slices.Clone(table.Commits)
		c.Table = &table
	}
	return &c
}

// Settle gives every Pending time in the object the time of its commit.
func (o *Object) Settle(commit Stamp) {
	stamps := []*Stamp{&o.Created, &o.Altered}
	if t := o.Table; t != nil {
		stamps = append(stamps, &t.LastChange, &t.TrackedSince)
		if n := len(t.Commits); n > 0 {
			stamps = append(stamps, &t.Commits[n-1])
		}
	}
	for _, stamp := range stamps {
		if *stamp == Pending {
			*stamp = commit
		}
	}
}
