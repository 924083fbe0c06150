package advance

import (
	"encoding/json"
	"testing"

	"snowferry/shared/config"
	"snowferry/shared/fault"
)

func FuzzParseInput(f *testing.F) {
	f.Add(`{"tables": ["a"], "verify": {"against": "b"}}`)
	f.Add(`{"detail-type": "snowferry.run", "detail": {"wave": 1}}`)
	f.Add(`{"detail-type": "Object Created", "source": "aws.s3", "detail": {"object": {"key": "triggers/a.b"}}}`)
	cfg := &config.Config{Tables: []config.Table{{Name: "a"}}}
	f.Fuzz(func(t *testing.T, input string) {
		request, marker, err := parseInput(json.RawMessage(input))
		if err != nil {
			if fault.KindOf(err) != fault.BadEvent {
				t.Fatalf("%v is not a BadEvent", err)
			}
			return
		}
		if len(markedTables(cfg, marker)) > 1 {
			t.Fatalf("%q names several tables", marker)
		}
		again, _ := json.Marshal(request)
		if _, _, err := parseInput(again); err != nil {
			t.Fatalf("%s was read as %s, which is refused: %v", input, again, err)
		}
	})
}
