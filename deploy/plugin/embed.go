// Package plugin holds the source of the ResourceManager plug-in, for the testbed to build.
package plugin

import "embed"

// Source is the Maven project without its tests.
//
//go:embed pom.xml .mvn src/main
var Source embed.FS
