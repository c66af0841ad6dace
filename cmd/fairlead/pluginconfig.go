package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"fairlead/internal/console"
	"fairlead/internal/hints"
)

func (a *app) pluginConfigCommand() *cobra.Command {
	var hadoopVersion string
	cmd := &cobra.Command{
		Use:   "plugin-config --hadoop VERSION",
		Short: "Print the settings that install the ResourceManager plug-in",
		Long: `Prints the properties that make a ResourceManager load fairlead-yarn.jar, which differ between
Hadoop releases. It reads no cluster and changes nothing.

Put the jar on each ResourceManager's class path before you add the properties, and remove the
properties before the jar: a ResourceManager that has them without the jar does not start.`,
		Example: `  fairlead plugin-config --hadoop 3.4.2
  fairlead plugin-config --hadoop 3.3.6 --output json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if hadoopVersion == "" {
				return errors.New(`give the ResourceManager's Hadoop version with --hadoop, as "yarn version" prints it`)
			}
			settings, err := hints.InstallSettings(hadoopVersion)
			if err != nil {
				return fmt.Errorf("--hadoop: %w", err)
			}
			return a.print(cmd, settings, func(p *console.Printer) { printInstallSettings(p, settings) })
		},
	}
	cmd.Flags().StringVar(&hadoopVersion, "hadoop", "", "the ResourceManager's Hadoop `VERSION`, such as 3.4.2")
	completeWith(cmd, "hadoop", "3.3.6", "3.4.2", "3.5.0")
	return cmd
}

// printInstallSettings prints the steps as XML comments, so that any part of the output can be pasted into a file.
func printInstallSettings(p *console.Printer, settings hints.Settings) {
	p.Linef("<!-- 1. Put fairlead-yarn.jar on the class path of each ResourceManager. -->")
	p.Blank()
	p.Linef("<!-- 2. Add to yarn-site.xml. With these and no jar, a ResourceManager does not start. -->")
	printProperties(p, settings.YarnSite)
	p.Blank()
	p.Linef("<!-- 3. Add to capacity-scheduler.xml, or to the scheduler's store if it is not the file. -->")
	printProperties(p, settings.CapacityScheduler)
	p.Blank()
	p.Linef("<!-- 4. Restart each ResourceManager. -->")
}

func printProperties(p *console.Printer, properties map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		p.Linef("<property>")
		if hints.IsListProperty(name) {
			p.Linef("  <!-- A list: if you already set it, append this value after a comma. -->")
		}
		p.Linef("  <name>%s</name>", name)
		p.Linef("  <value>%s</value>", properties[name])
		p.Linef("</property>")
	}
}
