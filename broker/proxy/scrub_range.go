package proxy

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// Ranges could fetch an echo a few bytes at a time, none of which the mask would know.
// So the host is asked for a margin on either side, which is cut off after the scrubbing.
const rangeMargin = 16 << 10

// open stands for a bound that a range leaves out.
const open = -1

// A byteRange is first-last, first- or, with no first, the last so many bytes.
type byteRange struct{ first, last int64 }

// widenRange adds the margins to a request's range, and returns it as it was. It drops
// any but a single range of bytes, so that the host sends the whole, as it always may.
func widenRange(header http.Header) *byteRange {
	text := strings.Join(header.Values("Range"), ",")
	header.Del("Range")
	header.Del("Request-Range")
	bounds, isBytes := strings.CutPrefix(text, "bytes=")
	from, to, _ := strings.Cut(bounds, "-")
	first, firstOK := parseBound(from)
	last, lastOK := parseBound(to)
	switch {
	case !isBytes, !firstOK, !lastOK, first == open && last == open, last != open && last < first:
		return nil
	case first == open:
		header.Set("Range", fmt.Sprintf("bytes=-%d", last+rangeMargin))
	case last == open:
		header.Set("Range", fmt.Sprintf("bytes=%d-", max(0, first-rangeMargin)))
	default:
		header.Set("Range", fmt.Sprintf("bytes=%d-%d", max(0, first-rangeMargin), last+rangeMargin))
	}
	return &byteRange{first, last}
}

func parseBound(text string) (bound int64, ok bool) {
	if text == "" {
		return open, true
	}
	n, err := strconv.ParseUint(text, 10, 62)
	return int64(n), err == nil
}

// part turns the reply to a widened range into that to the range which was asked for.
func (s *scrubber) part(r *http.Response) (io.Reader, error) {
	var got byteRange
	var size string
	_, err := fmt.Sscanf(r.Header.Get("Content-Range"), "bytes %d-%d/%s", &got.first, &got.last, &size)
	want := *s.asked
	if want.first == open {
		want = byteRange{max(0, got.last+1-want.last), got.last}
	} else if want.last == open || want.last > got.last {
		want.last = got.last
	}
	switch {
	case err != nil, want.first < got.first, len(codings(r.Header)) > 0:
		return nil, errors.New("it is a range that cannot be checked")
	case want.first > want.last:
		r.StatusCode = http.StatusRequestedRangeNotSatisfiable
		r.Header.Set("Content-Range", "bytes */"+size)
		setLength(r, 0)
		return http.NoBody, nil
	}
	r.Header.Set("Content-Range", fmt.Sprintf("bytes %d-%d/%s", want.first, want.last, size))
	setLength(r, want.last-want.first+1)
	body := s.inPlace(r.Body)
	_, err = io.CopyN(io.Discard, body, want.first-got.first)
	return io.LimitReader(body, r.ContentLength), err
}

// inPlace scrubs a body and keeps its length. Each block is searched with a margin of the text before and after it.
func (s *scrubber) inPlace(body io.Reader) io.Reader {
	var window, scrubbed []byte
	passed := 0
	return &pieces{next: func() ([]byte, error) {
		block, err := io.ReadAll(io.LimitReader(body, 4*blockSize))
		if err != nil {
			return nil, err
		}
		window = append(window, block...)
		scrubbed = append(scrubbed[:0], window...)
		s.overwrite(scrubbed)
		if len(block) < 4*blockSize {
			return scrubbed[passed:], io.EOF
		}
		piece := scrubbed[passed : len(window)-rangeMargin]
		window, passed = append(window[:0], window[len(window)-2*rangeMargin:]...), rangeMargin
		return piece, nil
	}}
}
