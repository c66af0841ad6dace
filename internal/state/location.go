package state

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fairlead/internal/connect"
	"fairlead/internal/folder"
)

// Locate returns the folder at a path or hdfs:// URL. Without one it is the cluster's own, in the user's
// state directory, so that two clusters never share a journal.
func Locate(location string, cluster *connect.Cluster) (folder.Folder, error) {
	switch {
	case strings.HasPrefix(location, "hdfs://"):
		client, dir, err := cluster.HDFS(location)
		return folder.HDFS(client, location, dir), err
	case strings.Contains(location, "://"):
		scheme, _, _ := strings.Cut(location, "://") // The rest may hold a password.
		return nil, fmt.Errorf("the state folder at %s:// is neither a local path nor an hdfs:// URL", scheme)
	case location != "":
		return folder.Local(location)
	}

	base := os.Getenv("XDG_STATE_HOME")
	if base == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, fmt.Errorf("no default state folder: %w; give --state", err)
		}
		base = filepath.Join(home, ".local", "state")
	}
	var addresses []string
	for _, endpoint := range cluster.RM.Endpoints() {
		addresses = append(addresses, string(endpoint))
	}
	return folder.Local(filepath.Join(base, "fairlead", folderName(addresses)))
}

// folderName is the same for the same ResourceManagers in any order.
func folderName(addresses []string) string {
	_, first, _ := strings.Cut(strings.ToLower(slices.Min(addresses)), "://")
	first = strings.TrimSuffix(first, "/ws/v1/cluster")
	return cmp.Or(strings.Trim(regexp.MustCompile(`[^a-z0-9.-]+`).ReplaceAllString(first, "_"), "_."), "cluster")
}
