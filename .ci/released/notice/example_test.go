package notice_test

import (
	"fmt"

	"github.com/stackpinn/stackpinn/notice"
)

func ExampleList() {
	const own notice.Kind = "coarse_mesh"
	var list notice.List
	list.Warnf(own, "%d cells are too few", 12)
	fmt.Println(list.Has(own), list.Texts(notice.Warning), list.Texts(notice.Note))
	// Output: true [12 cells are too few] []
}
