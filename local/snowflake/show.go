package snowflake

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"snowferry/local/snowflake/catalog"
	"snowferry/local/snowflake/sqlerr"
	"snowferry/local/snowflake/syntax"
)

const (
	maxShown = 10000
	owner    = "ACCOUNTADMIN"
	// bytesPerCell makes a table's size from its row count, since DuckDB does not tell sizes cheaply.
	bytesPerCell = 8
)

// matcher returns a test for SHOW's LIKE, which ignores case.
func matcher(like *string) func(string) bool {
	if like == nil {
		return func(string) bool { return true }
	}
	var pattern strings.Builder
	escaped := false
	for _, r := range *like {
		switch {
		case escaped || !strings.ContainsRune(`%_\`, r):
			pattern.WriteString(regexp.QuoteMeta(string(r)))
		case r == '%':
			pattern.WriteString(".*")
		case r == '_':
			pattern.WriteString(".")
		}
		escaped = !escaped && r == '\\'
	}
	return regexp.MustCompile("(?is)^" + pattern.String() + "$").MatchString
}

// shownScope returns a test for being in the place that a SHOW is about.
func (e *execution) shownScope(show *syntax.Show) func(*catalog.Object) bool {
	if show.In == nil {
		return func(o *catalog.Object) bool {
			return show.InClass == syntax.Account || e.place.Database == "" || o.Database == "" || o.Database == e.place.Database
		}
	}
	class := show.InClass
	switch {
	case class != "":
	case show.What == "COLUMNS" || strings.HasSuffix(show.What, "KEYS"):
		class = syntax.Table
	case len(show.In) == 1 && (e.place.Database == "" || show.What == "SCHEMAS"):
		class = syntax.Database
	default:
		class = syntax.Schema
	}
	container := e.get(class, show.In).Key
	return func(o *catalog.Object) bool { return o.Within(container) }
}

func (e *execution) show(show *syntax.Show) (r *result) {
	switch show.What {
	case "PARAMETERS":
		return e.showParameters(show)
	case "GRANTS":
		return e.showGrants(show.In[0])
	}
	inScope, matches := e.shownScope(show), matcher(show.Like)
	named := func(kind syntax.Class) []*catalog.Object {
		return e.compiler.Catalog.Select(func(o *catalog.Object) bool { return o.Kind() == kind && inScope(o) && matches(o.Name) })
	}
	ofForm := func(kind syntax.Class, form syntax.Form) []*catalog.Object {
		return slices.DeleteFunc(named(kind), func(o *catalog.Object) bool { return o.Form != form })
	}
	switch show.What {
	case "TABLES":
		r = showTables(named(syntax.Table))
	case "DYNAMIC TABLES":
		r = listing("@created_on,name,database_name,schema_name,#rows,target_lag,refresh_mode,warehouse,text,@data_timestamp")
		for _, o := range ofForm(syntax.Table, syntax.Dynamic) {
			r.add(seconds(o.Created), o.Name, o.Database, o.Schema, integer(o.Table.Rows), option(o.Options, "TARGET_LAG", ""),
				refreshMode(o.Options), option(o.Options, "WAREHOUSE", ""), o.Table.Query, seconds(o.Table.Refreshed))
		}
	case "ICEBERG TABLES":
		r = listing("@created_on,name,database_name,schema_name,catalog_name,iceberg_table_type")
		for _, o := range ofForm(syntax.Table, syntax.Iceberg) {
			r.add(seconds(o.Created), o.Name, o.Database, o.Schema, "SNOWFLAKE", "MANAGED")
		}
	case "VIEWS":
		r = showViews(named(syntax.View))
	case "MATERIALIZED VIEWS":
		r = showViews(ofForm(syntax.View, syntax.Materialized))
	case "DATABASES":
		r = listing("@created_on,name,origin,owner,comment,kind")
		for _, o := range named(syntax.Database) {
			r.add(seconds(o.Created), o.Name, catalog.Spell(o.Origin...), owner, comment(o), either(o.Origin != nil, "IMPORTED DATABASE", "STANDARD"))
		}
	case "WAREHOUSES":
		r = e.showWarehouses(named(syntax.Warehouse))
	case "COLUMNS":
		r = e.showColumns(e.compiler.Catalog.Select(inScope), matches)
	case "PRIMARY KEYS", "UNIQUE KEYS":
		r = showKeys(named(syntax.Table), show.What == "PRIMARY KEYS")
	default:
		r = listing("@created_on,name,database_name,schema_name,url,owner,comment")
		for _, o := range named(syntax.Class(strings.TrimSuffix(show.What, "S"))) {
			r.add(seconds(o.Created), o.Name, orNull(o.Database), orNull(o.Schema), option(o.Options, "URL", null), owner, comment(o))
		}
	}
	r.Rows = r.Rows[:min(len(r.Rows), maxShown)]
	return r
}

// showGrants lists only the privileges that can be revoked.
func (e *execution) showGrants(role string) *result {
	r := listing("privilege,granted_on,name,granted_to,grantee_name")
	if e.granted(syntax.ApplyMasking) {
		r.add(string(syntax.ApplyMasking), "ACCOUNT", "LOCAL", "ROLE", role)
	}
	if e.granted(syntax.ReadUsage) {
		r.add("USAGE", "DATABASE", "SNOWFLAKE", "ROLE", role)
	}
	return r
}

func comment(o *catalog.Object) string { return option(o.Options, "COMMENT", "") }

func bytesOf(o *catalog.Object) int64 { return o.Table.Rows * int64(len(o.Columns)) * bytesPerCell }

func showTables(tables []*catalog.Object) *result {
	r := listing("@created_on,name,database_name,schema_name,kind,comment,cluster_by,#rows,#bytes,owner,retention_time," +
		"automatic_clustering,change_tracking,is_external,is_event,is_hybrid,is_iceberg,is_dynamic")
	for _, o := range tables {
		t := o.Table
		r.add(seconds(o.Created), o.Name, o.Database, o.Schema, either(o.Transient, "TRANSIENT", "TABLE"), comment(o), t.ClusterBy,
			integer(t.Rows), integer(bytesOf(o)), owner, integer(t.Retention),
			"OFF", either(t.TrackedSince != 0, "ON", "OFF"), "N", "N", "N", either(o.Form == syntax.Iceberg, "Y", "N"), either(o.Form == syntax.Dynamic, "Y", "N"))
	}
	return r
}

func showViews(views []*catalog.Object) *result {
	r := listing("@created_on,name,reserved,database_name,schema_name,owner,comment,text,is_secure,is_materialized,change_tracking")
	for _, o := range views {
		r.add(seconds(o.Created), o.Name, "", o.Database, o.Schema, owner, comment(o), o.View.Text,
			strconv.FormatBool(o.View.Secure), strconv.FormatBool(o.Form == syntax.Materialized), "OFF")
	}
	return r
}

func (e *execution) showWarehouses(objects []*catalog.Object) *result {
	r := listing("name,state,type,size,is_current,#auto_suspend,auto_resume,@created_on,owner,comment,enable_query_acceleration,generation")
	for _, o := range objects {
		w := warehouseOf(o)
		r.add(w.Name, either(e.server.started(w), "STARTED", "SUSPENDED"), "STANDARD", w.Size, either(w.Name == e.warehouse, "Y", "N"),
			integer(int(w.AutoSuspend.Seconds())), either(w.AutoResume, "true", "false"), seconds(o.Created), owner, comment(o),
			either(flagOption(o.Options, "ENABLE_QUERY_ACCELERATION", w.Generation == "2"), "true", "false"), w.Generation)
	}
	return r
}

func showKeys(tables []*catalog.Object, primary bool) *result {
	r := listing("@created_on,database_name,schema_name,table_name,column_name,#key_sequence,constraint_name,rely,comment")
	for _, o := range tables {
		for _, key := range o.Table.Keys {
			// Rows come in the table's order of columns: only key_sequence tells the key's.
			for _, column := range o.Columns {
				if i := slices.Index(key.Columns, column.ID); i >= 0 && key.Primary == primary {
					r.add(seconds(o.Created), o.Database, o.Schema, o.Name, column.Name, integer(i+1), key.Name, "false", null)
				}
			}
		}
	}
	return r
}

// currentColumns gives a view the types that its query has today or, if that no longer compiles, had at first.
func (e *execution) currentColumns(o *catalog.Object) []catalog.Column {
	if o.View == nil {
		return o.Columns
	}
	columns := slices.Clone(o.Columns)
	_ = sqlerr.Try(func() {
		for i, column := range e.compiler.Read(syntax.Source{Name: o.Path()}).Columns {
			columns[i].Type = column.Type.Stored()
		}
	})
	return columns
}

func (e *execution) showColumns(objects []*catalog.Object, matches func(string) bool) *result {
	r := listing("table_name,schema_name,column_name,data_type,null?,default,kind,expression,comment,database_name,autoincrement")
	for _, o := range objects {
		for _, column := range e.currentColumns(o) {
			if matches(column.Name) {
				r.add(o.Name, o.Schema, column.Name, typeJSON(column.Type, column.NotNull), either(column.NotNull, "NOT_NULL", "true"),
					column.Default, either(column.Expression != "", "VIRTUAL_COLUMN", "COLUMN"), column.Expression, column.Comment, o.Database, identity(column))
			}
		}
	}
	return r
}

func identity(column catalog.Column) string {
	counter := column.Identity
	if counter == nil {
		return ""
	}
	return "IDENTITY START " + integer(counter.Start) + " INCREMENT " + integer(counter.Step) + either(counter.Ordered, " ORDER", " NOORDER")
}

func (e *execution) describe(describe *syntax.Describe) *result {
	o := e.get(describe.Class, describe.Name)
	switch o.Class {
	case syntax.Table:
		r := listing("name,type,kind,null?,default,primary key,unique key,check,expression,comment,policy name,privacy domain")
		for _, column := range e.currentColumns(o) {
			inKey := func(primary bool) string {
				return either(o.Table != nil && slices.ContainsFunc(o.Table.Keys, func(key catalog.TableKey) bool {
					return key.Primary == primary && slices.Contains(key.Columns, column.ID)
				}), "Y", "N")
			}
			policy := null // one that comes from a tag is not shown
			if column.Masking != nil {
				policy = catalog.Spell(column.Masking.Policy...)
			}
			r.add(column.Name, column.Type.String(), either(column.Expression != "", "VIRTUAL", "COLUMN"), either(column.NotNull, "N", "Y"),
				orNull(column.Default+identity(column)), inKey(true), inKey(false), null, orNull(column.Expression), orNull(column.Comment), policy, null)
		}
		return r
	case syntax.MaskingPolicy:
		if !e.granted(syntax.ApplyMasking) {
			sqlerr.Raise(sqlerr.Missing, "Masking policy '%s' does not exist or not authorized.", o.Key)
		}
		return listing("name,return_type,body").add(o.Name, o.Policy.Parameters[0].Type.String(), o.Policy.Body)
	case syntax.Stage:
		urls, _ := json.Marshal(o.Options["URL"]) // strings always have a JSON form
		return listing("parent_property,property,property_type,property_value,property_default").
			add("STAGE_LOCATION", "URL", "String", string(urls), "").
			add("STAGE_INTEGRATION", "STORAGE_INTEGRATION", "String", option(o.Options, "STORAGE_INTEGRATION", ""), "")
	case syntax.Integration:
		r := listing("property,property_type,property_value,property_default")
		for _, name := range strings.Fields(knownOptions[syntax.Integration]) {
			r.add(name, "String", option(o.Options, name, ""), "")
		}
		return r
	}
	panic(sqlerr.New(sqlerr.Unsupported, "Unsupported feature 'DESCRIBE %s' (in the local stand-in).", o.Class))
}
