package hadoop

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

func property(name, value string) string {
	return "<property><name>" + name + "</name><value>" + value + "</value></property>"
}

func configuration(body ...string) string {
	return `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + strings.Join(body, "\n") + "</configuration>"
}

func loadFiles(t *testing.T, files map[string]string) (*Config, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return LoadDir(dir)
}

func TestValues(t *testing.T) {
	t.Setenv("FAIRLEAD_TEST_SET", "here")
	t.Setenv("FAIRLEAD_TEST_EMPTY", "")
	type values = map[string]string
	for name, test := range map[string]struct {
		body string
		want values
	}{
		"last key wins":         {property("a", "1") + property("a", "2"), values{"a": "2"}},
		"final holds":           {"<property><name>a</name><value>1</value><final>true</final></property>" + property("a", "2"), values{"a": "1"}},
		"final is exact":        {"<property><name>a</name><value>1</value><final> true</final></property>" + property("a", "2"), values{"a": "2"}},
		"final without value":   {`<property name="a" final="true"/>` + property("a", "2"), values{}},
		"empty keeps earlier":   {property("a", "1") + property("a", ""), values{"a": "1"}},
		"a space is a value":    {property("a", " "), values{"a": " "}},
		"padded name":           {property("\n  a\t", "1"), values{"a": "1"}},
		"attribute form":        {`<property name="a" value='1 &lt; 2'/><property name="b" value=""/>`, values{"a": "1 < 2", "b": ""}},
		"break in an attribute": {"<property name='a' value='1,\r\n2'/>", values{"a": "1, 2"}},
		"comment and CDATA":     {property("a", "1<!-- x --><![CDATA[<2>]]>"), values{"a": "1<2>"}},
		"nested lists":          {"<configuration>" + property("a", "1") + "</configuration>", values{"a": "1"}},
		"description":           {"<property><description>d</description><value>1</value><name>a</name></property>", values{"a": "1"}},
		"variables":             {property("a", "${b}:${${c}}") + property("b", "x") + property("c", "b"), values{"a": "x:x", "b": "x", "c": "b"}},
		"unbound stops":         {property("a", "${b}${none}${b}") + property("b", "x"), values{"a": "x${none}${b}", "b": "x"}},
		"circular":              {property("a", "${b}") + property("b", "${a}") + property("c", "x${c}"), values{"a": "${b}", "b": "${a}", "c": "x${c}"}},
		"environment": {
			property("a", "${env.FAIRLEAD_TEST_SET} ${env.FAIRLEAD_TEST_EMPTY:-d} [${env.FAIRLEAD_TEST_EMPTY-d}] ${env.FAIRLEAD_TEST_NONE-d}"),
			values{"a": "here d [] d"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			config, err := Parse("site.xml", []byte(configuration(test.body)))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(test.want, config.Map()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestIncludesAndFileOrder(t *testing.T) {
	config, err := loadFiles(t, map[string]string{
		"core-site.xml": configuration(`<property name="fixed" value="core" final="true"/>`, property("open", "core")),
		"yarn-site.xml": configuration(property("fixed", "yarn"), property("open", "yarn"),
			`<xi:include href="parts/one.xml"><xi:fallback>`+property("unused", "x")+`</xi:fallback></xi:include>`,
			`<xi:include href="absent.xml"><xi:fallback>`+property("fallback", "x")+`</xi:fallback></xi:include>`),
		"parts/one.xml": configuration(property("one", "1"), `<xi:include href="two.xml"/>`),
		"parts/two.xml": property("two", "2"),
	})
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"fixed": "core", "open": "yarn", "one": "1", "two": "2", "fallback": "x"}
	if diff := cmp.Diff(want, config.Map()); diff != "" {
		t.Error(diff)
	}
	if two, _ := config.Property("two"); filepath.Base(two.Document.Path) != "two.xml" {
		t.Errorf("two is said to come from %s", two.Document.Path)
	}
}

func TestSyntaxErrorQuotesNoValue(t *testing.T) {
	_, err := Parse("core-site.xml", []byte(configuration("<property><name>password</name><value>a&hunter2</value></property>")))
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v, expected an error without the value", err)
	}
}

func TestRefusals(t *testing.T) {
	for want, text := range map[string]string{
		"holds no XML element":           "",
		"yarn-site.xml:2: malformed XML": "<configuration>\n<property></configuration>",
		"unexpected EOF":                 "<configuration><property>",
		"two attributes":                 `<property name="a" name="b"/>`,
		"needs an xmlns:xi":              `<configuration><xi:include href="other.xml"/></configuration>`,
		"second root":                    "<configuration/><configuration/>",
		"outside the root":               "title\n<configuration/>",
		"very first":                     "\n<?xml version='1.0'?><configuration/>",
		":2: bytes that are not valid":   "<configuration>\n<!-- caf\xe9 --></configuration>",
		`"klingon" is not supported`:     "<?xml version='1.0' encoding='klingon'?><configuration/>",
		"nested deeper":                  strings.Repeat("<a>", MaxDepth+1),
		"includes itself":                configuration(`<xi:include href="yarn-site.xml"/>`),
		"no fallback":                    configuration(`<xi:include href="absent.xml"/>`),
		"only local files":               configuration(`<xi:include href="http://conf.invalid/a.xml"/>`),
		"1000 files":                     configuration(strings.Repeat(`<xi:include href="other.xml"/>`, MaxFiles)),
		"does not start a known entity":  `<!DOCTYPE c [<!ENTITY outer SYSTEM "other.xml">]><c>&outer;</c>`,
		"write it as &amp;":              `<!DOCTYPE c [<!ENTITY a "x"><!ENTITY nested "&a;&a;">]><c>&nested;</c>`,
		"1000000 attributes":             "<c" + strings.Repeat(` a=""`, maxAttributes+1) + "/>",
		"500000 properties":              configuration(strings.Repeat(`<property name="a"/>`, maxProperties+1)),
		"could expand":                   `<!DOCTYPE c [<!ENTITY a "` + strings.Repeat("x", 10_000) + `">]><c>` + strings.Repeat("&a;", 10_000) + "</c>",
	} {
		_, err := loadFiles(t, map[string]string{"yarn-site.xml": text, "other.xml": "<configuration/>"})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Parse("big.xml", make([]byte, MaxSize+1)); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("an oversized file gave %v", err)
	}
}

func TestEditsKeepEveryOtherByte(t *testing.T) {
	const text = "<?xml version=\"1.1\" encoding=\"%s\"?>\r\n<!DOCTYPE configuration [<!ENTITY e \"é\">]>\r\n<configuration><!-- é -->\r\n" +
		"<property><name>a</name><value>%s</value></property>\r\n<property source='value=\"x\"' value = '%s' name=\"b\"/>" +
		"<property name='c' value='&e;'/></configuration>\r\n"
	for name, test := range map[string]struct {
		declared string
		encoding encoding.Encoding
	}{
		"UTF-8":           {"UTF-8", unicode.UTF8},
		"UTF-8 with BOM":  {"utf-8", unicode.UTF8BOM},
		"UTF-16 with BOM": {"UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
		"UTF-16BE":        {"UTF-16BE", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
		"Latin-1":         {"ISO-8859-1", charmap.ISO8859_1},
		"GB2312":          {"GB2312", simplifiedchinese.GBK},
		"Cp1252":          {"Cp1252", charmap.Windows1252},
		"GBK":             {"GBK", simplifiedchinese.GBK},
	} {
		t.Run(name, func(t *testing.T) {
			file := func(a, b string) []byte {
				raw, err := test.encoding.NewEncoder().Bytes(fmt.Appendf(nil, text, test.declared, a, b))
				if err != nil {
					t.Fatal(err)
				}
				return raw
			}
			config, err := Parse("site.xml", file("é1", "2"))
			if err != nil {
				t.Fatal(err)
			}
			if config.Get("a") != "é1" || config.Get("c") != "é" {
				t.Errorf("read %q", config.Map())
			}
			document, a, b := config.Documents[0], config.Properties[0].ValueSpan, config.Properties[1].ValueSpan
			old := string(document.Text)
			got, err := document.Encode([]byte(old[:a.Start] + "30" + old[a.End:b.Start] + "70" + old[b.End:]))
			if err != nil || !bytes.Equal(got, file("30", "70")) {
				t.Errorf("edited to %q, %v", got, err)
			}
			if end := old[document.RootEnd.Start:document.RootEnd.End]; end != "</configuration>" {
				t.Errorf("the root ends with %q", end)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(configuration(property("a", "${b}"), `<property name="b" value='${a}' final="true"/>`)))
	f.Add([]byte("<?xml version='1.0' encoding='latin1'?><!DOCTYPE c [<!ENTITY a 'x'>]><property name='a'><value>&a;\xe9</value></property>"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		if bytes.Contains(bytes.ReplaceAll(raw, []byte{0}, nil), []byte("href")) {
			t.Skip("would read files that the test did not make")
		}
		config, err := Parse("site.xml", raw)
		if err != nil {
			return
		}
		config.Map()
		document := config.Documents[0]
		if again, err := document.Encode(document.Text); err != nil || !bytes.Equal(again, raw) {
			t.Errorf("does not encode back: %q, %v", again, err)
		}
		for _, p := range config.Properties {
			if !p.Unset && (p.ValueSpan.Start > p.ValueSpan.End || p.ValueSpan.End > p.Element.End || p.Element.End > len(document.Text)) {
				t.Errorf("%q has its value at %v in %v", p.Name, p.ValueSpan, p.Element)
			}
		}
	})
}
