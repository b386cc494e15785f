package stack

import (
	"slices"
	"testing"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/mlp"
)

func TestSilentBlocksStartWithNoOutputOfTheirOwn(t *testing.T) {
	const alpha = 0.5
	hidden := []int{5, 3}
	s := New(Waves{{T: 1}, {X: 1}}, 1, Network(2, hidden, 1), Residual(2, hidden, 1), Howard(2, hidden, 1))
	params, points := make([]float64, s.Len()), scatter(3)
	s.Init(params, Start{Alpha: alpha, Widen: 4, Silent: true}, 1)
	if got := s.Alphas(params); !slices.Equal(got, []float64{alpha, alpha}) {
		t.Errorf("α is %v", got)
	}
	var jets [3][3]dual.Jet
	for stage := range jets {
		s.NewEvaluator(params).Jets(jets[stage][:], points, stage, mlp.Full)
	}
	for i, base := range jets[0] {
		if base.U == 0 || jets[1][i] != base || jets[2][i].U != (1-alpha)*base.U {
			t.Errorf("point %d has the stages %v, %v and %v", i, base, jets[1][i], jets[2][i])
		}
	}
}
