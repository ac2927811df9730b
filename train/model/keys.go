package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// checkKeys finds what decoding JSON passes over in silence: a null, and a missing
// key. It compares text with again, which is what it decoded to, encoded again.
func checkKeys(path string, text, again json.RawMessage) error {
	switch {
	case string(text) == "null":
		return fmt.Errorf("%s is null", path)
	case text[0] == '{':
		return checkObject(path, text, again)
	case text[0] != '[', !bytes.ContainsAny(text, "{n"): // a long list of numbers is soon cleared
		return nil
	}
	var items, itemsAgain []json.RawMessage
	if err := json.Unmarshal(text, &items); err != nil {
		return err
	}
	_ = json.Unmarshal(again, &itemsAgain) // it may have been left out
	itemsAgain = append(itemsAgain, make([]json.RawMessage, len(items))...)
	for i, item := range items {
		if err := checkKeys(fmt.Sprintf("%s[%d]", path, i), item, itemsAgain[i]); err != nil {
			return err
		}
	}
	return nil
}

func checkObject(path string, text, again json.RawMessage) error {
	var fields, fieldsAgain map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return err
	}
	_ = json.Unmarshal(again, &fieldsAgain) // it may have been left out
	if path != "" {
		path += "."
	}
	for _, key := range slices.Sorted(maps.Keys(fieldsAgain)) {
		if fields[key] == nil {
			return fmt.Errorf("%s is missing", path+key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if err := checkKeys(path+key, fields[key], fieldsAgain[key]); err != nil {
			return err
		}
	}
	return nil
}
