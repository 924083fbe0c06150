package job

import (
	"maps"
	"reflect"
	"slices"
	"testing"
)

func TestResultsLeadThroughThePhases(t *testing.T) {
	for name, c := range map[string]struct {
		results []Result
		want    []Phase
	}{
		"an unchanged table":  {[]Result{Complete}, []Phase{Finished}},
		"an empty change set": {[]Result{NoRows, Complete}, []Phase{Write, Finished}},
		"a delta in two batches": {
			[]Result{Ended, Ended, More, Ended, Ended, More, PostApplyDue, Complete},
			[]Phase{Unload, Compare, Compare, Check, Write, Write, RunPostApply, Finished},
		},
		"a first load": {
			[]Result{Ended, Ended, Ended, Ended, ChecksumDue, Complete},
			[]Phase{Unload, Compare, Check, Write, Seal, Finished},
		},
		"a verification":        {[]Result{Ended, Ended, EveryRowCompared, Ended, Complete}, []Phase{Unload, Compare, FindOrphans, Check, Finished}},
		"a late member":         {[]Result{RelinkDue, Ended, Ended, Complete}, []Phase{Relink, Check, Write, Finished}},
		"a restart, and a stop": {[]Result{Ended, Waiting, Restart, Stopped}, []Phase{Unload, Unload, Find, Finished}},
	} {
		j := Job{}.Opened()
		for i, result := range c.results {
			var err error
			if j, err = j.After(result); err != nil || j.Phase != c.want[i] || j.Next != j.Phase.Step() {
				t.Fatalf("%s: result %d led to %s in %s (%v), want %s", name, i+1, j.Phase, j.Next, err, c.want[i])
			}
		}
	}
}

func TestNoRowIsWrittenUnchecked(t *testing.T) {
	for from, phase := range phases {
		for result, next := range phase.next {
			if next == Write && from != Check && result != NoRows {
				t.Errorf("%s leads to %s by %s", from, Write, result)
			}
		}
	}
	if _, err := (Job{Phase: Compare}).After(Complete); err == nil {
		t.Errorf("%s can end a table", Compare)
	}
}

func TestEveryPhaseLiesBetweenFindAndFinished(t *testing.T) {
	reachable := func(from Phase) []Phase {
		found := []Phase{from}
		for i := 0; i < len(found); i++ {
			for next := range maps.Values(phases[found[i]].next) {
				if !slices.Contains(found, next) {
					found = append(found, next)
				}
			}
		}
		return found
	}
	for phase := range phases {
		if !slices.Contains(reachable(Find), phase) || !slices.Contains(reachable(phase), Finished) {
			t.Errorf("%s is not on a way from %s to %s", phase, Find, Finished)
		}
	}
}

func TestWaitsGrowToALimitAndProgressEndsThem(t *testing.T) {
	j := Job{Phase: Unload, Progress: Progress{Claim: "c", Scanning: true}}
	for _, want := range []int{5, 10, 15} {
		if j, _ = j.After(Waiting); j.WaitSeconds != want || !j.Progress.Scanning {
			t.Fatalf("got %+v, want a wait of %d", j, want)
		}
	}
	j.Waits = 1000
	if j, _ = j.After(Waiting); j.WaitSeconds != 300 {
		t.Errorf("the longest wait is %d", j.WaitSeconds)
	}
	if j, _ = j.After(Ended); j.Waits+j.WaitSeconds != 0 || j.Progress != (Progress{Claim: "c"}) {
		t.Errorf("got %+v", j)
	}
}

func TestARestartForgetsOnlyThePlan(t *testing.T) {
	before := Job{Phase: Write, Progress: Progress{Claim: "c", Staged: true}, Recovery: Recovery{Splits: 1}, Outcome: Outcome{Changes: Changes{Inserted: 3}}}
	want := Job{Phase: Find, Next: ComputeDelta, Recovery: before.Recovery, Outcome: before.Outcome}
	if got, err := before.After(Restart); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTheStatusFollowsWhatWasDone(t *testing.T) {
	for _, c := range []struct {
		outcome Outcome
		want    Status
	}{
		{Outcome{Extracted: 5}, Unchanged},
		{Outcome{Changes: Changes{Deleted: 1}}, Loaded},
		{Outcome{Changes: Changes{Filled: 1}}, Loaded},
		{Outcome{Changes: Changes{Relinked: 1}}, Loaded},
		{Outcome{Verification: &Verification{Tallies: Tallies{Kept: 1, Pending: 1}}}, Equal},
		{Outcome{Verification: &Verification{Tallies: Tallies{Duplicates: 1}}}, Different},
		{Outcome{Verification: &Verification{Totals: []string{"amount"}}}, Different},
		{Outcome{Verification: &Verification{NoTarget: true}}, Different},
	} {
		if got, _ := (Job{Phase: Check, Outcome: c.outcome}).After(Complete); got.Outcome.Status != c.want {
			t.Errorf("%+v ended %s, want %s", c.outcome, got.Outcome.Status, c.want)
		}
	}
}

func TestARepairLoadsOnceBetweenTwoComparisons(t *testing.T) {
	differs := &Verification{Tallies: Tallies{Missing: 1}}
	j := Job{Request: Request{Verify: &Verify{Repair: true}}, Phase: Check}
	result := j.Verified(differs)
	if j, _ = j.After(result); j.Phase != Find || j.Comparing() {
		t.Fatalf("after the first comparison: %+v", j)
	}
	j.Phase = Write
	if j, _ = j.After(Complete); j.Phase != Find || !j.Comparing() {
		t.Fatalf("after the load: %+v", j)
	}
	if result := j.Verified(differs); result != Complete || j.Outcome.Found == nil || j.Outcome.Verification == nil {
		t.Errorf("the second comparison ended as %s: %+v", result, j)
	}
}

func TestAPayloadOfFormat1StartsAfresh(t *testing.T) {
	changes := Changes{Inserted: 2, Batches: 1}
	old := Job{Request: Request{Format: 1, Table: "orders"}, Next: Apply, Waits: 3, Outcome: Outcome{Method: ByCursor, Changes: changes}}
	want := Job{Request: Request{Format: Format, Table: "orders"}, Phase: Find, Outcome: Outcome{Changes: changes}}
	if got := old.Opened(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
