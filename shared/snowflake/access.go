package snowflake

import (
	"context"
	"slices"
	"strings"

	"snowferry/shared/config"
	"snowferry/shared/plan"
)

// Nothing in this file needs a warehouse.

// Identity selects the session's role, and its warehouse if the role may use it.
func Identity() string {
	return "SELECT CURRENT_ROLE() AS ROLE_NAME, CURRENT_WAREHOUSE() AS WAREHOUSE_NAME"
}

// DescribeStage lists a stage's properties, its URL among them.
func DescribeStage(stage config.SourceName) string { return "DESCRIBE STAGE " + Name(stage) }

// DescribeSource lists a table's or a view's columns, each with its masking policy.
func DescribeSource(source config.SourceName, view bool) string {
	return "DESCRIBE " + kindOf(view) + " " + Name(source)
}

func kindOf(view bool) string {
	if view {
		return "VIEW"
	}
	return "TABLE"
}

// RowAccess names the objects with a row access policy that a table's source reads. The query plan shows them
// all, even those under a view and those that the role may not look up. It needs the privileges to read the source.
func (s *Session) RowAccess(ctx context.Context, table config.Table) (guarded []string, err error) {
	steps, err := s.Lookup(ctx, "EXPLAIN USING TABULAR SELECT * FROM "+origin(table)+filter(table))
	for _, step := range steps {
		if object, _, marked := strings.Cut(step.Named("objects"), " (+ RowAccessPolicy)"); marked {
			guarded = append(guarded, strings.TrimPrefix(object, `"`))
		}
	}
	slices.Sort(guarded)
	return slices.Compact(guarded), err
}

// The rest is advice for a person; snowferry never runs it.

func grant(what string, role config.Identifier) string {
	return "GRANT " + what + " TO ROLE " + Identifier(role) + ";"
}

func grantWithin(object config.SourceName, what string, role config.Identifier) string {
	return grant("USAGE ON DATABASE "+Identifier(object.Database), role) + "\n" + grant("USAGE ON SCHEMA "+Schema(object), role) + "\n" + grant(what, role)
}

// GrantSource lets a role read a source of that kind. The kind is empty if the role may not even see the source.
func GrantSource(source config.SourceName, kind plan.SourceKind, role config.Identifier) string {
	switch kind {
	case plan.SharedTable:
		return grant("IMPORTED PRIVILEGES ON DATABASE "+Identifier(source.Database), role)
	case "":
		return GrantSource(source, plan.BaseTable, role) +
			"\n-- For another kind of source, write VIEW, MATERIALIZED VIEW, DYNAMIC TABLE, ICEBERG TABLE or EXTERNAL TABLE in place of TABLE." +
			"\n-- A database made from a share needs only: GRANT IMPORTED PRIVILEGES ON DATABASE."
	case plan.HybridTable:
		kind = plan.BaseTable
	}
	return grantWithin(source, "SELECT ON "+strings.ToUpper(string(kind))+" "+Name(source), role)
}

// GrantStage lets a role unload to a stage.
func GrantStage(stage config.SourceName, role config.Identifier) string {
	return grantWithin(stage, "USAGE ON STAGE "+Name(stage), role)
}

// GrantCopies lets a role create tables beside the stage.
func GrantCopies(stage config.SourceName, role config.Identifier) string {
	return grantWithin(stage, "CREATE TABLE ON SCHEMA "+Schema(stage), role)
}

// GrantWarehouse lets a role compute.
func GrantWarehouse(warehouse, role config.Identifier) string {
	return grant("USAGE ON WAREHOUSE "+Identifier(warehouse), role)
}

// GrantAccounting lets a role read the account usage views that settle costs.
func GrantAccounting(role config.Identifier) string {
	return grant("DATABASE ROLE SNOWFLAKE.USAGE_VIEWER", role) + "\n" + grant("DATABASE ROLE SNOWFLAKE.GOVERNANCE_VIEWER", role)
}

// ResumeAndSuspend makes a warehouse start on demand and stop after the minute that each start is billed for.
func ResumeAndSuspend(warehouse config.Identifier) string {
	return "ALTER WAREHOUSE " + Identifier(warehouse) + " SET AUTO_RESUME = TRUE AUTO_SUSPEND = 60;"
}

// PointStage moves a stage to another location.
func PointStage(stage config.SourceName, url string) string {
	return "ALTER STAGE " + Name(stage) + " SET URL = " + Literal(url) + ";"
}
