package connect

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/config"
)

const maxKrb5Files = 100

// includedName is MIT Kerberos's rule for the files that includedir reads.
var includedName = regexp.MustCompile(`^([\w-]+|[^.].*\.conf)$`)

// loadRealms reads krb5.conf as distributions ship it. The library ignores includes, keeps only one copy of
// a section, and refuses dns_canonicalize_hostname = fallback, a setting that it would not use anyway.
func loadRealms(path string) (realms *config.Config, err error) {
	defer func() {
		if recover() != nil { // The library panics on a realm that is written on one line.
			realms, err = nil, fmt.Errorf("%s: a realm is malformed; put each of its settings and its closing brace on a line of its own", path)
		}
	}()
	merged := krb5Sections{lines: map[string][]string{}}
	if err := merged.read(path); err != nil {
		return nil, err
	}
	var text strings.Builder
	for _, section := range slices.Sorted(maps.Keys(merged.lines)) {
		text.WriteString(section + "\n" + strings.Join(merged.lines[section], "\n") + "\n")
	}
	realms, err = config.NewFromString(text.String())
	if _, harmless := errors.AsType[config.UnsupportedDirective](err); err != nil && !harmless {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return realms, nil
}

type krb5Sections struct {
	lines map[string][]string
	files int
}

func (k *krb5Sections) read(path string) error {
	if k.files++; k.files > maxKrb5Files {
		return fmt.Errorf("%s: more than %d files are included", path, maxKrb5Files)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	section := ""
	for line := range strings.Lines(string(content)) {
		line = strings.TrimSpace(line)
		switch directive, argument, _ := strings.Cut(line, " "); {
		case directive == "include":
			err = k.read(strings.TrimSpace(argument))
		case directive == "includedir":
			err = k.readDir(strings.TrimSpace(argument))
		case strings.HasPrefix(line, "["):
			section = line
		case section != "" && !strings.HasPrefix(line, "dns_canonicalize_hostname"):
			k.lines[section] = append(k.lines[section], line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (k *krb5Sections) readDir(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if includedName.MatchString(entry.Name()) && !entry.IsDir() {
			if err := k.read(filepath.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}
