package problem

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/formula"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

func (s *section) text(key string) string       { return single(s, key, toText) }
func (s *section) texts(key string) []string    { return list(s, key, toText) }
func (s *section) number(key string) float64    { return single(s, key, toNumber) }
func (s *section) numbers(key string) []float64 { return list(s, key, toNumber) }
func (s *section) flag(key string) bool         { return single(s, key, toFlag) }

// choice returns the one of choices that key names.
func (s *section) choice(key string, choices ...string) string {
	return single(s, key, toChoice(choices...))
}

func single[T any](s *section, key string, convert func(any) (T, error)) (result T) {
	if value, _ := s.find(key); value != nil {
		var err error
		result, err = convert(value)
		s.check(key, err)
	}
	return result
}

func list[T any](s *section, key string, convert func(any) (T, error)) []T {
	return single(s, key, toList(convert))
}

// toList converts a list item by item. A lone value is a list of one.
func toList[T any](convert func(any) (T, error)) func(any) ([]T, error) {
	return func(value any) ([]T, error) {
		items, ok := value.([]any)
		if !ok {
			item, err := convert(value)
			return []T{item}, err
		}
		var results []T
		for i, item := range items {
			result, err := convert(item)
			if err != nil {
				return nil, fmt.Errorf("item %d: %w", i+1, err)
			}
			results = append(results, result)
		}
		return results, nil
	}
}

func toText(value any) (string, error) {
	text, ok := value.(string)
	if !ok {
		return "", fmt.Errorf("%s is not text; give text in quotes", describe(value))
	}
	return strings.TrimSpace(text), nil
}

func toFlag(value any) (bool, error) {
	flag, ok := value.(bool)
	if !ok {
		return false, fmt.Errorf("%s is neither true nor false; write one of those, without quotes", describe(value))
	}
	return flag, nil
}

func toChoice[T ~string](choices ...T) func(any) (T, error) {
	var names []string
	for _, choice := range choices {
		names = append(names, string(choice))
	}
	return func(value any) (T, error) {
		text, _ := value.(string)
		i := match(names, text)
		if i < 0 {
			return "", fmt.Errorf("%s is not one of the choices; choose from %s", describe(value), table.List(names))
		}
		return choices[i], nil
	}
}

// date matches text that arithmetic would misread, as 2024-03-01 for 2020.
var date = regexp.MustCompile(`^\s*\d+(-\d+-|/\d+/)\d+\s*$`)

// toNumber accepts a finite number, or arithmetic in quotes, as in "0.01/pi".
func toNumber(value any) (float64, error) {
	number := math.NaN()
	switch value := value.(type) {
	case int64:
		number = float64(value)
	case float64:
		number = value
	case string:
		if constant, ok := formula.Constant(value); ok && !date.MatchString(value) {
			number = constant
		}
	}
	if !numeric.Finite(number) {
		return 0, fmt.Errorf(`%s is not a finite number; give one like 1.5, 2e-3 or "pi/2"`, describe(value))
	}
	return number, nil
}

// toCount accepts a whole number that is not negative, also written as 1e4.
func toCount(value any) (int, error) {
	number, err := toNumber(value)
	if err != nil || number < 0 || number > math.MaxInt32 || number != math.Trunc(number) {
		return 0, fmt.Errorf("%s is not a count; give a whole number from 0 to %d", describe(value), math.MaxInt32)
	}
	return int(number), nil
}

// describe names a TOML value in a message.
func describe(value any) string {
	switch value := value.(type) {
	case string:
		return table.Quote(value)
	case int64, float64, bool:
		return fmt.Sprint(value)
	case []any:
		return "a list"
	case map[string]any:
		return "a section"
	}
	return "a date or time"
}
