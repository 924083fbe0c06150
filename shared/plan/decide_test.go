package plan

import (
	"slices"
	"strings"
	"testing"
	"time"

	"snowferry/shared/column"
	"snowferry/shared/job"
)

type change func(*Facts)

func committed(f *Facts) { f.Source.Token.Value = "2" }

func untracked(f *Facts) {
	committed(f)
	f.Source.Tracked = false
}

func large(f *Facts) {
	f.Target.Rows = smallTarget + 1
	f.Ledger.TargetRows = f.Target.Rows
	f.Checksum = nil
}

func all(changes ...change) change {
	return func(f *Facts) {
		for _, c := range changes {
			c(f)
		}
	}
}

func TestDecideTakesTheCheapestSoundMethod(t *testing.T) {
	set := func(settings string) change { return func(f *Facts) { f.Table = parse(t, settings).Tables[0] } }
	const refill = true
	for _, c := range []struct {
		change change
		method job.Method
		reason string
		refill bool
	}{
		{all(), job.ByToken, "as last time", !refill},
		{large, job.ByToken, "as last time", !refill},
		{set("batch_rows: 10, max_deletes: 1%"), job.ByToken, "as last time", !refill},

		{committed, job.ByChanges, "covers", !refill},
		{func(f *Facts) { f.Source.Token.Value, f.Ledger.Token = "", "" }, job.ByChanges, "covers", !refill},
		{func(f *Facts) { f.Ledger.Rejected = 1 }, job.ByChanges, "covers", !refill},
		{func(f *Facts) { f.Ledger.InSync, f.Ledger.Begun, f.Fingerprints.UnfinishedRows = false, 2, 5 }, job.ByChanges, "covers", !refill},

		{untracked, job.ByCursor, "tracking is off", !refill},
		{func(f *Facts) { f.Now = firstNight.Add(8 * day) }, job.ByCursor, "weekly proof", !refill},
		{func(f *Facts) { f.Source.Created = "later" }, job.ByCursor, "source has been replaced", !refill},
		{func(f *Facts) { f.Source.Kind = View }, job.ByCursor, "not a base table", !refill},
		{all(committed, func(f *Facts) { f.Definition = &Definition{LastDDL: "later"} }), job.ByCursor, "altered", !refill},
		{all(committed, func(f *Facts) { f.Ledger.Pinned = false }), job.ByCursor, "Time Travel", !refill},

		{all(untracked, func(f *Facts) { f.Ledger.Watermark = "" }), job.ByProof, "no watermark", !refill},
		{func(f *Facts) { f.Table.Cursor = "" }, job.ByProof, "no cursor", !refill},
		{set(`where: "id > 5"`), job.ByProof, "settings have changed", !refill},

		{func(f *Facts) { f.Target = TargetFacts{} }, job.ByFullRead, "does not exist", refill},
		{func(f *Facts) { f.Ledger = Entry{} }, job.ByFullRead, "not been loaded", !refill},
		{func(f *Facts) { f.Request.Purpose = Reload }, job.ByFullRead, "asked to", !refill},
		{func(f *Facts) { f.Request.Purpose = Verify }, job.ByFullRead, "verification", !refill},
		{func(f *Facts) { f.Ledger.Comparing = true }, job.ByFullRead, "did not finish comparing", !refill},
		{func(f *Facts) { f.Ledger.Sealed = false }, job.ByFullRead, "did not finish comparing", !refill},
		{func(f *Facts) { f.Target.Zone = "07:00/08:00" }, job.ByFullRead, "time zone", !refill},
		{set(`checks: ["id > 0"]`), job.ByFullRead, "settings have changed", !refill},
		{all(set("deletes: keep"), func(f *Facts) { f.Ledger.KeptRows = 1 }), job.ByFullRead, "keep rows", !refill},
		{func(f *Facts) {
			f.Source.Columns = append(f.Source.Columns, column.NewSource("PAID", "boolean", 0, 0, 0))
		}, job.ByFullRead, "columns or settings", !refill},
		{all(committed, func(f *Facts) { f.Fingerprints = &Fingerprints{Rebuilt: true} }), job.ByFullRead, "fingerprints", !refill},
		// The keys of the unfinished set are lost.
		{func(f *Facts) { f.Ledger.InSync, f.Ledger.Begun = false, 2 }, job.ByFullRead, "fingerprints", !refill},

		{func(f *Facts) { f.Target.Created = "later" }, job.ByFullRead, "target has been replaced", refill},
		{func(f *Facts) { f.Target.Rows-- }, job.ByFullRead, "999 rows", refill},
		{func(f *Facts) { f.Checksum.Sum = "223" }, job.ByFullRead, "checksum", refill},
		{func(f *Facts) { f.Recorded = &job.InSync{AsOf: firstNight.Add(time.Hour)} }, job.ByFullRead, "restore", refill},
		{func(f *Facts) { f.Request.Recovery.OtherWriter = true }, job.ByFullRead, "not those", refill},
		{all(committed, func(f *Facts) { *f.HighestKey++ }), job.ByFullRead, "did not hand out", refill},
	} {
		facts := nextNight(t, "")
		c.change(&facts)
		got, need := Decide(bound(t, facts))
		if need != NeedNothing || got.Method != c.method || !strings.Contains(got.Reason, c.reason) || got.Refill != c.refill {
			t.Errorf("got %+v with the need %q, want %s because of %q, and refill %t", got, need, c.method, c.reason, c.refill)
		}
	}
}

func TestDecideAsksOnlyForTheFactsThatItNeeds(t *testing.T) {
	ofSource := []Need{NeedConstraints, NeedDefinition, NeedSnapshot, NeedFingerprints}
	for name, c := range map[string]struct {
		change change
		want   []Need
	}{
		"small and unchanged": {all(), []Need{NeedChecksum}},
		"large and unchanged": {large, nil},
		"large and altered":   {all(large, func(f *Facts) { f.Target.Altered = "later" }), []Need{NeedChecksum}},
		"large and unchecked": {all(large, func(f *Facts) { f.Ledger.CheckedAt = f.Now.Add(-8 * day) }), []Need{NeedChecksum}},
		"large and changed":   {all(large, committed), ofSource},
		"fingerprints lost":   {all(large, committed, func(f *Facts) { f.Fingerprints = &Fingerprints{} }), append(ofSource, NeedRebuild)},
		"verified":            {func(f *Facts) { f.Request.Purpose = Verify }, []Need{NeedConstraints, NeedSnapshot, NeedFingerprints}},
	} {
		known := nextNight(t, "")
		c.change(&known)
		p := bound(t, known)
		p.Checksum, p.HighestKey, p.Definition, p.Snapshot, p.Fingerprints = nil, nil, nil, nil, nil
		gather := map[Need]func(){
			NeedChecksum:     func() { p.Checksum = &Scan{Tally: loadedTarget} },
			NeedConstraints:  func() { p.HighestKey = known.HighestKey },
			NeedDefinition:   func() { p.Definition = known.Definition },
			NeedSnapshot:     func() { p.Snapshot = known.Snapshot },
			NeedFingerprints: func() { p.Fingerprints = known.Fingerprints },
			NeedRebuild:      func() { p.Fingerprints.Rebuilt = true },
		}
		var got []Need
		for _, need := Decide(p); need != NeedNothing && len(got) <= len(gather); _, need = Decide(p) {
			got = append(got, need)
			gather[need]()
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEachTableIsProvedWeeklyOnADayOfItsOwn(t *testing.T) {
	days := map[time.Weekday]bool{}
	for _, id := range strings.Fields("a b c d e f g h i j k l m n o p q r s t u v w x y z") {
		p := &Plan{Facts: Facts{Work: Work{ID: id}}}
		last, gap := firstNight, time.Duration(0)
		for p.Now = firstNight; p.Now.Before(firstNight.Add(60 * day)); p.Now = p.Now.Add(day) {
			if p.weeklyDue(last) {
				last, gap = p.Now, p.Now.Sub(last)
			}
		}
		if days[last.Weekday()] = true; gap != 7*day {
			t.Errorf("table %s settles on a gap of %s", id, gap)
		}
	}
	if len(days) < 5 {
		t.Errorf("26 tables fall on the days %v", days)
	}
}
