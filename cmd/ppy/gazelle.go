package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/bazel-contrib/bazel-gazelle/v2/cmd/gazelle/update"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/spf13/cobra"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/driver"
	"rules_ppy/gazelle"
	"rules_ppy/project"
)

func gazelleCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "gazelle [flags] [FOLDER...]",
		Short:             "Write and update the BUILD files in and below folders (this one by default)",
		ValidArgsFunction: completeFolders,
	}
	dryRun := command.Flags().Bool("dry-run", false, "print a diff, write nothing, and fail if there is one")
	command.RunE = func(command *cobra.Command, folders []string) error {
		return generateBuildFiles(command.Context(), ".", folders, *dryRun)
	}
	return command
}

// generateBuildFiles runs Gazelle on some folders of the repository around another.
func generateBuildFiles(ctx context.Context, from string, folders []string, dryRun bool) error {
	from, err := filepath.Abs(from)
	if err != nil {
		return err
	}
	root := project.FindRoot(from)
	if root == "" {
		return fmt.Errorf("%s is in no Bazel module: `ppy init` starts one", from)
	}
	args := []string{"-repo_root", root}
	if dryRun {
		args = append(args, "-mode=diff")
	}
	log.SetFlags(0)
	var problems []diag.Diagnostic
	extension := &gazelle.Language{Report: func(problem diag.Diagnostic) { problems = append(problems, problem) }}
	err = update.Run(ctx, []language.Language{extension}, from, append(append(args, "--"), folders...))
	if errors.Is(err, update.ErrDiff) {
		err = driver.ErrProgram
	}
	if reported := driver.Report(os.Stderr, problems); err == nil {
		return reported
	}
	return err
}
