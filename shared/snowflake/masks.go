package snowflake

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"snowferry/shared/config"
	"snowferry/shared/fault"
	"snowferry/shared/plan"
	"snowferry/shared/resultset"
)

// Masks lists, in order, the masking policies on a table's source, on everything beneath it if it is a view,
// and on what its query reads. It uses the warehouse.
//
// Only a role with APPLY MASKING POLICY is shown the policies that come from tags. For any other, each tag on
// a column is listed instead. What Snowflake hides from the role, such as the inside of a secure view, is left out.
func (s *Session) Masks(ctx context.Context, table config.Table, view bool) ([]plan.Mask, error) {
	f := &maskFinder{session: s, source: table.Source, inspected: map[config.SourceName]bool{}}
	var err error
	if table.Query != "" {
		err = f.inspectQuery(ctx, table.Query)
	} else {
		err = f.inspectWithin(ctx, table.Source, view)
	}
	if err == nil && table.Volatile() {
		// Its `where` or `transform` may read other tables.
		err = f.inspectQuery(ctx, selectTransforms(table))
	}
	if err == nil {
		err = f.readBodies(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("looking for masking policies: %w", err)
	}
	slices.SortFunc(f.masks, func(a, b plan.Mask) int {
		return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Policy, b.Policy))
	})
	return slices.Compact(f.masks), nil
}

type maskFinder struct {
	session   *Session
	source    config.SourceName
	inspected map[config.SourceName]bool
	seesAll   *bool // whether the role has APPLY MASKING POLICY, once asked
	masks     []plan.Mask
}

// readBodies notes what each policy does, since its owner can edit it where it stands.
func (f *maskFinder) readBodies(ctx context.Context) error {
	bodies := map[string]string{}
	for i, mask := range f.masks {
		policy, unnamed := config.ParseSourceName(mask.Policy)
		if _, read := bodies[mask.Policy]; !read && unnamed == nil {
			rows, err := ifShown(f.session.Lookup(ctx, "DESCRIBE MASKING POLICY "+Name(policy)))
			if err != nil {
				return err
			}
			bodies[mask.Policy] = ""
			if len(rows) > 0 {
				bodies[mask.Policy] = plan.Digest(rows[0].Named("body"))
			}
		}
		f.masks[i].Body = bodies[mask.Policy]
	}
	return nil
}

// withheld reports whether an error says that the role or the edition cannot have an answer, however often it asks.
func withheld(err error) bool {
	code := Code(err)
	return code == CodeNoObject || code == CodeCannotPerform || code == CodeNoPrivilege || fault.KindOf(err) == fault.Statement
}

// ifShown turns an answer that is withheld into an empty one.
func ifShown(rows resultset.Set, err error) (resultset.Set, error) {
	if err != nil && withheld(err) {
		return nil, nil
	}
	return rows, err
}

func nameIn(row resultset.Row, database, schema, name string) config.SourceName {
	part := func(column string) config.Identifier { return config.Identifier(row.Named(column)) }
	return config.SourceName{Database: part(database), Schema: part(schema), Name: part(name)}
}

const namePattern = `("(?:[^"]|"")+"|[A-Za-z_][\w$]*)`

// fullNames matches DATABASE.SCHEMA.NAME and DATABASE..NAME. A session has no current database, so a query has no other kind.
var fullNames = regexp.MustCompile(namePattern + `\s*\.\s*` + namePattern + `?\s*\.\s*` + namePattern)

// inspectQuery goes by the query's text as well as its plan, since a plan leaves out views.
func (f *maskFinder) inspectQuery(ctx context.Context, query string) error {
	for _, match := range fullNames.FindAllStringSubmatch(query, -1) {
		name, err := config.ParseSourceName(match[1] + "." + cmp.Or(match[2], "PUBLIC") + "." + match[3])
		if err != nil || f.inspected[name] {
			continue
		}
		views, err := f.session.Lookup(ctx, showLike(Views, name))
		if err == nil {
			err = f.inspectWithin(ctx, name, slices.ContainsFunc(views, func(row resultset.Row) bool { return row.Named("name") == string(name.Name) }))
		}
		if err != nil && !withheld(err) { // Text that names no schema is a column, a comment or a string.
			return err
		}
	}
	return f.inspectScans(ctx, query)
}

// inspectScans inspects the tables in a query's plan.
func (f *maskFinder) inspectScans(ctx context.Context, query string) error {
	steps, err := ifShown(f.session.Lookup(ctx, "EXPLAIN USING TABULAR "+query))
	for _, step := range steps {
		if name, unreadable := config.ParseSourceName(step.Named("objects")); unreadable == nil && step.Named("operation") == "TableScan" {
			if err := f.inspect(ctx, name, false); err != nil {
				return err
			}
		}
	}
	return err
}

// inspectWithin inspects an object and, if it is a view, everything beneath it.
func (f *maskFinder) inspectWithin(ctx context.Context, object config.SourceName, view bool) error {
	if err := f.inspect(ctx, object, view); err != nil || !view {
		return err
	}
	beneath, err := f.session.Compute(ctx, fmt.Sprintf(
		"SELECT * FROM TABLE(GET_OBJECT_REFERENCES(DATABASE_NAME => %s, SCHEMA_NAME => %s, OBJECT_NAME => %s))",
		Literal(Identifier(object.Database)), Literal(Identifier(object.Schema)), Literal(Identifier(object.Name))))
	if err != nil && withheld(err) { // It refuses views over secure views, materialized views, functions and stages.
		return f.inspectScans(ctx, "SELECT * FROM "+Name(object))
	}
	for _, row := range beneath {
		name := nameIn(row, "REFERENCED_DATABASE_NAME", "REFERENCED_SCHEMA_NAME", "REFERENCED_OBJECT_NAME")
		if err := f.inspect(ctx, name, row.Named("REFERENCED_OBJECT_TYPE") == "VIEW"); err != nil {
			return err
		}
	}
	return err
}

// inspect adds the masks on one object's own columns.
func (f *maskFinder) inspect(ctx context.Context, object config.SourceName, view bool) error {
	if f.inspected[object] {
		return nil
	}
	f.inspected[object] = true
	label := object.String()
	described, err := f.session.Lookup(ctx, DescribeSource(object, view))
	if object == f.source {
		label = ""
	} else {
		described, err = ifShown(described, err)
	}
	if err != nil {
		return err
	}
	policies, tags, err := f.references(ctx, object, kindOf(view))
	if err != nil {
		return err
	}
	for _, row := range described {
		if policy := row.Named("policy name"); policy != "" {
			policies[config.Identifier(row.Named("name"))] = policy
		}
	}
	for column, policy := range policies {
		f.masks = append(f.masks, plan.Mask{Object: label, Column: column, Policy: policy})
	}
	for _, tag := range tags {
		if tag.Object = label; policies[tag.Column] == "" {
			f.masks = append(f.masks, tag)
		}
	}
	return nil
}

// references returns the policy that Snowflake shows on each column and, unless it is known to show them all, the columns' tags.
func (f *maskFinder) references(ctx context.Context, object config.SourceName, domain string) (policies map[config.Identifier]string, tags []plan.Mask, err error) {
	functions, name := Identifier(object.Database)+".INFORMATION_SCHEMA", Literal(Name(object))
	ofTags := "SELECT COLUMN_NAME, TAG_DATABASE, TAG_SCHEMA, TAG_NAME, NULL AS POLICY_DB, NULL AS POLICY_SCHEMA, NULL AS POLICY_NAME\n" +
		"FROM TABLE(" + functions + ".TAG_REFERENCES_ALL_COLUMNS(" + name + ", 'TABLE'))"
	ofPolicies := "SELECT REF_COLUMN_NAME, TAG_DATABASE, TAG_SCHEMA, TAG_NAME, POLICY_DB, POLICY_SCHEMA, POLICY_NAME\n" +
		"FROM TABLE(" + functions + ".POLICY_REFERENCES(REF_ENTITY_NAME => " + name + ", REF_ENTITY_DOMAIN => '" + domain + "'))\n" +
		"WHERE POLICY_KIND = 'MASKING_POLICY'"
	rows, err := f.session.Compute(ctx, ofTags+"\nUNION ALL\n"+ofPolicies)
	refused := err != nil && withheld(err)
	if refused {
		rows, err = ifShown(f.session.Compute(ctx, ofTags))
	}
	policies = map[config.Identifier]string{}
	for _, row := range rows {
		column := config.Identifier(row.Named("COLUMN_NAME"))
		if policy := nameIn(row, "POLICY_DB", "POLICY_SCHEMA", "POLICY_NAME"); policy.Name != "" {
			policies[column] = max(policies[column], policy.String()) // The same one each time, if tags conflict.
		} else {
			tags = append(tags, plan.Mask{Column: column, Policy: fmt.Sprintf("tag %s, which may carry a policy", nameIn(row, "TAG_DATABASE", "TAG_SCHEMA", "TAG_NAME"))})
		}
	}
	if err != nil || tags == nil || refused {
		return policies, tags, err
	}
	seesAll, err := f.seesAllPolicies(ctx)
	if seesAll {
		tags = nil
	}
	return policies, tags, err
}

// seesAllPolicies reports whether the role itself has been granted APPLY MASKING POLICY.
func (f *maskFinder) seesAllPolicies(ctx context.Context) (bool, error) {
	if f.seesAll != nil {
		return *f.seesAll, nil
	}
	current, err := f.session.Lookup(ctx, "SELECT CURRENT_ROLE() AS NAME")
	if err != nil || len(current) == 0 {
		return false, err
	}
	grants, err := ifShown(f.session.Lookup(ctx, "SHOW GRANTS TO ROLE "+config.Quote(current[0].Named("NAME"))))
	f.seesAll = new(slices.ContainsFunc(grants, func(row resultset.Row) bool {
		return row.Named("privilege") == "APPLY MASKING POLICY" && row.Named("granted_on") == "ACCOUNT"
	}))
	return *f.seesAll, err
}
