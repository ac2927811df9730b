package chart

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/descent/descent/graph/basic/atomicfile"
)

var formats = map[string]func(w, h vg.Length) vg.CanvasWriterTo{
	".png": func(w, h vg.Length) vg.CanvasWriterTo {
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(w, h), vgimg.UseDPI(144))}
	},
	".svg": func(w, h vg.Length) vg.CanvasWriterTo { return vgsvg.New(w, h) },
	".pdf": func(w, h vg.Length) vg.CanvasWriterTo { return pdfCanvas{vgpdf.New(w, h)} },
}

// CheckPath returns an error unless path ends in .png, .svg or .pdf.
func CheckPath(path string) error {
	if formats[extension(path)] == nil {
		return fmt.Errorf("cannot tell what kind of picture %q is: end its name in .png, .svg or .pdf", path)
	}
	return nil
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Save writes the figure atomically, in the format that path's extension names.
func (f Figure) Save(path string) error {
	picture, err := f.Encode(path)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, picture)
}

// Encode returns the bytes that Save would write to a file of the given name.
// An extension alone, such as ".svg", will do.
func (f Figure) Encode(name string) ([]byte, error) {
	if err := CheckPath(name); err != nil {
		return nil, err
	}
	page := newPage(f)
	canvas := formats[extension(name)](page.width, page.height)
	page.draw(canvas)
	var out bytes.Buffer
	if _, err := canvas.WriteTo(&out); err != nil {
		return nil, err
	}
	if extension(name) == ".svg" {
		return bytes.ReplaceAll(out.Bytes(), []byte(svgFont), []byte(svgFont+svgFallback)), nil
	}
	return out.Bytes(), nil
}

// An SVG file relies on its reader's fonts. These have the same widths as ours.
const svgFont, svgFallback = `style="font-family:Liberation Sans`, ",Arial,Helvetica,sans-serif"
