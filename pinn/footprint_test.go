package pinn

import (
	"slices"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/optim"
)

func TestMemoryIsLimited(t *testing.T) {
	wide := slices.Repeat([]int{1024}, 3)
	for name, c := range map[string]struct {
		change  func(*Settings)
		refused bool
	}{
		"five layers of 1,024": {func(s *Settings) { s.BaseWidths = slices.Repeat([]int{1024}, 5) }, true},
		"wide under SOAP":      {func(s *Settings) { s.BaseWidths = wide }, true},
		"wide under Adam":      {func(s *Settings) { s.BaseWidths, s.Optimizer = wide, Adam }, false},
		"wide under L-BFGS":    {func(s *Settings) { s.BaseWidths, s.Optimizer, s.LBFGS = wide, Adam, 1 }, true},
		"few weights":          {func(s *Settings) { s.BaseWidths = slices.Repeat([]int{1024, 1}, 16) }, true},
		"wide outputs":         {func(s *Settings) { s.Blocks, s.BlockWidths, s.Kinks, s.Optimizer = 32, []int{1024}, 255, Adam }, true},
		"most points":          {func(s *Settings) { s.PhysicsPoints, s.DataPoints = mostPoints, mostPoints }, false},
	} {
		s := forShocks()
		s.Blocks = 0
		c.change(&s)
		if err := s.Validate(); (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), "past the limit of 4 GB") {
			t.Errorf("%s: error %v", name, err)
		}
	}
}

func TestARunWithoutCheckpointsMayBeLarger(t *testing.T) {
	p := problemOf("shock-speed")
	s := forShocks()
	s.Blocks, s.BaseWidths = 0, []int{1024, 1024, 1024}
	if err := s.validate(bytesIfNot); err != nil {
		t.Error(err)
	}
	if _, err := Train(t.Context(), p, s, Hooks{Checkpoint: func([]byte) error { return nil }}); err == nil || !strings.Contains(err.Error(), "GB") {
		t.Errorf("with checkpoints: error %v", err)
	}
}

func TestTheFootprintCoversSOAPsState(t *testing.T) {
	s := forShocks()
	s.BaseWidths = []int{200, 64, 300}
	_, optimizer, _ := s.footprint(1)
	numbers := len(optim.NewSOAP(s.shape().Build().Shapes()).State())
	if ratio := optimizer / float64(numbers); ratio < 0.9 || ratio > 1.1 {
		t.Errorf("the estimate counts %.2f of SOAP's %d numbers", ratio, numbers)
	}
}

func TestAStoredModelTooLargeToTrainStillOpens(t *testing.T) {
	s := forShocks()
	s.Blocks, s.BaseWidths = 0, slices.Repeat([]int{1024, 1}, 16)
	if s.Validate() == nil {
		t.Fatal("the network is not too large")
	}
	f := loadFixture(t, "potential.json").windows[0].file()
	f.Shape, f.Viscosities = s.shape(), []float64{0}
	f.Weights = make([]float64, f.Shape.Build().Len())
	if _, err := reload(t, f); err != nil {
		t.Error(err)
	}
}
