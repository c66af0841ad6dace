package main

import (
	"encoding/json"
	"encoding/xml"
	"maps"
	"strings"
	"testing"
)

func TestPluginConfigPrintsTheSameSettingsAsXMLAndJSON(t *testing.T) {
	for version, expectedListCount := range map[string]int{"3.3.6": 2, "3.3.6-amzn-1": 2, "3.4": 1, "3.4.2": 1, "3.5.0": 0, "3.10.0": 0} {
		stdout, stderr, code := fairlead(t, "plugin-config", "--hadoop", version, "--output", "json")
		var files map[string]map[string]string
		if err := json.Unmarshal([]byte(stdout), &files); err != nil || code != 0 {
			t.Fatalf("%s: code %d, error %v, stderr %s", version, code, err, stderr)
		}
		if len(files) != 2 || len(files["yarn-site.xml"]) != 2 || len(files["capacity-scheduler.xml"]) == 0 {
			t.Fatalf("%s: got %v", version, files)
		}
		expected := files["yarn-site.xml"]
		maps.Copy(expected, files["capacity-scheduler.xml"])

		stdout, _, _ = fairlead(t, "plugin-config", "--hadoop", version)
		var document struct {
			Properties []struct {
				Name  string `xml:"name"`
				Value string `xml:"value"`
			} `xml:"property"`
		}
		if err := xml.Unmarshal([]byte("<configuration>"+stdout+"</configuration>"), &document); err != nil {
			t.Fatalf("%s: %v\n%s", version, err, stdout)
		}
		actual := map[string]string{}
		for _, property := range document.Properties {
			actual[property.Name] = property.Value
		}
		if !maps.Equal(actual, expected) || strings.Count(stdout, "append this value") != expectedListCount {
			t.Errorf("%s: expected %v, of which %d are lists, in:\n%s", version, expected, expectedListCount, stdout)
		}
	}
}

func TestPluginConfigRejectsUnsupportedVersions(t *testing.T) {
	for version, expected := range map[string]string{
		"":                       "with --hadoop",
		"2.10.2":                 "needs Hadoop 3.3 or later",
		"3.2.4":                  "needs Hadoop 3.3 or later",
		"3.1.1.7.1.9.0-387":      "needs Hadoop 3.3 or later",
		"4.0.0":                  "supports Hadoop 3",
		"3":                      "not a Hadoop version",
		"3.4.x":                  "not a Hadoop version",
		"latest":                 "not a Hadoop version",
		"3.99999999999999999999": "not a Hadoop version",
	} {
		stdout, stderr, code := fairlead(t, "plugin-config", "--hadoop", version)
		if code != 1 || stdout != "" || !strings.Contains(stderr, expected) {
			t.Errorf("%q: code %d, stdout %q, stderr %q", version, code, stdout, stderr)
		}
	}
}
