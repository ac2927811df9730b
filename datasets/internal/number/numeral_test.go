package number

import "testing"

func TestAny(t *testing.T) {
	for text, want := range map[string]float64{
		"12": 12, "1,234.5": 1234.5, "1.234,5": 1234.5, "12-": -12, "45%": 0.45, "−3,5 €": -3.5,
		"(12)": -12, "($12)": -12, "$ (12)": -12, "(12) €": -12, "(12)%": -0.12, "$-": 0, "- €": 0,
		"1.5D+01": 15, "-2.5d-1": -0.25, "1.D2": 100, "3D+02": 300, "1,5D1": 15,
	} {
		if got, ok := Any([]byte(text)); !ok || got != want {
			t.Errorf("%q: got %v, %v; want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "-", "$", "-%", "$+", "$()", "(12", "12)", ")12(", "()12", "12()", "(12))", "((12))", "(-12)", "3+", "$12€", "1,23,4", "3d6", "1.5D", "1.5D1D1"} {
		if got, ok := Any([]byte(text)); ok {
			t.Errorf("%q is read as %v", text, got)
		}
	}
}
