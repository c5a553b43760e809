package secret

// A longer name is judged by its end.
const (
	maxBytes = 96
	maxWords = 16
)

// words holds a name's words in lower case, in arrays so that it can live on the stack.
type words struct {
	text     [maxBytes]byte
	ends     [maxWords + 1]uint8 // word i is text[ends[i]:ends[i+1]]
	count    int
	capitals bool // the name is written as environment variables are
}

// at returns word i, or nothing if there is no such word.
func (w *words) at(i int) []byte {
	if i < 0 || i >= w.count {
		return nil
	}
	return w.text[w.ends[i]:w.ends[i+1]]
}

// split breaks name at punctuation and where its case changes. Digits that end
// a word are dropped: KEY2 and KEY are the same kind of thing.
func split[Text ~string | ~[]byte](w *words, name Text) {
	w.capitals = true
	size := uint8(0)
	for i := max(0, len(name)-maxBytes); i < len(name); i++ {
		c := name[i]
		switch {
		case isLower(c):
			w.capitals = false
		case isUpper(c):
			startsTitle := i+1 < len(name) && isLower(name[i+1])
			if i > 0 && (isLower(name[i-1]) || startsTitle) {
				w.endWord(size)
			}
		default:
			w.endWord(size)
			continue
		}
		w.text[size] = c | 0x20
		size++
	}
	w.endWord(size)
}

func (w *words) endWord(end uint8) {
	if w.ends[w.count] == end {
		return
	}
	if w.count == maxWords {
		copy(w.ends[:], w.ends[1:])
		w.count--
	}
	w.count++
	w.ends[w.count] = end
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }
func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }
