package teradata

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"snowferry/local/teradata/internal/translate"
)

// host answers the translator's questions about the server.
type host struct{ server *Server }

func (h host) QueryLog() string { return h.server.log.Name() }

func (h host) Number(sql string) (number int64, err error) {
	err = h.server.aside(func(e engine) error {
		rows, err := e.rows(context.Background(), "SELECT CAST("+sql+" AS BIGINT)")
		if err == nil {
			number, _ = rows[0][0].(int64) // NULL counts as zero
		}
		return err
	})
	return number, err
}

func (h host) Sessions() []int {
	h.server.mu.Lock()
	defer h.server.mu.Unlock()
	return slices.Sorted(maps.Keys(h.server.sessions))
}

// Files passes over, as NOS does, each file that it cannot read or that is unlike the first.
func (h host) Files(bucket, prefix string) (files translate.FileSet, err error) {
	if h.server.options.Objects == nil {
		return files, errors.New("this system has no object store")
	}
	paths, err := h.server.options.Objects.Files(bucket, prefix)
	if err != nil {
		return files, err
	}
	var first parquetFile
	err = h.server.aside(func(e engine) error {
		for _, path := range paths {
			file, readable := describeParquet(e, path)
			if !readable || file.rows == 0 {
				continue
			}
			if files.Paths == nil {
				first, files.Columns = file, file.columns
			}
			if file.codec == first.codec && slices.Equal(file.columns, first.columns) {
				files.Paths, files.Rows = append(files.Paths, path), files.Rows+file.rows
			}
		}
		return nil
	})
	return files, err
}

type parquetFile struct {
	columns []translate.FileColumn
	codec   format.CompressionCodec
	rows    int64
}

func describeParquet(e engine, path string) (file parquetFile, readable bool) {
	footer, err := readFooter(path)
	if err != nil {
		return file, false
	}
	file.rows = footer.NumRows
	var codecs []format.CompressionCodec
	for _, group := range footer.RowGroups {
		for _, chunk := range group.Columns {
			codecs = append(codecs, chunk.MetaData.Codec)
		}
	}
	if len(slices.Compact(codecs)) != 1 {
		return file, false
	}
	file.codec = codecs[0]
	columns, err := e.rows(context.Background(), "SELECT name, coalesce(duckdb_type, ''), coalesce(num_children, 0) > 0 FROM parquet_schema("+translate.FilePath(path)+") OFFSET 1")
	if err != nil {
		return file, false
	}
	for _, column := range columns {
		if nested := column[2].(bool); nested {
			return file, false
		}
		file.columns = append(file.columns, translate.FileColumn{Name: column[0].(string), Type: column[1].(string)})
	}
	return file, file.codec == format.Snappy || file.codec == format.Uncompressed
}

func readFooter(path string) (*format.FileMetaData, error) {
	content, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	info, err := content.Stat()
	if err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(content, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	return file.Metadata(), nil
}

// logRequest adds a row to DBC.QryLogV. Elapsed time stands for CPU time, and rows for I/O and spool.
func (s *session) logRequest(start time.Time, elapsed time.Duration, rows int64, failure error) {
	const rowsPerBlock, bytesPerRow = 1000, 100
	entry := translate.LogEntry{
		QueryBand:     s.queryBand(),
		SessionID:     s.id,
		StartTime:     start.UnixMicro(),
		FirstRespTime: s.server.options.Now().UnixMicro(),
		AMPCPUTime:    s.working.Seconds(),
		ParserCPUTime: max(0, elapsed-s.working-s.waiting).Seconds(),
		TotalIOCount:  1 + rows/rowsPerBlock,
		SpoolUsage:    rows * bytesPerRow,
	}
	if failure != nil {
		entry.ErrorCode = int(asRefusal(failure).Code)
	}
	_ = json.NewEncoder(s.server.log).Encode(entry) // the request has taken effect, whether or not it can be logged
}
