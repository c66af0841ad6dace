package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fairlead/internal/simulator"
	"fairlead/internal/simulator/workload"
	"fairlead/yarnclient"
)

// The set-up of Sun, Choudhury and Salomaa, and then what they leave open.
const (
	fogUsers       = 5
	fogServers     = 3
	fogArrivalRate = 0.5

	mostTasks   = 20
	longestTask = 10
	// wholeMachine is the largest machine of a trace, in the engine's units.
	wholeMachine = 1e6
)

// need is an amount of CPU and of memory.
type need [2]int64

func (n need) resources(times int) yarnclient.Resources {
	return yarnclient.Resources{VCores: n[0] * int64(times), MemoryMB: n[1] * int64(times)}
}

// into is how many times n goes into room.
func (n need) into(room need) int { return int(min(room[0]/n[0], room[1]/n[1])) }

// shapes is what servers and tasks are drawn from, each as often as it occurs in its trace.
type shapes struct{ servers, tasks []need }

func readShapes(folder string) (s shapes, err error) {
	if s.servers, err = readServers(filepath.Join(folder, "google2011-machine-shapes.csv")); err != nil {
		return s, err
	}
	trace, err := workload.Load(filepath.Join(folder, "alibaba-gpu2023-pods.csv"), workload.WhatIf{Nodes: []string{filepath.Join(folder, "alibaba-gpu2023-nodes.csv")}})
	if err != nil {
		return s, err
	}
	var largest need
	for _, g := range trace.Cluster.Nodes {
		largest = need{max(largest[0], g.Size.VCores), max(largest[1], g.Size.MemoryMB)}
	}
	for _, job := range trace.Config(1).Jobs {
		if size := job.Tasks[0].Size; size.VCores > 0 && size.MemoryMB > 0 {
			s.tasks = append(s.tasks, need{max(size.VCores*wholeMachine/largest[0], 1), max(size.MemoryMB*wholeMachine/largest[1], 1)})
		}
	}
	return s, nil
}

// readServers reads rows of count, CPU and memory, the last two as fractions of the largest machine.
func readServers(path string) (servers []need, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil || len(rows) < 2 {
		return nil, fmt.Errorf("%s: %w", path, cmp.Or(err, errors.New("no machines")))
	}
	for _, row := range rows[1:] {
		var count uint16
		var cpu, memory float64
		if _, err := fmt.Sscan(strings.Join(row, " "), &count, &cpu, &memory); err != nil {
			return nil, fmt.Errorf("%s: %q: %w", path, row, err)
		}
		servers = append(servers, slices.Repeat([]need{{int64(cpu * wholeMachine), int64(memory * wholeMachine)}}, int(count))...)
	}
	return servers, nil
}

type fogTask struct {
	need  need
	steps int
}

type fogArrival struct {
	step  int
	tasks []fogTask
}

// fogCase is one draw of servers and users, which every algorithm is given.
type fogCase struct {
	servers []need
	users   []fogArrival
}

func (s shapes) draw(seed int) (c fogCase) {
	chance := random(seed)
	for range fogServers {
		c.servers = append(c.servers, s.servers[chance.IntN(len(s.servers))])
	}
	roomiest := slices.MaxFunc(c.servers, func(a, b need) int { return cmp.Compare(a[0]*a[1], b[0]*b[1]) })
	for clock := 0.0; len(c.users) < fogUsers; clock += chance.ExpFloat64() / fogArrivalRate {
		user := fogArrival{step: int(clock)}
		for count := 1 + chance.IntN(mostTasks); len(user.tasks) < count; {
			if task := s.tasks[chance.IntN(len(s.tasks))]; task.into(roomiest) > 0 {
				user.tasks = append(user.tasks, fogTask{task, 1 + chance.IntN(longestTask)})
			}
		}
		c.users = append(c.users, user)
	}
	return c
}

func (c fogCase) nodes() (groups []simulator.NodeGroup) {
	for _, server := range c.servers {
		groups = append(groups, simulator.NodeGroup{Count: 1, Size: server.resources(1)})
	}
	return groups
}
