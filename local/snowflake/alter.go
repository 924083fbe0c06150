package snowflake

import (
	"fmt"
	"maps"
	"slices"

	"snowferry/local/snowflake/catalog"
	"snowferry/local/snowflake/sqlerr"
	"snowferry/local/snowflake/syntax"
	"snowferry/local/snowflake/types"
)

func (e *execution) alter(alter *syntax.Alter) {
	key := e.place.Key(alter.Class, alter.Name)
	if alter.IfExists && e.txn.Catalog[key] == nil {
		return
	}
	object := &catalog.Object{Key: key}
	if key != catalog.Account {
		object = e.own(alter.Class, alter.Name)
	} else if account := e.txn.Catalog[key]; account != nil {
		object = account.Copy()
	}
	if alter.Actions[0].Verb == syntax.Refresh {
		if object.Form != syntax.Dynamic {
			sqlerr.Raise(sqlerr.WrongObject, "'%s' is not a dynamic table.", key)
		}
		e.refresh(object)
		return
	}
	object.Altered = catalog.Pending
	for _, action := range alter.Actions {
		switch action.Verb {
		case syntax.SetOptions:
			allowOptions(action.Options, knownOptions[alter.Class]+formOptions[object.Form])
			merged := syntax.Options{}
			maps.Copy(merged, object.Options)
			maps.Copy(merged, action.Options)
			object.Options = merged
			e.checkOptions(object)
			if table := object.Table; table != nil && table.Unversioned && table.Retention > 0 {
				e.txn.StartVersions(object)
			}
		case syntax.RenameTo:
			e.rename(object, action.Other)
		case syntax.SwapWith:
			other := e.own(syntax.Table, action.Other)
			object.Key, other.Key = other.Key, object.Key
			other.Altered = catalog.Pending
			e.txn.Put(other)
		case syntax.SetTags, syntax.UnsetTags, syntax.SetPolicy, syntax.UnsetPolicy:
			e.govern(object, action)
		case syntax.SetBody:
			object.Policy = &syntax.Policy{Parameters: object.Policy.Parameters, Body: action.Body}
			e.checkOptions(object)
		case syntax.AddRowPolicy:
			e.addRowPolicy(object, action.RowAccess)
		case syntax.DropRowPolicy:
			e.dropRowPolicy(object, action.RowAccess.Policy)
		case syntax.AddKey:
			addKey(object, action.Key)
		case syntax.DropPrimaryKey:
			object.Table.Keys = slices.DeleteFunc(object.Table.Keys, isPrimary)
		case syntax.AddColumn:
			if !action.Conditional || object.ColumnIndex(action.Column.Name) < 0 {
				e.extend(object, action.Column)
			}
		default:
			if !action.Conditional || object.ColumnIndex(action.Column.Name) >= 0 {
				e.alterColumn(object, object.Column(action.Column.Name), action)
			}
		}
	}
	if object.Table != nil {
		e.compiler.CheckColumns(object)
	}
	e.txn.Put(object)
}

// rename puts an unqualified name in the session's schema, as Snowflake does, or failing one in the object's.
func (e *execution) rename(object *catalog.Object, name syntax.Name) {
	place := e.place
	if place.Database == "" {
		place = object.Place()
	}
	key := place.Key(syntax.Table, name)
	parent, _ := key.Parent()
	if e.txn.Catalog.Get(parent); e.txn.Catalog[key] != nil {
		sqlerr.Raise(sqlerr.Exists, "Object '%s' already exists.", key)
	}
	e.txn.Remove(object.Key)
	object.Key = key
}

func (e *execution) extend(object *catalog.Object, definition syntax.ColumnDefinition) {
	column := e.addColumn(object, definition)
	action := "ADD COLUMN " + column.Storage() + " " + column.Type.Duck()
	if column.Identity != nil && object.Table.Rows > 0 {
		sqlerr.Raise(sqlerr.Unsupported, "Cannot add column '%s' with non-constant default to non-empty table '%s'.", column.Name, object.Name)
	}
	if column.Default != "" {
		literal, isConstant := e.compiler.Default(column)
		if !isConstant {
			sqlerr.Raise(sqlerr.ArgumentTypes, "Invalid column default expression [%s]: an added column needs a constant", column.Default)
		}
		action += " DEFAULT " + literal
	} else if column.NotNull && object.Table.Rows > 0 {
		sqlerr.Raise(sqlerr.NotNull, "Non-nullable column '%s' cannot be added to non-empty table '%s' unless it has a non-null default value.",
			column.Name, object.Name)
	}
	e.txn.AlterStorage(object, action)
}

func (e *execution) alterColumn(object *catalog.Object, column *catalog.Column, action syntax.Action) {
	switch action.Verb {
	case syntax.DropColumn:
		if len(object.Columns) == 1 {
			sqlerr.Raise(sqlerr.InvalidIdentifier, "cannot drop the only column of table '%s'", object.Name)
		}
		id := column.ID
		e.txn.AlterStorage(object, "DROP COLUMN "+column.Storage())
		object.Table.Keys = slices.DeleteFunc(object.Table.Keys, func(key catalog.TableKey) bool { return slices.Contains(key.Columns, id) })
		object.Columns = slices.DeleteFunc(object.Columns, func(c catalog.Column) bool { return c.ID == id })
		if sqlerr.Try(func() { e.compiler.CheckColumns(object) }) != nil {
			sqlerr.Raise(sqlerr.VirtualDependent, "Cannot drop column '%s' because a virtual column or a masking policy depends on it.", action.Column.Name)
		}
	case syntax.RenameColumn:
		if object.ColumnIndex(action.Other[0]) >= 0 {
			sqlerr.Raise(sqlerr.DuplicateColumn, "duplicate column name '%s'", action.Other[0])
		}
		column.Name = action.Other[0]
	case syntax.SetType:
		e.retype(object, column, action.Column.Type)
	case syntax.SetNotNull:
		if column.Expression != "" {
			sqlerr.Raise(sqlerr.VirtualNotNull, "Cannot set NOT NULL constraint on virtual column %s.", column.Name)
		}
		if e.anyRow(object, column.Storage()+" IS NULL") {
			sqlerr.Raise(sqlerr.NotNull, "Column '%s' contains null values. Not null constraint cannot be added.", column.Name)
		}
		column.NotNull = true
	case syntax.DropNotNull:
		column.NotNull = false
	case syntax.DropDefault:
		column.Default, column.Identity, column.Sequence = "", nil, nil
	case syntax.SetComment:
		column.Comment = action.Column.Comment
	}
}

func (e *execution) anyRow(object *catalog.Object, condition string) bool {
	return e.txn.Texts(fmt.Sprintf("SELECT 'yes' FROM %s WHERE %s LIMIT 1", object.Table.Storage(), condition), 1) != nil
}

// retype allows longer text, and any precision that holds the numbers there are. The scale cannot change.
func (e *execution) retype(object *catalog.Object, column *catalog.Column, to types.Type) {
	from := column.Type
	to.Collation = from.Collation
	allowed := to == from || to.Kind == from.Kind && to.Scale == from.Scale && (to.Kind == types.Fixed || to.Kind == types.Text && to.Length > from.Length)
	if allowed && to.Precision < from.Precision {
		allowed = !e.anyRow(object, fmt.Sprintf("%s IS NOT NULL AND try_cast(%[1]s AS %s) IS NULL", column.Storage(), to.Decimal()))
	}
	if !allowed {
		sqlerr.Raise(sqlerr.TypeChange, "cannot change column %s from type %s to %s", column.Name, from, to)
	}
	held := column.Held().Duck()
	column.Type = to
	column.Narrow = false
	if to.Duck() != held {
		e.txn.AlterStorage(object, "ALTER COLUMN "+column.Storage()+" TYPE "+to.Duck())
	}
}
