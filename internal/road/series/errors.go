package series

import (
	"errors"
	"fmt"
)

// ErrTooFewReadings matches the errors that say that the readings cannot give an estimate.
var ErrTooFewReadings = errors.New("too few readings")

type tooFewError struct{ error }

func (tooFewError) Is(target error) bool { return target == ErrTooFewReadings }

func TooFew(format string, args ...any) error { return tooFewError{fmt.Errorf(format, args...)} }
