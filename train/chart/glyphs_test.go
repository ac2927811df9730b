package chart_test

import (
	"testing"

	"github.com/descent/descent/train/chart"
)

func TestMissingGlyphs(t *testing.T) {
	figure := chart.Figure{Title: "Größe λ Цена\n温度", Panels: []chart.Panel{{
		X:      chart.Axis{Label: "温度", Names: []string{"東"}},
		Series: []chart.Series{{Name: "あ"}},
	}}}
	for name, want := range map[string]string{"a.png": "温度東あ", "a.PDF": "温度東あ", "a.svg": ""} {
		if got := string(figure.MissingGlyphs(name)); got != want {
			t.Errorf("%s lacks %q, want %q", name, got, want)
		}
	}
}
