package yarnclient

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"
)

// ContainerAge returns the median age, by the ResourceManager's clock, of an application's running containers
// other than its master. It is zero when there are none. The reply grows with the application: ask rarely.
func (c *Client) ContainerAge(ctx context.Context, app App) (time.Duration, error) {
	path := "/apps/" + url.PathEscape(app.ID) + "/appattempts"
	var attempt wireAttempt
	err := c.get(ctx, path, nil, func(body io.Reader) error {
		return readList(body, "appAttempts", "appAttempt", func(next *wireAttempt) error {
			if next.Number >= attempt.Number {
				attempt = *next
			}
			return nil
		})
	})
	if err != nil {
		return 0, err
	}
	id := fmt.Sprintf("appattempt_%s_%06d", strings.TrimPrefix(app.ID, "application_"), attempt.Number)
	var ages []int64
	err = c.get(ctx, path+"/"+url.PathEscape(id)+"/containers", nil, func(body io.Reader) (err error) {
		ages, err = decodeContainerAges(body, attempt.Master)
		return err
	})
	if err != nil || len(ages) == 0 {
		return 0, err
	}
	slices.Sort(ages)
	return time.Duration(ages[len(ages)/2]) * time.Millisecond, nil
}

type wireAttempt struct {
	Number int    `json:"id"`
	Master string `json:"containerId"`
}

func decodeContainerAges(body io.Reader, master string) ([]int64, error) {
	type container struct {
		ID      string `json:"containerId"`
		State   string `json:"containerState"`
		Elapsed scalar `json:"elapsedTime"`
	}
	// Hadoop 3.5 wraps the list in an object that earlier versions leave out.
	var wire struct {
		Bare    list[container] `json:"container"`
		Wrapped struct {
			List list[container] `json:"container"`
		} `json:"containers"`
	}
	if err := readWhole(body, &wire); err != nil {
		return nil, err
	}
	var ages []int64
	for _, c := range append(wire.Bare, wire.Wrapped.List...) {
		if age, err := c.Elapsed.int64(); err == nil && c.ID != master && c.State != "COMPLETE" {
			ages = append(ages, age)
		}
	}
	return ages, nil
}
