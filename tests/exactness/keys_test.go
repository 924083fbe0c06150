package exactness

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// key holds the two columns that together tell the rows of a source or a target apart, whichever of them `key` names.
type key struct{ id, code string }

var keyColumns = []string{"id", "code"}

func (k key) String() string { return fmt.Sprintf("(%s %q)", k.id, k.code) }

// literals is in the order of keyColumns.
func (k key) literals() []string { return []string{k.id, quote(k.code)} }

func (k key) condition() string { return "id = " + k.id + " AND code = " + quote(k.code) }

func sorted(of rows) []key {
	return slices.SortedFunc(maps.Keys(of), func(a, b key) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.code, b.code)) })
}

// keying is a value of the setting `key`.
type keying string

const (
	byID           keying = "id"
	byCode         keying = "code"
	byBoth         keying = "id, code"
	byBothReversed keying = "code, id"
)

// raw empties the part that the setting does not name, which is then a value like any other.
func (by keying) raw(k key) key {
	switch by {
	case byID:
		return key{id: k.id}
	case byCode:
		return key{code: k.code}
	}
	return k
}

func (by keying) sameColumns(other keying) bool {
	return by == other || strings.Contains(string(by), ",") && strings.Contains(string(other), ",")
}

// group lists the rows by their raw key.
func (by keying) group(all rows) map[key][]key {
	groups := map[key][]key{}
	for _, k := range sorted(all) {
		groups[by.raw(k)] = append(groups[by.raw(k)], k)
	}
	return groups
}

// has reports whether some row has the raw key of k.
func (by keying) has(all rows, k key) bool { return by.group(all)[by.raw(k)] != nil }

// draw picks from few enough keys that deleted ones come back, and many differ only by case or blanks.
func (by keying) draw(random *rand.Rand) key {
	k := key{strconv.Itoa(random.IntN(10)), pick(random, "ab", "AB", "aB", "ab ", "ab  ", " ab")}
	switch by {
	case byID:
		k.id = strconv.Itoa(random.IntN(60) - 5)
	case byCode:
		k.code = pick(random, "", "x", "X", "é", "É", "'", "東", "1", "01", "%") + k.code
	}
	return k
}
