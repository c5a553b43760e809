package jsonmask

import "bytes"

// declaresMedia reports whether l says that its object is an image or a PDF.
func (o *Options) declaresMedia(l member) bool {
	return l.hasKeyIn(o.MediaTypeKeys) && isMediaType(l.text)
}

// holdsMedia reports whether c, or the object round it, has said that it is an image or a PDF.
func (c *container) holdsMedia() bool { return c.isMedia || c.parent != nil && c.parent.isMedia }

// isMediaType leaves out SVG, which is text.
func isMediaType(name []byte) bool {
	switch string(name) {
	case "image", "pdf", "application/pdf":
		return true
	}
	return bytes.HasPrefix(name, []byte("image/")) && !bytes.HasPrefix(name, []byte("image/svg"))
}

// mayBeMedia reports whether l is base64, in a place where an image or a PDF keeps its data.
func (o *Options) mayBeMedia(l member) bool { return l.hasKeyIn(o.MediaDataKeys) && isBase64(l.text) }

// isImageURL reports whether all of l is an image or a PDF as a data URL, in a place where it is shown as one.
func (o *Options) isImageURL(l member) bool {
	url, ok := bytes.CutPrefix(l.text, []byte("data:"))
	if !ok || !l.hasKeyIn(o.OutputKeys) && !l.hasKeyIn(o.MediaDataKeys) {
		return false
	}
	kind, data, _ := bytes.Cut(url, []byte(";base64,"))
	return len(kind) <= len("application/pdf") && isMediaType(kind) && isBase64(bytes.TrimSpace(data))
}

func isBase64(text []byte) bool {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
	return len(text) > 0 && len(bytes.TrimLeft(text, alphabet)) == 0
}
