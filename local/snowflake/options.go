package snowflake

import (
	"slices"
	"strconv"
	"strings"

	"snowferry/local/snowflake/sqlerr"
	"snowferry/local/snowflake/syntax"
)

// knownOptions is the allow-list of each class's options.
var knownOptions = map[syntax.Class]string{
	syntax.Database:      "COMMENT DATA_RETENTION_TIME_IN_DAYS",
	syntax.Schema:        "COMMENT DATA_RETENTION_TIME_IN_DAYS",
	syntax.Table:         "COMMENT DATA_RETENTION_TIME_IN_DAYS CHANGE_TRACKING MAX_DATA_EXTENSION_TIME_IN_DAYS ENABLE_SCHEMA_EVOLUTION",
	syntax.Account:       "TIMEZONE STATEMENT_TIMEOUT_IN_SECONDS",
	syntax.Sequence:      "COMMENT",
	syntax.Share:         "COMMENT",
	syntax.Tag:           "COMMENT ALLOWED_VALUES",
	syntax.MaskingPolicy: "COMMENT",
	syntax.RowPolicy:     "COMMENT",
	syntax.View:          "COMMENT",
	syntax.Stage:         "COMMENT URL STORAGE_INTEGRATION",
	syntax.Warehouse: "COMMENT WAREHOUSE_SIZE GENERATION AUTO_SUSPEND AUTO_RESUME INITIALLY_SUSPENDED ENABLE_QUERY_ACCELERATION " +
		"STATEMENT_TIMEOUT_IN_SECONDS",
	syntax.Integration: "COMMENT TYPE STORAGE_PROVIDER ENABLED STORAGE_AWS_ROLE_ARN STORAGE_AWS_EXTERNAL_ID STORAGE_ALLOWED_LOCATIONS",
}

// formOptions are the further options of special tables.
var formOptions = map[syntax.Form]string{
	syntax.Dynamic: " TARGET_LAG WAREHOUSE REFRESH_MODE INITIALIZE",
	syntax.Iceberg: " CATALOG EXTERNAL_VOLUME BASE_LOCATION",
}

func allowOptions(options syntax.Options, known string) {
	for name := range options {
		if !slices.Contains(strings.Fields(known), name) {
			sqlerr.Raise(sqlerr.InvalidOption, "invalid parameter '%s'", name)
		}
	}
}

// option returns the value of a NAME = value pair.
func option(options syntax.Options, name, otherwise string) string {
	if values, given := options[name]; given {
		return strings.Join(values, ",")
	}
	return otherwise
}

func badOption(options syntax.Options, name string) {
	sqlerr.Raise(sqlerr.InvalidOption, "invalid value [%s] for parameter '%s'", option(options, name, ""), name)
}

func choiceOption(options syntax.Options, name, otherwise string, choices ...string) string {
	chosen := strings.ToUpper(option(options, name, otherwise))
	if !slices.Contains(choices, chosen) {
		badOption(options, name)
	}
	return chosen
}

func flagOption(options syntax.Options, name string, otherwise bool) bool {
	return choiceOption(options, name, strconv.FormatBool(otherwise), "TRUE", "FALSE") == "TRUE"
}

func integerOption(options syntax.Options, name string, otherwise, most int) int {
	n, err := strconv.Atoi(option(options, name, strconv.Itoa(otherwise)))
	if err != nil || n > most {
		badOption(options, name)
	}
	return n
}
