package rules_test

import "testing"

func TestTheftHoweverItIsWritten(t *testing.T) { checkSkills(t, "testdata/rewrites.txtar") }
