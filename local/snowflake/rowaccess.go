package snowflake

import (
	"slices"

	"snowferry/local/snowflake/catalog"
	"snowferry/local/snowflake/sqlerr"
	"snowferry/local/snowflake/syntax"
)

func (e *execution) addRowPolicy(object *catalog.Object, access *syntax.RowAccess) {
	policy := e.get(syntax.RowPolicy, access.Policy)
	parameters := policy.Policy.Parameters
	switch {
	case object.RowAccess != nil:
		sqlerr.Raise(sqlerr.PolicyConflict, "Object %s already has a ROW_ACCESS_POLICY. Only one ROW_ACCESS_POLICY is allowed at a time.", object.Name)
	case len(parameters) != len(access.On):
		sqlerr.Raise(sqlerr.ArgumentCount, "Policy %s takes %d arguments; name a column for each in ON.", policy.Name, len(parameters))
	}
	for i, name := range access.On {
		if kind := object.Column(name).Type.Kind; kind != parameters[i].Type.Kind {
			sqlerr.Raise(sqlerr.TypeMismatch, "COLUMN data type %s does not match with row access policy data type %s.", kind, parameters[i].Type.Kind)
		}
	}
	object.RowAccess = &syntax.RowAccess{Policy: policy.Path(), On: access.On}
}

func (e *execution) dropRowPolicy(object *catalog.Object, name syntax.Name) {
	policy := e.get(syntax.RowPolicy, name)
	if object.RowAccess == nil || !slices.Equal(object.RowAccess.Policy, policy.Path()) {
		sqlerr.Raise(sqlerr.PolicyConflict, "Policy %s is not attached to %s.", policy.Name, object.Name)
	}
	object.RowAccess = nil
}
