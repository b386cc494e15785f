package sensor

import (
	"maps"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/table"
)

// A constant follows one or two columns that should be the same in all rows, such as a road and its direction.
type constant struct {
	names   []string
	columns []int // in the table being read; nil unless it has them all
	seen    map[[2]string]bool
}

func newConstant(names ...string) *constant {
	return &constant{names: names, seen: make(map[[2]string]bool)}
}

// bind finds the columns in a table. It is no error that they are absent.
func (c *constant) bind(in *table.Reader) {
	c.columns = nil
	for _, name := range c.names {
		index, err := in.Column(name)
		if err != nil {
			c.columns = nil
			return
		}
		c.columns = append(c.columns, index)
	}
}

// of returns the values in the current row.
func (c *constant) of(in *table.Reader) (values [2]string) {
	for i, column := range c.columns {
		if !in.Missing(column) {
			values[i] = strings.ToUpper(sensorName(in.Text(column)))
		}
	}
	return values
}

func (c *constant) see(values [2]string) {
	if values != [2]string{} && len(c.seen) < maxStations {
		c.seen[values] = true
	}
}

// only returns the direction, which is the last of the columns. It is an error to have seen several roads.
func (c *constant) only() (direction string, err error) {
	all := slices.SortedFunc(maps.Keys(c.seen), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
	switch len(all) {
	case 0:
		return "", nil
	case 1:
		return all[0][len(c.names)-1], nil
	}
	var roads []string
	for _, road := range all {
		roads = append(roads, strings.TrimSpace(road[0]+" "+road[1]))
	}
	remedy := advice.Set("drop", table.Quote(c.names[0]+"!="+all[0][0]))
	if len(c.names) > 1 {
		remedy = advice.Errorf("%v, and again {drop} %s", remedy, table.Quote(c.names[1]+"!="+all[0][1]))
	}
	return "", advice.Errorf("the rows are of several roads or directions, %s by %s; to keep the first, %v",
		table.List(roads), table.List(c.names), remedy)
}
