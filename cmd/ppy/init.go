package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"rules_ppy/project"
)

func initCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "init [flags] [FOLDER]",
		Short:             "Make a folder (this one by default) a Bazel module that uses the rules",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolders,
	}
	rules := command.Flags().String("rules", "", "the `path` of a checkout or a release archive of rules_ppy (default $PPY_RULES)")
	command.RunE = func(command *cobra.Command, args []string) error {
		folder, rules := append(args, ".")[0], cmp.Or(*rules, os.Getenv("PPY_RULES"))
		if rules == "" {
			return errors.New("say where rules_ppy is: --rules takes a checkout or a release archive")
		}
		started, err := project.Start(folder, rules)
		for _, file := range started.Written {
			fmt.Println("wrote", file)
		}
		if err != nil {
			return err
		}
		if !started.HasExample {
			fmt.Println("next: `ppy migrate --in-place .` annotates the sources, and `ppy gazelle` writes their BUILD files")
			return nil
		}
		fmt.Println("next: `bazel run //:hello` and `bazel test //...`")
		return generateBuildFiles(command.Context(), folder, nil, false)
	}
	return command
}
