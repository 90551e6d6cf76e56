package cell

import "strings"

// A scanner takes a cell apart. Regular expressions would be slow, and trying layouts with
// time.Parse would allocate for each that fails.
type scanner string

// digitRun takes any digits, and returns them.
func (s *scanner) digitRun() string {
	n := 0
	for n < len(*s) && (*s)[n]-'0' <= 9 {
		n++
	}
	run := string((*s)[:n])
	*s = (*s)[n:]
	return run
}

// integer takes a number of up to nine digits, and returns it with its length.
func (s *scanner) integer() (n, length int) {
	for ; length < min(len(*s), 9) && (*s)[length]-'0' <= 9; length++ {
		n = 10*n + int((*s)[length]-'0')
	}
	*s = (*s)[length:]
	return n, length
}

// word takes w, in any letter case, if it comes next.
func (s *scanner) word(w string) bool {
	found := len(*s) >= len(w) && strings.EqualFold(string((*s)[:len(w)]), w)
	if found {
		*s = (*s)[len(w):]
	}
	return found
}

// oneOf takes the first of some words that comes next, and returns it, or "".
func (s *scanner) oneOf(words ...string) string {
	for _, w := range words {
		if rest, ok := strings.CutPrefix(string(*s), w); ok {
			*s = scanner(rest)
			return w
		}
	}
	return ""
}

// skip takes any run of the given characters, and returns it.
func (s *scanner) skip(set string) (run string) {
	rest := strings.TrimLeft(string(*s), set)
	run, *s = string((*s)[:len(*s)-len(rest)]), scanner(rest)
	return run
}

// sign takes a plus or a minus, which may be typographic, and returns 1, −1, or 0 for neither.
func (s *scanner) sign() int {
	switch s.oneOf("+", "-", "−", "–") {
	case "":
		return 0
	case "+":
		return 1
	}
	return -1
}
