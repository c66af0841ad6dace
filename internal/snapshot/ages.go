package snapshot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"fairlead/yarnclient"
)

const (
	sampledApps = 3
	// hugeApp is the number of containers above which listing them is a burden on the ResourceManager.
	hugeApp = 1000

	minSampleLife = 5 * time.Second
	maxSampleLife = 5 * time.Minute
	sampleTimeout = 5 * time.Second
)

type ageSample struct {
	age     time.Duration
	expires time.Time
}

// sampleAges sets ContainerAge on the few applications with the most containers. A sample is kept for as long
// as the age that it found, so a cluster of long-lived containers is rarely asked.
func (o *Observer) sampleAges(ctx context.Context, apps []yarnclient.App) {
	ctx, cancel := context.WithTimeout(ctx, sampleTimeout)
	defer cancel()
	now, kept := o.now(), map[string]ageSample{}
	for _, app := range largest(apps) {
		sample := o.ages[app.ID]
		if !now.Before(sample.expires) {
			// Ages only refine a plan, so one that cannot be read is left at zero.
			previous := sample.age
			sample.age, _ = o.rm.ContainerAge(ctx, *app)
			life := max(sample.age, minSampleLife)
			if sample.age > previous*3/2 {
				life = sample.age // The first containers are still ageing, so the sample is soon out of date.
			}
			sample.expires = now.Add(min(life, maxSampleLife))
		}
		app.ContainerAge, kept[app.ID] = sample.age, sample
	}
	o.ages = kept
}

// largest prefers applications with many containers, but takes huge ones last and the least huge first.
func largest(apps []yarnclient.App) []*yarnclient.App {
	rank := func(app *yarnclient.App) int {
		if app.Containers > hugeApp {
			return app.Containers
		}
		return -app.Containers
	}
	var best []*yarnclient.App
	for i := range apps {
		if app := &apps[i]; app.Containers > 1 || (app.Unmanaged && app.Containers > 0) {
			best = append(best, app)
			slices.SortStableFunc(best, func(a, b *yarnclient.App) int { return cmp.Compare(rank(a), rank(b)) })
			best = best[:min(len(best), sampledApps)]
		}
	}
	return best
}
