package syntax

import "snowferry/local/snowflake/types"

// Statement is anything that Parse returns.
type Statement interface{ statement() }

// Class is a kind of object, as SQL spells it.
type Class string

// The kinds of object that can be created.
const (
	Database      Class = "DATABASE"
	Schema        Class = "SCHEMA"
	Table         Class = "TABLE"
	View          Class = "VIEW"
	Stage         Class = "STAGE"
	Warehouse     Class = "WAREHOUSE"
	Integration   Class = "INTEGRATION"
	Sequence      Class = "SEQUENCE"
	Share         Class = "SHARE"
	Tag           Class = "TAG"
	MaskingPolicy Class = "MASKING POLICY"
	// RowPolicy is a row access policy.
	RowPolicy Class = "ROW ACCESS POLICY"
	// Account can only be altered.
	Account Class = "ACCOUNT"
)

// Form is the word before TABLE or VIEW that makes it a special kind. It is empty for an ordinary one.
type Form string

// The special kinds of table and view.
const (
	Dynamic      Form = "DYNAMIC"
	Iceberg      Form = "ICEBERG"
	Materialized Form = "MATERIALIZED"
)

// Privilege is one that can be revoked. Every other is always held.
type Privilege string

// The reading of SNOWFLAKE.ACCOUNT_USAGE, and the privilege that shows every masking policy's references.
const (
	ReadUsage    Privilege = "SNOWFLAKE"
	ApplyMasking Privilege = "APPLY MASKING POLICY"
)

// Options are NAME = value pairs. Those inside a parenthesised option are keyed OUTER.INNER.
type Options map[string][]string

// ColumnDefinition declares a column. Default, and Expression for a virtual column, are source text.
type ColumnDefinition struct {
	Name             string
	Type             types.Type
	NotNull          bool
	Default, Comment string
	Expression       string `json:",omitempty"`
	// Identity numbers the rows of an AUTOINCREMENT column; Sequence is the one whose NEXTVAL is the default.
	Identity *Counter   `json:",omitempty"`
	Sequence Name       `json:",omitempty"`
	Masking  *Masking   `json:",omitempty"`
	Tags     []TagValue `json:",omitempty"`
}

// Counter is a sequence or a column's AUTOINCREMENT.
type Counter struct {
	Start, Step int64
	Ordered     bool
}

// Member is a part of a structured type, or a policy's parameter.
type Member struct {
	Name    string
	Type    types.Type
	NotNull bool
}

// Policy defines a masking or a row access policy. Body is the source text of its expression.
type Policy struct {
	Parameters []Member
	Body       string
}

// Masking puts a policy on a column. Using names the columns that are its arguments, if it takes several.
type Masking struct {
	Policy Name
	Using  []string
}

// RowAccess puts a row access policy on a table or view. On names the columns that are its arguments.
type RowAccess struct {
	Policy Name
	On     []string
}

// TagValue is a tag set on an object or a column.
type TagValue struct {
	Tag   Name
	Value string
}

// Key is a primary or unique key.
type Key struct {
	Name    string
	Primary bool
	Columns []string
}

// Assignment is one entry of UPDATE's SET.
type Assignment struct {
	Column string
	Value  Expr
}

type (
	// Create makes an object. QueryText is the source of Query.
	Create struct {
		Class                           Class
		Name                            Name
		Replace, IfNotExists, Transient bool
		Columns                         []ColumnDefinition
		Keys                            []Key
		Clone                           *Source
		Like                            Name
		Query                           *Query
		QueryText                       string
		Form                            Form
		Secure                          bool
		ClusterBy                       string
		Tags                            []TagValue
		Policy                          *Policy
		RowAccess                       *RowAccess
		Counter                         *Counter
		FromShare                       Name
		Options                         Options
	}
	// Drop removes an object.
	Drop struct {
		Class    Class
		Name     Name
		IfExists bool
	}
	// Alter changes an object.
	Alter struct {
		Class    Class
		Name     Name
		IfExists bool
		Actions  []Action
	}
	// Insert adds rows.
	Insert struct {
		Table     Name
		Columns   []string
		Query     *Query
		Overwrite bool
	}
	// Modify is an UPDATE or, without Set, a DELETE or TRUNCATE. From starts with the target.
	Modify struct {
		From     []Join
		Set      []Assignment
		Where    Expr
		IfExists bool
	}
	// Unload is COPY INTO a stage.
	Unload struct {
		Stage       Name
		Path        string
		Query       *Query
		PartitionBy Expr
		Options     Options
	}
	// Show lists objects. What is the plural as written, such as "PRIMARY KEYS".
	Show struct {
		What    string
		Like    *string
		InClass Class
		In      Name
	}
	// Describe details one object.
	Describe struct {
		Class Class
		Name  Name
	}
	// Explain asks for a query's plan.
	Explain struct{ Query *Query }
	// Use sets the session's database, schema or warehouse.
	Use struct {
		Class Class
		Name  Name
	}
	// SetSession is ALTER SESSION SET.
	SetSession struct{ Options Options }
	// Grant grants or revokes a privilege.
	Grant struct {
		Privilege Privilege
		Revoke    bool
	}
	// AddToShare is a grant on a database, a schema or a table to a share.
	AddToShare struct {
		Class       Class
		Name, Share Name
	}
	// Commit ends a transaction. Every statement commits by itself, so it has nothing to do.
	Commit struct{}
)

func (*Query) statement()      {}
func (*Create) statement()     {}
func (*Drop) statement()       {}
func (*Alter) statement()      {}
func (*Insert) statement()     {}
func (*Modify) statement()     {}
func (*Unload) statement()     {}
func (*Show) statement()       {}
func (*Describe) statement()   {}
func (*Explain) statement()    {}
func (*Use) statement()        {}
func (*SetSession) statement() {}
func (*Grant) statement()      {}
func (*AddToShare) statement() {}
func (*Commit) statement()     {}

// Verb says what an Action does.
type Verb int

// The actions of ALTER.
const (
	RenameTo Verb = iota
	SwapWith
	SetOptions
	AddColumn
	DropColumn
	RenameColumn
	SetType
	SetNotNull
	DropNotNull
	DropDefault
	SetComment
	AddKey
	DropPrimaryKey
	SetTags
	UnsetTags
	SetPolicy
	UnsetPolicy
	SetBody
	AddRowPolicy
	DropRowPolicy
	Refresh
)

// Action is one change by ALTER. Conditional stands for a column's IF [NOT] EXISTS.
type Action struct {
	Verb        Verb
	Other       Name
	Column      ColumnDefinition
	Key         Key
	Options     Options
	Conditional bool
	Tags        []TagValue
	Masking     *Masking
	RowAccess   *RowAccess
	Force       bool
	Body        string
}
