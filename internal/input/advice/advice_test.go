package advice

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestWordingLeavesTheUsersTextAlone(t *testing.T) {
	const users = "--decimal Format.Decimal {decimal}"
	inner := Errorf("%q: %w; {date-order=%s} or check %v", users, io.EOF, "dmy", Name("station-id"))
	err := fmt.Errorf("a.csv: %w", Errorf("line 2: %w", inner))
	for wording, advice := range map[Wording]string{
		Flags:  "pass --date-order dmy or check --station-id",
		Fields: "set Format.DateOrder to dmy or check Format.StationID",
		Keys:   `set date_order = "dmy" or check station_id`,
	} {
		got := wording.Word(Fields.Word(err))
		if want := `a.csv: line 2: "` + users + `": EOF; ` + advice; got.Error() != want || !errors.Is(got, io.EOF) {
			t.Errorf("got %q, want %q around io.EOF", got, want)
		}
	}
	if Keys.Word(nil) != nil {
		t.Error("nil became an error")
	}
}
