package hadoop

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// maxSubstitutions is Hadoop's own bound on the variables in one value.
const maxSubstitutions = 20

var variable = regexp.MustCompile(`\$\{([^}$ ]+)\}`)

// Config is the result of reading one or more files. The zero value is an empty configuration.
type Config struct {
	// Properties holds every definition in the order read, the overridden ones too.
	Properties []Property
	// Documents holds each file read, followed by those that it includes.
	Documents []*Document

	inForce map[string]int
	final   map[string]bool
	size    int
}

// Load reads files in order. A later definition wins unless an earlier one is final.
func Load(paths ...string) (*Config, error) {
	config := &Config{}
	for _, path := range paths {
		document, err := ReadDocument(path)
		if err != nil {
			return nil, err
		}
		if err := config.parse(document, nil); err != nil {
			return nil, err
		}
	}
	return config, nil
}

// Parse reads raw as if it were the file at path.
func Parse(path string, raw []byte) (*Config, error) {
	document, err := NewDocument(path, raw)
	if err != nil {
		return nil, err
	}
	config := &Config{}
	if err := config.parse(document, nil); err != nil {
		return nil, err
	}
	return config, nil
}

// LoadDir reads the site files that a Hadoop configuration folder has.
func LoadDir(dir string) (*Config, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("the Hadoop configuration folder: %w", err)
	}
	var paths []string
	for _, name := range []string{"core-site.xml", "hdfs-site.xml", "yarn-site.xml"} {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			paths = append(paths, path)
		}
	}
	return Load(paths...)
}

func (c *Config) add(property Property) {
	if c.inForce == nil {
		c.inForce, c.final = map[string]int{}, map[string]bool{}
	}
	if !property.Unset && !c.final[property.Name] {
		c.inForce[property.Name] = len(c.Properties)
	}
	if property.Final {
		c.final[property.Name] = true
	}
	c.Properties = append(c.Properties, property)
}

// Property returns the definition of name that is in force.
func (c *Config) Property(name string) (Property, bool) {
	index, ok := c.inForce[name]
	if !ok {
		return Property{}, false
	}
	return c.Properties[index], true
}

// Get returns a trimmed value with its variables expanded, or "" when there is none.
func (c *Config) Get(name string) string {
	property, _ := c.Property(name)
	return trim(c.Expand(property.Value))
}

// Map returns every value with its variables expanded. Values are not trimmed: to the Capacity Scheduler
// a single space differs from no value.
func (c *Config) Map() map[string]string {
	values := make(map[string]string, len(c.inForce))
	for name, index := range c.inForce {
		values[name] = c.Expand(c.Properties[index].Value)
	}
	return values
}

// maxExpansion keeps variables that refer to long values from multiplying a file's size.
const maxExpansion = 64 << 10

// Expand substitutes from the left and, like Hadoop, stops at the first variable that has no value.
// A value that is circular or past a limit stays as written.
func (c *Config) Expand(raw string) string {
	value := raw
	for range maxSubstitutions {
		match := variable.FindStringSubmatchIndex(value)
		if match == nil {
			return value
		}
		replacement, ok := c.lookup(value[match[2]:match[3]])
		if !ok {
			return value
		}
		if len(value)+len(replacement) > maxExpansion || strings.Contains(replacement, value[match[0]:match[1]]) {
			return raw
		}
		value = value[:match[0]] + replacement + value[match[1]:]
	}
	return raw
}

// lookup resolves a key or one of env.NAME, env.NAME-default and env.NAME:-default.
func (c *Config) lookup(name string) (string, bool) {
	if reference, ok := strings.CutPrefix(name, "env."); ok {
		key, fallback, hasFallback := strings.Cut(reference, "-")
		key, emptyIsUnset := strings.CutSuffix(key, ":")
		if value, set := os.LookupEnv(key); set && (value != "" || !emptyIsUnset) {
			return value, true
		}
		if hasFallback {
			return fallback, true
		}
	}
	property, ok := c.Property(name)
	return property.Value, ok
}
