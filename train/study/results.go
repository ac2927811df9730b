package study

import (
	"encoding/json"
	"math"
	"reflect"
	"regexp"
	"strings"
)

// resultsJSON encodes findings with keys in snake case, and with null for the
// numbers that are undefined, which encoding/json would refuse.
func resultsJSON(findings any) ([]byte, error) {
	wordEnd := regexp.MustCompile(`([a-z])([A-Z]|\d\d)`)
	var plain func(reflect.Value) any
	plain = func(v reflect.Value) any {
		switch v = reflect.Indirect(v); v.Kind() {
		case reflect.Struct:
			object := map[string]any{}
			for field, value := range v.Fields() {
				if field.IsExported() {
					object[strings.ToLower(wordEnd.ReplaceAllString(field.Name, "${1}_$2"))] = plain(value)
				}
			}
			return object
		case reflect.Slice:
			list := make([]any, v.Len())
			for i := range list {
				list[i] = plain(v.Index(i))
			}
			return list
		case reflect.Float64:
			if math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
				return nil
			}
		}
		return v.Interface()
	}
	encoded, err := json.MarshalIndent(plain(reflect.ValueOf(findings)), "", "  ")
	return append(encoded, '\n'), err
}
