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

// conform checks a reply against the schema. It finds the errors that JSON decoding would accept: a missing,
// null or extra field, and a value that is not in its enum. Providers do not guarantee the letter case of an
// enum value, so conform corrects it: "Reject" becomes "REJECT". Its errors never quote the reply.
func (s *schema) conform(data json.RawMessage, name string) (json.RawMessage, error) {
	switch {
	case data == nil || string(bytes.TrimSpace(data)) == "null":
		return nil, fmt.Errorf("%s is missing", name)
	case s.Type == "object":
		return s.conformObject(data, name)
	case s.Type == "array":
		return s.conformArray(data, name)
	case len(s.Enum) == 0:
		return data, nil
	}
	var word string
	err := json.Unmarshal(data, &word)
	i := slices.IndexFunc(s.Enum, func(allowed string) bool { return strings.EqualFold(allowed, word) })
	if err != nil || i < 0 {
		return nil, fmt.Errorf("%s is not one of %s", name, strings.Join(s.Enum, ", "))
	}
	return json.Marshal(s.Enum[i])
}

func (s *schema) conformObject(data json.RawMessage, name string) (_ json.RawMessage, err error) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(data, &fields) != nil {
		return nil, fmt.Errorf("%s is not one JSON object", name)
	}
	for _, field := range s.Required {
		if fields[field], err = s.Properties[field].conform(fields[field], field); err != nil {
			return nil, err
		}
	}
	if len(fields) > len(s.Required) {
		return nil, fmt.Errorf("%s has a field that was not asked for", name)
	}
	return json.Marshal(fields)
}

func (s *schema) conformArray(data json.RawMessage, name string) (_ json.RawMessage, err error) {
	var items []json.RawMessage
	if json.Unmarshal(data, &items) != nil {
		return nil, fmt.Errorf("%s is not a list", name)
	}
	for i := range items {
		if items[i], err = s.Items.conform(items[i], "an item of "+name); err != nil {
			return nil, err
		}
	}
	return json.Marshal(items)
}
