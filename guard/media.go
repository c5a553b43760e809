package guard

import "bytes"

// declaresMedia reports whether l says that its object is an image or a PDF.
func declaresMedia(l literal) bool {
	switch string(l.key) {
	case "type", "media_type", "mediaType", "mimeType":
		return isMediaType(l.text)
	}
	return false
}

// isMediaType leaves out SVG, which is text.
func isMediaType(name []byte) bool {
	switch string(name) {
	case "image", "pdf", "application/pdf":
		return true
	}
	return bytes.HasPrefix(name, []byte("image/")) && !bytes.HasPrefix(name, []byte("image/svg"))
}

// mayBeMedia reports whether l is base64, in a place where an image or a PDF keeps its data.
func mayBeMedia(l literal) bool {
	switch string(l.key) {
	case "data", "base64", "blob", "image_data":
		return isBase64(l.text)
	}
	return false
}

// isImageURL reports whether all of a command's output is a data URL, which the client shows as an image.
func isImageURL(l literal) bool {
	url, ok := bytes.CutPrefix(l.text, []byte("data:"))
	if !ok || string(l.key) != "stdout" {
		return false
	}
	kind, data, _ := bytes.Cut(url, []byte(";base64,"))
	return len(kind) <= len("application/pdf") && isMediaType(kind) && isBase64(bytes.TrimSpace(data))
}

func isBase64(text []byte) bool {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
	return len(text) > 0 && len(bytes.TrimLeft(text, alphabet)) == 0
}
