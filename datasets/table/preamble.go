package table

import (
	"bytes"
	"regexp"
	"slices"
)

// settingLine matches "gain = 1.5" and "# Operator: Ada", as instruments write them above
// a table. It allows only the separators that prose and padding have, so as to spare a header.
var settingLine = regexp.MustCompile(`^[#\s]*\pL[^,;|\t"=:]*` +
	`(\t*=\t*([^,;|\t=]|,[ \d])*|: [^,;|\t:]*(:\d[^,;|\t:]*)*)` +
	`[,;|\s]*$`)

// mostComments is how far above the data a comment can be and still name its columns.
const mostComments = 20

// withoutPreamble returns head with the lines emptied that would outweigh a short table,
// or keep it out of the sample: settings, and all but the last of the opening comments.
// It also returns the index of the first such line, or -1.
func withoutPreamble(head []byte) (_ []byte, first int) {
	const longestSetting = 500 // matching is slow, and rows can be long
	var (
		lines              [][]byte
		comments, settings []int
		preamble           []int
		others, size       int
	)
	for line := range bytes.Lines(head) {
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case len(line) <= longestSetting && bytes.ContainsAny(line, "=:") && settingLine.Match(line):
			settings = append(settings, len(lines))
		case others == 0 && isComment(line):
			comments = append(comments, len(lines))
		default:
			// Settings count only once something follows them, or they may be the rows.
			preamble, settings = append(preamble, settings...), nil
			others++
		}
		lines, size = append(lines, line), size+len(line)
		if others == sampleLines {
			break
		}
	}
	if others > 0 {
		preamble = append(preamble, comments[:max(0, len(comments)-mostComments)]...)
	}
	if len(preamble) == 0 {
		return head, -1
	}
	for _, i := range preamble {
		lines[i] = newline
	}
	return slices.Concat(append(lines, head[size:])...), slices.Min(preamble)
}

// isComment reports whether text opens with a # that is no part of a word, as in #N/A.
func isComment(text []byte) bool {
	rest, found := bytes.CutPrefix(text, []byte{'#'})
	return found && (len(rest) == 0 || rest[0] <= ' ' || rest[0] == '#')
}
