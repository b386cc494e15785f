package problem

import "testing"

// Results folders hold these digests, which the first release gave.
func TestFingerprintsAreThoseOfFormat1(t *testing.T) {
	const data = "t,x,u\n0,1,0.6\n2,5,0.5\n"
	for _, c := range []struct{ text, want string }{
		{head + initial, "a065e5bb221da059fb1a5b7ead72829dc8f5caa35342f011e916e80ae5d84989"},
		{"[law]\nname = 'burgers'\nviscosity = 1e-7\n" + domain + "periodic = true\n[initial]\nvalues = [1]\n", "ebf4aed9591c9943f8df2df25e9995ee560e1d694968c86aace9740ce9effe32"},
		{"[law]\nname = 'buckley-leverett'\nmobility_ratio = 2e6\nfit = 'mobility_ratio'\n" + domain + readings, "4930a02f7cfb2d5a10f96c70165d2ff748b9e650b282459a5cde305e32f26880"},
		{"[law]\nname = 'triangular'\nfree_speed = 3\nwave_speed = 1\njam_density = 2\nsmoothing = 0.1\n" + domain +
			"[initial]\nfile = 'data.csv'\n[left]\nbreaks = [1]\nvalues = [0, 0.5]\n[right]\nfile = 'data.csv'\n" + readings, "2fd7e836dc800bf000f2e3ab4b6489a5f437b0f6820890469d5455a1d7eb3c60"},
		{"[law]\nflux = 'u^3'\n" + domain + "[initial]\nformula = 'x/9'\n[right]\nformula = 't − x'\n", "bb011d4cb39004418728d9b4663e0381c78cf2019bd3c906d0fa2d137a8a3f88"},
		{"[law]\nflux = 'a*u^b'\na = -1\nb = 2\npositive = 'b'\n" + domain + initial +
			"[train]\nform = 'strong'\nwidths = [4, 5]\nviscosities = [0.1, 0]\nrate = 1e-5\nstop_early = false\nseed = 17\n", "cc96ede863de9c2e1b290adcfd6f109a0be2d3e35fb5ba48e41c4907a4960154"},
	} {
		if got := mustLoad(t, c.text, data).Fingerprint; got != c.want {
			t.Errorf("got %s for %q", got, c.text)
		}
	}
}
