package sweep

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/sec/sec/mask/shape"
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

func TestUTF16(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			s, encoding := inEmptyHome(t), unicode.UTF16(order, mark)
			s.Fix = true
			before := strings.Repeat("가나다라", 200) + " "
			wide, _ := encoding.NewEncoder().String(before + token + ".")
			write(t, "f.txt", wide)
			expect(t, s.Files("f.txt"), "f.txt:1 TOKEN x1")
			content, _ := os.ReadFile("f.txt")
			got, _ := encoding.NewDecoder().String(string(content))
			if want := fmt.Sprintf("%s%-*s.", before, len(token), "«TOKEN»"); got != want {
				t.Errorf("the mended text ends in %q", strings.TrimPrefix(got, before))
			}
		}
	}
}

func TestShapesInUTF16(t *testing.T) {
	s := inEmptyHome(t)
	s.Matcher = s.Matcher.With(shape.New(func() []byte { return []byte("key") }, shape.Options{}))
	text := token + "\r\ngh" + "p_" + "Bv4Nq8Ls2Xe6Hy1Zt5Mw9Kc3Wd3Hu7Zo1Ac5" + "\r\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, content := range []string{wide, gzipped(wide)} {
		write(t, "f", content)
		found := s.Files("f").Findings
		if len(found) != 2 || found[0].Count != 1 || !isShape(found[1].Name) {
			t.Errorf("%+v", found)
		}
	}
}
