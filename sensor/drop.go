package sensor

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/table"
)

// A condition is one item of Format.Drop.
type condition struct {
	text                    string
	name, comparison, value string
	number                  float64 // NaN if the value is not one
	column                  int
	met                     bool // by any row
	elsewhere               bool // a row that meets it is not on this road at all
}

var conditionForm = regexp.MustCompile(`^(.+?)(!=|<=|>=|==|=|<|>)(.*)$`)

func parseConditions(texts []string) ([]*condition, error) {
	var conditions []*condition
	for _, text := range texts {
		match := conditionForm.FindStringSubmatch(text)
		if match == nil {
			return nil, advice.Errorf("{drop} %s is not a condition; "+
				"write COLUMN=VALUE, or compare with !=, <, <=, > or >=", table.Quote(text))
		}
		c := &condition{
			text:       text,
			name:       match[1],
			comparison: match[2],
			value:      strings.TrimSpace(match[3]),
			number:     math.NaN(),
		}
		if number, err := strconv.ParseFloat(strings.TrimRight(c.value, " %"), 64); err == nil {
			c.number = number
		}
		if c.orders() && math.IsNaN(c.number) {
			return nil, advice.Errorf("{drop} %s: %s needs a number, such as 0.5, on its right",
				table.Quote(text), c.comparison)
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

func (c *condition) orders() bool { return strings.ContainsAny(c.comparison, "<>") }

// bind finds the conditions' columns in a table.
func bind(conditions []*condition, r *table.Reader) (err error) {
	for _, c := range conditions {
		if c.column, err = r.Column(c.name); err != nil {
			return advice.Errorf("%w; choose one for {drop}", err)
		}
	}
	return nil
}

// isElsewhere reports whether the current row meets a condition that marks another road.
func isElsewhere(conditions []*condition, r *table.Reader) bool {
	return slices.ContainsFunc(conditions, func(c *condition) bool {
		if !c.elsewhere {
			return false
		}
		met, _ := c.metBy(r)
		return met
	})
}

// dropped reports whether the current row meets any condition.
func dropped(conditions []*condition, r *table.Reader) (bool, error) {
	var drop bool
	var failure error
	for _, c := range conditions {
		met, err := c.metBy(r)
		c.met, drop, failure = c.met || met, drop || met, cmp.Or(failure, err)
	}
	if drop {
		return true, nil
	}
	return false, failure
}

func (c *condition) metBy(r *table.Reader) (bool, error) {
	equal := strings.EqualFold(r.Text(c.column), c.value) || c.value == "" && r.Missing(c.column)
	if !math.IsNaN(c.number) {
		number, err := r.FloatIn(c.column, "%")
		equal = err == nil && number == c.number
		if c.orders() {
			beyond := c.comparison[0] == '<' && number < c.number || c.comparison[0] == '>' && number > c.number
			return err == nil && (beyond || equal && len(c.comparison) == 2), err
		}
	}
	return equal != (c.comparison == "!="), nil
}
