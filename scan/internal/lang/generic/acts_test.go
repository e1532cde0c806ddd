package generic_test

import (
	"testing"

	"github.com/org/skillscan-action/scan/internal/lang/acttest"
)

func TestActs(t *testing.T) { acttest.Golden(t) }
