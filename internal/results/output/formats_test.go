package output

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"codeberg.org/sbinet/npyio/npz"
	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/stackpinn/stackpinn/field"
)

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+A1": "'+A1", "-2+3": "'-2+3", "@home": "'@home", "\t=A1": "'\t=A1", "-inf": "'-inf",
		"-1.5e-07": "-1.5e-07", "Exit 5": "Exit 5", "": "",
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestNumberReadsBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.Float64().Draw(t, "v")
		if got, err := strconv.ParseFloat(Text(Number(v)), 64); err != nil || got != v {
			t.Fatalf("%v was written as %q", v, Text(Number(v)))
		}
	})
}

func TestFormats(t *testing.T) {
	f, err := Open(t.Context(), t.TempDir(), Run{Command: "solve", Fingerprint: "a", Files: []string{"f.csv", "g.csv", "f.npz", "f.json"}}, Options{})
	must(t, err)
	u := &field.Field{T: []float64{0, 1.7e9}, X: []float64{-1, 0.5, 2}, U: []float64{1, 2, 3, 4, math.NaN(), 6}}
	must(t, f.WriteFields("f.csv", Number, []string{"=u"}, u))
	must(t, f.WriteCSV("g.csv", []string{"=a", "b"}, slices.Values([][]string{{"-1", "@c,d"}})))
	must(t, f.WriteJSON("f.json", []Float{0.5, Float(math.Inf(1))}))
	must(t, f.WriteNPZ("f.npz", map[string]*field.Field{"u": u}))

	for name, want := range map[string]string{
		"f.csv":  "t,x,'=u\n0,-1,1\n0,0.5,2\n0,2,3\n1700000000,-1,4\n1700000000,0.5,\n1700000000,2,6\n",
		"g.csv":  "'=a,b\n-1,\"'@c,d\"\n",
		"f.json": "[\n  0.5,\n  null\n]\n",
	} {
		got, err := f.Read(name)
		must(t, err)
		if diff := cmp.Diff(want, string(got)); diff != "" {
			t.Error(diff)
		}
	}

	archive, err := npz.Open(f.Path("f.npz"))
	must(t, err)
	defer archive.Close()
	var values mat.Dense
	var x []float64
	must(t, archive.Read("u.npy", &values))
	must(t, archive.Read("x.npy", &x))
	if rows, columns := values.Dims(); rows != 2 || columns != 3 || values.At(1, 0) != 4 || !cmp.Equal(x, u.X) {
		t.Errorf("read back x = %v and u = %v", x, mat.Formatted(&values))
	}
}
