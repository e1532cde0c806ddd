package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// schema is the part of JSON Schema that every provider's structured output takes.
type schema struct {
	Type                 string             `json:"type"`
	Description          string             `json:"description,omitempty"`
	Enum                 []string           `json:"enum,omitempty"`
	Items                *schema            `json:"items,omitempty"`
	Properties           map[string]*schema `json:"properties,omitempty"`
	Required             []string           `json:"required,omitempty"`
	AdditionalProperties *bool              `json:"additionalProperties,omitempty"`
}

func schemaOf(t reflect.Type, id string) *schema {
	switch t.Kind() {
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.Int:
		return &schema{Type: "integer"}
	case reflect.Float64:
		return &schema{Type: "number"}
	case reflect.Slice:
		return &schema{Type: "array", Items: schemaOf(t.Elem(), id)}
	case reflect.Struct:
		return objectSchema(t, id)
	default:
		return &schema{Type: "string"}
	}
}

func objectSchema(t reflect.Type, id string) *schema {
	object := &schema{Type: "object", Properties: map[string]*schema{}, AdditionalProperties: new(false)}
	for _, field := range reflect.VisibleFields(t) {
		if field.Anonymous {
			continue
		}
		name, property := field.Tag.Get("json"), schemaOf(field.Type, id)
		property.Description, property.Enum = field.Tag.Get("about"), strings.Fields(strings.ReplaceAll(field.Tag.Get("enum"), "$id", id))
		object.Properties[name] = property
		object.Required = append(object.Required, name)
	}
	return object
}

// check finds what decoding lets pass: a missing, null or extra field, and a
// word outside its enum. Its errors never quote the reply.
func (s *schema) check(data json.RawMessage, name string) error {
	if data == nil || string(bytes.TrimSpace(data)) == "null" {
		return fmt.Errorf("%s is missing", name)
	}
	switch {
	case s.Type == "object":
		var fields map[string]json.RawMessage
		if json.Unmarshal(data, &fields) != nil {
			return fmt.Errorf("%s is not one JSON object", name)
		}
		for _, field := range s.Required {
			if err := s.Properties[field].check(fields[field], field); err != nil {
				return err
			}
		}
		if len(fields) > len(s.Required) {
			return fmt.Errorf("%s has a field that was not asked for", name)
		}
	case s.Type == "array":
		var items []json.RawMessage
		if json.Unmarshal(data, &items) != nil {
			return fmt.Errorf("%s is not a list", name)
		}
		for _, item := range items {
			if err := s.Items.check(item, "an item of "+name); err != nil {
				return err
			}
		}
	case len(s.Enum) > 0:
		var word string
		if json.Unmarshal(data, &word) != nil || !slices.Contains(s.Enum, word) {
			return fmt.Errorf("%s is not one of %s", name, strings.Join(s.Enum, ", "))
		}
	}
	return nil
}
