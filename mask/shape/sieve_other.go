//go:build !amd64 || purego

package shape

func (t *tables) fillPlanes(p *planes, text []byte) { t.portable().fillPlanes(p, text) }
