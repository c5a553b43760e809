package mask

// WithoutPieces returns a Matcher whose Find reports only whole values and fragments of 16 bytes or more, as
// m's own does. Use it where the reader also chooses the text, and could learn a value from which guesses are masked.
func (m *Matcher) WithoutPieces() *Matcher { return m }
