package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// A choice is a flag with a fixed set of values.
type choice struct {
	value   *string
	allowed []string
}

func (c *choice) String() string { return *c.value }

func (c *choice) Type() string { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = value
	return nil
}

func (c *choice) complete(command *cobra.Command, name string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.allowed, cobra.ShellCompDirectiveNoFileComp)))
}

// choiceFlag adds a flag whose default is its first value.
func choiceFlag(command *cobra.Command, name, usage string, allowed ...string) *string {
	c := &choice{new(allowed[0]), allowed}
	command.Flags().Var(c, name, usage)
	c.complete(command, name)
	return c.value
}
