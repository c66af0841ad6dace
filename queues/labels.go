package queues

import (
	"strings"

	"fairlead/yarnclient"
)

// MixPrefix starts the name of a label by which the first version gave one node its own mix of containers. No request names such a label.
const MixPrefix = PoolPrefix + "node-"

// IsMix reports whether a node label is one of those.
func IsMix(label string) bool { return strings.HasPrefix(label, MixPrefix) }

// IsPool reports whether a node label was made by the first version of fairlead, and is to be migrated away.
func IsPool(label string) bool { return strings.HasPrefix(trim(label), PoolPrefix) }

// PartitionOf is the operator's partition that a label belongs to. The first version's belong to the default one.
func PartitionOf(label string) string {
	if IsPool(label) {
		return yarnclient.DefaultPartition
	}
	return label
}
