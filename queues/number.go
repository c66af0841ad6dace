package queues

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// trim removes what Java's String.trim does.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
}

// errBlank is made once, because most settings of most queues are absent.
var errBlank = errors.New(`"" is not a number`)

// parseFloat accepts what Java's Float.parseFloat does, such as " 50f ".
func parseFloat(text string) (float64, error) {
	if text == "" {
		return 0, errBlank
	}
	number := trim(text)
	switch strings.TrimPrefix(number, "+") {
	case "NaN", "-NaN":
		return math.NaN(), nil
	case "Infinity":
		return math.Inf(1), nil
	case "-Infinity":
		return math.Inf(-1), nil
	}
	if n := len(number); n > 1 && strings.ContainsRune("fFdD", rune(number[n-1])) {
		number = number[:n-1]
	}
	value, err := strconv.ParseFloat(number, 64)
	if (err != nil && !errors.Is(err, strconv.ErrRange)) || strings.ContainsAny(number, "_nN") {
		return 0, fmt.Errorf("%q is not a number", text)
	}
	return value, nil
}

// parseInt accepts what Hadoop's Configuration.getInt does.
func parseInt(text string) (int, error) {
	if text == "" {
		return 0, errBlank
	}
	number, base := trim(text), 10
	if digits, ok := strings.CutPrefix(strings.ToLower(number), "0x"); ok {
		number, base = digits, 16
	}
	value, err := strconv.ParseInt(number, base, 32)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number", text)
	}
	return int(value), nil
}

func isTrue(text string) bool { return strings.EqualFold(trim(text), "true") }

func roundTo(value float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(value*scale) / scale
}

// formatNumber never uses an exponent, which Hadoop's capacity patterns do not match.
func formatNumber(value float64) string {
	return strconv.FormatFloat(roundTo(value, 6)+0, 'f', -1, 64)
}

// splitList splits at commas and drops blank items.
func splitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = trim(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// apportion divides total in proportion to weights, giving no item more than its cap.
func apportion(total float64, weights, caps []float64) []float64 {
	parts := make([]float64, len(weights))
	open := append([]float64(nil), weights...)
	for capped := true; capped; {
		capped = false
		level := total / sum(open)
		for i, weight := range open {
			if weight <= 0 {
				continue
			}
			if parts[i] = weight * level; parts[i] > caps[i] {
				parts[i], open[i], capped = caps[i], 0, true
				total -= caps[i]
			}
		}
	}
	return parts
}
