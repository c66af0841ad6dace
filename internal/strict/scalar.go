package strict

import (
	"errors"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Each of these follows the value in a message.
var (
	errComma     = errors.New("has a comma; write numbers with a decimal point and no thousands separator")
	errNotNumber = errors.New("is not a number such as 2 or 0.5, without a unit")
	errNotWhole  = errors.New("is not a whole number")
	errGrouped   = errors.New("is not a whole number; write it without a point or a thousands separator")
)

// groupedNumber matches 16.000, in which the point may be a thousands separator.
var groupedNumber = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)

// decodeScalar goes by the type of the field alone, so that quotes around a value make no difference.
func decodeScalar(text string, into reflect.Value) error {
	if into.Kind() == reflect.String {
		into.SetString(text)
		return nil
	}
	switch text = strings.TrimSpace(text); {
	case into.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(text)
		if err != nil || duration < 0 {
			return errors.New("is not a duration such as 30s, 15m or 24h")
		}
		into.SetInt(int64(duration))
	case into.CanInt():
		number, err := parseInteger(text)
		if err != nil {
			return err
		}
		into.SetInt(number)
	case into.CanFloat():
		number, err := parseNumber(text)
		if err != nil {
			return err
		}
		into.SetFloat(number)
	default:
		return decodeBool(text, into)
	}
	return nil
}

func decodeBool(text string, into reflect.Value) error {
	switch strings.ToLower(text) {
	case "true", "yes", "y", "on":
		into.SetBool(true)
	case "false", "no", "n", "off":
		into.SetBool(false)
	default:
		return errors.New("is not true or false")
	}
	return nil
}

// parseNumber reads a finite number. A leading zero does not make it octal, as it would in YAML 1.1.
func parseNumber(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		var whole int64
		whole, err = strconv.ParseInt(text, 0, 64) // 0x10, 0o17 and 0b11
		number = float64(whole)
	}
	switch {
	case strings.Contains(text, ","):
		return 0, errComma
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0):
		return 0, errNotNumber
	case number == 0:
		return 0, nil // not -0
	}
	return number, nil
}

func parseInteger(text string) (int64, error) {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return whole, nil
	}
	switch number, err := parseNumber(text); {
	case errors.Is(err, errComma):
		return 0, err
	case groupedNumber.MatchString(text):
		return 0, errGrouped
	case err != nil || number != math.Trunc(number):
		return 0, errNotWhole
	case math.Abs(number) > 1<<53:
		return 0, errors.New("is too large")
	default:
		return int64(number), nil
	}
}

func isNumber(value reflect.Value) bool { return value.CanInt() || value.CanFloat() }
