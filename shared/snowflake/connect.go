// Package snowflake writes every statement that is sent to Snowflake, runs it and classifies its errors.
package snowflake

import (
	"cmp"
	"context"
	"crypto/rsa"
	"crypto/x509"
	"database/sql"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	sf "github.com/snowflakedb/gosnowflake/v2"

	"snowferry/shared/config"
	"snowferry/shared/fault"
	"snowferry/shared/stack"
	"snowferry/shared/usage"
)

// quietDriver stops the driver from probing cloud metadata addresses, unpacking a native library
// and logging server messages, which can quote row values.
var quietDriver = sync.OnceValue(func() error {
	return cmp.Or(
		os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"),
		os.Setenv("SF_DISABLE_MINICORE", "true"),
		sf.GetLogger().SetLogLevel("off"),
	)
})

// Open signs in. Every statement carries the label as its query tag.
func Open(ctx context.Context, st *stack.Stack, settings config.Snowflake, warehouse config.Identifier, label usage.Label) (*Session, error) {
	if err := quietDriver(); err != nil {
		return nil, err
	}
	secret, err := st.Secret(ctx, st.SnowflakeSecret)
	if err != nil {
		return nil, err
	}
	login, err := loginConfig(settings, secret, st.SnowflakeRole)
	if err != nil {
		return nil, err
	}
	tag, err := json.Marshal(label)
	if err != nil {
		return nil, err
	}
	login.Warehouse = warehouse.String()
	login.Params = sessionParameters(string(tag), settings.Timezone)

	db := sql.OpenDB(sf.NewConnector(sf.SnowflakeDriver{}, login))
	conn, err := db.Conn(ctx)
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("signing in to Snowflake: %w", classify(err))
	}
	return &Session{db: db, conn: conn, warehouse: warehouse, meter: usage.From(ctx)}, nil
}

// sessionParameters pins what an account could otherwise change under the SQL. The time zone stays the account's
// unless one is set, so that views give the days that its users see. A pinned timeout would cap the warehouse's.
func sessionParameters(tag, zone string) map[string]*string {
	parameters := map[string]*string{
		"AUTOCOMMIT": new("true"),
		"ENABLE_UNLOAD_PHYSICAL_TYPE_OPTIMIZATION": new("false"),
		"QUOTED_IDENTIFIERS_IGNORE_CASE":           new("false"),
		"ABORT_DETACHED_QUERY":                     new("false"),
		"STRICT_JSON_OUTPUT":                       new("true"),
		"CLIENT_TELEMETRY_ENABLED":                 new("false"),
		"DATE_INPUT_FORMAT":                        new("AUTO"),
		"TIMESTAMP_INPUT_FORMAT":                   new("AUTO"),
		"ROWS_PER_RESULTSET":                       new("0"),
		"QUERY_TAG":                                &tag,
	}
	if zone != "" {
		parameters["TIMEZONE"] = &zone
	}
	return parameters
}

// loginConfig lets the secret override the configuration, so that credentials go only where the secret says.
func loginConfig(settings config.Snowflake, secret map[string]string, identityRole string) (sf.Config, error) {
	login := sf.Config{
		Account: cmp.Or(secret["account"], settings.Account), User: cmp.Or(secret["user"], settings.User),
		Host: secret["host"], Protocol: secret["protocol"], Application: "snowferry",
		LoginTimeout: 30 * time.Second, CleanupTimeout: 10 * time.Second, MaxRetryCount: 3, //lint:ignore SA1019 the driver has no other login timeout
		// Logging out would cancel an unload that is meant to outlast the function.
		ServerSessionKeepAlive: true,
	}
	if settings.Role != "" {
		login.Role = settings.Role.String()
	}
	if login.Account == "" {
		return login, fault.Configuration.Errorf("no Snowflake account is set: add snowflake.account to the configuration")
	}
	var err error
	if login.Port, err = strconv.Atoi(cmp.Or(secret["port"], "443")); err != nil {
		return login, fault.Configuration.Errorf("the Snowflake secret's port is not a number: correct or remove it")
	}
	switch {
	case secret["private_key"] != "":
		login.Authenticator = sf.AuthTypeJwt
		login.PrivateKey, err = parsePrivateKey(secret["private_key"])
	case secret["token"] != "":
		login.Authenticator = sf.AuthTypePat
		login.Token = secret["token"]
	default:
		login.Authenticator = sf.AuthTypeWorkloadIdentityFederation
		login.WorkloadIdentityProvider = "AWS"
		if identityRole != "" {
			login.WorkloadIdentityImpersonationPath = []string{identityRole}
		}
	}
	return login, err
}

func parsePrivateKey(text string) (*rsa.PrivateKey, error) {
	if block, _ := pem.Decode([]byte(text)); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if key, ok := parsed.(*rsa.PrivateKey); ok {
			return key, nil
		}
	}
	return nil, fault.Configuration.Errorf("the Snowflake secret's private_key is not an unencrypted PKCS #8 RSA key in PEM form: convert it with `openssl pkcs8 -topk8 -nocrypt`")
}
