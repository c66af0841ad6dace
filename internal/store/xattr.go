package store

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

// maxXattrSize is Linux's bound on one attribute's value, and on a list of names.
const maxXattrSize = 64 << 10

// readXattrs returns a file's extended attributes, among them its POSIX ACL and SELinux label.
func readXattrs(path string) (map[string][]byte, error) {
	buffer := make([]byte, maxXattrSize)
	size, err := unix.Listxattr(path, buffer)
	if errors.Is(err, unix.ENOTSUP) {
		return map[string][]byte{}, nil
	} else if err != nil {
		return nil, err
	}
	values := map[string][]byte{}
	for name := range strings.SplitSeq(string(buffer[:size]), "\x00") {
		// The kernel derives the integrity attributes from the content.
		if name == "" || name == "security.ima" || name == "security.evm" {
			continue
		}
		if size, err = unix.Getxattr(path, name, buffer); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		values[name] = bytes.Clone(buffer[:size])
	}
	return values, nil
}

// copyXattrs gives target exactly the attributes of source, without an ACL inherited from its directory.
func copyXattrs(source, target string) error {
	expected, err := readXattrs(source)
	if err != nil {
		return err
	}
	present, err := readXattrs(target)
	if err != nil {
		return err
	}
	for name, value := range expected {
		if current, found := present[name]; !found || !bytes.Equal(current, value) {
			if err := unix.Setxattr(target, name, value, 0); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	const aclName = "system.posix_acl_access"
	if present[aclName] != nil && expected[aclName] == nil {
		return unix.Removexattr(target, aclName)
	}
	return nil
}
