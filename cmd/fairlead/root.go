package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"
)

// app holds the common flags. Each command is a method that returns its cobra.Command.
type app struct {
	rms        []string
	hadoopConf string
	// hadoopConfGiven tells the flag, which beats fairlead.yaml, from the environment, which does not.
	hadoopConfGiven bool
	configFile      string
	stateDir        string
	modelFile       string
	// policy is empty unless --policy was given, so that a file's choice can stand.
	policy    string
	output    string
	logLevel  string
	logFormat string

	// log writes to stderr. It is set before any command runs.
	log hclog.Logger
}

func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.planCommand(),
		orderly(a.applyCommand()),
		orderly(a.runCommand()),
		orderly(a.releaseCommand()),
		a.historyCommand(),
		orderly(a.undoCommand()),
		a.configCommand(),
		a.pluginConfigCommand(),
		a.explainCommand(),
		a.queuesCommand(),
		a.snapshotCommand(),
		a.doctorCommand(),
		a.solveCommand(),
		a.simulateCommand(),
		orderly(a.demoCommand()),
		a.learnCommand(),
		a.workflowCommand(),
		a.versionCommand(),
	}
}

func newRoot() *cobra.Command {
	a := &app{}
	root := &cobra.Command{
		Use:   "fairlead",
		Short: "Steer YARN queues to fair shares across unlike nodes",
		Long: `fairlead works out what each YARN queue should get across unlike nodes, then turns the
ResourceManager's own settings until the queues get it.

Exit codes:
  0  success
  1  failure, with the cause on stderr
  2  changes are pending (only from plan --detailed-exitcode)
  3  a release is still draining; run release again to finish it`,
		Example: `  fairlead plan --rm http://localhost:8088
  fairlead run --apply --rm http://localhost:8088
  fairlead release --rm http://localhost:8088`,
		Version:           currentBuild().Version,
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return a.prepare(cmd) },
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})

	flags := root.PersistentFlags()
	flags.StringArrayVar(&a.rms, "rm", nil, "ResourceManager `URL`; give several for high availability")
	flags.StringVar(&a.hadoopConf, "hadoop-conf", os.Getenv("HADOOP_CONF_DIR"), "`DIR` that holds yarn-site.xml, if not $HADOOP_CONF_DIR")
	flags.StringVar(&a.configFile, "config", "", "fairlead.yaml `FILE`")
	flags.StringVar(&a.stateDir, "state", "", "`DIR` for the journal and the writer's lock, local or hdfs:// (default: one per cluster in ~/.local/state/fairlead)")
	flags.StringVar(&a.policy, "policy", "", "`NAME` of the sharing policy (default drfh)")
	flags.StringVar(&a.modelFile, "model", "", "`FILE` that learn writes and --policy adrf reads (default adrf-model.json)")
	flags.StringVarP(&a.output, "output", "o", "table", "`FORMAT` of results: table or json")
	flags.StringVar(&a.logLevel, "log-level", "info", "least `LEVEL` to log: debug, info, warn or error")
	flags.StringVar(&a.logFormat, "log-format", "text", "`FORMAT` of the log: text or json")
	completeWith(root, "output", "table", "json")
	completeWith(root, "log-level", "debug", "info", "warn", "error")
	completeWith(root, "log-format", "text", "json")

	root.AddCommand(a.commands()...)
	explainArguments(root)
	addCompletion(root)
	addHelp(root)
	return root
}

// addCompletion gives cobra's own command examples, and makes an unknown shell an error.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if cmd.Name() != "completion" {
			continue
		}
		cmd.Example = "  source <(fairlead completion bash)"
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		for _, shell := range cmd.Commands() {
			shell.Example = "  fairlead completion " + shell.Name()
		}
	}
}

// addHelp gives cobra's own command an example, and makes an unknown topic an error.
func addHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Example = "  fairlead help plan"
	help.Args = func(_ *cobra.Command, topic []string) error {
		found, rest, err := root.Find(topic)
		if err == nil && len(rest) > 0 {
			err = fmt.Errorf("unknown command %q for %q", rest[0], found.CommandPath())
		}
		return err
	}
}

// explainArguments makes every command below parent show its usage when its arguments are wrong.
func explainArguments(parent *cobra.Command) {
	isURL := func(arg string) bool { return strings.HasPrefix(arg, "http://") || strings.HasPrefix(arg, "https://") }
	for _, child := range parent.Commands() {
		explainArguments(child)
		check := child.Args
		child.Args = func(cmd *cobra.Command, args []string) error {
			if slices.ContainsFunc(args, isURL) {
				return errors.New("a URL cannot be an argument; give the ResourceManager's with --rm")
			}
			if err := check(cmd, args); err != nil {
				return fmt.Errorf("%w\nUsage: %s; see %s --help", err, cmd.UseLine(), cmd.CommandPath())
			}
			return nil
		}
	}
}

// completeWith offers fixed values for a flag in shell completion.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func (a *app) prepare(cmd *cobra.Command) error {
	level := hclog.LevelFromString(a.logLevel)
	switch {
	case a.output != "table" && a.output != "json":
		return fmt.Errorf("--output is %q; use table or json", a.output)
	case a.logFormat != "text" && a.logFormat != "json":
		return fmt.Errorf("--log-format is %q; use text or json", a.logFormat)
	case level == hclog.NoLevel:
		return fmt.Errorf("--log-level is %q; use debug, info, warn or error", a.logLevel)
	}
	a.hadoopConfGiven = cmd.Flags().Changed("hadoop-conf")
	a.log = hclog.New(&hclog.LoggerOptions{Level: level, Output: cmd.ErrOrStderr(), JSONFormat: a.logFormat == "json"})
	return nil
}
