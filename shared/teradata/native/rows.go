package native

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"strings"
)

// rows walks a request's results.
type rows struct {
	ctx     context.Context
	session *session
	handle  uint64

	activityCount uint64
	columns       columns
	// The library cannot tell whether another result follows without moving to it, so the
	// answer is kept from HasNextResultSet for NextResultSet: nil, io.EOF or a failure.
	moved   bool
	moveErr error
}

type columns struct {
	Names []string `json:"ColumnName"`
	Types []string `json:"TypeName"`
}

var _ interface {
	driver.RowsNextResultSet
	driver.RowsColumnTypeDatabaseTypeName
} = (*rows)(nil)

func (r *rows) Columns() []string                       { return r.columns.Names }
func (r *rows) ColumnTypeDatabaseTypeName(i int) string { return r.columns.Types[i] }
func (r *rows) Close() error                            { return r.session.closeResults(r.handle) }

func (r *rows) describe() error {
	count, text, err := r.session.describe(r.handle)
	r.activityCount = count
	r.columns = columns{}
	if err != nil || text == "" {
		return err
	}
	if json.Unmarshal([]byte(text), &r.columns) != nil || len(r.columns.Names) != len(r.columns.Types) {
		return errors.New("the Teradata library described a result in an unknown form")
	}
	return nil
}

func (r *rows) HasNextResultSet() bool {
	if !r.moved {
		var more bool
		r.moved = true
		if more, r.moveErr = r.session.nextResult(r.ctx, r.handle); r.moveErr == nil && !more {
			r.moveErr = io.EOF
		}
	}
	return !errors.Is(r.moveErr, io.EOF)
}

func (r *rows) NextResultSet() error {
	if r.HasNextResultSet(); r.moveErr != nil {
		return r.moveErr
	}
	r.moved = false
	return r.describe()
}

func (r *rows) Next(row []driver.Value) error {
	if r.moved || len(r.columns.Names) == 0 {
		return io.EOF
	}
	text, err := r.session.fetch(r.ctx, r.handle)
	if err != nil {
		return err
	}
	if text == "" {
		return io.EOF
	}
	var cells []json.RawMessage
	if json.Unmarshal([]byte(text), &cells) != nil || len(cells) != len(row) {
		return errors.New("the Teradata library returned a row that does not match its columns")
	}
	for i, cell := range cells {
		// The decoder's error is left out, because it may quote the value.
		if row[i], err = decodeCell(r.columns.Types[i], cell); err != nil {
			return fmt.Errorf("the Teradata library returned a value for column %q that is not a %s", r.columns.Names[i], r.columns.Types[i])
		}
	}
	return nil
}

func decodeCell(typeName string, cell json.RawMessage) (driver.Value, error) {
	if string(cell) == "null" {
		return nil, nil
	}
	switch typeName {
	case "BYTEINT", "SMALLINT", "INTEGER":
		return decodeAs[int64](cell)
	case "FLOAT":
		return decodeAs[float64](cell)
	case "BYTE", "VARBYTE", "BLOB":
		return decodeAs[[]byte](cell)
	}
	if cell[0] == '"' {
		return decodeAs[string](cell)
	}
	// Teradata documents NUMBER as a JSON number, though its sample shows a string.
	if !strings.ContainsAny(string(cell), "eE") {
		return string(cell), nil
	}
	number, ok := new(big.Rat).SetString(string(cell))
	if !ok {
		return nil, errors.New("not a number")
	}
	digits, _ := number.FloatPrec()
	return number.FloatString(digits), nil
}

func decodeAs[T any](cell json.RawMessage) (driver.Value, error) {
	var value T
	err := json.Unmarshal(cell, &value)
	return value, err
}
