// Package teradata is a stand-in for Teradata: a database/sql driver that translates requests to DuckDB.
//
// It serves ANSI mode, with an allow-list grammar, Teradata's error numbers, table and row locks,
// foreign tables over Parquet, and FastLoad. It differs from Teradata in these known ways:
//
//   - A stored value WITH TIME ZONE keeps its instant but not its offset, and only a dozen zones have names.
//   - A reader with an ACCESS lock sees the last commit, not uncommitted rows.
//   - A NUMBER without a scale holds 28 whole and 10 fractional digits.
//   - A FULL or RIGHT JOIN on more than comparisons takes quadratic time.
//   - Temporal tables can be made and listed, but not written. Only the common forms of trigger are served.
//   - SUBSTR counts an emoji as one character, where lengths count two.
//   - There are no privileges or space limits, and HASHROW is not Teradata's hash.
package teradata

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"snowferry/local/duck"
	"snowferry/local/teradata/internal/catalog"
	"snowferry/local/teradata/internal/lock"
	"snowferry/local/teradata/internal/syntax"
	"snowferry/local/teradata/internal/translate"
	"snowferry/local/teradata/internal/zone"
)

// Options configure a Server.
type Options struct {
	// Dir holds the server's state. It is made if it is missing.
	Dir string
	// Objects is where foreign tables read from.
	Objects ObjectStore
	// Now gives the time. Nil means the wall clock.
	Now func() time.Time
	// User and Password are the only logon that is accepted.
	User, Password string
	// Zone is the system's time zone: an offset such as "-05:00", or a name such as "America Eastern". Empty means UTC.
	// MODIFY USER ... AS TIME ZONE overrides it, and lasts.
	Zone string
	// Intercept, if set, wraps every request, and "LOGON", "COMMIT" and "ROLLBACK",
	// so that tests can count them, or fail them before or after they take effect.
	Intercept func(request string, run func() error) error
	// Observe, if set, is told what each request did. Sessions call it concurrently.
	Observe func(Request)
	// Unsettled chooses among behaviours that Teradata's documents leave open.
	Unsettled Unsettled
}

// Unsettled holds a switch for each behaviour that no source settles.
type Unsettled = translate.Unsettled

// ObjectStore lists objects. An object is replaced by a new file, never written over in place.
type ObjectStore interface {
	// Files gives the local paths of the objects under a key prefix.
	Files(bucket, prefix string) ([]string, error)
}

// Server is one Teradata system. Sessions reach it through DriverName, with Host in their DSN.
type Server struct {
	options   Options
	host      string
	zone      zone.Zone
	database  *duckdb.Connector
	catalog   *catalog.Catalog
	locks     *lock.Manager
	log       *os.File
	loadSlots chan struct{}

	lastTransaction atomic.Int64

	closing  context.Context // ends when Close begins, and cancels the requests in flight
	shutDown context.CancelFunc

	mu          sync.Mutex
	sessions    map[int]*session
	lastSession int
}

// servers holds the open servers by host name.
var servers sync.Map

// Open starts the server whose state is in options.Dir.
func Open(options Options) (*Server, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.Intercept == nil {
		options.Intercept = func(_ string, run func() error) error { return run() }
	}
	options.Dir = cmp.Or(options.Dir, ".")
	s := &Server{
		options:     options,
		host:        "teradata-" + strings.ToLower(rand.Text()[:8]) + ".invalid",
		catalog:     catalog.New(),
		locks:       lock.NewManager(),
		loadSlots:   make(chan struct{}, loadSlots),
		sessions:    map[int]*session{},
		lastSession: 1000,
	}
	var known bool
	if s.zone, known = zone.Parse(cmp.Or(options.Zone, "GMT")); !known {
		return nil, fmt.Errorf("the local Teradata has no time zone %q; give an offset such as -05:00, or a name such as America Eastern", options.Zone)
	}
	if err := s.open(); err != nil {
		return nil, fmt.Errorf("open the local Teradata in %s: %w", options.Dir, err)
	}
	s.closing, s.shutDown = context.WithCancel(context.Background())
	servers.Store(s.host, s)
	return s, nil
}

func (s *Server) open() (err error) {
	if err = os.MkdirAll(s.options.Dir, 0o755); err != nil {
		return err
	}
	if s.database, err = duck.Open(filepath.Join(s.options.Dir, "teradata.duckdb")); err != nil {
		return err
	}
	if err = errors.Join(s.aside(planWideTables), s.aside(s.loadDictionary)); err == nil {
		s.log, err = os.OpenFile(filepath.Join(s.options.Dir, "querylog.jsonl"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	}
	if err != nil {
		return errors.Join(err, s.database.Close())
	}
	return nil
}

// planWideTables stops DuckDB's search for common subexpressions, whose time grows with the square of a table's columns.
func planWideTables(e engine) error { return e.do("SET disabled_optimizers = 'common_subexpressions'") }

// userZone is the zone in which a session starts.
func (s *Server) userZone() zone.Zone {
	if user := s.catalog.Find(syntax.Name{Database: s.options.User}.Folded()); user != nil && user.Zone != "" {
		return translate.ParseZone(user.Zone)
	}
	return s.zone
}

// Host is the name by which a DSN picks this server. It resolves to nothing outside the driver.
func (s *Server) Host() string { return s.host }

// Close ends every session, rolling back its transaction, and closes the files.
func (s *Server) Close() error {
	if _, open := servers.LoadAndDelete(s.host); !open {
		return nil
	}
	s.shutDown()
	s.mu.Lock()
	sessions := slices.Collect(maps.Values(s.sessions))
	s.mu.Unlock()
	var errs []error
	for _, session := range sessions {
		errs = append(errs, session.Close())
	}
	return errors.Join(append(errs, s.log.Close(), s.database.Close())...)
}

// Split cuts a script into statements at its semicolons, except those in quotes, comments and the bodies of procedures and triggers.
func Split(script string) ([]string, error) { return syntax.Split(script) }
