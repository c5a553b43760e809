package sweep

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

func gzipped(text string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

func zstdPacked(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) }

func zipped(text string) string {
	var out strings.Builder
	archive := zip.NewWriter(&out)
	w, _ := archive.Create("member")
	_, _ = io.WriteString(w, text)
	archive.Close()
	return out.String()
}

func tarred(text string) string {
	var out strings.Builder
	archive := tar.NewWriter(&out)
	_ = archive.WriteHeader(&tar.Header{Name: "member", Size: int64(len(text))})
	_, _ = io.WriteString(archive, text)
	archive.Close()
	return out.String()
}

func TestPackedFiles(t *testing.T) {
	padding := strings.Repeat("padding ", 100)
	text := padding + "\n" + token + "\n" + padding
	wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	bottomless := text
	for range maxDepth + 1 {
		bottomless = gzipped(bottomless)
	}
	cut := func(packed string) string { return packed[:len(packed)-4] }
	const found, unscanned = "f:2 TOKEN x1", "f unscanned"
	for name, c := range map[string]struct {
		content string
		want    []string
	}{
		"gzip":          {gzipped(text), []string{found}},
		"gzip members":  {gzipped(padding+"\n"+token[:9]) + gzipped(token[9:]), []string{found}},
		"zstd":          {zstdPacked(text), []string{found}},
		"pzstd":         {"\x50\x2a\x4d\x18\x01\x00\x00\x00x" + zstdPacked(text), []string{found}},
		"zip":           {zipped(text), []string{found}},
		"nested":        {gzipped(tarred(zipped(zstdPacked(text)))), []string{found}},
		"UTF-16":        {wide, []string{found}},
		"only like it":  {"\xff\xfe" + text, []string{found}},
		"cut gzip":      {cut(gzipped(text)), []string{found, unscanned}},
		"cut tar.gz":    {cut(gzipped(tarred(text))), []string{found, unscanned}},
		"cut zstd":      {zstdPacked(text)[:20], []string{unscanned}},
		"cut zip":       {cut(zipped(text)), []string{unscanned}},
		"trailing text": {gzipped("clean") + text, []string{unscanned}},
		"xz":            {"\xfd7zXZ\x00data", []string{unscanned}},
		"too deep":      {bottomless, []string{unscanned}},
	} {
		t.Run(name, func(t *testing.T) {
			s := inEmptyHome(t)
			write(t, "f", c.content)
			expect(t, s.Files("f"), c.want...)
		})
	}
}
