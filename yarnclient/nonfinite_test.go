package yarnclient

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestNonFiniteNumbersAreRead(t *testing.T) {
	expectedQueues, err := resolvedQueues(strings.NewReader(strings.Replace(capacityReply, `"absoluteCapacity":25`, `"absoluteCapacity":0`, 1)))
	if err != nil {
		t.Fatal(err)
	}
	expectedApps, err := twinApps(strings.NewReader(appsReply))
	if err != nil {
		t.Fatal(err)
	}
	for _, word := range []string{"NaN", "INF", "-INF", "Infinity", "-Infinity"} {
		for _, value := range []string{word, `"` + word + `"`} {
			decodes(t, resolvedQueues, strings.Replace(capacityReply, `"absoluteCapacity":25`, `"normalizedWeight":`+value+`,"absoluteCapacity":`+value, 1), expectedQueues)
			decodes(t, twinApps, strings.ReplaceAll(appsReply, `"user":`, `"queueUsagePercentage":`+value+`,"progress":`+value+`,"user":`), expectedApps)
		}
	}
}

func TestOnlyBareNonFiniteNumbersAreQuoted(t *testing.T) {
	const unchanged = `{"NaN":"\":NaN,","a":"\\","b":-1e-5,"c":Nan,"d":`
	text, expected := strings.Repeat(unchanged+`[NaN,-Infinity]}`, 500)+"INF", strings.Repeat(unchanged+`["NaN","-Infinity"]}`, 500)+`"INF"`
	for _, body := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
		if got, err := io.ReadAll(quoteNonFinite(body)); err != nil || string(got) != expected {
			t.Errorf("got %.200s, %v", got, err)
		}
	}
}
