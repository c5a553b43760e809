package mask_test

import (
	"encoding/base64"
	"fmt"
	"os"

	"github.com/sec/sec/mask"
)

func ExampleNewWriter() {
	token := "tok_Zq3vN8sLw1XbT6yHc0RkM5uJ"
	w := mask.NewWriter(os.Stdout, mask.New([]mask.Value{{Name: "API_TOKEN", Data: []byte(token)}}))
	defer w.Close()

	fmt.Fprintf(w, "Authorization: Bearer %s\n", token)
	fmt.Fprintf(w, "Authorization: Basic %s\n", base64.StdEncoding.EncodeToString([]byte("admin:"+token)))
	fmt.Fprintf(w, "using %.20s...\n", token)
	// Output:
	// Authorization: Bearer «API_TOKEN»
	// Authorization: Basic YWRtaW46«API_TOKEN»==
	// using «API_TOKEN»...
}
