package exactness

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The product has no switch for the proof, so this test builds a copy that takes the rows past the
// watermark for the whole change set. That leaves a plain cursor loader.
func TestHistoriesFailWithoutTheProof(t *testing.T) {
	if !*full {
		t.Skip("it builds the product again: run with -full")
	}
	const judgement = "case err == nil && !proved:"
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	original, err := filepath.Abs("../../shared/delta/find.go")
	check(err)
	code, err := os.ReadFile(original)
	check(err)
	if strings.Count(string(code), judgement) != 1 {
		t.Fatalf("%s no longer has the line %q: point this test at where the proof is judged", original, judgement)
	}
	unproved, overlay := filepath.Join(t.TempDir(), "find.go"), filepath.Join(t.TempDir(), "overlay.json")
	check(os.WriteFile(unproved, []byte(strings.Replace(string(code), judgement, "case err == nil && !proved && p.Method != job.ByCursor:", 1)), 0o600))
	replacements, err := json.Marshal(map[string]map[string]string{"Replace": {original: unproved}})
	check(err)
	check(os.WriteFile(overlay, replacements, 0o600))

	output, err := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet=off", "-failfast", "-run", "^TestRandomHistoriesMatchTheModel$", ".", "-histories", "40").CombinedOutput()
	if err == nil || !strings.Contains(string(output), differsFromModel) {
		t.Fatalf("without the proof the histories should leave a wrong target, but gave %v:\n%s", err, output)
	}
}
