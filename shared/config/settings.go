package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Both the parser and the JSON Schema are made from the lists of settings that start here.

// fileDraft and tableDraft hold what has been read, and where, until it has been checked as a whole.
type fileDraft struct {
	*Config
	own     tableSection
	include []pattern
	drafts  []tableDraft
	lines   settingLines
}

type tableDraft struct {
	Table
	lookups []lookupDraft
	history historyDraft
	line    int
	lines   settingLines
}

func (f *fileDraft) settings() []setting {
	return append([]setting{
		section("snowflake", f.Snowflake.settings(), "The source. Credentials live in the stack's secret."),
		section("teradata", f.Teradata.settings(), "The target. Credentials live in the stack's secret."),
		optional("window", kind[*Window]{*objectSchema("", new(Window).settings()), readWindow}, &f.Window, "The daily period in which runs may start."),
		section("prices", f.Prices.settings(), "Prices that turn usage into money. The defaults are US list prices."),
		optional("concurrency", whole(MaxConcurrency), &f.Concurrency, "How many tables run at once."),
		optional("stale_after", textual(parseDuration), &f.StaleAfter, "How long a table may go without a successful run before it is stale, such as 26h or 90m."),
		optional("hide_keys", boolean, &f.HideKeys, "Keeps key values out of errors, logs and reports."),
		optional("include", list(filePattern, MaxTables), &f.include, "Further files, each with tables and perhaps its own defaults. A pattern is relative to this file's folder."),
	}, f.own.settings()...)
}

func (s *Snowflake) settings() []setting {
	return []setting{
		optional("account", plainText(maxText), &s.Account, "The account identifier, such as myorg-myaccount."),
		optional("user", plainText(maxText), &s.User, "The login name."),
		optional("role", identifier, &s.Role, "The role to use in place of the user's default."),
		optional("warehouse", identifier, &s.Warehouse, "The warehouse for tables that name none."),
		optional("stage", sourceName, &s.Stage, "The external stage on the unload/ folder of the stack's bucket."),
		optional("timezone", textual(parseZone), &s.Timezone, "The IANA time zone that views and queries are read in, in place of the account's."),
	}
}

func (t *Teradata) settings() []setting {
	return []setting{
		optional("host", plainText(maxText), &t.Host, "The system's host name."),
		optional("logmech", choice("TD2", "LDAP", "KRB5", "TDNEGO"), &t.Logmech, "The logon mechanism."),
		optional("sslmode", choice("VERIFY-FULL", "VERIFY-CA", "REQUIRE", "PREFER", "ALLOW", "DISABLE"), &t.SSLMode, "How strictly TLS is required and checked."),
		optional("sslca", plainText(maxText), &t.SSLCA, "The path, inside the functions, of a PEM file of certificate authorities."),
		optional("work_database", teradataName, &t.WorkDatabase, "The database for stage tables and the ledger."),
		optional("nos", boolean, &t.NOS, "False where the site has no Native Object Store."),
		optional("authorization", teradataName, &t.Authorization, "The DEFINER TRUSTED authorization, in the work database, that reads the bucket."),
		optional("plain_authorization", boolean, &t.PlainAuthorization, "True if that authorization was made without AS DEFINER TRUSTED."),
	}
}

func (w *Window) settings() []setting {
	return []setting{
		required("start", textual(parseClock), &w.Start, "When the window opens, as HH:MM."),
		required("end", textual(parseClock), &w.End, "When the window closes, as HH:MM."),
		required("zone", textual(parseZone), &w.Zone, "An IANA time zone, such as America/New_York."),
	}
}

func (p *Prices) settings() []setting {
	return []setting{
		optional("snowflake_credit", price, &p.SnowflakeCredit, "One Snowflake credit."),
		optional("teradata_cpu_hour", price, &p.TeradataCPUHour, "One hour of Teradata CPU."),
		optional("teradata_million_ios", price, &p.TeradataMillionIOs, "A million Teradata I/Os."),
		optional("lambda_gb_second", price, &p.LambdaGBSecond, "One GB-second of Lambda."),
		optional("lambda_million_requests", price, &p.LambdaMillionRequests, "A million Lambda requests."),
		optional("thousand_transitions", price, &p.ThousandTransitions, "A thousand Step Functions transitions."),
		optional("s3_thousand_writes", price, &p.S3ThousandWrites, "A thousand S3 writes or listings."),
		optional("s3_thousand_reads", price, &p.S3ThousandReads, "A thousand S3 reads."),
		optional("s3_gb_month", price, &p.S3GBMonth, "One GB kept in S3 for a month."),
		optional("dynamodb_million_writes", price, &p.DynamoDBMillionWrites, "A million DynamoDB write units."),
		optional("dynamodb_million_reads", price, &p.DynamoDBMillionReads, "A million DynamoDB read units."),
		optional("transfer_gb", price, &p.TransferGB, "One GB sent from S3 to Teradata."),
	}
}

func newTableDraft() *tableDraft {
	return &tableDraft{Table: Table{
		SurrogateKeys: RenewKeys,
		Deletes:       MirrorDeletes,
		MaxDeletes:    10,
		Duplicates:    FailOnDuplicates,
		SchemaChanges: EvolveSchema,
		HiddenRows:    StopAtHiddenRows,
		Load:          LoadAuto,
		BatchRows:     5_000_000,
	}}
}

func (t *tableDraft) settings() []setting {
	renames := pairs(identifier, teradataName, func(from Identifier, to string) Rename { return Rename{from, to} })
	assignments := pairs(teradataName, columnValue(teradataSQL, parseExpression), func(column, sql string) Assignment { return Assignment{column, sql} })
	return slices.Concat([]setting{
		required("name", plainText(maxTableName), &t.Name, "The table's name in commands and reports."),
		optional("source", sourceName, &t.Source, "A Snowflake table or view, as DATABASE.SCHEMA.NAME."),
		optional("query", textual(parseQuery), &t.Query, "One Snowflake SELECT, in place of source."),
		optional("query_file", queryFile, &t.Query, "A file that holds the query, relative to this file's folder."),
		required("target", textual(ParseTargetName), &t.Target, "The Teradata table, as database.table."),
		optional("key", nonEmpty(list(identifier, maxIndexColumns)), &t.Key, "The source column or columns that identify a row. Required unless duplicates is keep."),
		optional("cursor", identifier, &t.Cursor, "A source column that rises when a row changes."),
		optional("surrogate_key", teradataName, &t.SurrogateKey, "An integer column of the target that snowferry numbers."),
		optional("surrogate_keys", choice(RenewKeys, PreserveKeys), &t.SurrogateKeys, "Whether a replaced row gets a new surrogate key."),
		optional("deletes", choice(MirrorDeletes, KeepDeletes, MarkDeletes), &t.Deletes, "Whether a row deleted from the source leaves the target, stays, or stays and is marked."),
		optional("max_deletes", percentage, &t.MaxDeletes, "The percentage of its rows that the table may lose in one run."),
		optional("keep_where", expression, &t.KeepWhere, "A Teradata condition: target rows that are never deleted."),
		optional("duplicates", choice(FailOnDuplicates, LatestDuplicate, KeepDuplicates), &t.Duplicates, "What to do when source rows share a key."),
		optional("schema_changes", choice(EvolveSchema, FreezeSchema), &t.SchemaChanges, "Whether the target gains and widens columns with its source."),
		optional("load", choice(LoadAuto, LoadNOS, LoadFastLoad, LoadBatch), &t.Load, "How rows reach the stage table."),
		optional("batch_rows", whole[int64](maxBatchRows), &t.BatchRows, "About how many rows one transaction applies at most."),
		optional("primary_index", list(identifier, maxIndexColumns), &t.PrimaryIndex, "Source columns for a new target's primary index, in place of the key."),
		optional("after", list(plainText(maxTableName), MaxTables), &t.After, "Tables that must succeed first."),
		optional("exclude", list(identifier, maxListItems), &t.Exclude, "Source columns that must not leave Snowflake."),
		optional("masked", list(identifier, maxListItems), &t.Masked, "Source columns whose masking policies are accepted."),
		optional("hidden_rows", choice(StopAtHiddenRows, DeleteHiddenRows), &t.HiddenRows, "Whether a row that vanishes from behind a row access policy stops the table or counts as deleted."),
		optional("rename", renames, &t.Rename, "Source column: target column."),
		optional("set", assignments, &t.Set, "Target-only column: a Teradata expression, written with each new or replaced row."),
		optional("checks", list(expression, maxListItems), &t.Checks, "Teradata conditions that every staged row must meet."),
		optional("post_apply", list(textual(parseStatement), maxListItems), &t.PostApply, "Teradata statements to run after the table has changed."),
		optional("cost_center", plainText(maxText), &t.CostCenter, "Free text that groups tables in cost reports."),
		optional("warehouse", identifier, &t.Warehouse, "The table's own Snowflake warehouse."),
		optional("wave", whole(maxWave), &t.Wave, "The migration wave that the table belongs to."),
		optional("stale_after", textual(parseDuration), &t.StaleAfter, "The table's own stale_after, in place of the top level's."),
	}, t.shapeSettings(), t.lookupSettings(), t.historySettings())
}

func (r *reader) readConfig(node *yaml.Node, file *fileDraft) {
	file.lines, _ = r.readSettings("the configuration", node, file.settings())
	shared := r.readTables(file, file.own, nil)
	for _, pattern := range file.include {
		r.readIncluded(file, pattern, shared)
	}
	for _, draft := range file.drafts {
		if draft.Warehouse == "" {
			draft.Warehouse = file.Snowflake.Warehouse
		}
		file.Tables = append(file.Tables, draft.Table)
	}
	r.checkTogether(file)
}

func readWindow(r *reader, name string, node *yaml.Node) (*Window, bool) {
	var window Window
	lines, ok := r.readSettings(name, node, window.settings())
	if window.Start != "" && window.Start == window.End {
		r.fail(lines["end"], "the window starts and ends at %s; remove the window to allow runs at any time", window.End)
	}
	return &window, ok
}

// readTable keeps a table that has mistakes, so that other tables can still be checked against it.
func (r *reader) readTable(node *yaml.Node, inherited defaults) (tableDraft, bool) {
	draft := newTableDraft()
	draft.line = node.Line
	own, ok := r.entries("a table", node, strings.ToLower)
	if ok {
		draft.lines, ok = r.readEntries("a table", node.Line, inherited.under(own), draft.settings())
	}
	if ok {
		draft.Defaulted = draft.defaulted(own)
		r.settleHistory(draft)
		r.checkTable(draft)
	}
	return *draft, ok
}
