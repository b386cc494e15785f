package stored

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
)

// WriteWithList stores, in the kind's newest format, an object that has the keys of head and one
// more for a list. It holds one item at a time, so the checksum follows the content.
func WriteWithList[T any](w io.Writer, k Kind, head any, key string, list []T) error {
	object, err := json.Marshal(head)
	if err != nil {
		return fmt.Errorf("storing the %s: %w", k.Name, err)
	}
	if _, err := fmt.Fprintf(w, `{"format":%q,"version":%d,"content":`, prefix+k.Name, k.Newest); err != nil {
		return err
	}
	hash := sha256.New()
	content := io.MultiWriter(w, hash)
	if _, err := content.Write(object[:len(object)-len("}")]); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(content, ",%q:[", key); err != nil {
		return err
	}
	for i := range list {
		item, err := json.Marshal(&list[i])
		if err != nil {
			return fmt.Errorf("storing the %s: %w", k.Name, err)
		}
		if i < len(list)-1 {
			item = append(item, ',')
		}
		if _, err := content.Write(item); err != nil {
			return err
		}
	}
	if _, err := io.WriteString(content, "]}"); err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, ",\"sha256\":\"%x\"}\n", hash.Sum(nil))
	return err
}
