package bulkload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// maxHeldBytes bounds the decoded pages held at once. Making rows needs a page of every column,
// and a writer may make each page as long as its row group.
const maxHeldBytes = 32 << 20

// column yields one column's cells in order.
type column interface {
	// appendNext appends the next cell's text and gives its length.
	appendNext(text []byte) ([]byte, cellLength, error)
	close()
}

// parquetReader walks a spooled file's rows.
type parquetReader struct {
	spool, spill *tempFile
	file         *parquet.File
	formats      []cellFormat

	nextGroup int
	rowsLeft  int64
	columns   []column
}

func openParquet(ctx context.Context, file File) (_ *parquetReader, err error) {
	r := &parquetReader{}
	defer func() {
		if err != nil {
			r.close()
		}
	}()
	defer recoverDamage(&err)
	if r.spool, err = newTempFile(); err != nil {
		return nil, err
	}
	if err := r.spool.download(ctx, file); err != nil {
		return nil, err
	}
	if r.file, err = parquet.OpenFile(r.spool, file.Size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
		return nil, err
	}
	for i, field := range r.file.Schema().Fields() {
		format, err := formatOf(field)
		if err != nil {
			return nil, r.inColumn(i, err)
		}
		r.formats = append(r.formats, format)
	}
	if r.formats == nil {
		return nil, errors.New("it has no columns")
	}
	return r, nil
}

// recoverDamage turns the Parquet library's panics, which some damaged files cause, into an error.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the file is damaged: %v", cause)
	}
}

// inColumn never wraps io.EOF, so a column that ends early cannot pass for the end of the file.
func (r *parquetReader) inColumn(i int, err error) error {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("column %q: %w", r.file.Schema().Fields()[i].Name(), err)
}

// nextRow returns the columns, from each of which the caller must take one cell, or io.EOF.
func (r *parquetReader) nextRow(ctx context.Context) ([]column, error) {
	for r.rowsLeft <= 0 {
		r.closeGroup()
		if r.nextGroup == len(r.file.RowGroups()) {
			return nil, io.EOF
		}
		if err := r.openGroup(ctx, r.nextGroup); err != nil {
			return nil, err
		}
		r.nextGroup++
	}
	r.rowsLeft--
	return r.columns, nil
}

// openGroup reads the smaller columns in place and spills the rest, one at a time.
func (r *parquetReader) openGroup(ctx context.Context, index int) (err error) {
	group, described := r.file.RowGroups()[index], r.file.Metadata().RowGroups[index].Columns
	r.rowsLeft = group.NumRows()
	order := make([]int, len(r.formats))
	for i, chunk := range group.ColumnChunks() {
		order[i] = i
		r.columns = append(r.columns, &pagedColumn{pages: pagesOf(chunk, &described[i]), format: r.formats[i]})
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(decodedSize(&described[a]), decodedSize(&described[b])) })
	var held int64
	for _, i := range order {
		if held += decodedSize(&described[i]); held <= maxHeldBytes {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if r.spill == nil {
			if r.spill, err = newTempFile(); err != nil {
				return err
			}
		}
		spilled, err := r.spill.spill(r.columns[i], r.rowsLeft)
		if err != nil {
			return r.inColumn(i, err)
		}
		r.columns[i].close()
		r.columns[i] = spilled
	}
	return nil
}

// decodedSize allows for what decoding adds to each value: a null flag, and an index or offset.
func decodedSize(chunk *format.ColumnChunk) int64 {
	return chunk.MetaData.TotalUncompressedSize + 5*chunk.MetaData.NumValues
}

func (r *parquetReader) closeGroup() {
	for _, column := range r.columns {
		column.close()
	}
	r.spill.close()
	r.columns = nil
	r.spill = nil
}

func (r *parquetReader) close() {
	r.closeGroup()
	r.spool.close()
}

// pagedColumn reads cells from the file, a page at a time.
type pagedColumn struct {
	format cellFormat
	pages  pageSource
	page   parquet.Page
	values parquet.ValueReader
	buffer [128]parquet.Value
	// unread points into page, which is therefore kept until unread is empty.
	unread []parquet.Value
}

func (c *pagedColumn) appendNext(text []byte) ([]byte, cellLength, error) {
	if len(c.unread) == 0 {
		if err := c.refill(); err != nil {
			return text, null, err
		}
	}
	value := &c.unread[0]
	c.unread = c.unread[1:]
	if value.IsNull() {
		return text, null, nil
	}
	longer, err := c.format.append(text, value)
	return longer, cellLength(len(longer) - len(text)), err
}

func (c *pagedColumn) refill() error {
	for {
		if c.page != nil {
			count, err := c.values.ReadValues(c.buffer[:])
			if err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			if c.unread = c.buffer[:count]; count > 0 {
				return nil
			}
			parquet.Release(c.page)
			c.page = nil
			c.values = nil
			clear(c.buffer[:])
		}
		page, err := c.pages.ReadPage()
		if err != nil {
			return err
		}
		c.page = page
		c.values = page.Values()
	}
}

func (c *pagedColumn) close() {
	parquet.Release(c.page)
	pages := c.pages
	*c = pagedColumn{} // so that nothing here keeps the page from being collected
	pages.Close()
}
