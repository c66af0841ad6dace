package queues

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fairlead/yarnclient"
)

// CheckFairValue refuses the text of an allocation file's element if the Fair Scheduler does.
func CheckFairValue(element, text string) (err error) {
	switch element {
	case PropMinResources, PropMaxResources, PropChildResources, "maxContainerAllocation", "queueMaxResourcesDefault":
		_, err = parseFairResources(text)
	case PropWeight, PropAMShare, "queueMaxAMShareDefault", "fairSharePreemptionThreshold", "defaultFairSharePreemptionThreshold":
		_, err = parseFloat(text)
	case "maxRunningApps", "queueMaxAppsDefault", "userMaxAppsDefault":
		err = checkWhole(text, 32)
	case "minSharePreemptionTimeout", "fairSharePreemptionTimeout", "defaultMinSharePreemptionTimeout", "defaultFairSharePreemptionTimeout":
		err = checkWhole(text, 64)
	case "schedulingPolicy", "defaultQueueSchedulingPolicy":
		// A name with a dot is a class, which only the ResourceManager can look for.
		if !slices.Contains([]string{"fair", "drf", "fifo"}, strings.ToLower(text)) && !strings.Contains(text, ".") {
			err = fmt.Errorf("%q is not fair, drf, fifo or a class name", text)
		} else if strings.HasPrefix(element, "default") && strings.EqualFold(text, "fifo") {
			err = fmt.Errorf("%q cannot be the default policy, since parent queues cannot use it", text)
		}
	}
	return err
}

func checkWhole(text string, bits int) error {
	if _, err := strconv.ParseInt(text, 10, bits); err != nil {
		return fmt.Errorf("%q is not a whole number", text)
	}
	return nil
}

var (
	fairPercentPattern = regexp.MustCompile(`^(\d+(?:\.\d*)?)\s*%\s*(memory|cpu|)$`)
	fairAmountPattern  = regexp.MustCompile(`^(\d+)(?:\.\d*)?\s*(mb|vcores)`)
	fairWordPattern    = regexp.MustCompile(`-?\d+(?:\.\d*)?\s*[a-z]+\s*`)
)

// parseFairResources reads "4096 mb, 2 vcores", "50%", "50% cpu, 20% memory" or "vcores=2, memory-mb=4096".
func parseFairResources(text string) (amount, error) {
	parse := parseFairAmounts
	if strings.Contains(text, "=") {
		parse = parseFairPairs
	} else if strings.Contains(text, "%") {
		parse = parseFairPercents
	}
	a, ok := parse(text)
	if !ok {
		return a, fmt.Errorf(`%q is not like "4096 mb, 2 vcores", "50%% memory, 20%% cpu" or "memory-mb=4096, vcores=2"`, text)
	}
	return a, nil
}

func parseFairPairs(text string) (amount, bool) {
	a := amount{by: map[string]term{}}
	inPercent := strings.Contains(text, "%")
	for pair := range strings.SplitSeq(strings.TrimRight(text, ","), ",") {
		name, number, _ := strings.Cut(pair, "=")
		name, number = trim(name), trim(number)
		whole, err := strconv.ParseUint(number, 10, 63)
		t := term{float64(whole), Absolute}
		if inPercent {
			match := fairPercentPattern.FindStringSubmatch(number)
			if match == nil || match[2] != "" {
				return a, false
			}
			t.unit = Percent
			t.value, err = strconv.ParseFloat(match[1], 64)
		}
		if err != nil || name == "" || name == "memory" {
			return a, false
		}
		a.by[name] = t
	}
	return a, true
}

func parseFairPercents(text string) (amount, bool) {
	parts := strings.Split(strings.TrimRight(strings.ToLower(text), ","), ",")
	if len(parts) > 1 {
		return findBoth(parts, fairPercentPattern, "memory", "cpu", Percent)
	}
	match := fairPercentPattern.FindStringSubmatch(trim(parts[0]))
	if match == nil || match[2] != "" {
		return amount{}, false
	}
	value, err := strconv.ParseFloat(match[1], 64)
	return uniform(value, Percent), err == nil
}

func parseFairAmounts(text string) (amount, bool) {
	text = strings.ToLower(text)
	parts := strings.Split(strings.TrimRight(text, ","), ",")
	if len(parts) != 2 {
		parts = fairWordPattern.FindAllString(text, 3)
	}
	a, ok := findBoth(parts, fairAmountPattern, "mb", "vcores", Absolute)
	return a, ok && len(parts) == 2
}

// findBoth picks the memory and the cores out of parts, by the words that follow their numbers.
func findBoth(parts []string, pattern *regexp.Regexp, memory, cores string, unit Mode) (amount, bool) {
	a := amount{by: map[string]term{}}
	for resource, word := range map[string]string{yarnclient.Memory: memory, yarnclient.VCores: cores} {
		i := slices.IndexFunc(parts, func(part string) bool { return strings.Contains(part, word) })
		if i < 0 {
			return a, false
		}
		match := pattern.FindStringSubmatch(trim(parts[i]))
		if match == nil || match[2] != word {
			return a, false
		}
		value, err := strconv.ParseFloat(match[1], 64)
		if err != nil || value > math.MaxInt32 {
			return a, false
		}
		a.by[resource] = term{value, unit}
	}
	return a, true
}
