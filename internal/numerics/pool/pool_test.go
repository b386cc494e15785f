package pool

import "testing"

func TestAHelpersPanicReachesTheCaller(t *testing.T) {
	started := make(chan bool, 2)
	p := Pool{Work: func(thread, _ int) {
		if thread > 0 {
			started <- true
			panic("in a helper")
		}
		<-started
	}}
	defer func() {
		if got := recover(); got != "in a helper" {
			t.Errorf("the caller got %v", got)
		}
	}()
	p.Run(2, 2)
}
