package limit

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestJSONLimits(t *testing.T) {
	limits := JSON{MaxBytes: 2 << 20, MaxRecordBytes: 1 << 20, MaxValues: 200, MaxItems: 3}
	nest := func(depth int) string { return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) }
	for name, test := range map[string]struct{ text, expectedError string }{
		"items at the limit":         {`{"a":[1,2,3],"b":[1,2,3],"c":"[,,,\"{,,,\\"}`, ""},
		"too many items":             {`{"a":"\\","b":[1,2,3,4]}`, "limit of 3 items"},
		"too many keys":              {`{"a":1,"b":1,"c":1,"d":1}`, "limit of 3 items"},
		"depth at the limit":         {nest(MaxDepth), ""},
		"too deep":                   {nest(MaxDepth + 1), "limit of 100"},
		"too many values":            {`{"a":[` + nest(90) + "," + nest(90) + "," + nest(90) + "]}", "limit of 200 values"},
		"a series of records":        {strings.Repeat(nest(90)+"\n", 2500), ""},
		"an array of records":        {"[" + strings.Repeat(nest(90)+",", 2500) + "{}]", ""},
		"a later array is a record":  {"[{}] [{},{},{},{}]", "limit of 3 items"},
		"a large record":             {`{"a":"` + strings.Repeat("x", 3<<19) + `"}`, "record is larger than the limit of 1 MiB"},
		"too much white space":       {strings.Repeat(" ", 2<<20+1), "limit of 2 MiB"},
		"brackets that do not match": {"]]}}", ""},
	} {
		for _, source := range []io.Reader{strings.NewReader(test.text), iotest.OneByteReader(strings.NewReader(test.text))} {
			got, err := limits.ReadAll(source)
			if test.expectedError == "" && (err != nil || string(got) != test.text) {
				t.Errorf("%s: got %.80q, %v", name, got, err)
			} else if test.expectedError != "" && (err == nil || !strings.Contains(err.Error(), test.expectedError)) {
				t.Errorf("%s: got %v, expected %q", name, err, test.expectedError)
			}
		}
	}
}

func TestIndentationIsDropped(t *testing.T) {
	limits := JSON{MaxBytes: 4 << 20, MaxRecordBytes: 1 << 20, MaxValues: 10, MaxItems: 10}
	got, err := limits.ReadAll(strings.NewReader(`{"a  b": ` + strings.Repeat(" \r\n\t", 1<<19) + "1  2}"))
	if expected := `{"a  b": 1 2}`; err != nil || string(got) != expected {
		t.Errorf("got %.80q, %v; expected %q", got, err, expected)
	}
}
