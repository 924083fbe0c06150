package teradata

import (
	"context"
	"slices"

	"snowferry/shared/config"
	"snowferry/shared/plan"
	"snowferry/shared/resultset"
)

// CompressesExactly tries whether text that differs from a compressed value only in case or trailing blanks is
// stored as it is. The manuals do not say, and Teradata compares such text as equal.
func (s *Session) CompressesExactly(ctx context.Context) (bool, error) {
	table := Name(config.TargetName{Name: plan.WorkPrefix + "compress_" + plan.Attempt()})
	err := s.Exec(ctx, "CREATE MULTISET VOLATILE TABLE "+table+" (n INTEGER, a "+textType(2).Definition()+" COMPRESS ('', 'a')) PRIMARY INDEX (n) ON COMMIT PRESERVE ROWS")
	if err != nil {
		return false, err
	}
	given := []string{"a ", "A", " "}
	var stored []string
	var r request
	for _, text := range given {
		r.run("INSERT INTO " + table + " VALUES (1, " + Literal(text) + ")")
	}
	r.each("SELECT a FROM "+table, func(row resultset.Row) error {
		stored = append(stored, row.Named("a"))
		return nil
	})
	err = s.send(ctx, r)
	slices.Sort(given)
	slices.Sort(stored)
	return slices.Equal(stored, given), err
}
